import { getOrSet, groupBy } from '../../common/collections';
import { commandFrom } from '../../shell/equivalent-commands';
import type { Dialect, Part } from '../../shell/part';
import { partsOfText } from '../commands/machine-view';
import { type CommandEntry, type EntryFields, fieldsOf } from './entry';

/** An entry of a command list, split into words. */
export interface Pattern extends EntryFields {
  /** Without quotes, and without the word that a pattern's last `*` ends. A regular expression has none. */
  readonly words: readonly string[];
  /** What stands before a last `*` in its word. Undefined without one. */
  readonly prefix: string | undefined;
}

interface PatternList {
  /** Those of the form `pattern`, which match the start of a part. */
  readonly all: readonly Pattern[];
  readonly byProgram: ReadonlyMap<string | undefined, readonly Pattern[]>;
  /** Exact commands, globs and regular expressions. */
  readonly whole: readonly Pattern[];
}

const WORD = /(?:"(?:[^"\\]|\\.)*"|'[^']*'|\S)+/gs;
const QUOTED = /"((?:[^"\\]|\\.)*)"|'([^']*)'|\\(.)/gs;

function unquote(word: string, escapes: boolean): string {
  return word.replace(QUOTED, (whole, double?: string, single?: string, escaped?: string) => {
    if (double !== undefined) return escapes ? double.replace(/\\(["\\$`])/g, '$1') : double;
    return single ?? (escapes ? (escaped ?? '') : whole);
  });
}

export function hasQuotedStar(text: string): boolean {
  return text.match(QUOTED)?.some((quotedText) => quotedText.includes('*')) ?? false;
}

/** A backslash escapes in Bash and separates folders on Windows, so a pattern that has one is read both ways. */
function parseEntry(entry: CommandEntry): Pattern[] {
  const { form, text: written, why } = fieldsOf(entry);
  if (form === 'regex') return [{ form, text: written, why, words: [], prefix: undefined }];
  const text = written.trim();
  // Bash's `time` is syntax, and no word of the command that it times.
  const tokens = text.replace(/^time\s+(?=\w)/, '').match(WORD) ?? [];
  const star = form === 'pattern' && text.endsWith('*') ? tokens.pop()?.slice(0, -1) : undefined;
  return (text === '' ? [] : text.includes('\\') ? [true, false] : [true]).map((escapes) => ({
    form,
    text,
    why,
    words: tokens.map((token) => unquote(token, escapes)),
    prefix: star === undefined ? undefined : unquote(star, escapes),
  }));
}

/** The pattern that spells out these words. */
export function patternOf(words: readonly string[]): string {
  // Unquoted, a last `*` would cover every command that starts the same way.
  const quote = (word: string): string => (word.includes("'") ? JSON.stringify(word) : `'${word}'`);
  return words.map((word) => (/^[^\s'"\\;&|<>()`$#]*[^\s'"\\;&|<>()`$#*]$/.test(word) ? word : quote(word))).join(' ');
}

const lists = new WeakMap<readonly CommandEntry[], PatternList>();

export function patternList(entries: readonly CommandEntry[]): PatternList {
  return getOrSet(lists, entries, () => {
    const parsed = entries.flatMap(parseEntry);
    const all = parsed.filter(({ form }) => form === 'pattern');
    const whole = parsed.filter(({ form }) => form !== 'pattern');
    return { all, byProgram: groupBy(all, ({ words }) => words[0]), whole };
  });
}

/** The words are those of the pattern, with or without more after them. */
function coversWords({ words: wanted, prefix }: Pattern, words: readonly string[]): boolean {
  if (prefix !== undefined && !words[wanted.length]?.startsWith(prefix)) return false;
  return wanted.every((word, index) => words[index] === word);
}

export function patternsCovering(entries: readonly CommandEntry[], words: readonly string[]): Pattern[] {
  const { byProgram } = patternList(entries);
  const found: Pattern[] = [];
  for (const pattern of byProgram.get(words[0]) ?? []) if (coversWords(pattern, words)) found.push(pattern);
  for (const pattern of byProgram.get(undefined) ?? []) if (coversWords(pattern, words)) found.push(pattern);
  return found;
}

const readings = new WeakMap<Pattern, Partial<Record<Dialect, Part | undefined>>>();

/** The pattern, read as a command: which program and flags it names, and which risks it spells out. */
export function asCommand(pattern: Pattern, dialect: Dialect): Part | undefined {
  const known = getOrSet(readings, pattern, () => ({}));
  if (!(dialect in known)) {
    const { form, prefix } = pattern;
    // A glob's `--force*` spells out `--force`.
    const words = form === 'glob' ? pattern.words.map((word) => word.replace(/^(-[^*]+)\*$/, '$1')) : pattern.words;
    const text = commandFrom([...words, ...(prefix?.startsWith('-') ? [prefix] : [])], dialect);
    known[dialect] = partsOfText(text, dialect)[0];
  }
  return known[dialect];
}

/** A part's words as they are written, from one of them on. */
export function writtenWords({ written, words }: Part, from: number): readonly string[] {
  // In `timeout {5,other} npm test` the command starts inside a written word.
  if (written[from] === undefined) return words.slice(from);
  if (from === 0 && written.every((word) => word !== undefined)) return written;
  return written.filter((word, at): word is string => at >= from && word !== undefined);
}

/** What the written word at `index` of `writtenWords(part, from)` expands to. */
export function expansionsOf({ written, words }: Part, from: number, index: number): string[] {
  if (written[from] === undefined) return words.slice(from + index, from + index + 1);
  let seen = -1;
  return words.slice(from).filter((_, at) => (seen += written[from + at] === undefined ? 0 : 1) === index);
}
