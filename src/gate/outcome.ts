import { messageOf } from '../common/errors';
import { reasonFor, verdictOf } from '../policy/reason';
import type { Verdict } from '../policy/verdict';
import type { Rewritten } from './confiner';
import type { Allowed, Amendment, Outcome } from './event';
import type { Answer, Judgement } from './pending-call';

// What the agent is told. It never includes a reason's `exception`, which says how to lift the limit.

const MAX_REASONS = 5;

export const STOPPED_VERDICT = verdictOf([reasonFor('stopped')]);
export const HELD_VERDICT = verdictOf([reasonFor('step-limit')]);

export function reasonText({ reasons }: Verdict): string {
  return [...new Set(reasons.map(({ message }) => message))].slice(0, MAX_REASONS).join(' ');
}

export function allowedByPolicy({ action, verdict }: Judgement): Allowed {
  const passive = action.kind === 'read' || action.kind === 'search' || action.kind === 'note';
  const byAutoEdits =
    action.kind !== 'command' && verdict.reasons.some(({ rule }) => rule === 'auto-edits' || rule === 'allowed-edit');
  return { decision: 'allow', by: passive ? 'default' : byAutoEdits ? 'autoEdits' : 'setting', verdict };
}

function describeAmendment(amendment: Amendment): string {
  if ('command' in amendment) {
    return `The person changed your command before allowing it. This ran instead: ${amendment.command}`;
  }
  const paths = amendment.rewrites.map(({ path }) => path).join(' and ');
  if (amendment.onlyMerged) {
    return `The file changed while your edit waited, and the two changes were merged. Read ${paths} to see the result, and keep the other change.`;
  }
  return `The person changed your edit before allowing it, so not all of it was applied as you wrote it. Read ${paths} to see the result, and do not put back what was left out.`;
}

export function allowedByPerson(verdict: Verdict, { amendment, note }: Answer & { decision: 'allow' }): Allowed {
  const sentences = [
    amendment && describeAmendment(amendment),
    note?.trim() && `The person allowed this with a note, which you must follow: ${note.trim()}`,
  ];
  const message = sentences.filter(Boolean).join('\n');
  return { decision: 'allow', by: 'person', verdict, ...(amendment && { amendment }), ...(message && { message }) };
}

export function confined(outcome: Allowed, confinement: Rewritten): Allowed {
  const message = [outcome.message, confinement.message].filter(Boolean).join('\n');
  return { ...outcome, confinedCommand: confinement.command, ...(message && { message }) };
}

export function deniedByPolicy(verdict: Verdict): Outcome {
  const advice = verdict.reasons.every(({ rule }) => rule === 'plan-mode')
    ? 'Use your plan tool or countersign_present_plan; if you have neither, write the plan in your reply and wait.'
    : verdict.reasons.every(({ why }) => why)
      ? 'If that names another way, take it. Otherwise do not work around this limit, and tell the person.'
      : 'Do not try to work around this limit. If the task needs it, tell the person.';
  const rules = [...new Set(verdict.reasons.map(({ rule }) => rule))].join(', ');
  return { decision: 'deny', verdict, message: `Countersign denied this (${rules}). ${reasonText(verdict)} ${advice}` };
}

export function deniedByPerson(verdict: Verdict, { note, outdated }: Answer & { decision: 'deny' }): Outcome {
  const theirNote = note?.trim() ? `Their note: ${note.trim()}` : undefined;
  const message = outdated
    ? `The person sent this edit back in Countersign, and nothing was written. ${outdated} Read the file again, then make your edit on what is there now. ${theirNote ?? ''}`
    : `The person denied this in Countersign. ${theirNote ?? 'Do not try it another way; ask what they want instead.'}`;
  const explained = reasonText({ ...verdict, reasons: verdict.reasons.filter(({ why }) => why) });
  return { decision: 'deny', verdict, message: [message.trim(), explained].filter(Boolean).join('\n') };
}

export function unanswered(verdict: Verdict): Outcome {
  return {
    decision: 'deny',
    verdict,
    message: `Countersign denied this because nobody answered. ${reasonText(verdict)}`,
  };
}

export function stopped(verdict: Verdict): Outcome {
  const message = 'The person stopped this run in Countersign. Stop now: call no more tools, and say how far you got.';
  return { decision: 'deny', verdict, message };
}

export function atStepLimit(steps: number): Outcome {
  const message = `Countersign denied this because the run has reached its limit of ${steps} steps. Stop now, and say how far you got. The person's next prompt starts the count again.`;
  return { decision: 'deny', verdict: HELD_VERDICT, message };
}

export function failed(error: unknown, task = 'decide'): Outcome {
  const verdict = verdictOf([reasonFor('fault', `Countersign could not ${task}: ${messageOf(error)}`)]);
  return { decision: 'deny', verdict, message: `${reasonText(verdict)} The call was denied. Tell the person.` };
}
