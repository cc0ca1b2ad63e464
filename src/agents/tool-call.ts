// Turns a tool call into an action, and an amendment back into the tool's input.
import { isAbsolute, normalize, sep } from 'node:path';
import { messageOf } from '../common/errors';
import { applyEdit } from '../edits/apply';
import type { Amendment } from '../gate/event';
import type { ShellChoice } from '../policy/action';
import type { Adapter, HookEvent, ToolCall } from './adapter';
import { other } from './tools/others';
import { unknownShell } from './tools/running';
import { mergeFields, type Tool, type ParsedCall } from './tools/tool';

type Amended = { input: unknown; problem?: undefined } | { input?: undefined; problem: string };

/** Nothing for a tool that the adapter does not know. */
export function rowOf({ tools, toolPatterns = [] }: Adapter, name: string): Tool | undefined {
  const listed = Object.hasOwn(tools, name) ? tools[name] : undefined;
  return listed ?? toolPatterns.find(([pattern]) => pattern.test(name))?.[1];
}

/** Throws a message for the agent if the input is not of the tool's shape. */
export function parseToolCall(
  adapter: Adapter,
  { source, isNote }: HookEvent,
  call: ToolCall,
  shell: ShellChoice = unknownShell(),
): ParsedCall {
  const input = mergeFields(call.input, call.extra);
  try {
    const row = rowOf(adapter, call.tool) ?? other;
    const read = row(input, { cwd: source.cwd, shell, normalizePath: adapter.normalizePath });
    const parsed: ParsedCall = isNote && touchesOnly(read, isNote) ? { action: { kind: 'note' } } : read;
    const { tool, agentName } = call;
    return {
      ...parsed,
      action: { tool, ...(source.cwd && { cwd: source.cwd }), ...(agentName && { agentName }), ...parsed.action },
    };
  } catch (cause) {
    throw new Error(`Countersign denied this call of ${call.tool} for its input: ${messageOf(cause)}.`, { cause });
  }
}

function touchesOnly({ action }: ParsedCall, fits: (path: string) => boolean): boolean {
  const isPlain = (path: string): boolean => isAbsolute(path) && normalize(path) === path.replaceAll('/', sep);
  return 'paths' in action && action.paths.length > 0 && action.paths.every((path) => isPlain(path) && fits(path));
}

/** The tool's input after an amendment. It is parsed again, to be sure that it does just what the person chose. */
export function amendedInput(input: unknown, amendment: Amendment, read: (input: unknown) => ParsedCall): Amended {
  const refused = (cause: string): Amended => ({
    problem: `The agent's tool cannot take the changed version, so nothing ran: ${cause}.`,
  });
  try {
    const changed = read(input).amend?.(amendment, input);
    if (changed !== undefined && doesExactly(read(changed), amendment)) return { input: changed };
    return refused('the result would differ, as it does for mixed line ends or a last line without one');
  } catch (error) {
    return refused(messageOf(error));
  }
}

function doesExactly({ action, edits = [] }: ParsedCall, amendment: Amendment): boolean {
  if ('command' in amendment) return action.kind === 'command' && action.command === amendment.command;
  const wanted = amendment.rewrites.filter(({ before, after }) => before !== after);
  return (
    wanted.length === edits.length &&
    wanted.every(({ path, before, after }) => {
      const edit = edits.find((one) => one.path === path);
      const applied = edit && applyEdit(edit, before);
      return applied !== undefined && 'after' in applied && applied.after === after;
    })
  );
}
