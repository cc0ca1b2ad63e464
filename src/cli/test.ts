import { AGENT_IDS } from '../agents/constants';
import { relativePath } from '../common/paths';
import { count, escapeControls } from '../common/text';
import { thisMachine } from '../connect/agents';
import { describeSwitch, repositorySwitches } from '../connect/switches';
import { lineAt } from '../jsonc/read';
import { tryExamples } from '../settings/checks/examples';
import { findingsIn, locate } from '../settings/checks/lint';
import type { Resolved } from '../settings/layers/resolve';
import { parseOptions } from './options';
import { print, warn } from './output';
import { hasWrongValue, loadSettings, SETTINGS_HELP, SETTINGS_OPTIONS } from './settings';

export const usage = `countersign test [--workspace DIR] [--settings FILE]... [--strict]

Decides each action in countersign.examples and compares that with its "expect".
It runs nothing. It also prints the warnings that the editor shows in the file,
and each setting that switches an agent's hooks off.

${SETTINGS_HELP}
  --strict         a warning fails too

Exit status: 0 if all pass, 1 if one fails or --strict finds a warning,
2 for wrong usage, broken settings or no examples.`;

const OPTIONS = { ...SETTINGS_OPTIONS, strict: { type: 'boolean' } } as const;

function atLine({ path, text }: { path: string; text: string }, offset: number, message: string): string {
  return `${relativePath('.', path)}:${lineAt(text, offset)}: ${message}`;
}

/** Checks every agent, since someone on the team may have connected it. */
function switchWarnings({ policies, sources }: Resolved): string[] {
  const folders = policies.flatMap(({ folder }) => folder ?? []);
  const editorSettings = sources.flatMap(({ written }) => written.file?.path ?? []);
  return repositorySwitches(AGENT_IDS, { ...thisMachine(), folders, editorSettings }).map((found) =>
    atLine({ path: found.file, text: found.text }, found.offset, describeSwitch(found)),
  );
}

export function run(args: string[]): number {
  const { values } = parseOptions({ args, options: OPTIONS });
  // The result must be the same on every machine.
  const loaded = loadSettings(values, { withOrganisation: false });
  const { sources, context } = loaded;
  let warnings = 0;
  const report = (warning: string): void => {
    warnings++;
    warn(warning);
  };
  switchWarnings(loaded).forEach(report);

  let [all, failed] = [0, 0];
  for (const source of sources) {
    const { file } = source.written;
    if (!file) continue;
    for (const { offset, message } of findingsIn(source, source.policy, context)) report(atLine(file, offset, message));
    const { total, failures } = tryExamples(source.written, source.policy, context);
    for (const { offset, message } of locate(file, failures)) print(escapeControls(atLine(file, offset, message)));
    all += total;
    failed += failures.length;
  }
  // A step in CI that tests nothing, as when the key is misspelt, must not pass.
  if (all === 0) throw new Error(`There are no countersign.examples in ${sources.map(({ key }) => key).join(' or ')}.`);
  print(`${all - failed} passed, ${failed} failed${values.strict ? `, ${count(warnings, 'warning')}` : ''}`);
  return hasWrongValue(loaded) ? 2 : failed > 0 || (values.strict && warnings > 0) ? 1 : 0;
}
