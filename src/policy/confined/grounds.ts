// `allowSandboxedCommands` rests on this: a confined command can do no more than edits that need no card, and Undo
// can take it back.
import { EDIT_KINDS } from '../action';
import type { Context } from '../context';
import { modeOf } from '../mode';
import type { PathResolver } from '../paths/resolver';
import type { Policy } from '../policy';
import { reasonFor, settingOf } from '../reason';
import { toolPermissionReason } from '../tool-permissions';
import type { Reason } from '../verdict';

const missing = (why: string, source?: Pick<Reason, 'setting' | 'layer'>): Reason =>
  reasonFor('sandbox-unavailable', `The sandbox does not spare it a card. ${why}`, source);

/** A limit on paths that the mounts do not enforce. */
export function unenforcedLimit(policy: Policy): Reason | undefined {
  for (const setting of ['writeScope', 'pathAllow'] as const) {
    if (setting === 'pathAllow' && policy.pathMode.value === 'permissive') continue;
    const list = policy[setting].find(({ value }) => !value.includes('**'));
    if (list) return missing(`It cannot keep a command within ${setting}.`, { setting, layer: list.layer });
  }
  return undefined;
}

function editsAsk(policy: Policy, context: Context): Reason | undefined {
  const why = 'It does that only where edits need no card either.';
  const mode = modeOf(policy, context);
  const entries = EDIT_KINDS.map((kind) => toolPermissionReason(policy, kind, undefined));
  const limit = entries.find((entry) => entry?.limit);
  if (limit) return missing(why, { setting: limit.setting, layer: limit.layer });
  const areFree = mode === 'autoEdits' || mode === 'autoAll' || (mode === 'ask' && entries.every(Boolean));
  return areFree ? undefined : missing(why, settingOf(policy, 'approvalMode'));
}

/** The first ground that is missing. A confined command can write every open folder, so each one's policy counts. */
export function missingGround({ policy, context, agentName }: PathResolver): Reason | undefined {
  if (context.noSnapshot !== undefined) return missing(context.noSnapshot);
  if (agentName !== undefined)
    return missing(`It cannot keep the agent "${agentName}" within its folders.`, { setting: 'agentFolders' });
  const others = context.policies?.filter(({ folder }) => folder !== policy.folder) ?? [];
  if (policy.folder === undefined) return missing('No folder is open, so there is no snapshot.');
  return [policy, ...others].map((each) => editsAsk(each, context) ?? unenforcedLimit(each)).find(Boolean);
}
