// The ways through folders of ls and of Windows' programs. Each is a small part of a row in another table.
import { posix } from 'node:path';
import { type Arguments, has } from '../table/flags';
import { type ProgramContext, use } from '../table/program';
import { addSearch, type Filter } from '../search/search';
import { wildcard } from '../search/wildcards';
import { UNKNOWN } from '../word';

export function listsNames(args: Arguments, context: ProgramContext): void {
  if (has(args, '-d', '-l')) return;
  addSearch(context, {
    roots: args.operands.length > 0 ? args.operands : ['.'],
    depth: 1,
    skipsHidden: !has(args, '-a', '-A', '-f'),
    listsAs: [],
    listsLinks: true,
    listsFolder: ({ below }) => below !== '',
  });
}

const slashed = (path: string): string => path.replaceAll('\\', '/');

/** The part's globs count too: a word that was one has become what it matches in the working folder alone. */
function named(patterns: readonly string[], { part }: ProgramContext): Filter | undefined {
  if (patterns.length === 0) return undefined;
  const tests = [...patterns, ...part.globs]
    .map((pattern) => posix.basename(slashed(pattern)).replace(/\.\*$/, '*'))
    .map((pattern) => wildcard(pattern, { ignoreCase: true }));
  return ({ name, isFolder }) => (isFolder || tests.some((test) => test?.(name) ?? true) ? undefined : false);
}

/** `findstr /s` tries the last name of each path in every folder below the rest of it. */
export function searchesBelow(paths: readonly string[], context: ProgramContext): void {
  const roots = new Set(paths.map((path) => posix.dirname(slashed(path))));
  addSearch(context, { roots: [...roots], followsLinks: true, filter: named(paths, context) });
}

interface ChildItems {
  readonly paths: readonly string[];
  readonly filters: readonly string[];
  readonly recurses: boolean;
  readonly showsHidden: boolean;
}

/** Get-ChildItem. With -Recurse, a path that is no folder is a filter for the folder above it. */
export function listsChildItems({ paths, filters, recurses, showsHidden }: ChildItems, context: ProgramContext): void {
  const { machine } = context.position.analysis;
  const listing = {
    depth: recurses ? undefined : 1,
    // On Windows, a dot hides nothing.
    skipsHidden: !showsHidden && !machine.windows,
    listsAs: [],
    listsLinks: true,
  };
  addSearch(context, { ...listing, roots: paths.length > 0 ? paths : ['.'], filter: named(filters, context) });
  const files = paths.map(slashed).filter((path) => machine.typeOf(path, context.cwd) !== 'folder');
  const patterns = recurses ? [...files, ...context.part.globs] : [];
  if (patterns.length === 0) return;
  const roots = [...new Set(patterns.map((path) => posix.dirname(path)))];
  addSearch(context, { ...listing, roots, filter: named(filters.length > 0 ? filters : patterns, context) });
}

/** After Get-ChildItem, a variable may hold the files that it lists, and Select-String opens those piped to it. */
export function opensChildItems(context: ProgramContext): void {
  const before = context.position.analysis.parts.slice(-8);
  if (before.some(({ searches }) => searches.some(({ listsAs }) => listsAs))) use(context, UNKNOWN, 'read');
}
