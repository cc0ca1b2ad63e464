// Package managers' download caches, which a confined command may write. None is a folder of programs or settings.
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { attempt } from '../../common/errors';
import { nameMatcher } from '../../policy/paths/globs';

interface Cache {
  /** Its folders are made only if one of these is installed. */
  readonly programs: string;
  /** The variable that moves it. */
  readonly variable?: string;
  /** From the home folder. `CACHE` and `DATA` stand for the system's folders of those. */
  readonly place: string;
  /** The folders in it that hold downloads. Default: all of it. */
  readonly only?: readonly string[];
  /** Folders of programs that it later runs unchecked, or of its running processes. The sandbox has its own. */
  readonly apart?: readonly string[];
  /** Files that it locks beside a program. `*` stands for any text in a name. */
  readonly locks?: string;
}

const CACHES: readonly Cache[] = [
  { programs: 'npm', variable: 'npm_config_cache', place: '.npm', only: ['_cacache', '_logs'], apart: ['_npx'] },
  { programs: 'npm', place: 'CACHE/node-gyp' },
  { programs: 'pnpm', place: 'CACHE/pnpm' },
  { programs: 'pnpm', variable: 'PNPM_HOME', place: 'DATA/pnpm', only: ['store'] },
  { programs: 'yarn', variable: 'YARN_CACHE_FOLDER', place: 'CACHE/yarn' },
  { programs: 'yarn', place: '.yarn/berry', only: ['cache', 'index', 'metadata'] },
  { programs: 'bun', variable: 'BUN_INSTALL', place: '.bun', only: ['install/cache'] },
  { programs: 'deno', variable: 'DENO_DIR', place: 'CACHE/deno' },
  { programs: 'pip pip3 python3', variable: 'PIP_CACHE_DIR', place: 'CACHE/pip' },
  { programs: 'uv', variable: 'UV_CACHE_DIR', place: 'CACHE/uv' },
  { programs: 'poetry', variable: 'POETRY_CACHE_DIR', place: 'CACHE/pypoetry', only: ['cache', 'artifacts'] },
  { programs: 'cargo', variable: 'CARGO_HOME', place: '.cargo', only: ['registry', 'git'] },
  { programs: 'go', variable: 'GOCACHE', place: 'CACHE/go-build' },
  { programs: 'go', variable: 'GOPATH', place: 'go', only: ['pkg/mod', 'pkg/sumdb'] },
  { programs: 'mvn', place: '.m2/repository' },
  {
    programs: 'gradle',
    variable: 'GRADLE_USER_HOME',
    place: '.gradle',
    only: ['.tmp'],
    apart: ['caches', 'native', 'daemon', 'workers', 'notifications'],
    locks: 'wrapper/dists/*/*/*.lck',
  },
  { programs: 'dotnet', variable: 'NUGET_PACKAGES', place: '.nuget/packages' },
  { programs: 'composer', variable: 'COMPOSER_CACHE_DIR', place: 'CACHE/composer' },
  { programs: 'ccache', variable: 'CCACHE_DIR', place: 'CACHE/ccache' },
];

/** Reads this process's variables and not the command's, which an agent can set. */
function placeOf({ variable = '', place }: Cache, home: string): string {
  const fromEnvironment = (name: string): string | undefined => {
    const [path = ''] = (process.env[name] ?? '').split(delimiter);
    return isAbsolute(path) ? path : undefined;
  };
  const isMac = process.platform === 'darwin';
  const roots: Partial<Record<string, string>> = {
    CACHE:
      fromEnvironment('XDG_CACHE_HOME') ??
      join(home, isMac && variable !== 'UV_CACHE_DIR' ? 'Library/Caches' : '.cache'),
    DATA: fromEnvironment('XDG_DATA_HOME') ?? join(home, isMac ? 'Library' : '.local/share'),
  };
  const [first = '', ...rest] = place.split('/');
  return fromEnvironment(variable) ?? join(roots[first] ?? join(home, first), ...rest);
}

function matching(folder: string, [glob, ...rest]: readonly string[]): string[] {
  if (glob === undefined) return [folder];
  const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  const matches = nameMatcher(glob, { dot: false });
  return entries
    .filter((entry) => matches(entry.name) && (rest.length > 0 ? entry.isDirectory() : entry.isFile()))
    .flatMap(({ name }) => matching(join(folder, name), rest));
}

const locksOf = (cache: Cache, home: string): string[] =>
  cache.locks ? matching(placeOf(cache, home), cache.locks.split('/')) : [];

export interface CacheFolders {
  readonly shared: readonly string[];
  readonly private: readonly string[];
}

/** The folders that exist, after making those of the programs on `searchPath`: a command could not make them itself. */
export function cacheFolders(home: string, searchPath: string): CacheFolders {
  const folders = searchPath.split(delimiter).filter((folder) => isAbsolute(folder));
  const existing = (cache: Cache, names: readonly string[]): string[] => {
    const paths = names.map((name) => join(placeOf(cache, home), name));
    const missing = paths.filter((path) => !existsSync(path));
    const isInstalled = (program: string): boolean => folders.some((folder) => existsSync(join(folder, program)));
    if (missing.length === 0) return paths;
    // A lock shows that a project's wrapper has installed the program.
    if (cache.programs.split(' ').some(isInstalled) || locksOf(cache, home).length > 0)
      for (const path of missing) attempt(() => mkdirSync(path, { recursive: true }));
    return paths.filter((path) => existsSync(path));
  };
  return {
    shared: CACHES.flatMap((cache) => [...existing(cache, cache.only ?? ['.']), ...locksOf(cache, home)]),
    private: CACHES.flatMap((cache) => existing(cache, cache.apart ?? [])),
  };
}
