import type { Edit, Rewrite } from '../edits/edit';
import type { Action } from '../policy/action';
import type { CallContext } from '../policy/context';
import type { Reason, Verdict } from '../policy/verdict';

/** Who an event comes from. */
export interface EventSource {
  /** The agent's name for people, such as "Claude Code". */
  readonly agent: string;
  /** The top-level session's id, also for a child's events. A nested child may give its parent's id instead. */
  readonly session: string;
  readonly cwd?: string;
  /** Set when the agent marks the event as a child's. `name` is set for a named agent only. */
  readonly child?: { readonly id: string; readonly name?: string };
}

/** A tool call that waits for the gate's reply. */
export interface Call {
  /** The same for a request that is sent again, so that it counts once, and for no other call. */
  readonly id: string;
  /** Pairs the call with its `result` event: the agent's call id, or else a digest of the tool and its input. */
  readonly key: string;
  /** The gate fills in `depth`, `runningChildren` and `agentName` from the session. */
  readonly action: Action;
  readonly edits?: readonly Edit[];
  readonly context?: CallContext;
  /** The tool's input, to show when the action itself says too little. */
  readonly detail?: string;
  /** The reply can carry a changed command or changed text. */
  readonly amendable?: boolean;
  /** Why the tool cannot carry this particular change, or the command as rewritten for the sandbox, if it cannot. */
  readonly amendmentProblem?: (amendment: Amendment) => string | undefined;
  /** VS Code's own agent makes it: its edits apply to unsaved buffers, and it has a check of its own on them. */
  readonly inEditor?: boolean;
  /** The command runs in a shell that keeps its folder between calls, which the payload does not show. */
  readonly hasHiddenCwd?: boolean;
  /** A `cd` lasts in the agent's shell, whether or not the payload shows it. */
  readonly cdPersists?: boolean;
  /** The agent may run it in a new terminal instead, which leaves the persistent shell in its folder. */
  readonly mayGetOwnShell?: boolean;
  /** The agent marks the new child's events, and the child ends at `childStop` instead of at this call's `result`. */
  readonly marksChild?: boolean;
  /** While it waits, the agent does not start the calls that were made together with it. */
  readonly holdsUpBatch?: boolean;
  /** Only a person can allow it, for this reason, whatever the mode and the patterns say. */
  readonly needsPerson?: string;
  /** The agent can be made to show a prompt of its own. */
  readonly canPrompt?: boolean;
  /** A window closed while it had this call, perhaps on a card. */
  readonly interrupted?: boolean;
  /** The agent is asking a second time about a call that was already counted and snapshotted. */
  readonly repeated?: boolean;
  /** Decides in place of the mode and the patterns, for malformed input or a library's scope policy. Limits apply. */
  readonly presetReason?: Reason;
}

/** What an agent reports without waiting for a reply. */
export type LifecycleEvent =
  | { readonly type: 'prompt'; readonly text: string }
  /** `output`: the text of the tool's result or error. `succeeded` is absent if the agent does not say. */
  | { readonly type: 'result'; readonly key: string; readonly output?: string; readonly succeeded?: boolean }
  /** The agent's turn is over; with `source.child`, the child's. */
  | { readonly type: 'stop' }
  | { readonly type: 'childStart' }
  | { readonly type: 'childStop' }
  /** The session is closed. */
  | { readonly type: 'end' };

/**
 * What the person changed before allowing. `rewrites` has every file of the call that was shown as a diff.
 * `onlyMerged`: they changed the files, not the edit.
 */
export type Amendment =
  { readonly command: string } | { readonly rewrites: readonly Rewrite[]; readonly onlyMerged?: boolean };

export interface Allowed {
  readonly decision: 'allow';
  /**
   * `person`: an answer on a card. `setting`: a pattern, grant, mode or Auto-approve. `autoEdits`: that mode alone.
   * `default`: a read or note, which needs no permission. `agent`: there is no window for its card, so the agent's own
   * permission check decides.
   */
  readonly by: 'person' | 'setting' | 'autoEdits' | 'default' | 'agent';
  /** With `agent`: it is to ask the person, whatever its own rules allow. */
  readonly mustPrompt?: boolean;
  readonly verdict: Verdict;
  readonly amendment?: Amendment;
  /** The line that runs the command, after any amendment, in the sandbox. The agent must run this or nothing. */
  readonly confinedCommand?: string;
  /** For the agent: what really ran after an amendment, the person's note, and what the sandbox has to say. */
  readonly message?: string;
}

/** The gate's reply to a call. */
export type Outcome = Allowed | { readonly decision: 'deny'; readonly verdict: Verdict; readonly message: string };

/** The side of the gate that agents see. Nothing here can answer a card. */
export interface CallHandler {
  /** Aborting the signal withdraws the call and its card. Never rejects: a fault is a denial. */
  call(source: EventSource, call: Call, signal: AbortSignal): Promise<Outcome>;
  /** For the result of a confined command, it may return a line for the agent. */
  notify(source: EventSource, event: LifecycleEvent): string | undefined;
}
