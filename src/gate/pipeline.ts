import { randomUUID } from 'node:crypto';
import { isEdit, type Action } from '../policy/action';
import type { Verdict } from '../policy/verdict';
import { canGetPlace, hearFromSender, isOverChildLimit } from './child-queue';
import type { Allowed, Amendment, Outcome } from './event';
import { judge, type PolicySource } from './judge';
import { changesSandbox, hasNewWarning, whyAskAgain, withSandboxOf } from './new-answer';
import * as outcomes from './outcome';
import { recordOf, type ActionRecord } from './record';
import type { Answer, Card, Judgement, PendingCall } from './pending-call';
import { prepare, type TakenBack } from './prepare';
import type { RunningActions } from './running-actions';
import type { Session } from './session';
import { withoutCard } from './unattended';

interface Waiting {
  readonly pending: PendingCall;
  readonly reply: (outcome: Outcome) => void;
  /** Absent while the step limit holds the call. */
  card?: Card;
  /** The person has begun an answer or changed the call's file, so the policy may still deny the call but not allow it. */
  beingAnswered?: boolean;
  /** It is allowed and is being prepared. Until that is done it can still be stopped. */
  starting?: Judgement;
  /** It is a child that was allowed, by the policy or with this answer, and waits for a place. */
  queued?: { readonly judgement: Judgement; readonly answer?: AllowAnswer };
  /** Why no snapshot could be taken, once an allow that needed one has found that out. */
  noSnapshot?: string;
}

export type Arrival = Pick<PendingCall, 'session' | 'source' | 'call' | 'fromSandbox'>;
type AllowAnswer = Extract<Answer, { decision: 'allow' }>;

interface PipelineListener {
  onRecord(record: ActionRecord): void;
  /** An allowed call could not start, and may have a card now. */
  onTakenBack(): void;
}

/** It is on a card, or the step limit holds it. */
const waitsForPerson = ({ starting, queued }: Waiting): boolean => !starting && !queued;

function lastJudgement(waiting: Waiting | undefined): Judgement | undefined {
  return waiting?.starting ?? waiting?.queued?.judgement ?? waiting?.card;
}

const CHANGED = 'This changed while it waited. Read it again.';
const FILES_CHANGED = 'Nothing was written, because this changed after it was allowed. Check the diff again.';

/** Takes each call through the stages: count, decide, card, decide again, reply. It holds those with no reply yet. */
export class Pipeline {
  private readonly waiting = new Map<string, Waiting>();

  constructor(
    private readonly policies: PolicySource,
    private readonly running: RunningActions,
    private readonly listener: PipelineListener,
  ) {}

  cards(): Card[] {
    return this.of()
      .filter(waitsForPerson)
      .flatMap(({ card }) => card ?? []);
  }

  held(session: Session): PendingCall[] {
    return this.heldIn(session).map(({ pending }) => pending);
  }

  /** The children that wait for a place, in the order that they will start, in one session or in all. */
  queued(session?: Session): PendingCall[] {
    return this.of(session).flatMap(({ pending, queued }) => (queued ? pending : []));
  }

  /** Why a call waits. */
  verdictOf(id: string): Verdict {
    return lastJudgement(this.waiting.get(id))?.verdict ?? outcomes.HELD_VERDICT;
  }

  /** The calls that wait for a person, for a place, or are being prepared after a card, in one session or in all. */
  pendingCalls(session?: Session): PendingCall[] {
    return this.of(session).flatMap(({ pending, card, starting }) => (starting && !card ? [] : pending));
  }

  needsPerson(session: Session): boolean {
    return this.of(session).some(waitsForPerson);
  }

  /** Returns the pending call's id. `reply` is called exactly once. */
  enter(arrival: Arrival, reply: (outcome: Outcome) => void): string {
    const { session, source, call, fromSandbox } = arrival;
    const depth = session.children.senderOf(source)?.depth ?? 0;
    const waiting: Waiting = { pending: { ...arrival, id: randomUUID(), time: Date.now(), depth }, reply };
    this.waiting.set(waiting.pending.id, waiting);
    this.denyOnError(waiting, () => {
      if (session.hold === 'stopped') this.deny(waiting, outcomes.stopped(outcomes.STOPPED_VERDICT), 'policy');
      else if (fromSandbox || call.repeated || session.admit(call.id, this.stepLimitOf(session))) this.advance(waiting);
      else if (this.policies.unattended) this.deny(waiting, outcomes.atStepLimit(session.steps), 'policy');
    });
    return waiting.pending.id;
  }

  stepLimitOf(session: Session): number | null {
    return this.policies.policyAt(session.cwd).stepLimit.value;
  }

  /** Whether the answer ended the card. */
  answer(id: string, revision: number, answer: Answer): boolean {
    const waiting = this.waiting.get(id);
    const card = waiting?.card;
    if (!waiting || !waitsForPerson(waiting) || card?.revision !== revision) return false;
    this.denyOnError(waiting, () => {
      if (answer.decision === 'deny') this.deny(waiting, outcomes.deniedByPerson(card.verdict, answer), 'person');
      else this.confirm(waiting, card, answer);
    });
    return !this.cards().some((each) => each.id === id);
  }

  /** Makes a card need a new answer. */
  revise(id: string, alert: string, change?: Partial<Card>): void {
    const waiting = this.waiting.get(id);
    if (waiting?.card) waiting.card = { ...waiting.card, ...change, revision: waiting.card.revision + 1, alert };
  }

  /** Notes how far the person is with an answer. What the card says of an earlier correction goes. */
  noteDraft(id: string, begun: boolean, command: string | undefined): void {
    const waiting = this.waiting.get(id);
    if (!waiting?.card || !waitsForPerson(waiting)) return;
    const { card, beingAnswered } = waiting;
    if (card.correction && card.correction.command !== command) {
      waiting.card = { ...card, correction: undefined, alert: undefined };
    }
    waiting.beingAnswered = begun;
    if (beingAnswered && !begun) this.denyOnError(waiting, () => this.advance(waiting));
  }

  /** Ends a call that nobody will answer. Says whether it was still waiting. */
  withdraw(id: string): boolean {
    const waiting = this.waiting.get(id);
    if (!waiting) return false;
    this.deny(waiting, outcomes.unanswered(this.verdictOf(id)), 'nobody');
    return true;
  }

  decideAgain(): void {
    this.retryQueued();
    for (const waiting of this.of())
      if (waiting.card && waitsForPerson(waiting)) this.denyOnError(waiting, () => this.advance(waiting));
  }

  /** Decides the queued children again, oldest first. Each starts, waits on, or is denied if no place will come. */
  retryQueued(): void {
    for (const waiting of this.of()) {
      const { card, queued } = waiting;
      if (!queued) continue;
      waiting.queued = undefined;
      const { answer } = queued;
      this.denyOnError(waiting, () => (card && answer ? this.confirm(waiting, card, answer) : this.advance(waiting)));
    }
  }

  /** Sends a session's held calls through the policy, until the step limit holds the rest again. */
  release(session: Session): void {
    session.hold = undefined;
    // A place that has just come free goes to the children that asked first.
    this.retryQueued();
    for (const waiting of this.heldIn(session)) {
      this.denyOnError(waiting, () => {
        if (session.admit(waiting.pending.call.id, this.stepLimitOf(session))) this.advance(waiting);
      });
    }
  }

  stop(session: Session): void {
    session.hold = 'stopped';
    // Stop is about the whole run, so the log must not say that the person denied these particular calls.
    for (const waiting of this.of(session)) this.deny(waiting, outcomes.stopped(outcomes.STOPPED_VERDICT), 'policy');
  }

  private of(session?: Session): Waiting[] {
    return [...this.waiting.values()].filter(({ pending }) => !session || pending.session === session);
  }

  private heldIn(session: Session): Waiting[] {
    return this.of(session).filter((waiting) => !waiting.card && waitsForPerson(waiting));
  }

  private judge({ pending, noSnapshot }: Waiting, action?: Action): Judgement {
    const now = judge(this.policies, pending, action, noSnapshot);
    if (!this.policies.queuesChildren || !isOverChildLimit(now.verdict)) return now;
    const { session } = pending;
    // A child whose call waits for the person is silent, but has not ended.
    for (const each of this.of(session).filter(waitsForPerson)) hearFromSender(each.pending);
    if (!canGetPlace(pending, this.queued(session))) return now;
    return { ...judge(this.policies, { ...pending, asOnlyChild: true }, action), needsPlace: true };
  }

  private advance(waiting: Waiting): void {
    const { pending, card } = waiting;
    const now = this.judge(waiting);
    if (now.verdict.decision === 'deny') this.deny(waiting, outcomes.deniedByPolicy(now.verdict), 'policy', now);
    else if (now.verdict.decision === 'allow') {
      if (!waiting.beingAnswered) this.allow(waiting, outcomes.allowedByPolicy(now), now);
      else if (card && changesSandbox(card, now)) this.revise(pending.id, CHANGED, withSandboxOf(now, card));
    } else if (this.policies.unattended) {
      const outcome = withoutCard(pending, now);
      if (outcome.decision === 'allow') this.allow(waiting, outcome, now);
      else this.deny(waiting, outcome, 'policy', now);
    } else if (!card) waiting.card = { ...pending, ...now, revision: 1, shownAt: Date.now() };
    else if (hasNewWarning(card, now)) this.revise(pending.id, CHANGED, now);
    else waiting.card = { ...card, ...now };
  }

  /** Decides again on Allow, because the policy, the disk and the session may have changed since the card was made. */
  private confirm(waiting: Waiting, card: Card, answer: AllowAnswer): void {
    const now = this.judge(waiting);
    if (now.verdict.decision === 'allow' && changesSandbox(card, now)) {
      // The policy alone would run the agent's own version, and not as the card said.
      return this.revise(card.id, CHANGED, withSandboxOf(now, card));
    }
    if (now.verdict.decision === 'deny' || hasNewWarning(card, now)) return this.advance(waiting);

    const { action } = card.call;
    const leaves = answer.outside === true && action.kind === 'command';
    const chosen = leaves ? ({ ...action, outside: true } as const) : action;
    const unamended = leaves ? this.judge(waiting, chosen) : now;
    const judged = answer.amendment ? this.judgeAmended(waiting, card, answer.amendment, chosen, unamended) : unamended;
    if (!judged) return;
    const { verdict } = judged;
    if (verdict.decision === 'deny') return this.deny(waiting, outcomes.deniedByPolicy(verdict), 'policy', judged);
    this.allow(waiting, outcomes.allowedByPerson(leaves ? verdict : card.verdict, answer), judged, answer);
  }

  /** Judges the person's version of a call. If it may not run yet, the card says why and nothing is returned. */
  private judgeAmended(
    waiting: Waiting,
    card: Card,
    amendment: Amendment,
    action: Action,
    now: Judgement,
  ): Judgement | undefined {
    const { amendable, amendmentProblem } = card.call;
    const outside = action.kind === 'command' && action.outside === true;
    const command = 'command' in amendment ? amendment.command : undefined;
    const changed = command === undefined ? now : this.judge(waiting, { ...action, ...amendment });
    const { verdict } = changed;
    const shown = card.correction && card.correction.command === command ? card.correction.verdict : card.verdict;

    const fits = amendable && (command !== undefined) === (action.kind === 'command');
    let alert = fits ? amendmentProblem?.(amendment) : `${card.session.agent} cannot take a change to this call.`;
    if (alert === undefined && verdict.decision === 'deny') {
      alert = `Your version is denied, so nothing ran. ${outcomes.reasonText(verdict)}`;
      const refused = recordOf({ ...card, id: randomUUID() }, outcomes.deniedByPolicy(verdict), 'policy', changed);
      this.listener.onRecord({ ...refused, amended: true });
    }
    alert ??= whyAskAgain(shown, verdict, outside);
    if (alert === undefined) return changed;
    // The next answer may be a plain Allow, so the card shows the verdict that this would get.
    const plain = action === card.call.action ? changed : this.judge(waiting, { ...card.call.action, ...amendment });
    this.revise(card.id, alert, {
      correction: command === undefined ? undefined : { command, verdict: plain.verdict },
    });
    return undefined;
  }

  private allow(waiting: Waiting, outcome: Allowed, judgement: Judgement, answer?: AllowAnswer): void {
    if (judgement.needsPlace) {
      waiting.queued = { judgement, answer };
      return;
    }
    const { pending, card } = waiting;
    const { id, session, source, call } = pending;
    const { action, policy, shellFoldersAfter } = judgement;
    const { shellFolders } = session;
    if (action.kind === 'child') session.children.add(id, source, call, action);
    if (action.kind === 'plan' && policy.approvalMode.value === 'plan') session.approvePlan(action.plan);
    if (shellFoldersAfter) session.shellFolders = shellFoldersAfter;

    const by = outcome.by === 'person' ? 'person' : outcome.by === 'agent' ? 'nobody' : 'policy';
    const record = recordOf(card ?? pending, outcome, by, judgement);
    if ((!isEdit(action) && action.kind !== 'command') || call.repeated) return this.close(waiting, outcome, record);
    waiting.starting = judgement;
    const cancel = (): void => {
      // Other calls may have moved the shell meanwhile, unless it is still where this one put it.
      const others = session.shellFolders === shellFoldersAfter ? [] : session.shellFolders;
      session.shellFolders = [...new Set([...shellFolders, ...others])];
      this.running.cancel(id);
    };
    const isWaiting = (): boolean => this.waiting.has(id);
    void prepare({ pending, outcome, judgement, record, isWaiting }, this.running, this.policies).then((prepared) =>
      this.denyOnError(waiting, () => {
        if (!isWaiting()) return cancel();
        if (prepared.decision === 'allow') {
          const { message } = prepared;
          return this.close(waiting, prepared, { ...record, ...(message && { message }) });
        }
        cancel();
        if (prepared.decision === 'deny') this.deny(waiting, prepared, 'policy');
        else this.takeBack(waiting, prepared);
      }),
    );
  }

  private takeBack(waiting: Waiting, { noSnapshot }: TakenBack): void {
    if (noSnapshot !== undefined && waiting.noSnapshot !== undefined)
      return this.deny(waiting, outcomes.failed(noSnapshot), 'policy');
    waiting.starting = undefined;
    if (noSnapshot === undefined) {
      waiting.beingAnswered = true;
      this.revise(waiting.pending.id, FILES_CHANGED);
    } else {
      waiting.noSnapshot = noSnapshot;
      this.advance(waiting);
    }
    this.listener.onTakenBack();
  }

  private deny(waiting: Waiting, outcome: Outcome, by: ActionRecord['by'], judgement?: Judgement): void {
    const { pending, card } = waiting;
    this.close(waiting, outcome, recordOf(card ?? pending, outcome, by, judgement ?? lastJudgement(waiting)));
  }

  private close({ pending, reply }: Waiting, outcome: Outcome, record: ActionRecord): void {
    this.waiting.delete(pending.id);
    hearFromSender(pending);
    this.listener.onRecord(record);
    reply(outcome);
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
