// The policies of folders that no window has open, from their files and from what a window stored.
import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { attempt } from '../../common/errors';
import { realPath, selfAndParents } from '../../common/paths';
import type { FileSystem } from '../../policy/context';
import type { Neighbour } from '../../policy/evaluate';
import { disk } from '../../policy/paths/disk';
import type { PathResolver } from '../../policy/paths/resolver';
import type { Policy } from '../../policy/policy';
import { readStoredSource, storedSourceFile } from '../consent/store';
import { folderSource, SETTINGS_FILE, workspaceFileSource } from '../files/sources';
import { resolvePolicies } from './resolve';
import type { SettingsSource, StoredSource, Workspace } from './resolve';

/** A folder, and the folder whose settings apply to it. */
type Candidate = Pick<Neighbour, 'settingsFolder'> & { readonly folder: string };

/** Whether it has a policy, or had one whose restrictions may still apply. */
export function hasPolicy(folder: string, stateFolder: string): boolean {
  const { key, written } = folderSource(folder, 'workspace');
  return Object.keys(written.raw).length > 0 || existsSync(storedSourceFile(stateFolder, key));
}

/** The candidate's settings over the `base` sources, and over the workspace file that it was last opened with. */
export function workspaceOf(
  { folder, settingsFolder }: Candidate,
  stateFolder: string,
  base: SettingsSource[],
): Workspace {
  const own = folderSource(settingsFolder, 'workspace');
  // Whoever resolves the workspace reads this file again, and reports any damage.
  const workspaceFile = attempt(() => readStoredSource(stateFolder, own.key).workspaceFile);
  const shared = [...base, workspaceFile ? workspaceFileSource(workspaceFile) : own];
  const source = workspaceFile ? { ...own, layer: 'folder' as const } : undefined;
  return { shared, folders: [{ path: folder, source }], trusted: true };
}

/** Its settings count as far as they are stricter or were accepted. Writes nothing. */
export function policyOf(candidate: Candidate, stateFolder: string, base: SettingsSource[] = []): Policy {
  const readStored = (key: string): StoredSource => readStoredSource(stateFolder, key);
  return resolvePolicies(workspaceOf(candidate, stateFolder, base), readStored).policies[0];
}

/** Undefined unless the folder is the top of a git worktree. */
function mainCheckoutOf(folder: string, files: Pick<FileSystem, 'typeOf'> = disk): string | undefined {
  if (files.typeOf(join(folder, '.git')) !== 'file') return undefined;
  return disk.worktrees(folder).find((each) => disk.typeOf(join(each, '.git')) === 'folder');
}

/** The folders on the way to a real path. One in a worktree is listed again, with the main checkout's settings. */
function candidatesFor(path: string, files: Pick<FileSystem, 'typeOf'>, skipped?: ReadonlySet<string>): Candidate[] {
  const candidates: Candidate[] = [];
  const worktrees: { top: string; main: string }[] = [];
  const folders: string[] = [];
  // Whatever is above a skipped folder is skipped too.
  for (let each = path; each !== folders.at(-1) && !skipped?.has(each); each = dirname(each)) folders.push(each);
  for (const folder of folders.reverse()) {
    if (files.typeOf(folder) === 'folder') {
      candidates.push({ folder, settingsFolder: folder });
      const main = mainCheckoutOf(folder, files);
      if (main !== undefined) worktrees.push({ top: folder, main });
    } else if (worktrees.length === 0) break;
    for (const { top, main } of worktrees)
      candidates.push({ folder, settingsFolder: join(main, relative(top, folder)) });
  }
  return candidates;
}

/** For a path in a linked git worktree: the nearest folder of the main checkout that has a policy for it. */
export function inMainCheckout(path: string, stateFolder: string): Candidate | undefined {
  return candidatesFor(realPath(path), disk).findLast(
    (each) => each.settingsFolder !== each.folder && hasPolicy(each.settingsFolder, stateFolder),
  );
}

/** The folders with a policy that contain any of these real paths, other than the open ones and their worktrees. */
export function findNeighbours(
  paths: readonly string[],
  resolver: PathResolver,
  stateFolder: string,
  skipped?: ReadonlySet<string>,
): Neighbour[] {
  const candidates = new Map<string, Candidate>();
  for (const path of paths) {
    for (const each of candidatesFor(path, resolver, skipped))
      candidates.set(`${each.folder}\0${each.settingsFolder}`, each);
  }
  if (candidates.size === 0) return [];
  const isOpen = (folder: string): boolean =>
    [resolver.policy, ...(resolver.context.policies ?? [])].some(
      ({ folder: open }) => open !== undefined && [open, ...disk.worktrees(open)].map(realPath).includes(folder),
    );
  return [...candidates.values()]
    .filter(({ settingsFolder }) => ['.vscode', '.git'].some((name) => resolver.typeOf(join(settingsFolder, name))))
    .filter(({ folder, settingsFolder }) => !isOpen(folder) && !isOpen(settingsFolder))
    .filter(({ settingsFolder }) => hasPolicy(settingsFolder, stateFolder))
    .map((each) => ({ policy: policyOf(each, stateFolder), settingsFolder: each.settingsFolder }));
}

/**
 * The folders that `findNeighbours` can skip: from the root down to an open folder, until one has a policy or is a
 * worktree. Nearly every action is below them. The result is valid until one of `files` changes.
 */
export function foldersToSkip(open: readonly string[], stateFolder: string): { folders: Set<string>; files: string[] } {
  const folders = new Set<string>();
  const files: string[] = [];
  for (const last of open.map(realPath)) {
    for (const folder of selfAndParents(last).reverse()) {
      if (mainCheckoutOf(folder) !== undefined || (folder !== last && hasPolicy(folder, stateFolder))) break;
      folders.add(folder);
      files.push(join(folder, SETTINGS_FILE), storedSourceFile(stateFolder, join(folder, SETTINGS_FILE)));
    }
  }
  return { folders, files };
}
