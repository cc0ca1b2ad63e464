import type { EventSource, LifecycleEvent, Outcome } from '../gate/event';
import type { Tool, ToolContext } from './tools/tool';

/** A tool call as a payload gives it. */
export interface ToolCall {
  readonly tool: string;
  readonly input: unknown;
  /** Pairs it with its `result` notice. */
  readonly key: string;
  /** The named agent that makes it, where the host says so. */
  readonly agentName?: string;
  /** More fields for the tool's row to read, which the adapter found outside the input. */
  readonly extra?: object;
  /** The host's turn. Set by a host that may ask about a call again within it. */
  readonly turn?: string;
  /** It is such a repeat: `call` for a step of the first, `permission` where the host would now ask the person. */
  readonly repeats?: 'call' | 'permission';
}

/** What a payload says. With neither a call nor a notice, it is of no interest. */
export interface HookEvent {
  readonly source: EventSource;
  readonly call?: ToolCall;
  readonly notice?: LifecycleEvent;
  /** Matches the absolute paths of the agent's own memory and plan files. */
  readonly isNote?: (path: string) => boolean;
  /** Matches the absolute paths where the host saves this session's long tool results. */
  readonly isOwnOutput?: (path: string) => boolean;
}

/** An allowed call, with the tool's new input after an amendment. */
export type Allowance = Pick<Extract<Outcome, { decision: 'allow' }>, 'by' | 'message'> & { readonly input?: unknown };

/** One dialect of the hook protocol. Each reply is the JSON to print, or undefined to print nothing. */
export interface Adapter {
  readonly tools: Readonly<Record<string, Tool>>;
  /** For names that `tools` cannot list, such as those of MCP servers. */
  readonly toolPatterns?: readonly (readonly [RegExp, Tool])[];
  /** Its edits go to the editor's buffers. */
  readonly inEditor?: boolean;
  /** For a host that takes more than plain paths: the path that it will make of one. */
  readonly normalizePath?: ToolContext['normalizePath'];
  /** For a host whose `cwd` can leave the project: the project's folder, as seen from the hook's process. */
  projectFolder?(): string | undefined;
  /** Throws if the payload is not of this dialect. */
  parse(payload: unknown, event: string): HookEvent;
  allow(allowance: Allowance, call: ToolCall): object | undefined;
  deny(message: string, call: ToolCall): object;
  /** Hands the question to the host's own prompt, where the host can be trusted to show one. */
  ask?(message: string): object;
  /** The reply to a call's result, for a host whose `allow` cannot say what really ran. */
  afterResult?(message: string): object;
}

export const ALLOW_REASON = 'Allowed by Countersign.';
