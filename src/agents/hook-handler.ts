import { EMPTY_REPLY, senderOf, type HookHandler, type HookReply, type HookRequest } from '../bridge/message';
import { messageOf } from '../common/errors';
import { RecentValues } from '../common/recent-values';
import type { Allowed, Amendment, CallHandler, EventSource, LifecycleEvent } from '../gate/event';
import type { ShellChoice } from '../policy/action';
import { reasonFor } from '../policy/reason';
import type { Adapter, HookEvent, Reply, ToolCall } from './adapter';
import { cannotConfine, canRewrite, FORGED_LINE_MESSAGE, unwrappedCommand } from './confining';
import type { AgentId } from './constants';
import { digest } from './payload';
import { RepeatedCalls } from './repeated-calls';
import { adapterFor, jsonReply, parseRequest, unreadableReply } from './request';
import { amendedInput, parseToolCall } from './tool-call';
import type { ParsedCall } from './tools/tool';
import { TwinRequests } from './twin-requests';

export interface HookHandlerOptions {
  /** The shell of the editor's terminal. */
  shell(): ShellChoice | undefined;
  onSeen(agent: AgentId): void;
}

type ResultEvent = Extract<LifecycleEvent, { type: 'result' }>;

/** The error can quote a file's text, so only the agent gets it, and the log gets this. */
const BAD_INPUT = reasonFor('bad-input');

/** A request for permission has no call id, so its message goes with the next result of whoever asked. */
const nextResultKey = ({ session, child }: EventSource): string => digest(session, child?.id);

interface Arrival {
  readonly request: HookRequest;
  readonly event: HookEvent;
  readonly signal: AbortSignal;
  /** Names another key under which the request's twin may come. */
  readonly alsoAs: (key: string) => void;
}

/** The key of a call covers its input too, so that no reply is ever used for another call. */
function twinKey({ source: { session, child }, call, lifecycle }: HookEvent): string {
  return digest(session, child?.id, lifecycle?.type === 'result' ? lifecycle.key : call?.key, call?.tool, call?.input);
}

/** The reply that neither allows nor denies a call. */
function leaveToAgent(adapter: Adapter, outcome: Allowed, input: unknown, call: ToolCall): Reply {
  if (adapter.ask && (outcome.mustPrompt || input !== undefined)) {
    const reasons = new Set(
      outcome.verdict.reasons.flatMap(({ decision, message }) => (decision === 'ask' ? message : [])),
    );
    const where = outcome.confinedCommand === undefined ? [] : ['It would run in the sandbox.'];
    return adapter.ask(['Countersign:', ...reasons, ...where].join(' '), { ...outcome, input });
  }
  if (input === undefined) return undefined;
  return (
    adapter.rewrite?.({ ...outcome, input }) ?? adapter.deny(`${adapter.agent} cannot take a rewritten command.`, call)
  );
}

/** Passes each hook's request to the gate, and gives the outcome in the agent's format. */
export function createHookHandler(gate: CallHandler, options: HookHandlerOptions): HookHandler {
  const repeats = new RepeatedCalls();
  const twins = new TwinRequests();
  /** An agent without call ids reports a changed call's result under its new input. */
  const originalKeys = new RecentValues<string>();
  /** Messages for the model that wait for a call's result. */
  const deferred = new RecentValues<string>();

  function reportResult(adapter: Adapter, { source, failure }: HookEvent, result: ResultEvent): Reply {
    const key = originalKeys.take(source.session + result.key) ?? result.key;
    const explanation = gate.notify(source, { ...result, key });
    const messages = [...deferred.takeAll(source.session + key), ...deferred.takeAll(nextResultKey(source))];
    if (explanation !== undefined) messages.push(explanation);
    return messages.length === 0 ? undefined : adapter.afterResult?.(messages.join('\n'), failure);
  }

  async function replyTo({ request, event, signal, alsoAs }: Arrival, call: ToolCall): Promise<Reply> {
    const adapter = adapterFor(request);
    const ids = { id: request.id, key: call.key };
    const { source } = event;
    const read = (input: unknown): ParsedCall => parseToolCall(adapter, event, { ...call, input }, options.shell());
    // Through the gate, so that a model which repeats its mistake reaches the step limit.
    const refuse = async (cause: string): Promise<Reply> => {
      const refused = { ...ids, action: { kind: 'other', tool: call.tool }, presetReason: BAD_INPUT } as const;
      const { verdict, message } = await gate.call(source, refused, signal);
      return adapter.deny(message && verdict.reasons[0]?.rule === 'stopped' ? message : cause, call);
    };
    let parsed: ParsedCall;
    try {
      parsed = read(call.input);
    } catch (error) {
      return refuse(messageOf(error));
    }
    const repeat = repeats.check(source, call, parsed);
    if ('answered' in repeat) return adapter.allow({ by: 'person' }, call);
    // The agent is about to show its own prompt, which is where a card's question would go.
    if (call.repeats === 'permission' && request.background) return undefined;

    const amendable = canRewrite(call, parsed);
    const inner = unwrappedCommand(parsed);
    const unwrapped = inner === undefined ? undefined : { command: inner };
    if (unwrapped && (!amendable || amendedInput(call.input, unwrapped, read).problem))
      return refuse(FORGED_LINE_MESSAGE);

    const facts = {
      action: { ...parsed.action, ...unwrapped },
      amendable,
      amendmentProblem: (amendment: Amendment) => amendedInput(call.input, amendment, read).problem,
      inEditor: adapter.inEditor,
      holdsUpBatch: adapter.batchesCalls,
      canPrompt: adapter.ask !== undefined,
      interrupted: request.background?.interrupted,
      context: {
        pathOverrides: request.pathOverrides,
        isOwnOutput: event.isOwnOutput,
        cannotConfine: cannotConfine(adapter, event, call, parsed),
      },
    };
    const outcome = await gate.call(source, { ...ids, ...parsed, ...facts, ...repeat }, signal);
    if (outcome.decision === 'deny') return adapter.deny(outcome.message, call);

    const { confinedCommand: command, amendment = unwrapped } = outcome;
    const change = command === undefined ? amendment : { command };
    const { input, problem } = change ? amendedInput(call.input, change, read) : {};
    // An agent that cannot use the new input would run the original.
    if (problem !== undefined) return adapter.deny(problem, call);
    if (input !== undefined) {
      const changedKey = digest(call.tool, input);
      originalKeys.put(source.session + changedKey, call.key);
      // An agent's own id for the call stays, and a digest changes with the input.
      for (const key of [call.key, changedKey]) alsoAs(twinKey({ source, call: { ...call, key, input } }));
    }
    if (outcome.message !== undefined && adapter.defersMessage?.(call)) {
      deferred.put(call.repeats === 'permission' ? nextResultKey(source) : source.session + call.key, outcome.message);
    }
    repeats.remember(source, call, input === undefined ? parsed : read(input), outcome);
    return outcome.by === 'agent'
      ? leaveToAgent(adapter, outcome, input, call)
      : adapter.allow({ ...outcome, input }, call);
  }

  async function handle(arrival: Arrival): Promise<HookReply> {
    const { request, event } = arrival;
    const adapter = adapterFor(request);
    const { source, call, lifecycle } = event;
    if (lifecycle?.type === 'result') return jsonReply(reportResult(adapter, event, lifecycle));
    if (lifecycle) gate.notify(source, lifecycle);
    if (!call) return EMPTY_REPLY;
    const decide = async (forOtherEntry?: Arrival['alsoAs']): Promise<HookReply> => {
      const alsoAs = (key: string): void => [arrival.alsoAs, forOtherEntry].forEach((expect) => expect?.(key));
      const reply = replyTo({ ...arrival, alsoAs }, call);
      return jsonReply(await reply.catch((error: unknown) => adapter.deny(messageOf(error), call)));
    };
    if (!adapter.inEditor && !adapter.runsClaudeHooks) return decide();
    const { reply, isSecond } = repeats.decideOnce(request.agent, twinKey(event), decide);
    // With chat.useClaudeHooks VS Code keeps the stricter of the two replies.
    return isSecond && adapter.inEditor ? EMPTY_REPLY : reply;
  }

  return async (request, signal) => {
    const adapter = adapterFor(request);
    let event: HookEvent;
    try {
      event = parseRequest(adapter, request);
    } catch (error) {
      return unreadableReply(request, error);
    }
    options.onSeen(senderOf(request));
    return twins.once(request, twinKey(event), (alsoAs) => handle({ request, event, signal, alsoAs }));
  };
}
