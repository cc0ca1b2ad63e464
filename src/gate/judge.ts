import type { Action } from '../policy/action';
import { withCall, type Context } from '../policy/context';
import { evaluate, type Policies } from '../policy/evaluate';
import type { Policy } from '../policy/policy';
import { reasonFor } from '../policy/reason';
import { mergeVerdicts, withReason } from '../policy/verdict';
import type { Confiner } from './confiner';
import type { Call } from './event';
import type { Judgement, PendingCall } from './pending-call';
import type { EditGuard } from './prepare';
import type { Session } from './session';

/** What the gate needs to decide a call and to start it. The policy is asked for again for every decision. */
export interface PolicySource extends Pick<Policies, 'neighboursAt'> {
  policyAt(path?: string): Policy;
  context(): Context;
  /** Without it, no command is judged as confined. */
  readonly confiner?: Confiner;
  readonly editGuard?: EditGuard;
  /** No window is there to show a card, so no call waits. */
  readonly unattended?: boolean;
  /** A child past `maxConcurrentChildren` may wait for a place. Without this it is denied. */
  readonly queuesChildren?: boolean;
}

/** `asOnlyChild`: the session's running children do not count. */
type Judged = PendingCall & { readonly asOnlyChild?: true };

const NO_CONFINER = 'There is no sandbox here.';

/** If a shell may be in more folders than this, its folder counts as unknown. */
const MAX_SHELL_FOLDERS = 8;

/** Evaluates a call with what its session knows now. If it could be several actions, the strictest verdict counts. */
export function judge(
  policySource: PolicySource,
  pending: Judged,
  asked: Action = pending.call.action,
  noSnapshot?: string,
): Judgement {
  const { session, call } = pending;
  const grants = session.grants.map(({ grant }) => grant);
  const cannotConfine = policySource.confiner ? call.context?.cannotConfine : NO_CONFINER;
  const ofCall = { ...call.context, cannotConfine, noSnapshot };
  const context = withCall(policySource.context(), ofCall, { planApproved: session.planApproved, grants });
  // A preset reason replaces the mode and the patterns. Like them, it can deny a plan but not approve one.
  const presetReason = call.presetReason?.decision === 'deny' || asked.kind !== 'plan' ? call.presetReason : undefined;
  const policies = {
    own: policySource.policyAt(session.cwd),
    neighboursAt: policySource.neighboursAt,
    limitsOnly: !!presetReason,
  };
  const judgeOne = (action: Action): Judgement => {
    const { verdict, policy, analysis, effects } = evaluate(action, policies, context);
    return { action, context, verdict, policy, analysis, effects };
  };

  const shellFolders = call.hasHiddenCwd ? existingShellFolders(session, context) : [];
  const all = possibleActions(pending, asked, shellFolders).map(judgeOne);
  const first = all[0] ?? judgeOne(asked);
  let verdict = all.length > 1 ? all.map((each) => each.verdict).reduce(mergeVerdicts) : first.verdict;
  if (presetReason) verdict = withReason(verdict, presetReason);
  if (call.needsPerson !== undefined) verdict = withReason(verdict, reasonFor('needs-person', call.needsPerson));
  if (asked.kind !== 'command' || !call.hasHiddenCwd) return verdict === first.verdict ? first : { ...first, verdict };
  const before =
    shellFolders.length > 0 ? all.filter(({ action }) => shellFolders.includes(action.cwd ?? null)) : [first];
  return { ...first, verdict, shellFoldersAfter: shellFoldersAfter(before, call) };
}

/** Where a shell may be after the command, given the command's judgement in each folder where it may be now. */
function shellFoldersAfter(judgements: readonly Judgement[], { mayGetOwnShell }: Call): (string | null)[] {
  const unmoved = mayGetOwnShell ? judgements.map(({ action }) => action.cwd ?? null) : [];
  const folders = [...new Set([...unmoved, ...judgements.flatMap(({ effects }) => effects?.cwdsAfter ?? [])])];
  return folders.length > MAX_SHELL_FOLDERS ? [null] : folders;
}

/** Skips folders that do not exist, since a `cd` to them failed. */
function existingShellFolders(session: Session, { files }: Context): (string | null)[] {
  return session.shellFolders.filter((folder) => folder === null || files.typeOf(folder) !== undefined);
}

/** The actions that a call could be, the likeliest first: one for each possible folder and agent name. */
function possibleActions(
  { session, source, depth, asOnlyChild }: Judged,
  asked: Action,
  shellFolders: readonly Action['cwd'][],
): Action[] {
  const stated = asked.cwd === undefined ? (source.cwd ?? session.cwd) : asked.cwd;
  // The agent may have opened a new shell, so the folder that it states is possible too.
  const folders = shellFolders.includes(stated) ? shellFolders : [...shellFolders, stated];
  const named = session.children.agentNamesFor(source);
  const names = named.length === 0 ? [asked.agentName] : new Set([asked.agentName ?? [], named].flat());
  const runningChildren = asOnlyChild ? 0 : session.children.running.length;
  const counted: Action = asked.kind === 'child' ? { ...asked, depth: depth + 1, runningChildren } : asked;
  if (folders.length === 1 && named.length === 0 && stated === counted.cwd) return [counted];
  return folders.flatMap((cwd) => [...names].map((agentName) => ({ ...counted, cwd, agentName })));
}
