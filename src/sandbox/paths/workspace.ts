import { dirname, join } from 'node:path';
import { containsPath, realParentPath, realPath, selfAndParents } from '../../common/paths';
import { disk, isReal } from '../../policy/paths/disk';
import type { FolderIndex, Found } from './folder-index';
import { dotGitOf, repositoryAt, worktreesOf, type Repository } from './repositories';

/** What is in the workspace folders at one moment. */
export interface WorkspaceContents {
  /** The real paths of the folders and their worktrees. */
  readonly roots: readonly string[];
  readonly found: Found;
  /** Those that hold a root. */
  readonly ownRepositories: readonly Repository[];
  /** Those too, and all below the roots. */
  readonly repositories: readonly Repository[];
  /** The protected paths that exist, outermost only. A link or a `.git` file has where it leads, which no mount holds. */
  readonly protected: ReadonlyMap<string, string | undefined>;
  /** The paths that are protected only because git's settings or the PATH name them, whether or not they exist. */
  readonly namedByGit: ReadonlySet<string>;
  /** The folders above those. A link in the place of one is protected, but not all that it leads to. */
  readonly onTheWay: ReadonlySet<string>;
}

export function openFolders({ policy, context }: FolderIndex): string[] {
  return (context.policies ?? [policy]).flatMap(({ folder }) => (folder === undefined ? [] : realPath(folder)));
}

export function rootsOf(index: FolderIndex): string[] {
  return [...new Set(openFolders(index).flatMap((folder) => [folder, ...worktreesOf(folder)]))];
}

/** Whether a protected path that appeared there would be found. */
export function isWatched(path: string, { roots, ownRepositories }: WorkspaceContents): boolean {
  const places = [...roots, ...ownRepositories.map(({ commonFolder }) => commonFolder)];
  return places.some((place) => containsPath(place, path));
}

/** `maxFolders` is as for `FolderIndex.search`. */
export async function readWorkspace(
  index: FolderIndex,
  roots: readonly string[],
  maxFolders?: number,
): Promise<WorkspaceContents> {
  const home = realPath(index.context.home);
  const found = await index.search(roots, [], maxFolders);
  const own = new Set(roots.flatMap((root) => dotGitOf(root, home) ?? []));
  const repositories = await withSubmodules([...own, ...found.git], home);

  const isInside = (path: string): boolean => roots.some((root) => path.startsWith(`${root}/`));
  // Snapshots run the git on the window's PATH.
  const programs = (process.env.PATH ?? '').split(':').map((folder) => join(folder, 'git'));
  const named = [...repositories.flatMap((repository) => repository.named), ...programs.filter(isInside)];
  const direct = new Set([...found.protected, ...repositories.flatMap((repository) => repository.protected)]);
  const namedFiles = new Set(named.map((path) => (isInside(path) ? realParentPath(path) : path)));
  const above = named.filter(isInside).flatMap((path) => selfAndParents(dirname(path)).filter(isInside));
  const onTheWay = new Set(above.filter((path) => !direct.has(path) && !namedFiles.has(path)));
  const namedByGit = new Set([...namedFiles, ...onTheWay].filter((path) => !direct.has(path)));

  const pointers = new Map(repositories.map(({ top, gitFolder }) => [join(top, '.git'), gitFolder]));
  const existing = new Map<string, string | undefined>();
  for (const path of [...direct, ...namedByGit]) {
    const type = disk.typeOf(path);
    if (type === 'link') existing.set(path, `${disk.readLink(path)}\0${realPath(path)}`);
    else if (type && !onTheWay.has(path) && !selfAndParents(dirname(path)).some((folder) => direct.has(folder)))
      existing.set(path, pointers.get(path));
  }
  const ownRepositories = repositories.slice(0, own.size);
  return { roots, found, ownRepositories, repositories, protected: existing, namedByGit, onTheWay };
}

/** A submodule can lie where no search goes. */
async function withSubmodules(paths: readonly string[], home: string, seen = new Set<string>()): Promise<Repository[]> {
  const unseen = [...new Set(paths)].filter((path) => !seen.has(path));
  if (unseen.length === 0) return [];
  for (const path of unseen) seen.add(path);
  const repositories = await Promise.all(unseen.map((path) => repositoryAt(path, home)));
  const inner = repositories
    .flatMap(({ submodules }) => submodules.map((folder) => join(folder, '.git')))
    .filter((path) => !seen.has(path) && disk.typeOf(path) && isReal(dirname(path)));
  return [...repositories, ...(await withSubmodules(inner, home, seen))];
}
