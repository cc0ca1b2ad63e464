// The stem of a command is the start of it that a broad pattern or a suggestion spells out, such as `npm run build`.
import { isAbsolute, parse, resolve } from 'node:path';
import { findCmdlet, findProgram, traitsOf } from '../../shell/programs';
import { meets } from '../../shell/table/program';
import { programName, setOf } from '../../shell/word';
import type { FileSystem } from '../context';
import { patternOf } from './pattern';
import { runsAnything, widthWarning, withoutLeadingOptions } from './width';

export type Words = readonly string[];

/** PowerShell's verbs that change or run something. */
const CHANGING_CMDLET = /^(remove|move|rename|copy|set|add|clear|new|stop|invoke|out)-\w+$/i;
const CHANGING_VERBS = `push publish deploy release delete remove destroy prune drop purge reset clean restore rebase
  merge apply install uninstall upgrade update migrate login auth config`.split(/\s+/);
/** A subcommand or script that publishes, destroys, installs or reconfigures, such as `db:reset`. */
const CHANGING_COMMAND = new RegExp(`^([\\w-]+[:-])?(${CHANGING_VERBS.join('|')})([:-][\\w:-]+)?$`, 'i');

/**
 * A pattern also covers any arguments that are added to it, so some commands have no stem, however harmless the calls
 * that were allowed. Every word is tried, which sees through `npx`, `xargs` and `python -m`.
 */
function isNeverSuggested(words: Words): boolean {
  return words.some((word, at) => {
    const name = word.slice(word.lastIndexOf('/') + 1);
    const cmdlet = at === 0 ? findCmdlet(name.toLowerCase())?.name : undefined;
    if (CHANGING_CMDLET.test(cmdlet ?? name) || CHANGING_COMMAND.test(name)) return true;
    return meets(traitsOf(programName(name)).neverSuggest, words.slice(at + 1));
  });
}

const SUBCOMMAND = /^[a-z][\w:-]*$/i;
/** What follows one of these subcommands or programs is a file, a filter or a message. */
const TAKES_ARGUMENTS =
  setOf(`test bench build check lint fmt format add commit runtests pytest unittest jest mocha rspec
  phpunit eslint prettier mypy pylint flake8 black`);
const HELP_FLAG = /^(-h|--help|--version)$/;
/** After a subcommand, these choose what it does, as in `git checkout -b`. */
const CHOOSING_FLAG = /^-[bv]$/;
const SYSTEM_PROGRAM = /^(\/usr(\/local)?|\/opt\/homebrew)?\/bin\/[^/]+$/;
const MAX_WORD_LENGTH = 60;

/** The words up to the first that is text, such as a message. */
export function plainWords(words: Words): Words {
  const end = words.findIndex((word) => word.length > MAX_WORD_LENGTH || /[\s*]/.test(word));
  return end < 0 ? words : words.slice(0, end);
}

/** Gives a test of whether a relative path names something in the folder. */
export function projectPaths(folder: string | undefined, files: FileSystem): (path: string) => boolean {
  return (path) =>
    folder !== undefined &&
    !isAbsolute(path) &&
    !path.includes('..') &&
    ['file', 'folder'].includes(files.typeOf(resolve(folder, path)) ?? '');
}

/** A program that is not known may run what its arguments name, or have its subcommand after options. */
function mayHideCommand(words: Words, stemLength: number): boolean {
  const isWide = (rest: Words): boolean => widthWarning(patternOf(rest)) !== undefined;
  if (stemLength > 1) return words.slice(1, stemLength).some((_, at) => isWide(words.slice(at + 1, stemLength)));
  return words.slice(1).some((word) => SUBCOMMAND.test(word) && (isWide([word]) || isNeverSuggested([word])));
}

/**
 * The fewest words that say what a command does: its program and subcommands, and for a launcher or an interpreter what
 * it runs. Undefined if no pattern should be that short. A script must pass `isInProject`.
 */
export function stemOf(all: Words, isInProject: (path: string) => boolean): Words | undefined {
  const words = plainWords(all);
  const [program] = words;
  if (program === undefined) return undefined;
  let length = 1;
  while (length <= words.length && widthWarning(patternOf(words.slice(0, length)))) length++;
  if (length > words.length) return undefined;
  const named = length;
  const row = findProgram(programName(program), 'bash')?.program;
  const most = row?.operands && !row.sub ? named : Math.max(3, named + 1);
  const takesArguments = (): boolean => TAKES_ARGUMENTS.has(parse(words[length - 1] ?? '').name);
  while (length < most && !takesArguments() && SUBCOMMAND.test(words[length] ?? '')) length++;
  const next = takesArguments() ? '' : (words[length] ?? '');
  if (HELP_FLAG.test(next) || (length > 1 && CHOOSING_FLAG.test(next))) length++;
  if (!row && named === 1 && mayHideCommand(words, length)) return undefined;
  const stem = words.slice(0, length);
  // A script that is gone was the agent's scratch work, and a rule for its name would run whatever it writes there next.
  const runs = runsAnything(program) ? words.slice(0, named) : [program];
  const scripts = runs.filter(
    (word, index) => words[index - 1] !== '-m' && /^[^@-].*[./\\]|^\//.test(word) && !SYSTEM_PROGRAM.test(word),
  );
  const isNever = [stem, [program, ...withoutLeadingOptions(stem.slice(1))]].some(isNeverSuggested);
  return !isNever && scripts.every(isInProject) ? stem : undefined;
}
