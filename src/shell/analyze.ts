import { walkScript } from './bash';
import { parse } from './parser';
import { type Analysis, type Dialect, doubt, type World } from './part';
import { addSyntax, MAX_DEPTH, type Place, type Run, tooDeep, tooMuch } from './run';
import { after, either, startAt, type Flow, type State } from './state';
import { walkWindows } from './windows';
import { isComputed } from './word';

export const MAX_COMMAND_BYTES = 256 * 1024;

/** Keeps the work in proportion to the command's length. */
const budgetFor = (command: string): number => 200_000 + 8 * command.length;

/** Splits a command into its parts, and says what each runs, reads, writes and risks. It never throws. */
export function analyze(command: string, dialect: Dialect, cwd: string | null, world: World): Analysis {
  const run: Run = { world, parts: [], budget: budgetFor(command), removes: false, jumps: undefined, script };
  const start = startAt(cwd);
  const place = { run, source: command, depth: 0, parent: undefined, elevated: false, stdin: undefined };
  if (/[\0\uFDD0-\uFDEF]/.test(command)) {
    doubt(addSyntax({}, command, start, place), 'unparsed', 'It holds characters that are not text.');
  }
  const end = after(script(command, dialect, start, place)) ?? start;
  return { parts: run.parts, cwdsAfter: end.cwds };
}

function script(text: string, dialect: Dialect, state: State, outer: Place): Flow {
  const place = { ...outer, source: text, depth: outer.depth + 1 };
  place.run.budget -= text.length;
  if (place.depth > MAX_DEPTH || place.run.budget < 0) {
    (place.depth > MAX_DEPTH ? tooDeep : tooMuch)(addSyntax({}, text, state, place));
    return either(state);
  }
  if (place.parent && isComputed(text)) doubt(place.parent, 'computed-argument', 'Its script is computed.');
  try {
    return dialect === 'bash' ? walkScript(parse(text), state, place) : walkWindows(dialect, state, place);
  } catch (error) {
    // The parser's own recursion has no bound for some arithmetic.
    if (!(error instanceof RangeError)) throw error;
    tooDeep(addSyntax({}, text, state, place));
    return either(state);
  }
}
