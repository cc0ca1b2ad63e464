import { GAP } from './entry';

/** Masks the pieces of a command that reasons quote, where they lack the context that marks them as secret. */
export interface ReasonMask {
  part(text: string): string;
  message(text: string): string;
  isSecret(word: string): boolean;
}

const MAX_TEXT = 1000;
/** A word of a sentence, without the quotes and stops around it. */
const WORD = /[^\s"'`“”(),:…]*[^\s"'`“”(),:….]/g;

/** This many matching characters in a row count as a piece of a value. */
const PIECE = 6;

/**
 * Hides values wherever a sentence has them. The policy expands variables, splits words, tidies paths and cuts long
 * text short, so any piece of a value counts, in any case, unless the log has that piece anyway.
 */
export function valueMaskOf(values: readonly string[], kept: string): (text: string) => string {
  const [pieces, shortWords, starts] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const value of new Set(values.map(folded))) {
    for (let at = 0; at + PIECE <= value.length; at++) pieces.add(value.slice(at, at + PIECE));
    for (let length = 1; length < PIECE; length++) starts.add(value.slice(0, length));
    for (const word of value.split(/[\s/\\]/)) if (word.length < PIECE) shortWords.add(word);
  }
  const known = folded(kept);
  const knownWords = new Set(known.split(/\W/));
  return (text) => {
    const lower = folded(text);
    const hidden = new Uint8Array(text.length);
    const isEdge = (at: number): boolean => !/[a-z\d]/.test(lower.charAt(at));
    for (let at = 0; at < text.length; at++) {
      for (let end = at + 1; end <= Math.min(at + PIECE, text.length); end++) {
        const piece = lower.slice(at, end);
        const isCopy =
          (pieces.has(piece) && !known.includes(piece)) ||
          (text[end] === GAP && starts.has(piece)) ||
          (shortWords.has(piece) && (piece.length > 3 || (isEdge(at - 1) && isEdge(end))) && !knownWords.has(piece));
        if (isCopy) hidden.fill(1, at, end);
      }
    }
    return text.replace(/[^]/g, (character, at: number) => (hidden[at] ? GAP : character));
  };
}

/** In lower case and with plain spaces, at the same length. */
function folded(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()).replace(/\s/g, ' ');
}

/** Leaves out of reasons what was left out of the command. `values` are those that may be repeated in another form. */
export function reasonMaskOf(whole: string, kept: string, values: readonly string[]): ReasonMask {
  const hide = values.length > 0 ? valueMaskOf(values, kept) : (text: string) => text;
  const isLost = (text: string): boolean => !kept.includes(text) && whole.includes(text);

  const part = (text: string): string => {
    if (kept.includes(text)) return text;
    // As much of its start as the log has anyway, in whole words.
    let length = 0;
    for (const { index } of text.slice(0, MAX_TEXT).matchAll(/[\s=]/g)) {
      if (!kept.includes(text.slice(0, index + 1))) break;
      length = index + 1;
    }
    return text.slice(0, length) + GAP;
  };

  // A sentence shares plain words with any prose, so those count as a copy only in quotes or three in a row.
  const message = (sentence: string): string => {
    const text = hide(sentence.slice(0, MAX_TEXT));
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

  return { part, message, isSecret: (word) => hide(word) !== word };
}
