import type { Step, ActionObserver } from './record';
import type { Request } from './request';
import type { Session } from './session';

interface Running {
  readonly id: string;
  readonly session: Session;
  readonly key: string;
  readonly child: string | undefined;
}

const MAX_RUNNING = 500;

/** The allowed edits and commands whose end the agent has not reported yet. */
export class RunningSteps {
  private steps: Running[] = [];

  constructor(private readonly observer: ActionObserver | undefined) {}

  async begin({ id, session, source, call }: Request, step: Step): Promise<void> {
    this.steps.push({ id, session, key: call.key, child: source.child?.id });
    if (this.steps.length > MAX_RUNNING) this.end(this.steps.slice(0, 1), false);
    await this.observer?.before(step);
  }

  has(session: Session): boolean {
    return this.steps.some((step) => step.session === session);
  }

  report(session: Session, key: string): void {
    this.end(this.steps.filter((step) => step.session === session && step.key === key).slice(0, 1), true);
  }

  /** Ends the steps of one child, or of the top session, when its turn is over. */
  abandon(session: Session, child: string | undefined): void {
    this.end(
      this.steps.filter((step) => step.session === session && step.child === child),
      false,
    );
  }

  private end(ended: readonly Running[], reported: boolean): void {
    this.steps = this.steps.filter((step) => !ended.includes(step));
    for (const { id } of ended) this.observer?.after(id, reported);
  }
}
