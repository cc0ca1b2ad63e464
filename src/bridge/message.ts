import { AGENT_IDS, CALL_EVENTS, STOP_EVENTS, type AgentId } from '../agents/constants';
import { objectAt } from '../common/collections';

/** Names the window that started a process. It is set for the extension host and for terminals. */
export const WINDOW_VARIABLE = 'COUNTERSIGN_WINDOW';

/** Set for an agent that was started with its own prompts off, so that only a card can ask about its calls. */
export const NO_PROMPTS_VARIABLE = 'COUNTERSIGN_NO_PROMPTS';

/** The launcher's process id and the agent's, with a space between. */
export const PARENTS_VARIABLE = 'COUNTERSIGN_PARENTS';

/** What src/shortcut.pl tells the hook: the request's id, a colon, and the marks that it got from a runtime. */
export const SHORTCUT_VARIABLE = 'COUNTERSIGN_SHORTCUT';

/** The agent's own timeout, after which it would let the call go on. */
export const AGENT_TIMEOUT_SECONDS = 24 * 60 * 60;

/** What a hook process was started with. */
export interface HookRequest {
  /** Made once, by the shortcut or else the hook, so it is the same when the request is sent again. */
  readonly id: string;
  readonly agent: AgentId;
  /** The EVENT argument. A payload's own event name overrides it, but see `awaitsDecision`. */
  readonly event: string;
  /** The parsed JSON of its standard input. */
  readonly payload: unknown;
  /** The agent's variables that move a protected or denied path, each with its path. A hook of 0.1.0 sends none. */
  readonly pathOverrides?: readonly (readonly [variable: string, path: string])[];
  /** The hook is the one that an administrator installed. */
  readonly managed?: boolean;
  /** The shortcut left this call with the background runtime. If that has ended since, it may have logged the call. */
  readonly resumes?: boolean;
  /** For the background runtime: where the session began, and whether a window closed while it had this request. */
  readonly background?: { readonly folder: string; readonly interrupted: boolean };
}

/** What the hook process prints, and its exit status. */
export interface HookReply {
  readonly stdout: string;
  readonly stderr: string;
  readonly status: 0 | 2;
}

/** Answers a request in a window. The signal aborts if the hook goes away first. */
export type HookHandler = (request: HookRequest, signal: AbortSignal) => Promise<HookReply>;

export const EMPTY_REPLY: HookReply = { stdout: '', stderr: '', status: 0 };

/** The events at which an agent waits for a decision. At any other, exit status 2 means something else. */
export const GATED_EVENTS: readonly string[] = [...new Set(Object.values(CALL_EVENTS).flat())];

const TOOL_FIELDS = ['tool_name', 'tool_input', 'toolName', 'toolArgs'];

/**
 * Whether an empty reply would let a call pass: the hook's argument or the payload names a before-tool event. The
 * exception is a payload that is a plain stop event, as denying that would keep the agent going for ever.
 */
export function awaitsDecision({ agent, event, payload }: Omit<HookRequest, 'id'>): boolean {
  const fields = objectAt(payload);
  const name = typeof fields.hook_event_name === 'string' ? fields.hook_event_name : '';
  const stops = isBuiltInAgent({ agent, payload }) ? ['Stop', 'SubagentStop'] : STOP_EVENTS[agent];
  if (stops.includes(name) && !TOOL_FIELDS.some((field) => field in fields)) return false;
  // Claude Code has a PermissionRequest too, but about a call that was decided already.
  return [event, name].some((each) =>
    (each === 'PermissionRequest' ? CALL_EVENTS[agent] : GATED_EVENTS).includes(each),
  );
}

export function endsSession(request: Omit<HookRequest, 'id'>): boolean {
  const name = objectAt(request.payload).hook_event_name;
  return !awaitsDecision(request) && /^sessionEnd$/i.test(typeof name === 'string' && name ? name : request.event);
}

/** Whether the request comes from VS Code's own agent, which runs the hook entries of other agents. */
export function isBuiltInAgent({ agent, payload }: Pick<HookRequest, 'agent' | 'payload'>): boolean {
  const has = (key: string): boolean => key in objectAt(payload);
  if (agent === 'copilot') return has('hook_event_name') || has('tool_name');
  // With chat.useClaudeHooks VS Code runs Claude Code's hook too. Only VS Code sends a timestamp.
  return agent === 'claude' && has('timestamp') && !has('permission_mode') && !has('cursor_version');
}

/** The agent that a request comes from. VS Code and Cursor also run Claude Code's entries. */
export function senderOf(request: Pick<HookRequest, 'agent' | 'payload'>): AgentId {
  if (isBuiltInAgent(request)) return 'copilot';
  return request.agent === 'claude' && 'cursor_version' in objectAt(request.payload) ? 'cursor' : request.agent;
}

export function isAgentId(value: unknown): value is AgentId {
  return AGENT_IDS.includes(value as AgentId);
}

/** A denial that needs no adapter: every agent takes exit status 2 as one. */
export function refusal(cause: string): HookReply {
  return { stdout: '', stderr: `Countersign denied this call: ${cause}\n`, status: 2 };
}

/** Copilot obeys status 2, but shows nothing of stderr. It takes the cause from this on stdout. */
export function copilotDenial(reason: string): string {
  return JSON.stringify({ permissionDecision: 'deny', permissionDecisionReason: reason });
}
