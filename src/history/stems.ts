// Groups the commands of the log by their stems.
import { plainWords, type Words } from '../policy/patterns/stem';
import { GAP } from './entry';

export function startsWith(words: Words, start: Words): boolean {
  return start.every((word, index) => words[index] === word);
}

/** The words up to the first that is text, such as a message, or that the log has masked. */
export function ruleWords(words: Words): Words {
  const gap = words.findIndex((word) => word.includes(GAP));
  return plainWords(gap < 0 ? words : words.slice(0, gap));
}

/**
 * Chooses which stem stands for each command, given all that were seen. `tool --help` must not bring a rule for `tool`
 * when `tool deploy` shows that it has subcommands; and `git add src` needs none of its own beside `git add`.
 */
export function settleStems(commands: readonly { readonly words: Words; readonly stem: Words }[]): Words[] {
  const key = (words: Words): string => words.join(' ');
  const starts = (words: Words): Words[] => words.map((_, index) => words.slice(0, index + 1));
  const parents = new Set(commands.flatMap(({ stem }) => starts(stem).slice(0, -1).map(key)));
  const stems = commands.map(({ words, stem }) => {
    const next = ruleWords(words)[stem.length];
    if (!parents.has(key(stem))) return stem;
    return next !== undefined && (next.startsWith('-') || stem.length === 1) ? [...stem, next] : stem;
  });
  const general = new Set(stems.filter((stem) => stem.length > 1).map(key));
  return stems.map((stem) => starts(stem).find((start) => general.has(key(start))) ?? stem);
}
