import type { Action } from '../policy/action';
import type { Context } from '../policy/context';
import type { Evaluation } from '../policy/evaluate';
import type { Verdict } from '../policy/verdict';
import type { Amendment, Call, EventSource } from './event';
import type { Session } from './session';

/** A call that has no reply yet. */
export interface PendingCall {
  readonly id: string;
  readonly time: number;
  readonly session: Session;
  readonly source: EventSource;
  readonly call: Call;
  /** The caller's depth: 0 for the top-level session. Fixed on arrival, so children that start later do not change it. */
  readonly depth: number;
  /** The sandbox makes it, not the agent, so it is no step and no part of the agent's turn. */
  readonly fromSandbox?: boolean;
}

/** A verdict, with the inputs that led to it. */
export interface Judgement extends Evaluation {
  /** The call's action, with all that the session knows of it filled in. */
  readonly action: Action;
  readonly context: Context;
  /** For a command in a shell that keeps its folder: where that shell may be once the command has run. */
  readonly shellFoldersAfter?: (string | null)[];
  /** For a child: the verdict holds once another child has ended, and until then it cannot start. */
  readonly needsPlace?: true;
}

/** An action waiting for a person. */
export interface Card extends PendingCall, Judgement {
  /** Goes up when the card changes. An answer to an older revision does nothing. */
  readonly revision: number;
  readonly shownAt: number;
  /** What changed while it waited, or why the last answer was refused. */
  readonly alert?: string;
  /** The person's corrected command with its own verdict, if that kept it from running. */
  readonly correction?: { readonly command: string; readonly verdict: Verdict };
}

export type Answer =
  /** `outside`: a command that would be confined runs outside the sandbox. */
  | { readonly decision: 'allow'; readonly amendment?: Amendment; readonly note?: string; readonly outside?: true }
  /** `outdated`: why the agent has to read the file again. It may then repeat its edit. */
  | { readonly decision: 'deny'; readonly note?: string; readonly outdated?: string };
