// What a part would run if a program that is not known were a wrapper.
import { analyzeWords } from './analyze';
import type { Dialect, MachineView, Part, Words } from './part';
import { findProgram, traitsOf } from './programs';
import { isComputed, programName } from './word';

/** In characters, for all the guesses about one command. */
const BUDGET = 500_000;
const COST_PER_GUESS = 250;

/**
 * Gives the commands that could start at one of a part's `mayRun` words, or undefined if there are too many. It looks
 * for the programs that the tables know and those in `named`. A computed program is taken for each of `named`.
 */
export type Guesser = (part: Part, named: ReadonlySet<string>) => Part[] | undefined;

export function wrappedCommandGuesser(dialect: Dialect, makeMachine: () => MachineView): Guesser {
  let left = BUDGET;
  let machine: MachineView | undefined;
  return (part, named) => {
    const isProgram = (word: string): boolean => {
      const name = programName(word);
      if (dialect === 'powershell' && traitsOf(name).dangers) return true;
      return named.has(name) || findProgram(name, dialect) !== undefined;
    };
    const found: Part[] = [];
    const pending = [...part.mayRun];
    for (const given of pending) {
      for (const { words, isLine } of candidates(given, named, isProgram)) {
        left -= words.reduce((sum, word) => sum + word.length + 1, COST_PER_GUESS);
        if (left < 0) return undefined;
        for (const each of analyzeWords({ words, cwd: given.cwd }, dialect, (machine ??= makeMachine()), isLine)) {
          found.push(each);
          if (isLine) pending.push(...each.mayRun);
        }
      }
    }
    return found;
  };
}

function* candidates(
  { words, computed }: Words,
  named: ReadonlySet<string>,
  isProgram: (word: string) => boolean,
): Generator<{ words: string[]; isLine: boolean }> {
  if (computed) for (const name of named) yield { words: [name, ...words], isLine: false };
  for (const [at, argument] of words.entries()) {
    const word = argument.startsWith('-') ? argument.replace(/^--?[\w-]+=/, '') : argument;
    if (/\s/.test(word)) {
      if (word.split(/[\s;&|()'"]+/).some(isProgram)) yield { words: [word], isLine: true };
    } else if (!isComputed(word) && isProgram(word)) yield { words: [word, ...words.slice(at + 1)], isLine: false };
  }
}
