import type { Action } from '../policy/action';
import type { Effects } from '../policy/commands/effects';
import type { Verdict } from '../policy/verdict';

/** An action that is about to run. */
export interface ActionInfo {
  readonly id: string;
  readonly agent: string;
  readonly session: string;
  /** The same for every action since the person's last prompt. */
  readonly run: string;
  /** The workspace folder whose policy decided. */
  readonly folder: string | undefined;
  /** What really runs, after any amendment, with the folder that it runs in as `cwd`. */
  readonly action: Action;
  /** The agent edits VS Code's buffers, which reach the disk some time after it reports the end. */
  readonly inEditor?: boolean;
  /** A command's effects, as they were when it was allowed. */
  readonly effects?: Effects;
}

/** How a call was decided. Each call gets exactly one record. */
export interface ActionRecord extends Omit<ActionInfo, 'effects'> {
  /** When it arrived, in milliseconds since 1970. */
  readonly time: number;
  /** The policy's last verdict, which is `ask` for a card that was answered. */
  readonly verdict: Verdict;
  readonly decision: 'allow' | 'deny';
  /** `nobody`: the agent gave up while its card waited, or there was no one to ask. */
  readonly by: 'policy' | 'person' | 'nobody';
  /** How long it waited on a card. Absent if it had none. */
  readonly waitedMs?: number;
  /** The person changed it before allowing. */
  readonly amended?: boolean;
  /** Only `autoEdits` allowed it, and it was passed on to VS Code, whose own check may still ask. */
  readonly byAutoEdits?: boolean;
}

/** Is called before and after each allowed edit and command. The snapshot recorder is one. */
export interface ActionObserver {
  /** The reply to the agent waits for this. It must not reject. */
  before(info: ActionInfo): Promise<void>;
  /** `reported` is false when the run ended before the agent reported the tool's result. */
  after(id: string, reported: boolean): void;
}
