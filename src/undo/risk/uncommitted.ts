import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { minimatch } from 'minimatch';
import { getOrSet } from '../../common/collections';
import { containsPath } from '../../common/paths';
import type { Loss } from './git-command';
import { nameOf, pathOf, statOf, textOf } from '../store/name';
import { globalIgnoreFile, readOnlyGit, repositoryOf, type Repository } from '../store/repository';

/** A walk outside any repository stops here, so that a huge folder gets a quick answer. */
export const MAX_WALKED = 10_000;

/** Work that no commit holds. An ignored folder and a repository's history each count as one item. */
export interface Work {
  readonly path: string;
  readonly state: 'modified' | 'staged' | 'untracked' | 'ignored' | 'not in a repository' | 'repository' | 'unsaved';
}

export interface Search {
  readonly home: string;
  readonly signal: AbortSignal;
}

/** `code` is the two letters of `git status`. */
function stateOf(code: string, of: Loss['of']): Work['state'] | undefined {
  if (code === '??') return of.includes('untracked') ? 'untracked' : undefined;
  if (code === '!!') return of.includes('ignored') ? 'ignored' : undefined;
  if (of.includes('unstaged') && /^(.[MTAU]|U.)/.test(code)) return 'modified';
  return of.includes('staged') && /^[MTA]/.test(code) ? 'staged' : undefined;
}

function isSpared(path: string, top: string, patterns: readonly string[]): boolean {
  return patterns.some((pattern) => {
    const body = pattern.replace(/\/$/, '');
    const glob = body.includes('/') ? body.replace(/^\//, '') : `**/${body}`;
    return [glob, `${glob}/**`].some((each) => minimatch(textOf(nameOf(top, path)), each, { dot: true }));
  });
}

/** The work in one repository that a loss covers. Pathspecs start at `cwd`. */
export async function workLost(repository: Repository, cwd: string, loss: Loss, search: Search): Promise<Work[]> {
  const { top } = repository;
  const read = await readOnlyGit(repository, cwd, search.signal);
  const { folders = true, repositories = true, spares = [] } = loss.clean ?? {};
  const status = ['status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=all'];
  const untracked = [`--untracked-files=${folders ? 'all' : 'normal'}`, '--ignored=matching'];
  const ignores = ['-c', `core.excludesFile=${await globalIgnoreFile(repository, search.home)}`];
  const rows = await read([...ignores, ...status, ...untracked, '--', ...loss.within]);
  // The word may be no revision at all, and then nothing of it is overwritten.
  const listing = ['ls-tree', '-r', '-z', '--name-only', '--full-tree', '--', loss.revision ?? ''];
  const overwritten = new Set(loss.revision === undefined ? [] : await read(listing).catch(() => []));

  const work: Work[] = [];
  for (const row of rows) {
    const name = row.slice(3);
    const path = pathOf(top, name.replace(/\/$/, ''));
    const state = stateOf(row.slice(0, 2), overwritten.has(name) ? ['untracked', 'ignored', ...loss.of] : loss.of);
    if (!state || isSpared(path, top, spares) || (name.endsWith('/') && !folders)) continue;
    const nested = name.endsWith('/') && repositoryOf(path)?.top === path;
    if (!nested) work.push({ path, state });
    else if (repositories) for (const each of await workAt([path], search)) work.push(each);
  }
  return work;
}

/** Every file in a folder that git does not list, and the work in its repositories. */
export async function walk(start: string, state: Work['state'], search: Search): Promise<Work[]> {
  const work: Work[] = [];
  const folders = [start];
  for (const folder of folders) {
    search.signal.throwIfAborted();
    if (work.length >= MAX_WALKED) break;
    for (const child of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      const path = join(folder, child.name);
      if (!child.isDirectory()) work.push({ path, state });
      else if (repositoryOf(path)?.top !== path) folders.push(path);
      else for (const each of await workAt([path], search)) work.push(each);
    }
  }
  return work;
}

async function workInRepository(repository: Repository, paths: string[], search: Search): Promise<Work[]> {
  const { top } = repository;
  // A command line holds only so much, so many paths are picked out of the whole status instead.
  const within = paths.length > 50 ? ['.'] : paths.map((path) => `:(literal)${textOf(nameOf(top, path)) || '.'}`);
  const all = await workLost(repository, top, { of: ['unstaged', 'staged', 'untracked', 'ignored'], within }, search);
  const read = await readOnlyGit(repository, top, search.signal);
  for (const row of await read(['ls-files', '--stage', '-z', '--', ...within])) {
    const submodule = row.startsWith('160000') && pathOf(top, row.slice(row.indexOf('\t') + 1));
    if (submodule && repositoryOf(submodule)?.top === submodule) all.push(...(await workAt([submodule], search)));
  }
  if (containsPath(top, repository.gitFolder)) all.push({ path: repository.gitFolder, state: 'repository' });

  const wanted = new Set(paths);
  const isWanted = (path: string): boolean => wanted.has(path) || (dirname(path) !== path && isWanted(dirname(path)));
  return all.flatMap((work) => {
    if (isWanted(work.path)) return [work];
    // Git names only the ignored folder, whichever of its files was asked for.
    return work.state === 'ignored'
      ? paths.filter((path) => containsPath(work.path, path)).map((path) => ({ ...work, path }))
      : [];
  });
}

/** All the work that would go with these files and folders, in nested repositories and submodules too. */
export async function workAt(paths: readonly string[], search: Search): Promise<Work[]> {
  const found: Work[][] = [];
  const repositories = new Map<string, { repository: Repository; paths: string[] }>();
  for (const path of paths) {
    const stats = statOf(path);
    if (!stats || !(stats.isFile() || stats.isDirectory() || stats.isSymbolicLink())) continue;
    const repository = repositoryOf(stats.isDirectory() && basename(path) !== '.git' ? path : dirname(path));
    if (repository) getOrSet(repositories, repository.top, () => ({ repository, paths: [] })).paths.push(path);
    else
      found.push(
        stats.isDirectory()
          ? await walk(path, 'not in a repository', search)
          : [{ path, state: 'not in a repository' }],
      );
  }
  for (const group of repositories.values()) found.push(await workInRepository(group.repository, group.paths, search));
  return found.flat();
}
