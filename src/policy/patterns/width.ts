// How much an allow pattern covers, from the rows of the programs that it names.
import { COMMON_TABLES, WINDOWS_TABLES } from '../../shell/programs';
import type { Program, Table } from '../../shell/table/program';
import { programName, setOf } from '../../shell/word';

type Words = readonly string[];
type Test = (rest: Words, row: Program) => boolean;
/** A program or a subcommand, such as `docker exec`, and the row that names it. */
type Command = readonly [words: string, row: Program];

function commandsWith(column: keyof Program, table: Table, before = ''): Command[] {
  return Object.entries(table).flatMap(([names, row]) =>
    names.split(/[ |]/).flatMap((name) => {
      const [words, value] = [before + name, row[column]];
      // A string lists subcommands, except in `runs`, where it is the kind of wrapper.
      const own =
        typeof value === 'string' && column !== 'runs' ? value.split(', ').map((sub) => `${words} ${sub}`) : [words];
      const below = commandsWith(column, row.sub ?? {}, `${words} `);
      return value ? [...own.map((each): Command => [each, row]), ...below] : below;
    }),
  );
}

const byColumn: Partial<Record<keyof Program, readonly Command[]>> = {};

/** The first command with a column that the pattern names or stops short of, and whose further words pass a test. */
function findCommand(pattern: Pattern, column: keyof Program, test: Test): string | undefined {
  byColumn[column] ??= [...COMMON_TABLES, ...WINDOWS_TABLES].flatMap((table) => commandsWith(column, table));
  const found = byColumn[column].find(([command, row]) => {
    const rest = wordsAfter(command, pattern);
    return rest !== undefined && test(rest, row);
  });
  return found?.[0];
}

/** Python modules that run the code or program that they are given. */
const RUNNING_MODULES = setOf('pdb timeit runpy code cprofile profile trace coverage ipython');

/** With one of these first, a program does nothing else. */
const HELP_FLAG = /^--(version|help)$/;

/** Options that come before a subcommand and take a value. */
const OPTION_WITH_VALUE =
  /^(-[CFRfp]|--(git-dir|work-tree|filter|dir|directory|cwd|prefix|workspace|project|repo|context|file))$/;

/** The words without the options that stand before a subcommand, as in `git -C web status`. */
export function withoutLeadingOptions(words: Words): Words {
  let at = 0;
  while (words[at]?.startsWith('-')) at += OPTION_WITH_VALUE.test(words[at] ?? '') ? 2 : 1;
  return words.slice(at);
}

interface Pattern {
  readonly words: Words;
  /** The text of a last word that ends in `*`. */
  readonly prefix: string;
}

function parsePattern(pattern: string): Pattern {
  const words = pattern.replace(/["']/g, '').split(/\s+/).filter(Boolean);
  const prefix = words.at(-1)?.endsWith('*') ? words.pop()?.replace(/\*+$/, '') : undefined;
  return { words, prefix: prefix ?? '' };
}

/** The words after a command: none if the pattern stops short of it, and `undefined` if it is another command. */
function wordsAfter(command: string, { words, prefix }: Pattern): Words | undefined {
  let rest = words;
  for (const [index, name] of command.split(' ').entries()) {
    // The word before the name may be the value of an option that is not known, as in `op --account a run`.
    const next = index === 0 ? rest : withoutLeadingOptions(rest);
    const [word, ...others] = next.length < rest.length && next[1] === name ? next.slice(1) : next;
    // A relative folder, as in `./scripts/*`, holds the project's own programs.
    const start = index === 0 && /^[/~]|^[^/]*$/.test(prefix) ? programName(prefix) : prefix;
    if (word === undefined) return name.startsWith(start) ? [] : undefined;
    if ((index === 0 ? programName(word) : word) !== name) return undefined;
    rest = others;
  }
  return rest;
}

/** `skip` operands of the launcher's own come before the program. */
function launchesAnything(rest: Words, prefix: string, skip = 0): boolean {
  const program = rest.findIndex((word) => !/^-|=/.test(word) && (skip > 0 || !/^\d/.test(word)));
  if (program < 0) return true;
  // The word after an option may be that option's value, and then the program is still to come.
  const mayBeValue = /^-(?!-?$|y$|-yes$|-no-)[^=]*$/.test(rest[program - 1] ?? '');
  const later = (left: number): boolean => launchesAnything(rest.slice(program + 1), prefix, left);
  const isOpen = skip > 0 ? later(skip - 1) : leavesProgramOpen({ words: rest.slice(program), prefix });
  return isOpen || (mayBeValue && later(skip));
}

function binaryRunsAnything(rest: Words, prefix: string): boolean {
  const [first, ...others] = withoutLeadingOptions(rest);
  if (first === 'workspace') return leavesProgramOpen({ words: ['yarn', ...others.slice(1)], prefix });
  // `start` and `watch` are usual names of scripts, and do not mean the programs of the same names.
  if (first === undefined || first === 'start' || first === 'watch') return false;
  return leavesProgramOpen({ words: [first, ...others], prefix });
}

function interpretsAnything(rest: Words, prefix: string): boolean {
  const [first, second] = rest;
  if (first === undefined) return !/^[^-/].*\//.test(prefix);
  if (first === '-m') return second === undefined || RUNNING_MODULES.has(second.toLowerCase());
  if (/^(-jar|-file)$/i.test(first)) return second === undefined;
  if (/^(-version|-V|--test|--check)$/.test(first)) return false;
  if (/^-[uBOx]$/.test(first)) return interpretsAnything(rest.slice(1), prefix);
  return first.startsWith('-') || first.startsWith('/dev/');
}

/** Whether the arguments that an agent may add can choose the program or the code to run. */
function leavesProgramOpen(pattern: Pattern): boolean {
  const { words, prefix } = pattern;
  if (HELP_FLAG.test(words[1] ?? '')) return false;
  if (/^\w+=/.test(words[0] ?? '')) return leavesProgramOpen({ words: words.slice(1), prefix });
  // Bare `git` reaches `git bisect run` too, but what people need to hear is that it covers all of git.
  if (words[0] === 'git' && withoutLeadingOptions(words.slice(1)).length === 0) return false;
  const names = (column: keyof Program, test: Test): boolean => findCommand(pattern, column, test) !== undefined;
  return (
    names('runsAnything', () => true) ||
    names('runs', (rest, { skip }) => launchesAnything(rest, prefix, skip)) ||
    names('runsBinaries', (rest) => binaryRunsAnything(rest, prefix)) ||
    names('script', (rest) => interpretsAnything(rest, prefix)) ||
    names('interprets', (rest) => interpretsAnything(rest, prefix))
  );
}

/** Past this many words a pattern is not looked into, and counts as wide. */
const MAX_WORDS = 200;

/** The pattern covers a shell, an interpreter or a launcher without saying what it runs. */
export function runsAnything(pattern: string): boolean {
  const parsed = parsePattern(pattern);
  return pattern.trim() !== '' && (parsed.words.length > MAX_WORDS || leavesProgramOpen(parsed));
}

/** A sentence for a pattern that is as wide as `git *`, or that covers a program that can run any other. */
export function widthWarning(pattern: string): string | undefined {
  const text = pattern.trim();
  if (text === '') return undefined;
  if (/^\*+$/.test(text)) return 'This covers every command.';
  if (runsAnything(text)) return 'This lets an agent run any program or code without a card.';
  const parsed = parsePattern(text);
  if (parsed.words.length === 0 && !parsed.prefix.includes('/')) {
    return `This covers every program whose name starts with "${parsed.prefix}".`;
  }
  if (parsed.prefix !== '' || HELP_FLAG.test(parsed.words[1] ?? '')) return undefined;
  const whole = findCommand(parsed, 'hasManyCommands', (rest) => withoutLeadingOptions(rest).length === 0);
  return whole && `This covers every ${whole} command, also those that change or publish things.`;
}
