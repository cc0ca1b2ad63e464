// `hook.js AGENT EVENT`, with the payload on standard input. It starts for every tool call, so it loads very little.
import { askWindow, callerOf } from './bridge/find-window';
import { DEADLINE_MS, exitWith, readInput, notificationTimeLeft, whenOrphaned } from './bridge/hook-process';
import { parseFields, textOf } from './bridge/json';
import { awaitsDecision, copilotDenial, EMPTY_REPLY, GATED_EVENTS, isAgentId, refusal } from './bridge/message';
import type { HookReply } from './bridge/message';
import { unbind } from './bridge/registry';
import { encodeRequest, TOO_LARGE } from './bridge/wire';
import { messageOf } from './common/errors';
import { FileError } from './common/writing';
import { pathOverridesIn } from './policy/paths/overrides';

const INPUT_MS = 30_000;
const [agent, event = 'PreToolUse'] = process.argv.slice(2);
let gated = GATED_EVENTS.includes(event);
let deadline: NodeJS.Timeout | undefined;

function finish(reply: HookReply): never {
  if (reply.status === 0) exitWith(reply);
  if (!gated) exitWith(EMPTY_REPLY);
  exitWith(agent === 'copilot' ? { ...reply, stdout: copilotDenial(reply.stderr.trim()) } : reply);
}

/** Any error but a FileError exits with status 1. The launcher turns that into a denial that says how to disconnect. */
function fail(error: unknown): never {
  if (error instanceof FileError || !gated) finish(refusal(messageOf(error)));
  exitWith({ stdout: '', stderr: `${messageOf(error).split('\n')[0]}\n`, status: 1 });
}

function giveUpAfter(milliseconds: number, cause: string): void {
  clearTimeout(deadline);
  deadline = setTimeout(() => finish(refusal(cause)), gated ? milliseconds : notificationTimeLeft());
}

async function replyToAgent(): Promise<HookReply> {
  if (!isAgentId(agent)) return refusal(`the hook was started for an unknown agent, "${agent ?? ''}".`);
  giveUpAfter(INPUT_MS, 'the agent never finished sending it.');
  const input = await readInput();
  if (!input) return refusal(TOO_LARGE);
  const payload = parseFields(input.toString());
  if (!payload) return refusal(`the agent sent ${input.length ? 'a cut-off or garbled' : 'an empty'} payload.`);

  gated = awaitsDecision({ agent, event, payload });
  giveUpAfter(DEADLINE_MS, 'nobody answered its card in 23 hours.');

  const caller = callerOf(agent, payload);
  const { session } = caller;
  const ends = !gated && /^sessionEnd$/i.test(textOf(payload.hook_event_name) ?? event);
  if (session && ends) process.on('exit', () => unbind(caller.stateFolder, session));

  const id = `${Date.now()}-${process.pid}-${Math.random().toString(36).slice(2)}`;
  const request = { id, agent, event, payload, pathOverrides: pathOverridesIn(process.env, caller.folders) };
  const reply = await askWindow(caller, encodeRequest(request, input));
  if (reply || !gated) return reply ?? EMPTY_REPLY;
  // `import()` would start the ES module loader, which takes longer than the decision.
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return (require('./hook-alone.js') as typeof import('./hook-alone')).answerAlone(request);
}

process.on('uncaughtException', fail);
whenOrphaned(() => finish(refusal('the agent was stopped while it waited.')));
void replyToAgent().then(finish, fail);
