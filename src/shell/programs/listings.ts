// The ways through folders of ls and of Windows' programs. Each is a small part of a row in another table.
import { posix } from 'node:path';
import { type Arguments, has } from '../flags';
import { type Scene, use } from '../program';
import { addSearch, type Filter } from '../search';
import { wildcard } from '../wildcards';
import { UNKNOWN } from '../word';

export function listsNames(args: Arguments, scene: Scene): void {
  if (has(args, '-d', '-l')) return;
  addSearch(scene, {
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
function named(patterns: readonly string[], { part }: Scene): Filter | undefined {
  if (patterns.length === 0) return undefined;
  const tests = [...patterns, ...part.globs]
    .map((pattern) => posix.basename(slashed(pattern)).replace(/\.\*$/, '*'))
    .map((pattern) => wildcard(pattern, { ignoreCase: true }));
  return ({ name, isFolder }) => (isFolder || tests.some((test) => test?.(name) ?? true) ? undefined : false);
}

/** `findstr /s` tries the last name of each path in every folder below the rest of it. */
export function searchesBelow(paths: readonly string[], scene: Scene): void {
  const roots = new Set(paths.map((path) => posix.dirname(slashed(path))));
  addSearch(scene, { roots: [...roots], followsLinks: true, filter: named(paths, scene) });
}

interface ChildItems {
  readonly paths: readonly string[];
  readonly filters: readonly string[];
  readonly recurses: boolean;
  readonly showsHidden: boolean;
}

/** Get-ChildItem. With -Recurse, a path that is no folder is a filter for the folder above it. */
export function listsChildItems({ paths, filters, recurses, showsHidden }: ChildItems, scene: Scene): void {
  const { world } = scene.place.run;
  const listing = {
    depth: recurses ? undefined : 1,
    // On Windows, a dot hides nothing.
    skipsHidden: !showsHidden && !world.windows,
    listsAs: [],
    listsLinks: true,
  };
  addSearch(scene, { ...listing, roots: paths.length > 0 ? paths : ['.'], filter: named(filters, scene) });
  const files = paths.map(slashed).filter((path) => world.typeOf(path, scene.cwd) !== 'folder');
  const patterns = recurses ? [...files, ...scene.part.globs] : [];
  if (patterns.length === 0) return;
  const roots = [...new Set(patterns.map((path) => posix.dirname(path)))];
  addSearch(scene, { ...listing, roots, filter: named(filters.length > 0 ? filters : patterns, scene) });
}

/** Select-String searches text that is piped to it, but opens the files that Get-ChildItem pipes to it. */
export function opensChildItems(scene: Scene): void {
  const before = scene.place.run.parts.slice(-8);
  if (before.some(({ searches }) => searches.some(({ listsAs }) => listsAs))) use(scene, UNKNOWN, 'read');
}
