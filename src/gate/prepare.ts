// Between allowing an edit or a command and the reply: its snapshot, its sandbox, and a last read of its files.
import { isEdit } from '../policy/action';
import type { Verdict } from '../policy/verdict';
import type { Confiner } from './confiner';
import type { Allowed, Call, Outcome } from './event';
import { confined, failed } from './outcome';
import type { Judgement, PendingCall } from './pending-call';
import type { ActionRecord } from './record';
import type { RunningActions } from './running-actions';

/** Keeps an edit that had a card from overwriting what the card did not show. Both take the call's id. */
export interface EditGuard {
  /** Resolves when the edits that were allowed before it have been written to its files. Never rejects. */
  waitForTurn(id: string): Promise<void>;
  /** Whether it may still run as it was allowed. It is asked once after each `waitForTurn`. */
  isStillSafe(id: string): Promise<boolean>;
}

interface AllowedCall {
  readonly pending: PendingCall;
  readonly outcome: Allowed;
  readonly judgement: Judgement;
  readonly record: ActionRecord;
  /** False once it has been stopped or withdrawn. */
  readonly isWaiting: () => boolean;
}

/** The call needs a card after all. */
export interface TakenBack {
  readonly decision: 'ask';
  /** Why there is no snapshot of a command that only the sandbox spared a card. Absent if an edit's files changed. */
  readonly noSnapshot?: string;
}

/** Never rejects: a fault is a denial. */
export async function prepare(
  allowed: AllowedCall,
  running: RunningActions,
  { confiner, editGuard }: { readonly confiner?: Confiner; readonly editGuard?: EditGuard },
): Promise<Outcome | TakenBack> {
  const { pending, outcome, judgement, record } = allowed;
  const hadCard = record.waitedMs !== undefined;
  const guard = hadCard && isEdit(judgement.action) ? editGuard : undefined;
  if (guard) await guard.waitForTurn(pending.id);

  const info = { ...record, effects: judgement.effects, edits: editsToRun(pending.call, outcome) };
  const [snapshot, ready] = await Promise.allSettled([
    allowed.isWaiting() ? running.begin(pending, info) : undefined,
    confine(allowed, confiner),
  ]);
  const [safe] = await Promise.allSettled([guard?.isStillSafe(pending.id) ?? true]);

  if (snapshot.status === 'rejected') return failed(snapshot.reason);
  if (ready.status === 'rejected') return failed(ready.reason, 'run it in the sandbox');
  if (safe.status === 'rejected') return failed(safe.reason, 'check its files');
  if (!safe.value) return { decision: 'ask' };
  const needsSnapshot = record.by === 'policy' && allowedOnlyBySandbox(judgement.verdict);
  return needsSnapshot && snapshot.value !== undefined ? { decision: 'ask', noSnapshot: snapshot.value } : ready.value;
}

/** Adds the rewritten command to the outcome, if the command is to run confined. */
async function confine({ pending, outcome, judgement }: AllowedCall, confiner: Confiner | undefined): Promise<Allowed> {
  const { verdict } = judgement;
  if (!verdict.sandboxed && !allowedOnlyBySandbox(verdict)) return outcome;
  if (!confiner || !verdict.sandboxed) throw new Error('this command cannot be confined.');
  const confinement = await confiner.confine(pending, judgement);
  const refusal = pending.call.amendmentProblem?.({ command: confinement.command });
  if (refusal !== undefined) throw new Error(refusal);
  return confined(outcome, confinement);
}

function editsToRun({ edits }: Call, { amendment }: Allowed): Call['edits'] {
  if (!amendment || 'command' in amendment) return edits;
  return amendment.rewrites.map(({ path, after }) => ({ type: 'create', path, content: after }));
}

function allowedOnlyBySandbox({ reasons }: Verdict): boolean {
  return reasons.some(({ rule }) => rule === 'sandboxed');
}
