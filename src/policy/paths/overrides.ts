// Environment variables can move protected and denied paths. The hook loads this file, so it imports very little.
import { delimiter, isAbsolute, resolve } from 'node:path';
import { getOrSet } from '../../common/collections';
import type { PathOverride } from '../context';
import { below, childOf } from './path';
import type { PathResolver } from './resolver';
import { VARIABLES } from './variables';

/** The path overrides in an environment. `folders` are where its process may have started. */
export function pathOverridesIn(
  env: Readonly<Record<string, string | undefined>>,
  folders: readonly string[],
): PathOverride[] {
  return Object.keys(VARIABLES).flatMap((variable) => {
    // npm takes its variables in either case.
    const value = env[variable] ?? env[variable.toLowerCase()] ?? '';
    const paths = (variable === 'KUBECONFIG' ? value.split(delimiter) : [value])
      .filter((path) => path !== '' && path !== '/dev/null')
      // Tools differ on whether `~` is the home folder or a name like any other, so both count.
      .flatMap((path) => (isAbsolute(path) ? path : [path, ...folders.map((folder) => resolve(folder, path))]));
    return [...new Set(paths)].map((path): PathOverride => [variable, path]);
  });
}

/** Both are absolute. */
export interface MovedPath {
  readonly usual: string;
  readonly moved: string;
}

const NONE: readonly MovedPath[] = [];
const known = new WeakMap<readonly PathOverride[], Map<string, Map<string | null, readonly MovedPath[]>>>();

function pathsMovedBy([variable, path]: PathOverride, resolver: PathResolver): MovedPath[] {
  const row = Object.hasOwn(VARIABLES, variable) ? VARIABLES[variable] : undefined;
  if (row === undefined) return [];
  const { place, only } = typeof row === 'string' ? { place: row, only: ['.'] } : row;
  // A relative path counts from the workspace folder, where tools start, and from the home folder, as Connect reads it.
  return [resolver.folder, resolver.home].flatMap((start) =>
    only.flatMap((name) => {
      const usual = resolver.resolve(childOf(resolver.expandHome(place), name), resolver.home);
      const moved = resolver.resolve(childOf(resolver.expandHome(path), name), start);
      return usual === undefined || moved === undefined || usual === moved ? [] : { usual, moved };
    }),
  );
}

/** The context's overrides as paths. This does not read the disk, so it is cached. */
export function movedPaths(resolver: PathResolver): readonly MovedPath[] {
  const { pathOverrides } = resolver.context;
  if (!pathOverrides?.length) return NONE;
  const byHome = getOrSet(known, pathOverrides, () => new Map());
  const byFolder = getOrSet(byHome, resolver.home, () => new Map());
  return getOrSet(byFolder, resolver.folder, () => {
    const all = pathOverrides.flatMap((each) => pathsMovedBy(each, resolver));
    return [...new Map(all.map((each) => [`${each.usual}\n${each.moved}`, each])).values()];
  });
}

/** Where variables have moved a path to. */
export function movedTo(path: string, resolver: PathResolver): string[] {
  return movedPaths(resolver).flatMap(({ usual, moved }) => {
    const rest = below(usual, path, true);
    if (rest === undefined) return [];
    return rest === '' ? moved : childOf(moved, rest);
  });
}
