// The payload and the replies in Claude Code's format, which most agents follow.
import { createHash } from 'node:crypto';
import * as z from 'zod/mini';
import { isObject, objectAt } from '../common/collections';
import type { Adapter, Allowance, HookEvent } from './adapter';
import { customName } from './tools/others';
import { anything, maybeText, path, validate } from './tools/tool';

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
  tool_input: anything,
  tool_response: anything,
  error: anything,
  tool_use_id: maybeText,
  parent_tool_use_id: maybeText,
});
const withTool = z.object({ tool_name: path });

export type Payload = z.output<typeof schema>;

export const commonPayload = (given: unknown): Payload => validate(schema, given);

export const EVENTS: Adapter['events'] = {
  PreToolUse: 'call',
  // VS Code runs Copilot's entry, which has this name.
  preToolUse: 'call',
  PostToolUse: 'result',
  PostToolUseFailure: 'result',
  UserPromptSubmit: 'prompt',
  Stop: 'stop',
  SessionEnd: 'end',
};
export const CHILD_EVENTS: Adapter['events'] = { SubagentStart: 'childStart', SubagentStop: 'childStop' };

/** Throws if the payload is not of the adapter's format. `entry` is the event of the hook entry that ran. */
export function parseEvent(adapter: Adapter, given: unknown, entry: string): HookEvent {
  const parsed = adapter.toPayload?.(given) ?? commonPayload(given);
  const payload = { ...parsed, hook_event_name: parsed.hook_event_name ?? entry };
  const event = commonEvent(adapter, payload);
  return { ...event, ...adapter.details?.(payload, event) };
}

function commonEvent(adapter: Adapter, payload: Payload): HookEvent {
  const { agent, events, builtInChildren, automaticPrompt } = adapter;
  const name = builtInChildren && customName(payload.agent_type, builtInChildren);
  const source = {
    agent,
    session: payload.session_id ?? `${agent} in ${payload.cwd ?? 'no folder'}`,
    ...(payload.cwd && { cwd: payload.cwd }),
    ...(builtInChildren && payload.agent_id && { child: { id: payload.agent_id, ...(name && { name }) } }),
  };
  const type = new Map(Object.entries(events)).get(payload.hook_event_name ?? '');
  if (type === undefined || (type === 'prompt' && automaticPrompt?.test(payload.prompt ?? ''))) return { source };
  if (type === 'prompt') return { source, lifecycle: { type, text: payload.prompt ?? '' } };
  if (type !== 'call' && type !== 'result') return { source, lifecycle: { type } };

  const tool = validate(withTool, payload).tool_name;
  const key = payload.tool_use_id ?? digest(tool, payload.tool_input);
  if (type === 'call') return { source, call: { tool, input: payload.tool_input, key, agentName: name } };
  const output = outputOf(payload);
  const succeeded = adapter.succeeded?.(payload, output);
  return { source, lifecycle: { type, key, output, ...(succeeded !== undefined && { succeeded }) } };
}

/** A result is a text, or an object with texts such as `stdout` and `stderr`. */
function outputOf({ tool_response: response, error }: Payload): string {
  const pieces = [response, ...Object.values(objectAt(response)), objectAt(response, 'error').message, error];
  return pieces.filter((piece) => typeof piece === 'string' && piece !== '').join('\n');
}

/** Whether the exit status that `pattern` finds is 0. Undefined if it finds none. */
export function exitedWell(pattern: RegExp, output: string): boolean | undefined {
  const status = pattern.exec(output)?.[1];
  return status === undefined ? undefined : status === '0';
}

/** The same for equal values, in whatever order their keys are written. */
export function digest(...values: unknown[]): string {
  const sorted = (_: string, value: unknown): unknown =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return createHash('sha256').update(JSON.stringify(values, sorted)).digest('base64url');
}

export const ALLOW_REASON = 'Allowed by Countersign.';

export function decisionReply(decision: 'allow' | 'ask' | 'deny', reason: string, more: object = {}): object {
  const fields = { permissionDecision: decision, permissionDecisionReason: reason, ...more };
  return { hookSpecificOutput: { hookEventName: 'PreToolUse', ...fields } };
}

export function allowReply({ input, message }: Allowance): object {
  return decisionReply('allow', ALLOW_REASON, { updatedInput: input, additionalContext: message });
}

/** Tells the model something, and decides nothing. */
export function contextReply(hookEventName: string, additionalContext: string): object {
  return { hookSpecificOutput: { hookEventName, additionalContext } };
}
