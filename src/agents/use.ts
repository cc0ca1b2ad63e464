// From a tool call to what it means, and from an amendment back to the tool's input.
import { applyEdit } from '../edits/apply';
import type { Amendment } from '../gate/event';
import type { Shell } from '../policy/action';
import type { Adapter, Heard, ToolCall } from './adapter';
import { isRecord } from './payload';
import { messageOf } from './shape';
import { other, type Tool, type Use } from './tool';

function toolNamed({ tools, families = [] }: Adapter, name: string): Tool {
  const listed = Object.hasOwn(tools, name) ? tools[name] : undefined;
  return listed ?? families.find(([pattern]) => pattern.test(name))?.[1] ?? other;
}

/** Throws a message for the agent if the input is not of the tool's shape. */
export function useOf(adapter: Adapter, { source, isNote }: Heard, call: ToolCall, shell: Shell): Use {
  let use: Use;
  try {
    use = toolNamed(adapter, call.tool)(call.input, { cwd: source.cwd, shell, inEditor: adapter.inEditor ?? false });
  } catch (error) {
    throw new Error(`Countersign denied this call of ${call.tool} because of its input: ${messageOf(error)}.`, {
      cause: error,
    });
  }
  if (isNote && use.edits?.every((edit) => !('moveTo' in edit) && isNote(edit.path)))
    use = { action: { kind: 'note' } };
  return { ...use, action: { tool: call.tool, ...(source.cwd && { cwd: source.cwd }), ...use.action } };
}

/** The tool's input after an amendment. It is read back like any other, and must do just what the person chose. */
export function amendedInput(use: Use, input: unknown, amendment: Amendment, read: (input: unknown) => Use): unknown {
  if (!use.amend || !isRecord(input)) throw new Error('the tool cannot take a changed input');
  const changed = { ...input, ...use.amend(amendment) };
  if (!doesExactly(read(changed), amendment)) throw new Error('the tool cannot be made to give exactly that');
  return changed;
}

function doesExactly({ action, edits = [] }: Use, amendment: Amendment): boolean {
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
