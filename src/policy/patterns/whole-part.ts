// Matches exact commands, globs and regular expressions. Each is compared with all the words of one part.
import { getOrSet } from '../../common/collections';
import { otherSpellings } from '../../shell/equivalent-commands';
import type { Invocation, Part } from '../../shell/part';
import { findProgram, traitsOf } from '../../shell/programs';
import { isComputed, programName, UNKNOWN } from '../../shell/word';
import type { PathResolver } from '../paths/resolver';
import { pathSpellings } from './path-spellings';
import { type Pattern, writtenWords } from './pattern';
import { matchesRegex } from './regex';
import { regexStarts, type Start } from './regex-starts';

type Words = readonly string[];

/** Stands between words for a glob, so that a space inside a word is not taken for one. */
const BETWEEN = '\0';

/** Whether a text fits a glob in which `*` stands for any text. */
function fitsGlob(glob: string, text: string): boolean {
  const [first = '', ...pieces] = glob.split('*');
  const last = pieces.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of pieces) {
    at = text.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

/** The text that a regular expression sees. */
function asLine(words: Words): string {
  return words.map((word) => (/^$|\s/.test(word) ? `"${word}"` : word)).join(' ');
}

function matchesWords({ form, text, words: wanted }: Pattern, words: Words): boolean {
  if (form === 'regex') return matchesRegex(text, asLine(words));
  if (form === 'glob') return fitsGlob(wanted.join(BETWEEN), words.join(BETWEEN));
  return wanted.length === words.length && wanted.every((word, at) => word === words[at]);
}

const starts = new WeakMap<Pattern, readonly Start[]>();

/** How the commands that an entry matches begin. */
export function startsOf(pattern: Pattern): readonly Start[] {
  return getOrSet(starts, pattern, (): readonly Start[] => {
    const { form, text, words, prefix } = pattern;
    if (form === 'regex') return regexStarts(text);
    const line = [...words, ...(prefix === undefined ? [] : [prefix])].join(' ');
    if (form === 'pattern') return [{ text: line, then: prefix === undefined ? 'boundary' : 'anything' }];
    const star = form === 'glob' ? line.indexOf('*') : -1;
    return [star < 0 ? { text: line, then: 'end' } : { text: line.slice(0, star), then: 'anything' }];
  });
}

/** The words as the program gets them, but with `~` where that was written. */
function withTilde({ words, written }: Part, start: number): Words {
  const keepsTilde = (at: number): boolean => /^~[\w./-]*$/.test(written[at] ?? '');
  return words.map((word, at) => (keepsTilde(at) ? (written[at] ?? word) : word)).slice(start);
}

const stepsUp = (text: string): number => text.match(/(?<![^\s/\\=])\.\.(?![^\s/\\])/g)?.length ?? 0;

/** An entry that names a folder does not cover a path that leaves it, with more `..` than the entry spells out. */
function leavesFolder({ form, text }: Pattern, words: Words): boolean {
  const namesFolder = (form === 'regex' ? /\/|\\\\/ : /[/\\]/).test(text);
  const spelled = text.match(form === 'regex' ? /(?<!\\\.)\\\.\\\.(?!\\\.)/g : /(?<!\.)\.\.(?!\.)/g)?.length ?? 0;
  return namesFolder && stepsUp(words.join(' ')) > spelled;
}

/** The entries that allow a part's words from `start` on. */
export function wholeCovering(patterns: readonly Pattern[], part: Part, start: number): Pattern[] {
  if (patterns.length === 0) return [];
  const words = part.words.slice(start);
  if (words.length === 0 || words.some(isComputed)) return [];
  const spellings = part.written.some((word) => word?.startsWith('~')) ? [words, withTilde(part, start)] : [words];
  return patterns.filter((pattern) =>
    pattern.form === 'exact'
      ? matchesWords(pattern, words) || matchesWords(pattern, writtenWords(part, start))
      : spellings.some((each) => matchesWords(pattern, each)) && !leavesFolder(pattern, words),
  );
}

/** Whether an entry that allows the words from `start` on would allow them with another program at `at`. */
export function leavesOpen(pattern: Pattern, part: Part, start: number, at: number): boolean {
  const spellings = [part.words.slice(start), withTilde(part, start)];
  return spellings.some((words) => matchesWords(pattern, words.with(at - start, 'anyprogram')));
}

/** How many readings of a call's subcommand are tried. */
const MAX_SUBCOMMANDS = 8;

/** A call from its subcommand on: `git -c a=b push` as `git push`, and `npm i` as `npm install`. */
function fromSubcommand({ name, words, flags, operands, unordered }: Invocation): Words[] {
  if (!traitsOf(name).hasManyCommands && !findProgram(name, 'bash')?.program.sub) return [];
  const found: Words[] = [];
  for (let at = 1; at < words.length && found.length < MAX_SUBCOMMANDS; at++) {
    const [before = '', word = ''] = words.slice(at - 1, at + 1);
    const mayBeValue = /^-[^=]*$/.test(before);
    if (/^[-+]/.test(word) || (mayBeValue && flags.some(({ value }) => value === word))) continue;
    if (found.length === 0) found.push([name, operands[0] ?? word, ...words.slice(at + 1)]);
    found.push([name, ...words.slice(at)]);
    // After an option that no table knows, the subcommand may still be to come.
    if (!mayBeValue || !unordered[0]) break;
  }
  return found;
}

/** A part, and each command that it wraps, in the usual ways to write them. */
function spellingsOf(part: Part, resolver: PathResolver): Words[] {
  const calls = part.invocations.flatMap((call) => (call.script ? [call, call.script] : call));
  const commands = [
    ...[0, part.patternStart, ...part.wrapped].flatMap((at) => [writtenWords(part, at), part.words.slice(at)]),
    ...calls.flatMap(({ name, words }) => [words, [name, ...words.slice(1)]]),
    ...calls.flatMap(fromSubcommand),
    ...calls.flatMap(({ words }) => pathSpellings(part, Math.max(0, part.words.length - words.length), resolver)),
  ];
  const all = commands.flatMap((words) => {
    const [program = '', ...rest] = words;
    const named = [programName(program), ...rest];
    const withValuesApart = named.flatMap((word) => /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? word);
    return [words, named, withValuesApart, ...otherSpellings(named, 0)];
  });
  // In a regular expression, `.` would stop at a line break.
  const lines = all.map((words) => words.map((word) => word.replace(/[\r\n]/g, ' ')));
  return [...new Map(lines.map((words) => [words.join(BETWEEN), words])).values()];
}

/** Whether computed words could complete a match. An entry that names no program would fit them all, so it does not. */
function mayMatch(pattern: Pattern, words: Words): boolean {
  const line = words.join(' ').toLowerCase();
  const known = line.slice(0, Math.max(0, line.indexOf(UNKNOWN)));
  return (
    known !== '' &&
    startsOf(pattern).some(({ text, then }) => {
      const start = text.toLowerCase();
      return start !== '' && (`${start} `.startsWith(known) || (then !== 'end' && known.startsWith(start)));
    })
  );
}

/** The first of these restrictions that certainly matches the part, or else one that may. */
export function findWhole(
  patterns: readonly Pattern[],
  part: Part,
  resolver: PathResolver,
): { pattern: Pattern; certain: boolean } | undefined {
  if (patterns.length === 0) return undefined;
  const spellings = spellingsOf(part, resolver);
  // The part as it was typed also has its quotes and redirects.
  const matchesTyped = ({ form, text }: Pattern): boolean =>
    form === 'regex' ? matchesRegex(text, part.text) : form === 'glob' ? fitsGlob(text, part.text) : text === part.text;
  const matchesSpelled = (pattern: Pattern, words: Words): boolean => {
    // Windows and macOS find a program in any letter case.
    const [program] = pattern.words;
    const isSame = program !== undefined && program.toLowerCase() === words[0]?.toLowerCase();
    return matchesWords(pattern, isSame ? words.with(0, program) : words);
  };
  const found = patterns.find((each) => matchesTyped(each) || spellings.some((words) => matchesSpelled(each, words)));
  const pattern = found ?? patterns.find((each) => spellings.some((words) => mayMatch(each, words)));
  return pattern && { pattern, certain: found !== undefined };
}
