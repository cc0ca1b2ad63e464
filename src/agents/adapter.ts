import type { Notice, Outcome, Source } from '../gate/event';
import type { Tool } from './tool';

/** A tool call as a payload gives it. */
export interface ToolCall {
  readonly tool: string;
  readonly input: unknown;
  /** Pairs it with its `result` notice. */
  readonly key: string;
  /** The host's turn, for a host that asks about a call a second time. */
  readonly turn?: string;
  /** This is that second question: the host would now ask the person itself. */
  readonly second?: boolean;
}

/** What a payload says. With neither a call nor a notice, it is of no interest. */
export interface Heard {
  readonly source: Source;
  readonly call?: ToolCall;
  readonly notice?: Notice;
  /** Matches the absolute paths of the agent's own memory and plan files. */
  readonly isNote?: (path: string) => boolean;
}

/** An allowed call, with the tool's new input after an amendment. */
export type Allowance = Extract<Outcome, { decision: 'allow' }> & { readonly input?: unknown };

/** One dialect of the hook protocol. Each reply is the JSON to print, or undefined to print nothing. */
export interface Adapter {
  readonly tools: Readonly<Record<string, Tool>>;
  /** For names that `tools` cannot list, such as those of MCP servers. */
  readonly families?: readonly (readonly [RegExp, Tool])[];
  /** Its edits go to the editor's buffers, and its paths may be URIs. */
  readonly inEditor?: boolean;
  /** Throws if the payload is not of this dialect. */
  hear(payload: unknown, event: string): Heard;
  allow(allowance: Allowance, call: ToolCall): object | undefined;
  deny(message: string, call: ToolCall): object;
  /** Hands the question to the host's own prompt, where the host can be trusted to show one. */
  ask?(message: string): object;
}

export const ALLOWED = 'Allowed by Countersign.';
