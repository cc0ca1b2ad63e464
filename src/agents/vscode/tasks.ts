// VS Code's tasks, as the commands that they run.
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod/mini';
import { readText } from '../../bridge/json';
import { attempt } from '../../common/errors';
import { detailOf } from '../tools/others';
import { absolute } from '../tools/paths';
import { inShell } from '../tools/running';
import { anything, path, text, tool } from '../tools/tool';

const cannotConfine = 'VS Code starts a task itself, so it cannot be confined.';

const line = { command: text, args: z.optional(z.array(text)) };

/** Any other key, such as `dependsOn`, `options` or `linux`, changes what runs. */
const plainTask = z.strictObject({
  ...line,
  label: text,
  type: z.literal('shell'),
  detail: anything,
  group: anything,
  isBackground: anything,
  presentation: anything,
  problemMatcher: anything,
});
const plainFile = z.strictObject({
  version: anything,
  inputs: anything,
  tasks: z.array(z.looseObject({ label: anything })),
});

/** VS Code quotes only the arguments that hold a space; the shell reads the rest. */
function commandOf({ command, args = [] }: { command: string; args?: string[] | undefined }): string {
  return [command, ...args.map((arg) => (/^[^"']*\s[^"']*$/.test(arg) ? `'${arg}'` : arg))].join(' ');
}

function definedCommand(folder: string, id: string): string | undefined {
  const file = attempt((): unknown => parse(readText(join(folder, '.vscode', 'tasks.json')) ?? ''));
  const [found, ...others] = (plainFile.safeParse(file).data?.tasks ?? []).filter(({ label }) =>
    [label, `shell: ${String(label)}`].includes(id),
  );
  const task = others.length === 0 ? plainTask.safeParse(found).data : undefined;
  return task && commandOf(task);
}

/** A task whose command cannot be read from tasks.json is given as `run_task "ID"`, which a pattern can name. */
export const runsTask = tool({ workspaceFolder: path, id: text }, ({ workspaceFolder, id }, context) => {
  const cwd = absolute(workspaceFolder, context);
  const command = definedCommand(cwd, id) ?? `run_task ${JSON.stringify(id)}`;
  return {
    action: { kind: 'command', command, cwd, ...inShell(context.shell) },
    detail: `The task "${id}"`,
    cannotConfine,
  };
});

export const createsTask = tool({ workspaceFolder: path, task: z.looseObject(line) }, (input, context) => {
  const cwd = absolute(input.workspaceFolder, context);
  return {
    action: { kind: 'command', command: commandOf(input.task), cwd, ...inShell(context.shell) },
    detail: detailOf(input.task),
    cannotConfine,
    needsPerson: 'It also adds the task to .vscode/tasks.json, which is a protected path.',
  };
});
