import { Emitter } from '../common/events';
import type { Grant } from '../policy/context';
import type { Call, CallHandler, Notice, Outcome, EventSource } from './event';
import type { PolicySource } from './judge';
import { Queue } from './queue';
import type { ActionRecord, ActionObserver } from './record';
import type { Answer, Card, Request } from './request';
import { RunningSteps } from './running';
import { restoreSessions, saveSessions } from './saved';
import type { Session } from './session';
import { Sessions } from './sessions';

export interface GateOptions extends PolicySource {
  readonly observer?: ActionObserver;
  /** Called once for every action. It must not throw. */
  readonly record?: (record: ActionRecord) => void;
  /** What `save` returned before a reload. */
  readonly saved?: unknown;
}

export type Status = 'running' | 'waiting' | 'paused' | 'stopped' | 'idle';

/** A host reports nothing when the person interrupts a turn, so this much silence counts as its end. */
const SILENCE_MS = 5 * 60 * 1000;

/** All the state of one window's gate. Agents come in through `Entrance`; the rest is the person's side. */
export class Gate implements CallHandler {
  private readonly emitter = new Emitter();
  readonly onChange = this.emitter.event;
  private readonly running: RunningSteps;
  private readonly queue: Queue;
  private readonly known: Sessions;

  constructor(private readonly options: GateOptions) {
    this.running = new RunningSteps(options.observer);
    this.queue = new Queue(options, this.running, (record) => options.record?.(record));
    this.known = new Sessions(restoreSessions(options.saved), (session) => this.queue.has(session));
  }

  async call(source: EventSource, call: Call, signal: AbortSignal): Promise<Outcome> {
    const session = this.known.of(source);
    if (source.child) session.children.meet(source.child);
    else session.active = true;

    let id = '';
    const outcome = new Promise<Outcome>((reply) => (id = this.queue.enter(session, source, call, reply)));
    const withdraw = (): void => {
      if (!this.queue.withdraw(id)) return;
      session.active = this.queue.has(session);
      this.changed();
    };
    signal.addEventListener('abort', withdraw);
    if (signal.aborted) withdraw();
    this.changed();
    return outcome.finally(() => signal.removeEventListener('abort', withdraw));
  }

  notice(source: EventSource, notice: Notice): void {
    const session = this.known.of(source);
    const { children } = session;
    switch (notice.type) {
      case 'prompt':
        if (source.child) children.meet(source.child);
        else if (!children.claimPrompt(notice.text)) this.startRun(session, notice.text);
        break;
      case 'result':
        children.endCall(notice.key);
        this.running.report(session, notice.key);
        break;
      case 'childStart':
        if (source.child) children.meet(source.child);
        break;
      case 'childStop':
      case 'stop':
        if (source.child) this.endChild(session, source.child.id);
        else if (notice.type === 'stop') this.endTurn(session);
        break;
      case 'end':
        for (const { hostId } of children.running) if (hostId !== undefined) this.endChild(session, hostId);
        this.endTurn(session);
    }
    this.changed();
  }

  /** Oldest first. */
  cards(): Card[] {
    return this.queue.cards();
  }

  card(id: string): Card | undefined {
    return this.cards().find((card) => card.id === id);
  }

  /** Whether it ended the card. A late or second answer does nothing, and a refused one leaves an alert on the card. */
  answer(id: string, revision: number, answer: Answer): boolean {
    const ended = this.queue.answer(id, revision, answer);
    this.changed();
    return ended;
  }

  /** Makes a card need a new answer, because what it shows has changed. */
  revise(id: string, alert: string): void {
    this.queue.revise(id, alert);
    this.changed();
  }

  /** Denies a card that nobody can answer. */
  withdraw(id: string): void {
    this.queue.withdraw(id);
    this.changed();
  }

  sessions(): Session[] {
    return this.known.all();
  }

  status(session: Session): Status {
    if (session.hold) return session.hold;
    if (this.queue.has(session)) return 'waiting';
    const busy = session.active || session.children.running.length > 0;
    const heard = this.running.has(session) || Date.now() - session.lastSeen < SILENCE_MS;
    return busy && heard ? 'running' : 'idle';
  }

  stepLimit(session: Session): number | null {
    return this.queue.limitOf(session);
  }

  /** The calls that the step limit holds. */
  held(session: Session): Request[] {
    return this.queue.held(session);
  }

  /** Restarts the count. Says whether any call was held; if none was, the person has to prompt the agent. */
  resume(id: string): boolean {
    let wasHeld = false;
    this.change(id, (session) => {
      if (!session.hold) return;
      wasHeld = this.held(session).length > 0;
      session.steps = 0;
      this.queue.release(session);
    });
    return wasHeld;
  }

  stop(id: string): void {
    this.change(id, (session) => this.queue.stop(session));
  }

  approvePlan(id: string): void {
    this.change(id, (session) => (session.planApproved = true));
  }

  grant(id: string, grants: readonly Grant[]): void {
    this.change(id, (session) => grants.forEach((grant) => session.grant(grant)));
  }

  revoke(id: string, grantId: string): void {
    this.change(id, (session) => (session.grants = session.grants.filter((grant) => grant.id !== grantId)));
  }

  /** To be called when the policy or the switch has changed. */
  decideAgain(): void {
    for (const session of this.sessions()) {
      // An approval is for one spell of plan mode.
      if (this.options.policyAt(session.cwd).approvalMode.value !== 'plan') session.planApproved = false;
      if (session.hold === 'paused' && !session.isAt(this.stepLimit(session))) this.queue.release(session);
    }
    this.queue.decideAgain();
    this.changed();
  }

  save(): unknown {
    return saveSessions(this.sessions());
  }

  private startRun(session: Session, prompt: string): void {
    this.running.abandon(session, undefined);
    // An interrupted child has no stop event, and would hold its slot for good.
    for (const { hostId, heard = 0 } of session.children.running) {
      const waits = (): boolean => this.queue.requests(session).some(({ source }) => source.child?.id === hostId);
      if (hostId !== undefined && Date.now() - heard > SILENCE_MS && !waits()) this.endChild(session, hostId);
    }
    session.startRun(prompt);
    session.steps = 0;
    this.queue.release(session);
  }

  private endTurn(session: Session): void {
    session.active = false;
    session.children.endTurn();
    this.running.abandon(session, undefined);
  }

  private endChild(session: Session, hostId: string): void {
    session.children.endMarked(hostId);
    this.running.abandon(session, hostId);
  }

  private change(id: string, how: (session: Session) => void): void {
    const session = this.known.get(id);
    if (!session) return;
    how(session);
    this.queue.decideAgain();
    this.changed();
  }

  private changed(): void {
    this.emitter.fire();
  }
}
