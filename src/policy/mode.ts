import type { Context } from './context';
import type { ApprovalMode, Policy } from './policy';
import { reasonFor, source } from './reason';
import type { Reason } from './verdict';

/** The mode in force, after the switch, `allowAutoApprove` and an approved plan. */
export function modeOf(policy: Policy, context: Context): ApprovalMode {
  const mode = context.autoApprove && policy.allowAutoApprove.value ? 'autoAll' : policy.approvalMode.value;
  if (mode === 'autoAll' && !policy.allowAutoApprove.value) return 'autoEdits';
  return mode === 'plan' && context.planApproved ? 'ask' : mode;
}

export function autoAll(policy: Policy, context: Context): Reason | undefined {
  if (modeOf(policy, context) !== 'autoAll') return undefined;
  if (policy.approvalMode.value !== 'autoAll') return reasonFor('auto-all', 'The Auto-approve switch is on.');
  return reasonFor('auto-all', 'The mode is Auto-approve everything.', source(policy, 'approvalMode'));
}

/** For something that could change things. */
export function planLimit(policy: Policy, context: Context): Reason | undefined {
  if (modeOf(policy, context) !== 'plan') return undefined;
  return reasonFor('plan-mode', {
    ...source(policy, 'approvalMode'),
    exception: 'Approve the agent\'s plan, or run "Countersign: Approve Plan".',
  });
}
