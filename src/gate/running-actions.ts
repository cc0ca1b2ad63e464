import type { ActionInfo, ActionObserver } from './record';
import type { PendingCall } from './pending-call';
import type { Session } from './session';

interface Running {
  readonly id: string;
  readonly session: Session;
  readonly key: string;
  readonly child: string | undefined;
}

const MAX_RUNNING = 500;

/** The allowed edits and commands whose end the agent has not reported yet. */
export class RunningActions {
  private actions: Running[] = [];

  constructor(private readonly observer: ActionObserver | undefined) {}

  async begin({ id, session, source, call }: PendingCall, info: ActionInfo): Promise<void> {
    this.actions.push({ id, session, key: call.key, child: source.child?.id });
    if (this.actions.length > MAX_RUNNING) this.end(this.actions.slice(0, 1), false);
    await this.observer?.before(info);
  }

  has(session: Session): boolean {
    return this.actions.some((each) => each.session === session);
  }

  report(session: Session, key: string): void {
    this.end(this.actions.filter((each) => each.session === session && each.key === key).slice(0, 1), true);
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
      this.actions.filter((each) => each.session === session && each.child === child),
      false,
    );
  }

  private end(ended: readonly Running[], reported: boolean): void {
    this.actions = this.actions.filter((each) => !ended.includes(each));
    for (const { id } of ended) this.observer?.after(id, reported);
  }
}
