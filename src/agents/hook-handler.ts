import { EMPTY_REPLY, type AgentId, type HookReply, type HookRequest } from '../bridge/message';
import { messageOf } from '../common/errors';
import type { Amendment, CallHandler, EventSource, LifecycleEvent } from '../gate/event';
import type { Shell } from '../policy/action';
import { reasonFor } from '../policy/reason';
import type { Adapter, HookEvent, ToolCall } from './adapter';
import { digest } from './payload';
import { Recent, Repeats } from './repeated-calls';
import { adapterFor, jsonReply, parseRequest, unreadableReply } from './request';
import { amendedInput, parseToolCall } from './tool-call';
import type { ToolUse } from './tools/tool';

export interface HookHandlerOptions {
  /** The shell of the editor's terminal. */
  shell(): Shell;
  onSeen(agent: AgentId): void;
}

/** The cause can quote a file's text, so only the agent is told it. */
const BAD_INPUT = reasonFor('bad-input');

/** Carries each hook's request to the gate, and the outcome back in the agent's dialect. */
export function createHookHandler(
  gate: CallHandler,
  host: HookHandlerOptions,
): (request: HookRequest, signal: AbortSignal) => Promise<HookReply> {
  const repeats = new Repeats();
  /** For each of VS Code's calls, the hook entry that brought it. */
  const broughtBy = new Recent<AgentId>();
  /** A host without call ids reports an amended call under its new input. */
  const amended = new Recent<{ key: string; message: string | undefined }>();

  function report(adapter: Adapter, source: EventSource, notice: LifecycleEvent): object | undefined {
    const first = notice.type === 'result' ? amended.take(source.session + notice.key) : undefined;
    gate.notify(source, first ? { type: 'result', key: first.key } : notice);
    return first?.message === undefined ? undefined : adapter.afterResult?.(first.message);
  }

  /** With chat.useClaudeHooks VS Code runs two of our entries for one call, and keeps the stricter reply. */
  function isTwin({ agent }: HookRequest, { session }: EventSource, { key }: ToolCall): boolean {
    const first = broughtBy.take(session + key);
    if (first !== undefined && first !== agent) return true;
    broughtBy.put(session + key, agent);
    return false;
  }

  async function decide(
    adapter: Adapter,
    heard: HookEvent,
    call: ToolCall,
    { id, moves }: HookRequest,
    signal: AbortSignal,
  ): Promise<object | undefined> {
    const { source } = heard;
    const read = (input: unknown): ToolUse => parseToolCall(adapter, heard, { ...call, input }, host.shell());
    let use: ToolUse;
    try {
      use = read(call.input);
    } catch (error) {
      // Through the gate, so that a model which repeats its mistake meets the step limit.
      const refused = { id, key: call.key, action: { kind: 'other', tool: call.tool }, ruling: BAD_INPUT } as const;
      const { verdict, message } = await gate.call(source, refused, signal);
      return adapter.deny(message && verdict.reasons[0]?.rule === 'stopped' ? message : messageOf(error), call);
    }
    const standing = repeats.standing(source, call, use);
    if ('answered' in standing) return adapter.allow({ by: 'person' }, call);

    const { action, edits, detail, keepsShell, mayGetOwnShell, marksChild, needsPerson } = use;
    const amendable = use.amend !== undefined && call.repeats === undefined;
    const facts = {
      action,
      edits,
      detail,
      keepsShell,
      mayGetOwnShell,
      marksChild,
      needsPerson,
      amendable,
      inEditor: adapter.inEditor,
      context: { moves, isOwnOutput: heard.isOwnOutput },
    };
    const refuses = (amendment: Amendment): string | undefined => amendedInput(call.input, amendment, read).problem;
    const outcome = await gate.call(source, { id, key: call.key, ...facts, refuses, ...standing }, signal);
    if (outcome.decision === 'deny') return adapter.deny(outcome.message, call);

    const { input, problem } = outcome.amendment ? amendedInput(call.input, outcome.amendment, read) : {};
    // A host runs the original in place of an input that it cannot use.
    if (problem !== undefined) return adapter.deny(problem, call);
    if (input !== undefined) {
      amended.put(source.session + digest(call.tool, input), { key: call.key, message: outcome.message });
    }
    repeats.remember(source, call, input === undefined ? use : read(input), outcome);
    return adapter.allow({ ...outcome, input }, call);
  }

  return async (request, signal) => {
    const adapter = adapterFor(request);
    let heard: HookEvent;
    try {
      heard = parseRequest(adapter, request);
    } catch (error) {
      return unreadableReply(request, error);
    }
    host.onSeen(adapter.inEditor ? 'copilot' : request.agent);
    const { source, call, notice } = heard;
    if (notice) return jsonReply(report(adapter, source, notice));
    if (!call || (adapter.inEditor && isTwin(request, source, call))) return EMPTY_REPLY;
    const reply = decide(adapter, heard, call, request, signal);
    return jsonReply(await reply.catch((error: unknown) => adapter.deny(messageOf(error), call)));
  };
}
