import type { EventSource, LifecycleEvent, Outcome } from '../gate/event';
import type { Payload } from './payload';
import type { Tool, ToolContext } from './tools/tool';

/** A tool call as a payload gives it. */
export interface ToolCall {
  readonly tool: string;
  readonly input: unknown;
  /** Pairs it with its `result` event. */
  readonly key: string;
  /** The name of the custom agent that makes it, if the payload gives one. */
  readonly agentName?: string;
  /** More fields for the tool's row to read, which the adapter found outside the input. */
  readonly extra?: object;
  /** The agent's turn. Set by an agent that may ask about a call again within it. */
  readonly turn?: string;
  /** Set on such a repeat: `call` for a part of the first call, `permission` where the agent would ask the person. */
  readonly repeats?: 'call' | 'permission';
}

/** What a payload says. With neither a call nor a lifecycle event, it is ignored. */
export interface HookEvent {
  readonly source: EventSource;
  readonly call?: ToolCall;
  readonly lifecycle?: LifecycleEvent;
  /** With a result: the tool's error, for an agent whose `afterResult` needs it. */
  readonly failure?: string;
  /** Whether the agent's settings switch its own sandbox on. It reads files. */
  readonly hasOwnSandbox?: () => boolean;
  /** Matches the absolute paths of the agent's own memory and plan files. */
  readonly isNote?: (path: string) => boolean;
  /** Matches the absolute paths where the agent saves this session's long tool results. */
  readonly isOwnOutput?: (path: string) => boolean;
}

/** An allowed call, with the tool's new input after an amendment or for the sandbox. */
export type Allowance = Pick<Extract<Outcome, { decision: 'allow' }>, 'by' | 'message'> & { readonly input?: unknown };

/** The JSON to print, or undefined to print nothing. */
export type Reply = object | undefined;

export type EventType = 'call' | LifecycleEvent['type'];

/** Translates one agent's hook protocol. */
export interface Adapter {
  /** The agent's name on cards and in the log. */
  readonly agent: string;
  /** What each of the agent's event names means. */
  readonly events: Readonly<Record<string, EventType>>;
  readonly tools: Readonly<Record<string, Tool>>;
  /** For names that `tools` cannot list, such as those of MCP servers. */
  readonly toolPatterns?: readonly (readonly [RegExp, Tool])[];
  /** The kinds of child that come with the agent. Absent if it does not label a child's events. */
  readonly builtInChildren?: readonly string[];
  /** It starts none of the calls that its model makes together until the hook has replied to all of them. */
  readonly batchesCalls?: boolean;
  /** A prompt that the agent sends itself when background work ends. It must not restart the count of steps. */
  readonly automaticPrompt?: RegExp;
  /** It runs Claude Code's hook entry beside its own, and both must give the same reply. */
  readonly runsClaudeHooks?: boolean;
  /** Its edits go to the editor's buffers. */
  readonly inEditor?: boolean;
  readonly normalizePath?: ToolContext['normalizePath'];
  /** For an agent whose `cwd` can leave the project: the project's folder, as seen from the hook's process. */
  projectFolder?(): string | undefined;
  /** For an agent whose payload does not have the common field names. Throws if it is not this agent's. */
  toPayload?(given: unknown): Payload;
  /** Adds to a parsed event what only this agent sends or stores. */
  details?(payload: Payload, event: HookEvent): Partial<HookEvent>;
  /** For a result: whether the call succeeded, if the agent says. `output` is the text of the result. */
  succeeded?(payload: Payload, output: string): boolean | undefined;
  allow(allowance: Allowance, call: ToolCall): Reply;
  deny(message: string, call: ToolCall): object;
  /** Hands the question to the agent's own prompt, where it can be trusted to show one. */
  ask?(question: string, allowance?: Allowance): object;
  /** For an agent with no `ask`: changes the tool's input, and leaves the decision to the agent's own check. */
  rewrite?(allowance: Allowance): object;
  /** Whether `allow` has no room for a message about this call, so that `afterResult` must carry it. */
  defersMessage?(call: ToolCall): boolean;
  /** The reply to a call's result that gives the model a message. */
  afterResult?(message: string, failure: string | undefined): object;
}
