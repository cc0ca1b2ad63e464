// Compares Countersign's reading of PowerShell with PowerShell 7's own. SEED and COMMANDS choose another run.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { emptyMachine } from '../../../src/policy/commands/machine-view';
import { analyze } from '../../../src/shell/analyze';
import { hidesCommand, type Part } from '../../../src/shell/part';
import { findCmdlet, findExecutable, POWERSHELL } from '../../../src/shell/programs';
import { rulesOf } from '../../../src/shell/table/flags';
import { parameterOf } from '../../../src/shell/table/parameters';
import { commandLines, splitCommandLine } from '../../../src/shell/windows/command-line';
import { isComputed } from '../../../src/shell/word';
import { type Answers, askPowerShell, type Parsed } from '../../support/ask-powershell';
import { generateCommands } from './powershell-generator';

const SEED = Number(process.env.SEED ?? 1);
const COUNT = Number(process.env.COMMANDS ?? 2000);

const machine = emptyMachine('C:/Users/me', true);

/** The harmless methods and types that the generator writes, or that a changed character can make of them. */
const HARMLESS_CALL = /^(?:trim|split)$/i;
const HARMLESS_TYPE = /^(?:int|math)$/i;

/** What PowerShell finds that the parts do not show. `isPermitted`: some pattern could cover the command. */
function missed(real: Parsed, parts: readonly Part[], isPermitted: boolean): string[] {
  const found: string[] = [];
  const squeezed = (text: string) => text.replace(/[\s\x85`]/g, '');
  for (const [text, ...words] of real.commands) {
    const same = parts.filter((part) => squeezed(part.text) === squeezed(text));
    if (same.length === 0) found.push(`the command ${text}`);
    if (!isPermitted || same.length === 0 || words.includes(null)) continue;
    const plain = (all: readonly (string | null)[]) =>
      all
        .flatMap((word, at) => (word === '--%' ? [] : all[at - 1] === '--%' ? word?.trim().split(/\s+/) : word))
        .map((word, at) => (at === 0 ? word?.replaceAll('\\', '/') : word));
    const isSame = (part: Part) =>
      part.words.some((word) => isComputed(word) || word === '.') ||
      // Version 7 reads `e as an escape.
      text.includes('`e') ||
      JSON.stringify(plain(part.words)) === JSON.stringify(plain(words));
    if (!same.some(isSame)) found.push(`the words ${JSON.stringify(words)}, not ${JSON.stringify(same[0].words)}`);
  }
  if (!isPermitted) return found;
  const written = parts.flatMap(({ files }) => files.filter(({ redirect }) => redirect).map(({ path }) => path));
  const hasRisk = parts.some(({ risks }) => risks.length > 0);
  for (const [target, path] of real.redirects) {
    const isSeen = path === null ? written.length > 0 : written.some((each) => each.endsWith(path) || isComputed(each));
    const isNoFile = /^\$null$|^@\(\s*\)$/i.test(target) || path === '';
    if (!isSeen && !isNoFile && !hasRisk && !target.includes('`e')) found.push(`the redirect to ${target}`);
  }
  for (const [text, method] of real.calls) {
    if (!HARMLESS_CALL.test(method) && !/^\[math\]::\w+\(/.test(text)) found.push(`the call ${text}`);
  }
  for (const target of real.assigned) if (!/^\$\{?(?:env:.+|\w+)\}?$/s.test(target)) found.push(`setting ${target}`);
  for (const type of real.types) if (!HARMLESS_TYPE.test(type)) found.push(`the type ${type}`);
  return found;
}

describe("PowerShell's own parser and cmdlets", function () {
  this.timeout(600_000 + 20 * COUNT);
  const commands = generateCommands(SEED, COUNT);
  const cmdlets = Object.keys(POWERSHELL)
    .flatMap((names) => names.split(' '))
    .flatMap((names) => {
      const program = findCmdlet(names.split('|')[0])?.program;
      const name = names.split('|').find((each) => each.includes('-'));
      return program?.cmdlet && name ? [{ name, program }] : [];
    });
  const parameters = cmdlets.flatMap(({ name, program }) => {
    const starts = [...rulesOf(program).keys()].flatMap((flag) =>
      [2, 3, 4, flag.length].map((end) => flag.slice(1, end)),
    );
    return [...new Set(starts)].map((written) => ({ name, program, written }));
  });
  const word = fc.string({ unit: fc.constantFrom('a', ' ', '"', '\\'), maxLength: 6 });
  const lists = fc.sample(fc.array(word, { minLength: 1, maxLength: 3 }), { seed: SEED, numRuns: 60 });
  let answers: Answers;
  before(async () => {
    const asked = parameters.map(({ name, written }): [string, string] => [name, written]);
    answers = await askPowerShell({ commands, parameters: asked, arguments: lists });
  });

  it('finds no command, redirect, call, assignment or type that the parts of a permitted command lack', () => {
    const counts = { valid: 0, read: 0, permitted: 0 };
    const faults = commands.flatMap((text, at) => {
      const real = answers.parsed[at];
      // PowerShell runs nothing of a command that has an error.
      if (real.errors > 0) return [];
      const { parts } = analyze(text, 'powershell', 'C:/work', machine);
      const doubts = parts.flatMap((part) => part.doubts);
      counts.valid++;
      if (doubts.some(hidesCommand)) return [];
      counts.read++;
      if (doubts.length === 0) counts.permitted++;
      return missed(real, parts, doubts.length === 0).map((what) => `${JSON.stringify(text)}: ${what}`);
    });
    if (process.env.COMMANDS) console.log(counts, `${faults.length} faults`);
    assert.deepEqual(faults.sort((a, b) => a.length - b.length).slice(0, 40), []);
    assert.ok(counts.permitted > COUNT / 5, `Only ${counts.permitted} could be permitted.`);
  });

  it('takes a shortened parameter for the same one, or refuses it', () => {
    const realName = (name: string, written: string) =>
      answers.bound[parameters.findIndex((each) => each.name === name && each.written === written)];
    const faults = parameters.flatMap(({ name, program, written }, at) => {
      const [ours, real] = [parameterOf(program, written), answers.bound[at]];
      // One that is not known or is risky asks, whatever it really is.
      if (!ours || ours.why) return [];
      const meant = realName(name, ours.name.slice(1));
      if (!meant.name) return [`${name} has no ${ours.name}`];
      if (meant.isSwitch === Boolean(ours.takes)) return [`${name} ${ours.name} is of another kind`];
      return real.name && real.name !== meant.name ? [`${name} -${written} is -${real.name}, not ${ours.name}`] : [];
    });
    assert.deepEqual([...new Set(faults)], []);
  });

  it('has no alias that is taken for another cmdlet or for a read-only program', () => {
    const faults = Object.entries(answers.aliases).filter(([alias, cmdlet]) => {
      const ours = findCmdlet(alias);
      return ours
        ? ours.program !== findCmdlet(cmdlet.toLowerCase())?.program
        : findExecutable(alias)?.program.readOnly;
    });
    assert.deepEqual(faults, []);
  });

  it('hands a program the arguments that are worked out for quotes that it does not escape', () => {
    const expected = lists.map((words) => ['start', ...splitCommandLine(commandLines(words).at(-1)!)]);
    assert.deepEqual(
      answers.received,
      expected.map((words) => words.map((each) => `<${each}>`).join('')),
    );
  });
});
