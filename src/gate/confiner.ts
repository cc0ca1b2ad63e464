import type { Judgement, PendingCall } from './pending-call';

export interface Rewritten {
  /** The command line that the agent runs in place of its own. */
  readonly command: string;
  /** For the agent. */
  readonly message?: string;
}

/** The sandbox, as the gate sees it. */
export interface Confiner {
  /** Prepares one run of `judgement.action`, which is the command after any correction. Rejecting denies the call. */
  confine(pending: PendingCall, judgement: Judgement): Promise<Rewritten>;
  /** The agent reported the result of the pending call with this id; `output` is its text. Returns a line for the agent. */
  explain(id: string, output: string): string | undefined;
  /** Kills what a session has left running. */
  close?(session: string): void;
}
