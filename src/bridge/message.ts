export const AGENT_IDS = ['copilot', 'claude', 'gemini', 'codex'] as const;
export type AgentId = (typeof AGENT_IDS)[number];

/** What a hook process was started with. */
export interface HookRequest {
  /** Made once by each hook process, so it is the same when the request is sent again. */
  readonly id: string;
  readonly agent: AgentId;
  /** The EVENT argument. A payload's own event name beats it. */
  readonly event: string;
  /** The parsed JSON of its standard input. */
  readonly payload: unknown;
}

/** What the hook process prints, and its exit status. */
export interface HookReply {
  readonly stdout: string;
  readonly stderr: string;
  readonly status: 0 | 2;
}
