import { GAP } from './entry';

/** A reason repeats pieces of a command, away from the text around them that shows them to be contents or secrets. */
export interface Copies {
  part(text: string): string;
  message(text: string): string;
}

const LONGEST_COPY = 1000;
/** A word of a sentence, without the quotes and stops around it. */
const WORD = /[^\s"'`“”(),:…]*[^\s"'`“”(),:….]/g;

/** Leaves out of reasons what was left out of the command. */
export function copiesOf(whole: string, kept: string): Copies {
  const isLost = (text: string): boolean => !kept.includes(text) && whole.includes(text);

  const part = (text: string): string => {
    if (kept.includes(text)) return text;
    // As much of its start as the log has anyway, in whole words.
    let length = 0;
    for (const { index } of text.slice(0, LONGEST_COPY).matchAll(/[\s=]/g)) {
      if (!kept.includes(text.slice(0, index + 1))) break;
      length = index + 1;
    }
    return text.slice(0, length) + GAP;
  };

  // A sentence shares plain words with any prose, so those count as a copy only in quotes or three in a row.
  const message = (sentence: string): string => {
    const text = sentence.slice(0, LONGEST_COPY);
    const words = [...text.matchAll(WORD)];
    const isInRun = (at: number): boolean =>
      [at - 2, at - 1, at].some((from) => {
        const [first, last] = [words[from], words[from + 2]];
        return first && last && whole.includes(text.slice(first.index, last.index + last[0].length));
      });
    let at = -1;
    const masked = text.replace(WORD, (word: string, index: number) => {
      at++;
      const isQuoted = (text.slice(0, index).match(/["`“”]/g)?.length ?? 0) % 2 === 1;
      const isPlain = (index === 0 || text.endsWith('. ', index) ? /^[A-Z][a-z]*$/ : /^[a-z]+$/).test(word);
      return isLost(word) && (!isPlain || isQuoted || isInRun(at)) ? GAP : word;
    });
    return masked.replace(/…([\s,:]*…)+/g, GAP);
  };

  return { part, message };
}
