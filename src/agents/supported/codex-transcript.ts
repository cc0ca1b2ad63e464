import { readSync } from 'node:fs';
import * as z from 'zod/mini';
import { objectAt } from '../../common/collections';
import { attempt } from '../../common/errors';
import { withRegularFile } from '../../common/files';
import { RecentValues } from '../../common/recent-values';
import { anything, maybeText, text, type MaybeText } from '../tools/tool';
import { optionsIn } from './codex-script';

/** A call is among the last lines when its hook runs. */
const TAIL_BYTES = 1024 * 1024;

const entry = z.object({ payload: z.object({ call_id: text, arguments: text }) });
const script = z.object({ payload: z.object({ input: text }) });
export const COMMAND_OPTIONS = { tty: z.nullish(z.boolean()), shell: maybeText, sandbox_permissions: maybeText };
const options = z.object(COMMAND_OPTIONS);
const turn = z.object({
  type: z.literal('turn_context'),
  payload: z.object({ turn_id: maybeText, approval_policy: anything, sandbox_policy: anything }),
});

const ended = z.object({ payload: z.object({ item: z.object({ exit_code: z.number() }) }) });

/** Each transcript's latest context. In a long turn it is no longer among the last lines. */
const turns = new RecentValues<z.output<typeof turn>['payload']>();

function readTail(descriptor: number, size: number): string {
  const tail = Buffer.alloc(Math.min(size, TAIL_BYTES));
  return tail.toString('utf8', 0, readSync(descriptor, tail, 0, tail.length, size - tail.length));
}

/**
 * What Codex leaves out of a command's payload: the call's other arguments, and the turn's policies. Not every
 * session has a transcript to show them.
 */
export function commandOptions(transcript: string, callId: string, turnId: MaybeText): object | undefined {
  return attempt(() => {
    const lines = withRegularFile(transcript, readTail).split('\n').slice(1);
    const last = (mark: string): unknown => JSON.parse(lines.findLast((line) => line.includes(mark)) ?? 'null');
    const known = turns.take(transcript);
    const context = turn.safeParse(last('"type":"turn_context"')).data?.payload ?? known;
    if (context) turns.put(transcript, context);
    const sandbox_off =
      context?.turn_id === turnId && objectAt(context, 'sandbox_policy').type === 'danger-full-access';
    if (callId.startsWith('exec-')) {
      return { ...optionsIn(script.parse(last('"type":"custom_tool_call"')).payload.input), sandbox_off };
    }
    const given: unknown = JSON.parse(entry.parse(last(`"call_id":${JSON.stringify(callId)}`)).payload.arguments);
    return { ...options.parse(given), approval_policy: context?.approval_policy, sandbox_off };
  });
}

/** A command's exit status, which its result leaves out. Undefined if the transcript does not have it yet. */
export function exitStatusOf(transcript: string, callId: string): number | undefined {
  return attempt(() => {
    const mark = `"type":"CommandExecution","id":${JSON.stringify(callId)}`;
    const lines = withRegularFile(transcript, readTail).split('\n');
    return ended.parse(JSON.parse(lines.findLast((line) => line.includes(mark)) ?? '')).payload.item.exit_code;
  });
}
