// Parses a hook's request with the right adapter, and makes the replies that are the same for every agent.
import {
  awaitsDecision,
  EMPTY_REPLY,
  isBuiltInAgent,
  type AgentId,
  type HookReply,
  type HookRequest,
} from '../bridge/message';
import { messageOf } from '../common/errors';
import { isObject } from '../common/objects';
import type { Adapter, HookEvent } from './adapter';
import { claude } from './supported/claude';
import { codex } from './supported/codex';
import { copilot } from './supported/copilot';
import { gemini } from './supported/gemini';
import { local } from './vscode/adapter';

const ADAPTERS: Record<AgentId, Adapter> = { copilot, claude, gemini, codex };
const MAX_QUOTED = 80;

export function adapterFor(request: HookRequest): Adapter {
  return isBuiltInAgent(request) ? local : ADAPTERS[request.agent];
}

/** What a request says. Throws if it cannot be read, or if the agent waits for a decision and it holds no call. */
export function parseRequest(adapter: Adapter, request: HookRequest): HookEvent {
  const { event, payload } = request;
  const heard = adapter.parse(payload, event);
  // The reply to a question of permission, or none, would not stop a call that is still to be decided.
  const isCall = heard.call !== undefined && !(heard.call.repeats === 'permission' && event === 'PreToolUse');
  if (isCall || !awaitsDecision(request)) return heard;
  const name = isObject(payload) ? payload.hook_event_name : undefined;
  if (typeof name !== 'string') throw new Error('it names no event');
  const quoted = JSON.stringify(name.slice(0, MAX_QUOTED));
  throw new Error(
    `it names the event ${quoted}, which is not the one that ${heard.source.agent} sends before a tool call`,
  );
}

export function jsonReply(reply: object | undefined): HookReply {
  return reply ? { ...EMPTY_REPLY, stdout: JSON.stringify(reply) } : EMPTY_REPLY;
}

/** Exit 2 blocks a tool in every dialect. After any other event it could keep the agent going, so those stay silent. */
export function unreadableReply(request: HookRequest, error: unknown): HookReply {
  if (!awaitsDecision(request)) return EMPTY_REPLY;
  const stderr = `Countersign denied this call because it cannot read the hook's payload: ${messageOf(error)}.\n`;
  return { stdout: '', stderr, status: 2 };
}
