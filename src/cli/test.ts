import { relative } from 'node:path';
import { AGENT_IDS } from '../bridge/message';
import { escapeControls } from '../common/terminal';
import { thisMachine } from '../connect/agents';
import { describeSwitch, repositorySwitches } from '../connect/switches/search';
import { lineAt } from '../jsonc/read';
import { machineContext } from '../policy/machine';
import { tryExamples } from '../settings/checks/examples';
import { findingsIn, placed, type Finding } from '../settings/checks/findings';
import { loadPolicies, type Loaded } from '../settings/layers/load';
import type { SettingsFile } from '../settings/files/written';
import { parseOptions, POLICY_OPTIONS } from './options';
import { warn } from './problems';

export const usage = `countersign test [--workspace DIR] [--settings FILE]...

Decides each action in countersign.examples and compares that with its "expect". It runs nothing.
It also prints the warnings that the editor shows in the file, and each setting that switches an agent's hooks off.

  --workspace DIR  a folder or a .code-workspace file (default: this folder)
  --settings FILE  read this file instead of DIR/.vscode/settings.json; each further one is a layer over it

Exit status: 0 if all pass, 1 if one fails, 2 for a wrong call, broken settings or no examples.`;

function located(
  file: Pick<SettingsFile, 'path' | 'text'>,
  { offset, message }: Pick<Finding, 'offset' | 'message'>,
): string {
  return `${relative('.', file.path)}:${lineAt(file.text, offset)}: ${message}`;
}

/** For every agent, since anyone on the team may have connected it. */
function warnOfSwitches({ policies, sources }: Loaded): void {
  const folders = policies.flatMap(({ folder }) => folder ?? []);
  const editorSettings = sources.flatMap(({ written }) => written.file?.path ?? []);
  for (const found of repositorySwitches(AGENT_IDS, { ...thisMachine(), folders, editorSettings })) {
    warn(located({ path: found.file, text: found.text }, { offset: found.offset, message: describeSwitch(found) }));
  }
}

export function run(args: string[]): Promise<number> {
  const { values } = parseOptions({ args, options: POLICY_OPTIONS });
  const loaded = loadPolicies(values);
  warnOfSwitches(loaded);
  const { policies, sources, problems } = loaded;
  const context = { ...machineContext(), policies };

  let [all, failed] = [0, 0];
  for (const source of sources) {
    const { written, policy } = source;
    const { file } = written;
    if (!file) continue;
    for (const finding of findingsIn(source, policy, context)) warn(located(file, finding));
    const { total, failures } = tryExamples(written, policy, context);
    for (const failure of placed(file, failures)) process.stdout.write(`${escapeControls(located(file, failure))}\n`);
    all += total;
    failed += failures.length;
  }
  // A step in CI that tests nothing, as after a slip in the key's name, must not pass.
  if (all === 0) throw new Error(`There are no countersign.examples in ${sources.map(({ key }) => key).join(' or ')}.`);
  process.stdout.write(`${all - failed} passed, ${failed} failed\n`);
  return Promise.resolve(problems.some(({ severity }) => severity === 'error') ? 2 : failed > 0 ? 1 : 0);
}
