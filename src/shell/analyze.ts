import { getOrSet } from '../common/collections';
import { addPart, addSyntax, AnalysisState, MAX_DEPTH, type SyntaxPosition, tooDeep, tooLarge } from './analysis-state';
import { flatCopy, parse, type ParsedScript } from './bash/parser';
import { after, either, type Flow, startAt, type State } from './state';
import { changedByTerminal } from './bash/terminal';
import { walkScript } from './bash/walk';
import { type Analysis, type Dialect, doubt, isWrite, type MachineView, type Part, type Words } from './part';
import { walkPowerShell } from './powershell/walk';
import { describe } from './table/describe';
import { walkCmd } from './cmd/walk';
import { isComputed, lastName } from './word';

export const MAX_COMMAND_BYTES = 256 * 1024;

/** Keeps the work in proportion to the command's length. */
const budgetFor = (command: string): number => 200_000 + 8 * command.length;

/**
 * Splits a command into its parts, and says what each runs, reads, writes and risks. It never throws.
 * `typed`: it is typed into a terminal, not given to a shell as a script.
 */
export function analyze(
  command: string,
  dialect: Dialect,
  cwd: string | null,
  machine: MachineView,
  typed = false,
): Analysis {
  const position = startPosition(command, machine, budgetFor(command));
  const { analysis } = position;
  const start = startAt(cwd);
  const problem = /[\0\uFDD0-\uFDEF]/.test(command)
    ? 'It holds characters that are not text.'
    : typed && changedByTerminal(command, dialect === 'bash');
  if (problem) doubt(addSyntax({}, command, start, position), 'unparsed', problem);
  const end = after(script(command, dialect, start, position)) ?? start;
  if (analysis.hasLikelyValues && analysis.budget >= 0) {
    // A second pass, with the likely values in place of the unknown ones.
    analysis.likelyValues = new Map();
    analysis.budget = budgetFor(command);
    analysis.hasRemoved = false;
    analysis.uncertainCds = 0;
    analysis.branchSwitches = [];
    script(command, dialect, start, position);
  }
  checkGlobs(analysis.parts);
  return { parts: analysis.parts, cwdsAfter: end.cwds };
}

/** The same for words that are already expanded, or for one of them that is a command line. */
export function analyzeWords(
  { words, cwd }: Words,
  dialect: Dialect,
  machine: MachineView,
  isLine: boolean,
): readonly Part[] {
  const text = words.join(' ');
  const position = startPosition(text, machine, 1000 + 16 * text.length);
  const state = startAt(cwd);
  if (isLine) script(flatCopy(text), dialect, state, position);
  else {
    const part = addPart({}, text, cwd, position);
    for (const word of words) part.words.push(word);
    describe(words, { part, state, position, cwd, dialect });
  }
  return position.analysis.parts;
}

/** Globs are matched against the files that exist now. A file that the command writes first could look like a flag. */
function checkGlobs(parts: readonly Part[]): void {
  const withGlobs = parts.filter(({ globs }) => globs.length > 0);
  const writesOddName = ({ files }: Part): boolean =>
    files.some((file) => isWrite(file) && /^-|[$`[]/.test(lastName(file.path)));
  if (withGlobs.length === 0 || !parts.some(writesOddName)) return;
  for (const part of withGlobs) {
    doubt(part, 'computed-argument', 'Its glob could match a file that the command writes, named like a flag or code.');
  }
}

function startPosition(source: string, machine: MachineView, budget: number): SyntaxPosition {
  const analysis = new AnalysisState(machine, budget, script);
  return { analysis, source, depth: 0, parent: undefined, elevated: false, stdin: undefined, isPiped: false };
}

function treeOf(text: string, { analysis, depth }: SyntaxPosition): ParsedScript {
  if (depth === 0) return (analysis.tree ??= parse(text));
  analysis.trees ??= new Map();
  return getOrSet(analysis.trees, text, () => parse(flatCopy(text)));
}

function script(text: string, dialect: Dialect, state: State, outer: SyntaxPosition): Flow {
  const { analysis, depth, parent, elevated, stdin, isPiped } = outer;
  const position = { analysis, source: text, depth: depth + 1, parent, elevated, stdin, isPiped };
  analysis.budget -= text.length;
  if (position.depth > MAX_DEPTH || analysis.budget < 0) {
    (position.depth > MAX_DEPTH ? tooDeep : tooLarge)(addSyntax({}, text, state, position));
    return either(state);
  }
  if (position.parent && isComputed(text)) doubt(position.parent, 'computed-argument', 'Its script is computed.');
  try {
    if (dialect === 'powershell') return walkPowerShell(state, position);
    if (dialect === 'cmd') return walkCmd(state, position);
    return walkScript(treeOf(text, outer), state, position);
  } catch (error) {
    // The parser's own recursion has no bound for some arithmetic.
    if (!(error instanceof RangeError)) throw error;
    tooDeep(addSyntax({}, text, state, position));
    return either(state);
  }
}
