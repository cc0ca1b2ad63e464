// What happens to a call that would get a card, when no window is there to show one.
import type { Outcome } from './event';
import { reasonText } from './outcome';
import type { Judgement, PendingCall } from './pending-call';

export const NEEDS_WINDOW =
  'It needs an answer from the person, who must open this folder in VS Code, or run "countersign watch" in it, to give one.';

/** Leaves the call to the agent's own permission check. One that a person must see needs an agent that is sure to ask. */
export function withoutCard({ call, fromSandbox }: PendingCall, { action, policy, verdict }: Judgement): Outcome {
  const limits = verdict.reasons.filter(({ limit, decision }) => limit && decision === 'ask');
  // A `needs-person` reason is about the agent's own safeguards, which stay in place.
  const needsPerson = call.interrupted === true || limits.some(({ rule }) => rule !== 'needs-person');
  const approvesPlan = action.kind === 'plan' && policy.approvalMode.value === 'plan';
  if (fromSandbox || approvesPlan || (needsPerson && !call.canPrompt)) {
    const message = `Countersign denied this call. ${reasonText(verdict)} ${NEEDS_WINDOW} Do not work around it.`;
    return { decision: 'deny', verdict, message };
  }
  return { decision: 'allow', by: 'agent', verdict, mustPrompt: needsPerson || limits.length > 0 };
}
