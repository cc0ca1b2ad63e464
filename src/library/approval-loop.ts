import { resolve } from 'node:path';
import type { Gate } from '../gate/gate';
import type { Card } from '../gate/pending-call';
import type { Session } from '../gate/session';
import { isEdit } from '../policy/action';
import type { Approver } from './approver';

/** The library's front end: asks an approver about each card and each pause. */
export class ApprovalLoop {
  /** Calls that are held together share one question. */
  private pause: Promise<void> | undefined;

  constructor(
    private readonly gate: Gate,
    private readonly approver: Approver | undefined,
  ) {}

  /** Asks until the call has no card and is not paused. */
  async run(callId: string): Promise<void> {
    for (;;) {
      const card = this.gate.cards().find(({ call }) => call.id === callId);
      const paused = this.gate.sessions().find((each) => this.gate.held(each).some(({ call }) => call.id === callId));
      if (card) await this.answer(card).catch(() => this.gate.withdraw(card.id));
      else if (paused) await (this.pause ??= this.resumeOrStop(paused).finally(() => (this.pause = undefined)));
      else return;
    }
  }

  private async answer(card: Card): Promise<void> {
    const { approver, gate } = this;
    const { id, revision, action, verdict, policy, session } = card;
    const isLimit = verdict.reasons.some(({ limit }) => limit);
    if (!approver || (approver.unattended && (isLimit || action.kind === 'plan'))) {
      gate.withdraw(id);
      return;
    }

    const answer = await ask(approver, card);
    const allowed = answer === true || answer === 'once' || answer === 'always';
    const ended = gate.answer(id, revision, { decision: allowed ? 'allow' : 'deny' });
    if (!ended || answer !== 'always' || !isEdit(action) || isLimit) return;
    const from = action.cwd ?? policy.folder ?? '';
    const grants = action.paths.map((path) => ({ type: 'path' as const, path: resolve(from, path) }));
    gate.grant(session.id, grants);
  }

  private async resumeOrStop(session: Session): Promise<void> {
    const question = `The agent has taken ${session.steps} steps, which is its limit.`;
    const answer = await Promise.resolve()
      .then(() => (this.approver?.unattended ? undefined : this.approver?.question(question, ['Resume', 'Stop'])))
      .catch(() => undefined);
    if (session.hold !== 'paused') return;
    if (answer === 'Resume') this.gate.resume(session.id);
    else this.gate.stop(session.id);
  }
}

function ask(approver: Approver, { action, verdict }: Card): Promise<boolean | string> {
  if (isEdit(action)) return approver.write({ action, verdict });
  if (action.kind === 'command') return approver.command({ action, verdict });
  return action.kind === 'plan' ? approver.plan({ action, verdict }) : approver.other({ action, verdict });
}
