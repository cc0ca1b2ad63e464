import { randomUUID } from 'node:crypto';
import { isEdit } from '../policy/action';
import type { Verdict } from '../policy/verdict';
import type { Call, Outcome, EventSource } from './event';
import { judge, type PolicySource } from './judge';
import * as outcomes from './outcome';
import type { ActionRecord, ActionInfo } from './record';
import type { Answer, Card, Judgement, PendingCall } from './pending-call';
import type { RunningActions } from './running-actions';
import type { Session } from './session';

interface Waiting {
  readonly pending: PendingCall;
  readonly reply: (outcome: Outcome) => void;
  /** Absent while the step limit holds the call. */
  card?: Card;
}

/** Takes each call through the stages: count, decide, card, decide again, reply. It holds those with no reply yet. */
export class Pipeline {
  private readonly waiting = new Map<string, Waiting>();

  constructor(
    private readonly policies: PolicySource,
    private readonly running: RunningActions,
    private readonly record: (record: ActionRecord) => void,
  ) {}

  cards(): Card[] {
    return [...this.waiting.values()].flatMap(({ card }) => card ?? []);
  }

  held(session: Session): PendingCall[] {
    return this.of(session).flatMap(({ pending, card }) => (card ? [] : pending));
  }

  pendingCalls(session: Session): PendingCall[] {
    return this.of(session).map(({ pending }) => pending);
  }

  has(session: Session): boolean {
    return this.of(session).length > 0;
  }

  /** Returns the pending call's id. `reply` is called exactly once. */
  enter(session: Session, source: EventSource, call: Call, reply: (outcome: Outcome) => void): string {
    const depth = session.children.senderOf(source)?.depth ?? 0;
    const waiting: Waiting = { pending: { id: randomUUID(), time: Date.now(), session, source, call, depth }, reply };
    this.waiting.set(waiting.pending.id, waiting);
    this.denyOnError(waiting, () => {
      if (session.hold === 'stopped') this.deny(waiting, outcomes.stopped(outcomes.STOPPED_VERDICT), 'policy');
      else if (call.repeated || session.admit(call.id, this.limitOf(session))) this.decide(waiting);
    });
    return waiting.pending.id;
  }

  limitOf(session: Session): number | null {
    return this.policies.policyAt(session.cwd).stepLimit.value;
  }

  /** Whether the answer ended the card. */
  answer(id: string, revision: number, answer: Answer): boolean {
    const waiting = this.waiting.get(id);
    const card = waiting?.card;
    if (!waiting || card?.revision !== revision) return false;
    this.denyOnError(waiting, () => {
      if (answer.decision === 'deny') this.deny(waiting, outcomes.deniedByPerson(card.verdict, answer.note), 'person');
      else this.confirm(waiting, card, answer);
    });
    return !this.waiting.has(id);
  }

  /** Makes a card need a new answer. */
  revise(id: string, alert: string, judgement?: Judgement): void {
    const waiting = this.waiting.get(id);
    if (waiting?.card) waiting.card = { ...waiting.card, ...judgement, revision: waiting.card.revision + 1, alert };
  }

  /** Ends a call that nobody will answer. Says whether it was still waiting. */
  withdraw(id: string): boolean {
    const waiting = this.waiting.get(id);
    if (waiting) this.deny(waiting, outcomes.unanswered(waiting.card?.verdict ?? outcomes.HELD_VERDICT), 'nobody');
    return waiting !== undefined;
  }

  decideAgain(): void {
    for (const waiting of [...this.waiting.values()])
      if (waiting.card) this.denyOnError(waiting, () => this.decide(waiting));
  }

  /** Sends a session's held calls through the policy. */
  release(session: Session): void {
    session.hold = undefined;
    for (const waiting of this.of(session).filter(({ card }) => !card)) {
      session.count(waiting.pending.call.id);
      this.denyOnError(waiting, () => this.decide(waiting));
    }
  }

  stop(session: Session): void {
    session.hold = 'stopped';
    // Stop is about the whole run, so the log must not say that the person denied these particular calls.
    for (const waiting of this.of(session)) this.deny(waiting, outcomes.stopped(outcomes.STOPPED_VERDICT), 'policy');
  }

  private of(session: Session): Waiting[] {
    return [...this.waiting.values()].filter(({ pending }) => pending.session === session);
  }

  private decide(waiting: Waiting): void {
    const { pending, card } = waiting;
    const now = judge(this.policies, pending);
    if (now.verdict.decision === 'deny') this.deny(waiting, outcomes.deniedByPolicy(now.verdict), 'policy', now);
    else if (now.verdict.decision === 'allow') this.allow(waiting, outcomes.allowedByPolicy(now), now);
    else if (!card) waiting.card = { ...pending, ...now, revision: 1, shownAt: Date.now() };
    else if (hasNewWarning(card, now)) this.revise(pending.id, 'This changed while it waited. Read it again.', now);
    else waiting.card = { ...card, ...now };
  }

  /** Decides again on Allow, because the policy, the disk and the session may have changed since the card was made. */
  private confirm(waiting: Waiting, card: Card, { amendment }: Extract<Answer, { decision: 'allow' }>): void {
    const now = judge(this.policies, card);
    if (now.verdict.decision === 'deny' || hasNewWarning(card, now)) return this.decide(waiting);
    if (!amendment) return this.allow(waiting, outcomes.allowedByPerson(card.verdict, undefined), now);

    const { action, amendable } = card.call;
    if (!amendable || 'command' in amendment !== (action.kind === 'command')) {
      return this.revise(card.id, `${card.session.agent} cannot take a change to this call.`);
    }
    const refusal = card.call.refuses?.(amendment);
    if (refusal !== undefined) return this.revise(card.id, refusal);
    const changed = 'command' in amendment ? judge(this.policies, card, { ...action, ...amendment }) : now;
    if (changed.verdict.decision === 'deny') {
      return this.revise(card.id, `Your version is denied, so nothing ran. ${outcomes.reasonText(changed.verdict)}`);
    }
    this.allow(waiting, outcomes.allowedByPerson(card.verdict, amendment), changed);
  }

  private allow(waiting: Waiting, outcome: Outcome, judgement: Judgement): void {
    const { pending, reply } = waiting;
    const { id, session, source, call } = pending;
    const { action, policy, effects, shellFoldersAfter } = judgement;
    if (action.kind === 'child') session.children.add(id, source, call, action);
    if (action.kind === 'plan' && policy.approvalMode.value === 'plan') session.planApproved = true;
    if (shellFoldersAfter) session.shellFolders = shellFoldersAfter;

    const byPerson = outcome.decision === 'allow' && outcome.by === 'person';
    const record = this.close(waiting, outcome, byPerson ? 'person' : 'policy', judgement);
    if ((!isEdit(action) && action.kind !== 'command') || call.repeated) return reply(outcome);
    this.running.begin(pending, { ...record, effects }).then(
      () => reply(outcome),
      (error: unknown) => reply(outcomes.failed(error)),
    );
  }

  private deny(waiting: Waiting, outcome: Outcome, by: ActionRecord['by'], judgement?: Judgement): void {
    this.close(waiting, outcome, by, judgement ?? waiting.card);
    waiting.reply(outcome);
  }

  private close(
    { pending, card }: Waiting,
    outcome: Outcome,
    by: ActionRecord['by'],
    judged?: Judgement,
  ): ActionRecord {
    const { id, time, session, call } = pending;
    this.waiting.delete(id);
    const info: ActionInfo = {
      id,
      agent: session.agent,
      session: session.id,
      run: session.run,
      folder: judged?.policy.folder,
      action: judged?.action ?? call.action,
      ...(call.inEditor && { inEditor: true }),
    };
    const record: ActionRecord = {
      ...info,
      time,
      verdict: outcome.verdict,
      decision: outcome.decision,
      by,
      ...(card && { waitedMs: Date.now() - card.shownAt }),
      ...(outcome.decision === 'allow' && outcome.amendment && { amended: true }),
      ...(outcome.decision === 'allow' && outcome.by === 'autoEdits' && call.inEditor && { byAutoEdits: true }),
    };
    session.remember(record);
    this.record(record);
    return record;
  }

  private denyOnError(waiting: Waiting, stage: () => void): void {
    try {
      stage();
    } catch (error) {
      if (this.waiting.has(waiting.pending.id)) this.deny(waiting, outcomes.failed(error), 'policy');
      else waiting.reply(outcomes.failed(error));
    }
  }
}

/** Whether a judgement has something that the card did not show: another folder, or a new limit or risk. */
function hasNewWarning(card: Card, now: Judgement): boolean {
  const warnings = ({ reasons }: Verdict): string[] =>
    reasons.filter(({ limit, rule }) => limit ?? rule === 'risky').map(({ message }) => message);
  const shown = warnings(card.verdict);
  const moved = now.action.kind === 'command' && now.action.cwd !== card.action.cwd;
  return moved || warnings(now.verdict).some((message) => !shown.includes(message));
}
