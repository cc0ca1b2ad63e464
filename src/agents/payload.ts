// The payload and the replies that Claude Code began and that most hosts follow.
import { createHash } from 'node:crypto';
import * as z from 'zod/mini';
import { isObject } from '../common/objects';
import { ALLOW_REASON, type Allowance, type HookEvent } from './adapter';
import { customName, maybeText, path, validate } from './tools/tool';

const schema = z.object({
  hook_event_name: maybeText,
  session_id: maybeText,
  turn_id: maybeText,
  transcript_path: maybeText,
  cwd: maybeText,
  prompt: maybeText,
  agent_id: maybeText,
  agent_type: maybeText,
  tool_name: maybeText,
  tool_input: z.optional(z.unknown()),
  tool_use_id: maybeText,
  parent_tool_use_id: maybeText,
});
const withTool = z.object({ tool_name: path });

export type Payload = z.output<typeof schema>;
export type EventType = 'call' | 'result' | 'prompt' | 'stop' | 'childStart' | 'childStop' | 'end';

export interface PayloadFormat {
  readonly agent: string;
  readonly events: Readonly<Record<string, EventType>>;
  /** The host's stock helpers. Absent if it does not mark a child's events. */
  readonly builtInChildren?: readonly string[];
  /** What the host sends as a prompt when background work ends. It is not the person, so it must not restart the count. */
  readonly automaticPrompt?: RegExp;
}

export const EVENTS: PayloadFormat['events'] = {
  PreToolUse: 'call',
  // The name of VS Code's entry, and what Cursor sends when it runs Claude Code's.
  preToolUse: 'call',
  PostToolUse: 'result',
  PostToolUseFailure: 'result',
  UserPromptSubmit: 'prompt',
  Stop: 'stop',
  SessionEnd: 'end',
};
export const CHILD_EVENTS: PayloadFormat['events'] = { SubagentStart: 'childStart', SubagentStop: 'childStop' };

export function payloadOf(payload: unknown): Payload {
  return validate(schema, payload);
}

export function parseEvent(
  payload: Payload,
  event: string,
  { agent, events, builtInChildren: stock, automaticPrompt: ownPrompt }: PayloadFormat,
): HookEvent {
  const name = stock && customName(payload.agent_type, stock);
  const source = {
    agent,
    session: payload.session_id ?? `${agent} in ${payload.cwd ?? 'no folder'}`,
    ...(payload.cwd && { cwd: payload.cwd }),
    ...(stock && payload.agent_id && { child: { id: payload.agent_id, ...(name && { name }) } }),
  };
  const type = new Map(Object.entries(events)).get(payload.hook_event_name ?? event);
  if (type === undefined || (type === 'prompt' && ownPrompt?.test(payload.prompt ?? ''))) return { source };
  if (type === 'prompt') return { source, notice: { type, text: payload.prompt ?? '' } };
  if (type !== 'call' && type !== 'result') return { source, notice: { type } };

  const tool = validate(withTool, payload).tool_name;
  const key = payload.tool_use_id ?? digest(tool, payload.tool_input);
  return type === 'call'
    ? { source, call: { tool, input: payload.tool_input, key, agentName: name } }
    : { source, notice: { type, key } };
}

/** The same for equal values, in whatever order their keys are written. */
export function digest(...values: unknown[]): string {
  const sorted = (_: string, value: unknown): unknown =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return createHash('sha256').update(JSON.stringify(values, sorted)).digest('base64url');
}

export function decisionReply(decision: 'allow' | 'ask' | 'deny', reason: string, more: object = {}): object {
  return {
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision: decision,
      permissionDecisionReason: reason,
      ...more,
    },
  };
}

export function allowReply({ input, message }: Allowance): object {
  return decisionReply('allow', ALLOW_REASON, { updatedInput: input, additionalContext: message });
}
