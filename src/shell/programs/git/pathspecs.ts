// Which files git's pathspecs choose, and the subcommands beside grep that go through them.
import { posix } from 'node:path';
import { addSearch, adviseFlags, type IgnoreFiles, printedPath, REPOSITORY, type Search } from '../../search/search';
import { wildcard } from '../../search/wildcards';
import { typeOf } from '../../table/effects';
import { type Arguments, has } from '../../table/flags';
import type { ProgramContext } from '../../table/program';
import { isComputed } from '../../word';

export const WILDCARD = /[*?[\\]/;

export const IGNORED_BY_GIT: IgnoreFiles = {
  reader: 'git',
  names: ['.gitignore', '.git/info/exclude'],
  parents: true,
  needsRepository: true,
};

interface Pathspec {
  readonly excludes: boolean;
  /** The folder that holds all that it matches. */
  readonly root: string;
  /** For a path from the working folder, or from `REPOSITORY`. */
  readonly covers: (path: string) => boolean;
}

export function pathspecSearch(
  paths: readonly string[],
  context: ProgramContext,
): Pick<Search, 'roots' | 'filter' | 'advice'> {
  const literal = context.part.invocations.at(-1)?.words.includes('--literal-pathspecs');
  const specs = paths.map((path) => pathspec(literal ? `:(literal)${path}` : path, context));
  const included = specs.filter(({ excludes }) => !excludes);
  return {
    roots: included.length > 0 ? [...new Set(included.map(({ root }) => root))] : ['.'],
    filter(entry) {
      if (entry.name === '.git') return false;
      if (entry.isFolder) return undefined;
      const path = posix.normalize(printedPath(entry));
      const covering = specs.filter(({ covers }) => covers(path));
      const isTaken = covering.length > 0 ? covering.every(({ excludes }) => !excludes) : included.length === 0;
      return isTaken ? undefined : false;
    },
    advice: literal ? undefined : adviseFlags("':!/*%'", "':!/*%/*'"),
  };
}

export function listsFiles(args: Arguments, context: ProgramContext): void {
  addSearch(context, {
    ...pathspecSearch(args.operands, context),
    tracked: { submodules: has(args, '--recurse-submodules'), untracked: has(args, '-o') },
    ignoring: has(args, '--exclude-standard') && !has(args, '-i') ? IGNORED_BY_GIT : undefined,
    listsAs: [],
    listsLinks: true,
  });
}

/** git diff compares two folders, file by file, if it is told to or if one is outside the repository. */
export function comparesFolders(args: Arguments, context: ProgramContext): void {
  const isOutside = (path: string): boolean => /^(?:\/|\.\.|[a-z]:)/i.test(path) && typeOf(context, path) === 'folder';
  const isIndexless = has(args, '--no-index') || (args.operands.length === 2 && args.operands.some(isOutside));
  if (isIndexless) addSearch(context, { roots: args.operands });
}

function pathspec(word: string, context: ProgramContext): Pathspec {
  const [, long = '', short = '', written = word] = /^:(?:\(([^)]*)\)|([/!^]*):?)(.*)$/s.exec(word) ?? [];
  const magic = long.split(',');
  const excludes = magic.includes('exclude') || /[!^]/.test(short);
  const fromTop = magic.includes('top') || short.includes('/');
  const ignoreCase = magic.includes('icase');
  // An attribute narrows it to files that are not known.
  if (isComputed(word) || (excludes && long.includes('attr:'))) return { excludes, root: '.', covers: () => !excludes };

  const pattern = posix.normalize((fromTop ? REPOSITORY : '') + written).replace(/(?<=.)\/$/, '');
  const names = pattern.split('/');
  const open = names.findIndex((name) => WILDCARD.test(name) || (ignoreCase && !/^(?:\.\.?|:|)$/.test(name)));
  const isFolder = open < 0 && (fromTop ? written === '' : typeOf(context, pattern) === 'folder');
  const folder = names.slice(0, isFolder ? undefined : open).join('/');
  const root = fromTop ? REPOSITORY : folder || (pattern.startsWith('/') ? '/' : '.');

  const spell = (text: string): string => (ignoreCase ? text.toLowerCase() : text);
  const options = { ignoreCase, crossesFolders: !magic.includes('glob') };
  // From the top, a leading star covers whatever folders come first.
  const anywhere = fromTop && written.startsWith('*') && options.crossesFolders;
  const test = magic.includes('literal') ? () => false : wildcard(anywhere ? written : pattern, options);
  const startOf = (path: string): string => /^(?::?\/|(?:\.\.\/)*)/.exec(`${path}/`)?.[0] ?? '';
  const covers = (path: string): boolean => {
    // Paths that start in different places cannot be compared. Each included one has a root of its own.
    if (!anywhere && startOf(path) !== startOf(pattern)) return false;
    if (anywhere && !excludes && !path.startsWith(REPOSITORY)) return false;
    return pattern === '.' || spell(`${path}/`).startsWith(spell(`${pattern}/`)) || (test?.(path) ?? !excludes);
  };
  return { excludes, root, covers };
}
