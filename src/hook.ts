// `hook.js AGENT EVENT [managed]`, with the payload on standard input. A tool call waits for it, so it loads very little.
import { join } from 'node:path';
import { askBackground, BACKGROUND } from './bridge/background';
import { askWindow, callerOf, type AskBackground, type Caller } from './bridge/find-window';
import { DEADLINE_MS, exitWith, readInput, notificationTimeLeft, whenOrphaned } from './bridge/hook-process';
import { parseFields, readText } from './bridge/json';
import { awaitsDecision, copilotDenial, EMPTY_REPLY, GATED_EVENTS, isAgentId, refusal } from './bridge/message';
import { endsSession, SHORTCUT_VARIABLE, type HookReply, type HookRequest } from './bridge/message';
import { bind, readSessionWindow, unbind } from './bridge/registry';
import { CLOSED, DECIDED, encodeRequest, ENDED_AS_IT_ANSWERED, TAKEN, TIMED_OUT, TOO_LARGE } from './bridge/wire';
import { messageOf } from './common/errors';
import { hasOrganisation, homeSettingsFile, stateFolder, storedPoliciesFolder } from './common/state';
import { FileError } from './common/writing';
import { pathOverridesIn } from './policy/paths/overrides';

const INPUT_MS = 30_000;
/** For an event that has to start the background runtime. Its agent waits for ten seconds. */
const STARTING_MS = 8000;
const IN_GEMINI_SANDBOX =
  "Gemini CLI is in its own sandbox, where Countersign's hook may not work. Ask the person to start it without that.\n";
const [agent, event = 'PreToolUse', origin] = process.argv.slice(2);
let gated = GATED_EVENTS.includes(event);
let deadline: NodeJS.Timeout | undefined;

function finish(reply: HookReply): never {
  if (reply.status === 0) exitWith(reply);
  if (!gated) exitWith(EMPTY_REPLY);
  if (agent === 'gemini' && process.env.SANDBOX) exitWith({ ...reply, stderr: reply.stderr + IN_GEMINI_SANDBOX });
  exitWith(agent === 'copilot' ? { ...reply, stdout: copilotDenial(reply.stderr.trim()) } : reply);
}

/** Any error but a FileError exits with status 1. The launcher turns that into a denial that says how to disconnect. */
function fail(error: unknown): never {
  if (error instanceof FileError || !gated) finish(refusal(messageOf(error)));
  exitWith({ stdout: '', stderr: `${messageOf(error).split('\n')[0]}\n`, status: 1 });
}

function giveUpAfter(milliseconds: number, cause: string): void {
  clearTimeout(deadline);
  deadline = setTimeout(() => finish(refusal(cause)), milliseconds);
}

// `import()` would start the ES module loader, which takes longer than the decision.
// eslint-disable-next-line @typescript-eslint/no-require-imports
const alone = (): typeof import('./hook-alone') => require('./hook-alone.js') as typeof import('./hook-alone');

function wantsBackground(stateFolder: string): boolean {
  const files = [homeSettingsFile(stateFolder), join(storedPoliciesFolder(stateFolder), 'user.json')];
  // For most people this saves loading the settings for an event that needs no answer.
  const isSet = (): boolean => files.some((file) => readText(file)?.includes('withoutWindow')) || hasOrganisation();
  return (gated || isSet()) && alone().wantsBackground();
}

function backgroundFor(caller: Caller, request: HookRequest, input: Buffer, mayStart: boolean): AskBackground {
  const { stateFolder, session } = caller;
  return async (known, interrupted) => {
    const isThere = known?.window === BACKGROUND;
    if (!isThere && !wantsBackground(stateFolder)) return undefined;
    const folder = known?.cwd ?? alone().startFolder(request);
    return askBackground({
      stateFolder,
      folder,
      request: encodeRequest({ ...request, background: { folder, interrupted } }, input),
      script() {
        if (!mayStart || !wantsBackground(stateFolder)) return undefined;
        if (!gated) giveUpAfter(STARTING_MS - process.uptime() * 1000, '');
        return join(__dirname, 'background.js');
      },
      onReached: () =>
        !isThere && session !== undefined && bind(stateFolder, session, { window: BACKGROUND, cwd: folder }),
    });
  };
}

async function replyToAgent(): Promise<HookReply> {
  if (!isAgentId(agent)) return refusal(`the hook was started for an unknown agent, "${agent ?? ''}".`);
  giveUpAfter(gated ? INPUT_MS : notificationTimeLeft(), 'the agent never finished sending it.');
  const input = await readInput();
  if (!input) return refusal(TOO_LARGE);
  const payload = parseFields(input.toString());
  if (!payload) return refusal(`the agent sent ${input.length ? 'a cut-off or garbled' : 'an empty'} payload.`);

  gated = awaitsDecision({ agent, event, payload });
  giveUpAfter(gated ? DEADLINE_MS : notificationTimeLeft(), 'nobody answered its card in 23 hours.');

  const caller = callerOf(agent, payload, { env: process.env, cwd: '.', stateFolder: stateFolder() });
  const { session } = caller;
  const ends = endsSession({ agent, event, payload });
  if (session && ends) process.on('exit', () => unbind(caller.stateFolder, session));

  const newId = `${Date.now()}-${process.pid}-${Math.random().toString(36).slice(2)}`;
  const [id = newId, marks = ''] = process.env[SHORTCUT_VARIABLE]?.split(':') ?? [];
  if (marks === TAKEN + DECIDED + CLOSED) return refusal(ENDED_AS_IT_ANSWERED);
  const managed = origin === 'managed' || undefined;
  const request = { id, agent, event, payload, managed, pathOverrides: pathOverridesIn(process.env, caller.folders) };
  // A result goes to the runtime that allowed the call. So a window takes a session over only with its next call.
  // Nor does it take a call that the shortcut has left there.
  const known =
    (gated && !marks.startsWith(TAKEN)) || !session ? undefined : readSessionWindow(caller.stateFolder, session);
  if (known !== 'damaged' && known?.window === BACKGROUND) {
    const resumes = gated && marks.endsWith(TIMED_OUT);
    const reply = await backgroundFor(caller, { ...request, resumes }, input, false)(known, false);
    if (reply ?? resumes) return reply ?? refusal(ENDED_AS_IT_ANSWERED);
  }
  const reply = await askWindow(caller, encodeRequest(request, input), backgroundFor(caller, request, input, !ends));
  return reply ?? (gated ? alone().answerAlone(request) : EMPTY_REPLY);
}

process.on('uncaughtException', fail);
whenOrphaned(() => finish(refusal('the agent was stopped while it waited.')));
void replyToAgent().then(finish, fail);
