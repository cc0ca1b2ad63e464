import type { Action } from '../policy/action';
import type { Context } from '../policy/context';
import type { ApprovalMode, Policy } from '../policy/policy';
import type { Verdict } from '../policy/verdict';
import type { Approver } from './approver';
import type { ScopePolicy, Tool } from './scope';

export interface GateOptions {
  readonly policy: Policy;
  /** Without one, whatever would ask is denied. */
  readonly approver?: Approver;
  readonly scopePolicy?: ScopePolicy;
  /** Model turns for each session. Default: 200. */
  readonly maxTurns?: number;
  /** In place of this machine's disk and home folder. */
  readonly context?: Partial<Context>;
}

export interface ModeChange {
  readonly from: ApprovalMode;
  readonly to: ApprovalMode;
  /** Set when only this session changed, because its plan was approved. */
  readonly session?: AgentSession;
}

export interface AgentGate {
  readonly mode: ApprovalMode;
  /** Takes effect at once, also for actions that are waiting for the approver. */
  setMode(mode: ApprovalMode): void;
  /** Returns the function that ends the subscription. */
  on(event: 'mode', listener: (change: ModeChange) => void): () => void;
  /** With a name, the session is a named agent, and is kept to the workspace and its `agentFolders`. */
  startSession(agentName?: string): AgentSession;
}

/** A denial's `message` is written for the model. */
export type Result =
  | { readonly allowed: true; readonly verdict: Verdict<string> }
  | { readonly allowed: false; readonly verdict: Verdict<string>; readonly message: string };

export interface AgentSession {
  readonly mode: ApprovalMode;
  readonly turns: number;
  /** Counts a model turn. False once `maxTurns` are used up. */
  nextTurn(): boolean;
  /** Says that the person sent a prompt, which restarts the count of steps. */
  prompt(text: string): void;
  check(action: Action): Promise<Result>;
  /** Asks the scope policy first. Give the action if the tool touches paths or runs commands, so that limits see them. */
  checkTool(tool: Tool, action?: Action): Promise<Result>;
  /** The child shares this session's steps, grants and mode, and holds a slot until its `end`. */
  startChild(task: string, agentName?: string): Promise<Result & { readonly child?: AgentSession }>;
  /** Puts the agent's own question to the approver. */
  question(text: string, choices?: readonly string[]): Promise<string | undefined>;
  /** Denies what it still has waiting, and all that it asks later. */
  end(): void;
}
