// What a part would run if a program that is not known were a wrapper.
import { analyzeWords } from './analyze';
import { changesNothing, type Dialect, type Part, type Words, type World } from './part';
import { findProgram } from './programs';
import { isComputed, programName } from './word';

/** A wrapper has no more words of its own than this, and a command no more than this that matter. */
const MAX_WORDS = 64;
const MAX_GUESSES = 200;
/** A longer argument is a text, not a command line. */
const MAX_LINE = 4096;

/**
 * The commands that could start at one of a part's `mayRun` words. Only programs that the tables know, and those in
 * `named`, are looked for. A computed program is taken for each of `named`.
 */
export function guessedParts(part: Part, dialect: Dialect, world: World, named: ReadonlySet<string>): Part[] {
  const isProgram = (word: string): boolean => {
    const name = programName(word);
    return named.has(name) || findProgram(name, dialect) !== undefined;
  };
  const found: Part[] = [];
  const pending = [...part.mayRun];
  let left = MAX_GUESSES;
  const guess = (command: Words, isLine = false): void => {
    const parts = left-- > 0 ? analyzeWords(command, dialect, world, isLine) : [];
    found.push(...parts.filter((each) => isLine || !changesNothing(each) || named.has(each.calls[0]?.name ?? '')));
    if (isLine) pending.push(...parts.flatMap(({ mayRun }) => mayRun));
  };
  for (const { words, cwd, computed } of pending) {
    if (computed) for (const name of named) guess({ words: [name, ...words.slice(0, MAX_WORDS)], cwd });
    for (const [at, argument] of words.slice(0, MAX_WORDS).entries()) {
      const word = argument.replace(/^--?[\w-]+=/, '');
      if (/\s/.test(word)) {
        const line = word.length > MAX_LINE ? [] : word.split(/[\s;&|()]+/);
        if (line.some(isProgram)) guess({ words: [word], cwd }, true);
      } else if (!isComputed(word) && isProgram(word)) {
        guess({ words: [word, ...words.slice(at + 1, at + MAX_WORDS)], cwd });
      }
    }
  }
  return found;
}
