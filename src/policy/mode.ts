import type { Context } from './context';
import type { ApprovalMode, Policy } from './policy';
import { reasonFor, settingOf } from './reason';
import type { Reason } from './verdict';
import type { EditKind } from './action';
import { findGlob } from './paths/globs';
import type { PathForm, PathResolver } from './paths/resolver';
import { toolPermissionReason } from './tool-permissions';

/** The mode in force, after an approved plan, the Auto-approve switch and `allowAutoApprove`. */
export function modeOf({ approvalMode, allowAutoApprove }: Policy, context: Context): ApprovalMode {
  const mode = approvalMode.value;
  if (mode === 'plan' && !context.planApproved) return 'plan';
  if (context.autoApprove && allowAutoApprove.value) return 'autoAll';
  if (mode === 'autoAll' && !allowAutoApprove.value) return 'autoEdits';
  return mode === 'plan' ? 'ask' : mode;
}

export function autoAll(policy: Policy, context: Context): Reason | undefined {
  if (modeOf(policy, context) !== 'autoAll') return undefined;
  if (policy.approvalMode.value !== 'autoAll') return reasonFor('auto-all', 'The Auto-approve switch is on.');
  return reasonFor('auto-all', 'The mode is Auto-approve everything.', settingOf(policy, 'approvalMode'));
}

/** The denial of plan mode, for an action that could change something. */
export function planLimit(policy: Policy, context: Context): Reason | undefined {
  if (modeOf(policy, context) !== 'plan') return undefined;
  return reasonFor('plan-mode', {
    ...settingOf(policy, 'approvalMode'),
    exception: 'Approve the agent\'s plan, or run "Countersign: Approve Plan".',
  });
}

/** Why a file may be edited without a card, or why it asks. Each form of the path uses its own folder's policy. */
export function editPermission(
  forms: readonly PathForm[],
  kind: EditKind,
  tool: string | undefined,
  resolver: PathResolver,
): Reason {
  const reasons = forms.map((form) => formPermission(form, kind, tool, resolver));
  return reasons.find(({ decision }) => decision !== 'allow') ?? reasons[0] ?? reasonFor('mode', 'It names no file.');
}

function formPermission(form: PathForm, kind: EditKind, tool: string | undefined, resolver: PathResolver): Reason {
  const { context } = resolver;
  const policy = resolver.policyOf(form);
  const given = toolPermissionReason(policy, kind, tool) ?? autoAll(policy, context);
  if (given) return given;
  if (context.grants?.some((grant) => grant.type === 'path' && resolver.isIn(grant.path, form.path))) {
    return reasonFor('grant', 'Edits here are allowed for this session.');
  }
  if (!resolver.isInside(form))
    return reasonFor('outside-workspace', `${resolver.show(form.path)} is outside the workspace.`);
  if (modeOf(policy, context) === 'autoEdits') return reasonFor('auto-edits', settingOf(policy, 'approvalMode'));
  // A named agent's own folders count as inside, but are not the workspace.
  for (const { value, layer } of form.owner ? policy.allowedEdits : []) {
    const glob = findGlob(value, form, resolver, false);
    if (glob)
      return reasonFor('allowed-edit', `Edits of "${glob.text}" are allowed.`, { setting: 'allowedEdits', layer });
  }
  return reasonFor('mode', 'File edits need your approval in this mode.', settingOf(policy, 'approvalMode'));
}
