import { Emitter } from '../common/events';
import type { Grant } from '../policy/context';
import type { Verdict } from '../policy/verdict';
import { SILENCE_MS } from './children';
import type { Call, CallHandler, LifecycleEvent, Outcome, EventSource } from './event';
import type { PolicySource } from './judge';
import { failed } from './outcome';
import { Pipeline, type Arrival } from './pipeline';
import { isWithdrawn, type ActionObserver, type ActionRecord, type CallEnd, type PastRecord } from './record';
import type { Answer, Card, PendingCall } from './pending-call';
import { RunningActions } from './running-actions';
import type { Session } from './session';
import { SessionStore, type TakeOver } from './session-store';

interface GateDependencies extends PolicySource {
  readonly observer?: ActionObserver;
  /** Called once for every action. It must not throw. */
  readonly record?: (record: ActionRecord) => void;
  readonly recordEnd?: (end: CallEnd) => void;
  /** The sessions from before a reload. */
  readonly restored?: readonly Session[];
  readonly takeOver?: TakeOver;
}

type SessionStatus = 'running' | 'waiting' | 'paused' | 'stopped' | 'idle';

/** A queued child is denied through time alone if the others fall silent, so the queue is also checked on a timer. */
const QUEUE_CHECK_MS = 10_000;

/** Holds the sessions and the waiting calls. Agents reach only `call` and `notify`; the other methods are the person's. */
export class Gate implements CallHandler {
  private readonly emitter = new Emitter();
  readonly onChange = this.emitter.event;
  private readonly running: RunningActions;
  private readonly pipeline: Pipeline;
  private readonly store: SessionStore;
  private queueCheck: NodeJS.Timeout | undefined;

  constructor(private readonly options: GateDependencies) {
    this.running = new RunningActions(options.observer);
    this.pipeline = new Pipeline(options, this.running, {
      onRecord: (record) => {
        this.store.get(record.session)?.remember(record);
        options.record?.(record);
        this.changed();
      },
      onTakenBack: () => this.changed(),
    });
    this.store = new SessionStore(
      options.restored ?? [],
      (session) => this.pipeline.pendingCalls(session).length > 0,
      options.takeOver,
    );
  }

  async call(source: EventSource, call: Call, signal: AbortSignal): Promise<Outcome> {
    const session = this.store.of(source);
    if (source.child) session.children.track(source.child);
    else session.active = true;
    // A call that is sent again after a reload is no longer withdrawn.
    session.recent = session.recent.filter((record) => record.callId !== call.id || !isWithdrawn(record));

    return this.enter({ session, source, call }, signal);
  }

  /** Decides a call that Countersign makes itself for a session, such as a confined command's connection. */
  async callFromSandbox(sessionId: string, call: Call, signal: AbortSignal): Promise<Outcome> {
    const session = this.store.get(sessionId);
    if (!session) return failed('its session is gone.');
    const source = { agent: session.agent, session: session.id, cwd: session.cwd };
    return this.enter({ session, source, call, fromSandbox: true }, signal);
  }

  /** Reports that an edit from the sandbox has been made. */
  report(sessionId: string, key: string): void {
    const session = this.store.get(sessionId);
    if (session) this.running.report(session, key);
    this.changed();
  }

  notify(source: EventSource, event: LifecycleEvent): string | undefined {
    const session = this.store.of(source);
    const { children } = session;
    const explanation = event.type === 'result' ? this.explain(session, event.key, event.output) : undefined;
    switch (event.type) {
      case 'prompt':
        if (source.child) children.track(source.child);
        else if (!children.claimPrompt(event.text)) this.startRun(session, event.text);
        break;
      case 'result':
        children.hear(source);
        children.endCall(event.key);
        this.running.report(session, event.key);
        this.options.recordEnd?.({ session: session.id, key: event.key, succeeded: event.succeeded });
        break;
      case 'childStart':
        if (source.child) children.track(source.child);
        break;
      case 'childStop':
      case 'stop':
        if (source.child) this.endChild(session, source.child.id);
        else if (event.type === 'stop') this.endTurn(session);
        break;
      case 'end':
        // Otherwise they would take the places that the end frees.
        for (const { id } of this.queued(session)) this.pipeline.withdraw(id);
        for (const { childId } of children.running) if (childId !== undefined) this.endChild(session, childId);
        this.endTurn(session);
        // In a window, the person can end them with Stop.
        if (this.options.unattended) this.options.confiner?.close?.(session.id);
    }
    this.pipeline.retryQueued();
    this.changed();
    return explanation;
  }

  /** Oldest first. */
  cards(): Card[] {
    return this.pipeline.cards();
  }

  /** The calls that have had a card and no reply yet, that the step limit holds, or that wait for a place. */
  pendingCalls(): PendingCall[] {
    return this.pipeline.pendingCalls();
  }

  /** Why a pending call waits. */
  verdictOf(id: string): Verdict {
    return this.pipeline.verdictOf(id);
  }

  /** The children that wait for a place, in the order that they will start. */
  queued(session: Session): PendingCall[] {
    return this.pipeline.queued(session);
  }

  card(id: string): Card | undefined {
    return this.cards().find((card) => card.id === id);
  }

  /** Returns whether the card is gone. A late or second answer does nothing, and a refused one leaves an alert on it. */
  answer(id: string, revision: number, answer: Answer): boolean {
    const ended = this.pipeline.answer(id, revision, answer);
    this.changed();
    return ended;
  }

  /** Makes a card need a new answer, because what it shows has changed. */
  revise(id: string, alert: string): void {
    this.pipeline.revise(id, alert);
    this.changed();
  }

  /** Notes whether the person has begun an answer to a card, and the command that they have typed. */
  noteDraft(id: string, begun: boolean, command?: string): void {
    this.pipeline.noteDraft(id, begun, command);
    this.changed();
  }

  /** Denies a card that nobody can answer. */
  withdraw(id: string): void {
    this.pipeline.withdraw(id);
    this.changed();
  }

  sessions(): Session[] {
    return this.store.all();
  }

  status(session: Session): SessionStatus {
    if (session.hold === 'stopped') return 'stopped';
    if (this.held(session).length > 0) return 'paused';
    if (this.pipeline.needsPerson(session)) return 'waiting';
    const busy = session.active || session.children.running.length > 0;
    const isRecent = this.running.has(session) || Date.now() - session.lastSeen < SILENCE_MS;
    return busy && isRecent ? 'running' : 'idle';
  }

  stepLimit(session: Session): number | null {
    return this.pipeline.stepLimitOf(session);
  }

  /** The calls that the step limit holds. */
  held(session: Session): PendingCall[] {
    return this.pipeline.held(session);
  }

  /** Restarts the count. Says whether any call was held; if none was, the person has to prompt the agent. */
  resume(id: string): boolean {
    let wasHeld = false;
    this.change(id, (session) => {
      if (!session.hold) return;
      wasHeld = this.held(session).length > 0;
      session.steps = 0;
      this.pipeline.release(session);
    });
    return wasHeld;
  }

  stop(id: string): void {
    this.change(id, (session) => this.pipeline.stop(session));
  }

  approvePlan(id: string): void {
    this.change(id, (session) => session.approvePlan());
  }

  revokePlan(id: string): void {
    this.change(id, (session) => session.revokePlan());
  }

  grant(id: string, grants: readonly Grant[]): void {
    this.change(id, (session) => grants.forEach((grant) => session.grant(grant)));
  }

  revoke(id: string, grantId: string): void {
    this.change(id, (session) => (session.grants = session.grants.filter((grant) => grant.id !== grantId)));
  }

  /** Decides the waiting calls again. Call it when the policy or the Auto-approve switch has changed. */
  decideAgain(): void {
    for (const session of this.sessions()) {
      // Leaving plan mode ends the approval, so that entering it again needs a new plan.
      if (this.options.policyAt(session.cwd).approvalMode.value !== 'plan') session.revokePlan();
      if (session.hold === 'paused' && !session.isAt(this.stepLimit(session))) this.pipeline.release(session);
    }
    this.pipeline.decideAgain();
    this.changed();
  }

  /** Whether an allowed edit or command has not been reported as ended. */
  hasRunningActions(): boolean {
    return this.sessions().some((session) => this.running.has(session));
  }

  /** Gives up waiting for the results of a session's actions. */
  abandon(id: string): void {
    const session = this.store.get(id);
    if (session) this.running.abandonAll(session);
  }

  /** Gives the restored sessions their records from before the reload. */
  restoreRecords(records: readonly Omit<PastRecord, 'run'>[]): void {
    for (const session of this.sessions()) session.restore(records);
    this.changed();
  }

  private async enter(arrival: Arrival, signal: AbortSignal): Promise<Outcome> {
    let id = '';
    const outcome = new Promise<Outcome>((reply) => (id = this.pipeline.enter(arrival, reply)));
    const withdraw = (): void => {
      if (!this.pipeline.withdraw(id)) return;
      if (!arrival.fromSandbox) this.interrupt(arrival.session, arrival.source);
      this.pipeline.retryQueued();
      this.changed();
    };
    signal.addEventListener('abort', withdraw);
    if (signal.aborted) withdraw();
    this.changed();
    return outcome.finally(() => signal.removeEventListener('abort', withdraw));
  }

  private explain(session: Session, key: string, output = ''): string | undefined {
    const action = this.running.find(session, key);
    return action?.sandboxed ? this.options.confiner?.explain(action.id, output) : undefined;
  }

  private startRun(session: Session, prompt: string): void {
    this.running.abandon(session, undefined);
    // An interrupted child has no stop event, and would hold its slot for good.
    for (const { childId, heard = 0 } of session.children.running) {
      const isWaiting = (): boolean =>
        this.pipeline.pendingCalls(session).some(({ source }) => source.child?.id === childId);
      if (childId !== undefined && Date.now() - heard > SILENCE_MS && !isWaiting()) this.endChild(session, childId);
    }
    session.startRun(prompt);
    session.steps = 0;
    this.pipeline.release(session);
  }

  /** An agent reports nothing when the person stops it. It only gives up the calls that were waiting. */
  private interrupt(session: Session, source: EventSource): void {
    const waiting = this.pipeline.pendingCalls(session).filter(({ fromSandbox }) => !fromSandbox);
    const { child } = source;
    if (child && !waiting.some((each) => each.source.child?.id === child.id)) this.endChild(session, child.id);
    if (waiting.length === 0) this.endTurn(session);
  }

  private endTurn(session: Session): void {
    session.active = false;
    session.children.endTurn();
    this.running.abandon(session, undefined);
  }

  private endChild(session: Session, childId: string): void {
    session.children.endMarked(childId);
    this.running.abandon(session, childId);
  }

  private change(id: string, how: (session: Session) => void): void {
    const session = this.store.get(id);
    if (!session) return;
    how(session);
    this.pipeline.decideAgain();
    this.changed();
  }

  private checkQueue(): void {
    this.queueCheck = undefined;
    this.pipeline.retryQueued();
    this.changed();
  }

  private changed(): void {
    if (!this.queueCheck && this.pipeline.queued().length > 0)
      this.queueCheck = setTimeout(() => this.checkQueue(), QUEUE_CHECK_MS).unref();
    this.emitter.fire();
  }
}
