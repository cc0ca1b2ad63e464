// The policies of folders that no window has open, from their files and from what a window stored.
import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { attempt } from '../../common/errors';
import { realPath, selfAndParents } from '../../common/paths';
import type { Context, FileSystem } from '../../policy/context';
import type { Neighbour, Policies } from '../../policy/evaluate';
import { machineContext } from '../../policy/machine';
import { disk } from '../../policy/paths/disk';
import type { PathResolver } from '../../policy/paths/resolver';
import type { Policy } from '../../policy/policy';
import { readStoredSource, storedSourceFile } from '../consent/store';
import { folderSource, SETTINGS_FILE, workspaceFileSource } from '../files/sources';
import { writtenFrom, type Written } from '../files/written';
import { REMOTE, resolvePolicies, USER, type SettingsSource, type StoredSource } from './resolve';

/** A folder, and the folder whose settings apply to it. */
type Candidate = Pick<Neighbour, 'settingsFolder'> & { readonly folder: string };

/** Whether it has a policy, or had one whose restrictions may still apply. */
function hasPolicy(folder: string, stateFolder: string): boolean {
  const { key, written } = folderSource(folder, 'workspace');
  return Object.keys(written.raw).length > 0 || existsSync(storedSourceFile(stateFolder, key));
}

/** The candidate's settings over the `base` sources, as far as they are stricter or were accepted. Writes nothing. */
function policyOf({ folder, settingsFolder }: Candidate, stateFolder: string, base: SettingsSource[] = []): Policy {
  const readStored = (key: string): StoredSource => readStoredSource(stateFolder, key);
  const own = folderSource(settingsFolder, 'workspace');
  const { workspaceFile } = readStored(own.key);
  const shared = [...base, workspaceFile ? workspaceFileSource(workspaceFile) : own];
  const source = workspaceFile ? { ...own, layer: 'folder' as const } : undefined;
  return resolvePolicies({ shared, folders: [{ path: folder, source }], trusted: true }, readStored).policies[0];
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

/**
 * The limits for a hook that finds no window. Each working folder gets the user's last settings under those of the
 * nearest folder with a policy, or else of its repository. In a git worktree the main checkout's apply too, since the
 * worktree's own files may lack them. Throws if what was stored cannot be read.
 */
export function policiesWithoutWindow(cwds: readonly [string, ...string[]], stateFolder: string): Policies {
  const lastOf = (key: string): Written => writtenFrom(readStoredSource(stateFolder, key).values);
  const user = [USER, REMOTE].map((key): SettingsSource => ({ key, layer: 'user', written: lastOf(key) }));
  const [own, ...others] = [...new Set(cwds.map((cwd) => resolve(cwd)))].flatMap((cwd) => {
    const parents = selfAndParents(cwd);
    const folder =
      parents.find((each) => hasPolicy(each, stateFolder)) ??
      parents.find((each) => existsSync(join(each, '.git'))) ??
      cwd;
    const inMainCheckout = candidatesFor(realPath(cwd), disk).findLast(
      (each) => each.settingsFolder !== each.folder && hasPolicy(each.settingsFolder, stateFolder),
    );
    const candidates = [{ folder, settingsFolder: folder }, inMainCheckout ?? []].flat();
    return candidates.map((each) => policyOf(each, stateFolder, user));
  }) as [Policy, ...Policy[]];
  return { own, others, limitsOnly: true, neighboursAt: (...args) => findNeighbours(...args, stateFolder) };
}

/** The context of the hook and the command line. Only a window knows the editor's own files, so it stores them. */
export function contextWithoutWindow(stateFolder: string): Context {
  // A damaged file is not reported here: the window does that, and `policiesWithoutWindow` throws for it.
  return { ...machineContext(), protectedPaths: attempt(() => readStoredSource(stateFolder, USER).protectedPaths) };
}
