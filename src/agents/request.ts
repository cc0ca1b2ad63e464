// Parses a hook's request with the right adapter, and makes the replies that are the same for every agent.
import {
  awaitsDecision,
  EMPTY_REPLY,
  isBuiltInAgent,
  senderOf,
  type HookReply,
  type HookRequest,
} from '../bridge/message';
import { messageOf } from '../common/errors';
import { objectAt } from '../common/collections';
import type { Adapter, HookEvent, Reply } from './adapter';
import { parseEvent } from './payload';
import * as supported from './supported';
import { vscodeAdapter } from './vscode/adapter';

const MAX_QUOTED = 80;

export function adapterFor(request: HookRequest): Adapter {
  return isBuiltInAgent(request) ? vscodeAdapter : supported[senderOf(request)].adapter;
}

/** Throws if the request cannot be read, or if the agent waits for a decision and the request holds no call. */
export function parseRequest(adapter: Adapter, request: HookRequest): HookEvent {
  const { event, payload } = request;
  const parsed = parseEvent(adapter, payload, event);
  // At PreToolUse, a reply made for a PermissionRequest would not stop the call.
  const isCall = parsed.call !== undefined && !(parsed.call.repeats === 'permission' && event === 'PreToolUse');
  if (isCall || !awaitsDecision(request)) return parsed;
  const name = objectAt(payload).hook_event_name;
  if (typeof name !== 'string') throw new Error('it names no event');
  const quoted = JSON.stringify(name.slice(0, MAX_QUOTED));
  throw new Error(`it names the event ${quoted}, which is not the one that ${adapter.agent} sends before a tool call`);
}

export function jsonReply(reply: Reply): HookReply {
  return reply ? { ...EMPTY_REPLY, stdout: JSON.stringify(reply) } : EMPTY_REPLY;
}

/** Exit status 2 blocks any agent's tool. At other events it could keep the agent going, so those get no reply. */
export function unreadableReply(request: HookRequest, error: unknown): HookReply {
  if (!awaitsDecision(request)) return EMPTY_REPLY;
  const stderr = `Countersign denied this call because it cannot read the hook's payload: ${messageOf(error)}.\n`;
  return { stdout: '', stderr, status: 2 };
}
