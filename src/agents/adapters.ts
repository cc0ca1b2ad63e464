import { awaitsDecision, isBuiltInAgent, type AgentId, type HookRequest } from '../bridge/message';
import { isObject } from '../common/objects';
import type { Adapter, HookEvent } from './adapter';
import { claude } from './claude';
import { codex } from './codex';
import { copilot } from './copilot';
import { gemini } from './gemini';
import { local } from './local';

const ADAPTERS: Record<AgentId, Adapter> = { copilot, claude, gemini, codex };
const MAX_QUOTED = 80;

export function adapterFor(request: HookRequest): Adapter {
  return isBuiltInAgent(request) ? local : ADAPTERS[request.agent];
}

/** What a request says. Throws if it cannot be read, or if the agent waits for a decision and it holds no call. */
export function hearRequest(adapter: Adapter, request: HookRequest): HookEvent {
  const { event, payload } = request;
  const heard = adapter.hear(payload, event);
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
