import { relative } from 'node:path';
import { parseArgs } from 'node:util';
import { machineContext } from '../policy/disk';
import { tryExamples } from '../settings/examples';
import { loadPolicies } from '../settings/load';
import { lineOf } from '../settings/written';
import { reportProblems } from './problems';
import { visible } from './text';

export const usage = `countersign test [--workspace DIR] [--settings FILE]

Decides each action in countersign.examples and compares that with its "expect". It runs nothing.

  --workspace DIR  a folder or a .code-workspace file (default: this folder)
  --settings FILE  read this file instead of DIR/.vscode/settings.json

Exit status: 0 if all pass, 1 if one fails, 2 for a wrong call, broken settings or no examples.`;

export function run(args: string[]): Promise<number> {
  const options = { workspace: { type: 'string', default: '.' }, settings: { type: 'string' } } as const;
  const { values } = parseArgs({ args, options });
  const { policies, sources, problems } = loadPolicies({ workspace: values.workspace, settingsFile: values.settings });
  const sound = reportProblems(problems);
  const context = { ...machineContext(), policies };

  let [all, failed] = [0, 0];
  for (const { written, policy } of sources) {
    const { file } = written;
    const { total, failures } = tryExamples(written, policy, context);
    all += total;
    failed += failures.length;
    for (const { path, message } of failures) {
      const place = file ? `${relative('.', file.path)}:${lineOf(file, path)}: ` : '';
      process.stdout.write(`${visible(place + message)}\n`);
    }
  }
  // A step in CI that tests nothing, as after a slip in the key's name, must not pass.
  if (all === 0) {
    const files = sources.map(({ written, key }) => written.file?.path ?? key);
    throw new Error(`There are no countersign.examples in ${files.join(' or ')}.`);
  }
  process.stdout.write(`${all - failed} passed, ${failed} failed\n`);
  return Promise.resolve(!sound ? 2 : failed > 0 ? 1 : 0);
}
