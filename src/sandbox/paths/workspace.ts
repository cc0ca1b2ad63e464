import { readlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { attempt } from '../../common/errors';
import { realPath, selfAndParents } from '../../common/paths';
import { disk } from '../../policy/paths/disk';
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
  /** The protected paths that exist, outermost only. A link has its target, since a mount cannot hold a link in place. */
  readonly protected: ReadonlyMap<string, string | undefined>;
  /** The paths that are protected only because git's settings name them, whether or not they exist. */
  readonly namedByGit: ReadonlySet<string>;
}

export function rootsOf({ policy, context }: FolderIndex): string[] {
  const folders = (context.policies ?? [policy]).flatMap(({ folder }) =>
    folder === undefined ? [] : realPath(folder),
  );
  return [...new Set(folders.flatMap((folder) => [folder, ...worktreesOf(folder)]))];
}

export async function readWorkspace(index: FolderIndex, roots: readonly string[]): Promise<WorkspaceContents> {
  const home = realPath(index.context.home);
  const found = await index.search(roots);
  const own = new Set(roots.flatMap((root) => dotGitOf(root, home) ?? []));
  const repositories = await Promise.all([...new Set([...own, ...found.git])].map((path) => repositoryAt(path, home)));

  const direct = new Set([...found.protected, ...repositories.flatMap((repository) => repository.protected)]);
  const namedByGit = new Set(repositories.flatMap(({ named }) => named.filter((path) => !direct.has(path))));
  const existing = new Map<string, string | undefined>();
  for (const path of [...direct, ...namedByGit]) {
    const type = disk.typeOf(path);
    if (type === 'link') existing.set(path, attempt(() => readlinkSync(path)) ?? '');
    else if (type && !selfAndParents(dirname(path)).some((folder) => direct.has(folder))) existing.set(path, undefined);
  }
  const ownRepositories = repositories.slice(0, own.size);
  return { roots, found, ownRepositories, repositories, protected: existing, namedByGit };
}
