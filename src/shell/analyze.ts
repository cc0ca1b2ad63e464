import { walkScript } from './bash/walk';
import { describe } from './table/describe';
import { parse, type ParsedScript } from './bash/parser';
import {
  type Analysis,
  type Dialect,
  doubt,
  type FileUse,
  isWrite,
  type Part,
  type Words,
  type MachineView,
} from './part';
import {
  addPart,
  addSyntax,
  MAX_DEPTH,
  type SyntaxPosition,
  type AnalysisState,
  tooDeep,
  tooMuch,
} from './analysis-state';
import { after, either, startAt, type Flow, type State } from './bash/state';
import { changedByTerminal } from './bash/terminal';
import { walkWindows } from './windows/walk';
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
  const place = newPlace(command, machine, budgetFor(command));
  const { run } = place;
  const start = startAt(cwd);
  const problem = /[\0\uFDD0-\uFDEF]/.test(command)
    ? 'It holds characters that are not text.'
    : typed && changedByTerminal(command, dialect === 'bash');
  if (problem) doubt(addSyntax({}, command, start, place), 'unparsed', problem);
  const end = after(script(command, dialect, start, place)) ?? start;
  if (run.canGuess && run.budget >= 0) {
    Object.assign(run, {
      guesses: new Map(),
      budget: budgetFor(command),
      removes: false,
      uncertainMoves: 0,
      switches: [],
    });
    script(command, dialect, start, place);
  }
  checkGlobs(run.parts);
  return { parts: run.parts, cwdsAfter: end.cwds };
}

/** The same for words that are already expanded, or for one of them that is a command line. */
export function analyzeWords(
  { words, cwd }: Words,
  dialect: Dialect,
  machine: MachineView,
  isLine: boolean,
): readonly Part[] {
  const text = words.join(' ');
  const place = newPlace(text, machine, 1000 + 16 * text.length);
  const state = startAt(cwd);
  if (isLine) script(text, dialect, state, place);
  else {
    const part = addPart({}, text, cwd, place);
    for (const word of words) part.words.push(word);
    describe(words, { part, state, place, cwd, dialect });
  }
  return place.run.parts;
}

function newPlace(source: string, machine: MachineView, budget: number): SyntaxPosition {
  const run: AnalysisState = {
    machine,
    parts: [],
    budget,
    removes: false,
    jumps: undefined,
    canGuess: false,
    guesses: undefined,
    uncertainMoves: 0,
    switches: [],
    trees: new Map(),
    script,
  };
  return { run, source, depth: 0, parent: undefined, elevated: false, stdin: undefined, feeds: false };
}

/** Globs are matched against the files of today. One that the command makes first could pass for a flag or for code. */
function checkGlobs(parts: readonly Part[]): void {
  const withGlobs = parts.filter(({ globs }) => globs.length > 0);
  const isOdd = (file: FileUse): boolean => isWrite(file) && /^-|[$`[]/.test(lastName(file.path));
  if (withGlobs.length === 0 || !parts.some(({ files }) => files.some(isOdd))) return;
  for (const part of withGlobs) {
    doubt(part, 'computed-argument', 'Its glob could match a file that the command writes, named like a flag or code.');
  }
}

function treeOf(text: string, { trees }: AnalysisState): ParsedScript {
  const tree = trees.get(text) ?? parse(text);
  trees.set(text, tree);
  return tree;
}

function script(text: string, dialect: Dialect, state: State, outer: SyntaxPosition): Flow {
  const place = { ...outer, source: text, depth: outer.depth + 1 };
  place.run.budget -= text.length;
  if (place.depth > MAX_DEPTH || place.run.budget < 0) {
    (place.depth > MAX_DEPTH ? tooDeep : tooMuch)(addSyntax({}, text, state, place));
    return either(state);
  }
  if (place.parent && isComputed(text)) doubt(place.parent, 'computed-argument', 'Its script is computed.');
  try {
    return dialect === 'bash' ? walkScript(treeOf(text, place.run), state, place) : walkWindows(dialect, state, place);
  } catch (error) {
    // The parser's own recursion has no bound for some arithmetic.
    if (!(error instanceof RangeError)) throw error;
    tooDeep(addSyntax({}, text, state, place));
    return either(state);
  }
}
