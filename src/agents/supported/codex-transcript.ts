import { readSync } from 'node:fs';
import * as z from 'zod/mini';
import { attempt } from '../../common/errors';
import { withRegularFile } from '../../common/files';
import { maybeText, text } from '../tools/tool';

/** A call is among the last lines when its hook runs. */
const TAIL_BYTES = 1024 * 1024;

const entry = z.object({ payload: z.object({ call_id: text, arguments: text }) });
const script = z.object({ payload: z.object({ input: text }) });
export const COMMAND_OPTIONS = { tty: z.nullish(z.boolean()), shell: maybeText, sandbox_permissions: maybeText };
const options = z.object(COMMAND_OPTIONS);
const turn = z.object({ type: z.literal('turn_context'), payload: z.object({ approval_policy: z.unknown() }) });

function readTail(descriptor: number, size: number): string {
  const tail = Buffer.alloc(Math.min(size, TAIL_BYTES));
  return tail.toString('utf8', 0, readSync(descriptor, tail, 0, tail.length, size - tail.length));
}

/**
 * What Codex leaves out of a command's payload: the call's other arguments, and the turn's `approval_policy`. Not every
 * session has a transcript to show them.
 */
export function commandOptions(transcript: string, callId: string): object | undefined {
  return attempt(() => {
    const lines = withRegularFile(transcript, readTail).split('\n').slice(1);
    const last = (mark: string): unknown => JSON.parse(lines.findLast((line) => line.includes(mark)) ?? 'null');
    if (callId.startsWith('exec-')) return optionsIn(script.parse(last('"type":"custom_tool_call"')).payload.input);
    const given: unknown = JSON.parse(entry.parse(last(`"call_id":${JSON.stringify(callId)}`)).payload.arguments);
    return { ...options.parse(given), ...turn.safeParse(last('"type":"turn_context"')).data?.payload };
  });
}

/** Newer models call their tools from a script. Its text can show that an option is set, but never that it is not. */
function optionsIn(source: string): object {
  return {
    tty: /\btty["']?\s*:(?!\s*false\b)/.test(source),
    ...(source.includes('require_escalated') && { sandbox_permissions: 'require_escalated' }),
  };
}
