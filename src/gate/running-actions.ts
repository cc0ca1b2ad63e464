import type { ActionInfo, ActionObserver } from './record';
import type { PendingCall } from './pending-call';
import type { Session } from './session';

interface Running {
  readonly id: string;
  readonly session: Session;
  readonly key: string;
  readonly child: string | undefined;
  readonly fromSandbox: boolean | undefined;
  readonly sandboxed: boolean | undefined;
}

const MAX_RUNNING = 500;

/** The allowed edits and commands whose end the agent has not reported yet. */
export class RunningActions {
  private actions: Running[] = [];

  constructor(private readonly observer: ActionObserver | undefined) {}

  /** Resolves to why no snapshot covers the action, if none does. */
  async begin({ id, session, source, call, fromSandbox }: PendingCall, info: ActionInfo): Promise<string | undefined> {
    this.actions.push({ id, session, key: call.key, child: source.child?.id, fromSandbox, sandboxed: info.sandboxed });
    if (this.actions.length > MAX_RUNNING) this.end(this.actions.slice(0, 1), false);
    return this.observer ? this.observer.before(info) : 'Nothing takes snapshots here.';
  }

  has(session: Session): boolean {
    return this.actions.some((each) => each.session === session);
  }

  /** The action that a result with this key is about. */
  find(session: Session, key: string): Running | undefined {
    return this.actions.find((each) => each.session === session && each.key === key);
  }

  report(session: Session, key: string): void {
    const action = this.find(session, key);
    if (action) this.end([action], true);
  }

  /** Ends an action that did not run after all. */
  cancel(id: string): void {
    this.end(
      this.actions.filter((each) => each.id === id),
      false,
    );
  }

  /** Ends the actions of one child, or of the top session, when its turn is over. */
  abandon(session: Session, child: string | undefined): void {
    this.end(
      this.actions.filter((each) => each.session === session && each.child === child && !each.fromSandbox),
      false,
    );
  }

  abandonAll(session: Session): void {
    this.end(
      this.actions.filter((each) => each.session === session),
      false,
    );
  }

  private end(ended: readonly Running[], reported: boolean): void {
    this.actions = this.actions.filter((each) => !ended.includes(each));
    for (const { id } of ended) this.observer?.after(id, reported);
  }
}
