// The policies of folders that no window has open, from their files and from what a window stored.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { attempt } from '../../common/errors';
import { containsPath, realPath, selfAndParents } from '../../common/paths';
import { homeSettingsFile } from '../../common/state';
import type { Context, FileSystem } from '../../policy/context';
import type { Neighbour, Policies } from '../../policy/evaluate';
import { machineContext } from '../../policy/machine';
import { disk } from '../../policy/paths/disk';
import type { PathResolver } from '../../policy/paths/resolver';
import type { Policy } from '../../policy/policy';
import { readStoredSource, storedSourceFile } from '../consent/store';
import { folderSource, SETTINGS_FILE, workspaceFileSource } from '../files/sources';
import { writtenFrom, writtenIn } from '../files/written';
import type { Preference, PreferenceName } from '../schema/preferences';
import { wrongPreferences } from '../schema/values';
import { readOrganisation, underOrganisation } from './organisation';
import { HOME, preferenceOf, REMOTE, resolvePolicies, USER } from './resolve';
import type { SettingsSource, StoredSource, Workspace } from './resolve';

/** A folder, and the folder whose settings apply to it. */
type Candidate = Pick<Neighbour, 'settingsFolder'> & { readonly folder: string };

/** Whether it has a policy, or had one whose restrictions may still apply. */
function hasPolicy(folder: string, stateFolder: string): boolean {
  const { key, written } = folderSource(folder, 'workspace');
  return Object.keys(written.raw).length > 0 || existsSync(storedSourceFile(stateFolder, key));
}

export function homeSource(stateFolder: string): SettingsSource {
  const written = writtenIn(homeSettingsFile(stateFolder));
  // With no editor, nothing else would point out a preference that is left out.
  const problems = [...written.problems, ...wrongPreferences(written.raw)];
  return { key: HOME, layer: 'user', written: { ...written, problems } };
}

function userSources(stateFolder: string): SettingsSource[] {
  const copyOf = (key: string): SettingsSource => ({
    key,
    layer: 'user',
    written: writtenFrom({}),
    isStoredCopy: true,
  });
  return [copyOf(USER), copyOf(REMOTE), homeSource(stateFolder)];
}

/** The candidate's settings over the `base` sources, and over the workspace file that it was last opened with. */
function workspaceOf({ folder, settingsFolder }: Candidate, stateFolder: string, base: SettingsSource[]): Workspace {
  const own = folderSource(settingsFolder, 'workspace');
  // Whoever resolves the workspace reads this file again, and reports any damage.
  const workspaceFile = attempt(() => readStoredSource(stateFolder, own.key).workspaceFile);
  const shared = [...base, workspaceFile ? workspaceFileSource(workspaceFile) : own];
  const source = workspaceFile ? { ...own, layer: 'folder' as const } : undefined;
  return { shared, folders: [{ path: folder, source }], trusted: true };
}

/** Its settings count as far as they are stricter or were accepted. Writes nothing. */
function policyOf(candidate: Candidate, stateFolder: string, base: SettingsSource[] = []): Policy {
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

/** The nearest of these folders that has a policy, or else that is a repository. */
function nearestProject(folders: readonly string[], stateFolder: string): string | undefined {
  return folders.find((each) => hasPolicy(each, stateFolder)) ?? folders.find((each) => existsSync(join(each, '.git')));
}

/** For a path in a linked git worktree: the nearest folder of the main checkout that has a policy for it. */
function inMainCheckout(path: string, stateFolder: string): Candidate | undefined {
  return candidatesFor(realPath(path), disk).findLast(
    (each) => each.settingsFolder !== each.folder && hasPolicy(each.settingsFolder, stateFolder),
  );
}

/**
 * The limits for a hook that finds no window. Each working folder gets the user's settings under those of its project.
 * In a git worktree the main checkout's apply too, since the worktree's own files may lack them. Throws if what was
 * stored cannot be read.
 */
export function policiesWithoutWindow(cwds: readonly [string, ...string[]], stateFolder: string): Policies {
  const user = userSources(stateFolder);
  const organisation = readOrganisation();
  const [own, ...others] = [...new Set(cwds.map((cwd) => resolve(cwd)))].flatMap((cwd) => {
    const folder = nearestProject(selfAndParents(cwd), stateFolder) ?? cwd;
    const candidates = [{ folder, settingsFolder: folder }, inMainCheckout(cwd, stateFolder) ?? []].flat();
    return candidates.map((each) => underOrganisation(policyOf(each, stateFolder, user), organisation));
  }) as [Policy, ...Policy[]];
  return { own, others, limitsOnly: true, neighboursAt: (...args) => findNeighbours(...args, stateFolder) };
}

/**
 * The workspace folder of someone who works in `cwd` with no editor. It is never the home folder or one above it,
 * where a permission to edit, and each snapshot, would cover all that the person has.
 */
export function projectFolder(cwd: string, stateFolder: string, home = homedir()): string | undefined {
  const folders = selfAndParents(realPath(cwd)).filter((each) => !containsPath(each, realPath(home)));
  const below = folders.filter((each) => each !== dirname(each));
  return nearestProject(below, stateFolder) ?? below[0];
}

/** The sources of a workspace folder that a terminal has open. A linked worktree's lie over its main checkout's. */
export function workspaceWithoutEditor(folder: string | undefined, stateFolder: string): Workspace {
  const base = userSources(stateFolder);
  const organisation = readOrganisation();
  if (folder === undefined) return { shared: base, folders: [], trusted: true, organisation };
  const main = inMainCheckout(folder, stateFolder);
  if (main) base.push(folderSource(main.settingsFolder, 'workspace'));
  return { ...workspaceOf({ folder, settingsFolder: folder }, stateFolder, base), organisation };
}

/** Throws if what was stored cannot be read. */
export function preferenceWithoutWindow<N extends PreferenceName>(name: N, stateFolder: string): Preference<N> {
  const workspace = workspaceWithoutEditor(undefined, stateFolder);
  return preferenceOf(
    resolvePolicies(workspace, (key) => readStoredSource(stateFolder, key)),
    name,
  );
}

/** The context of the hook and the command line. Only a window knows the editor's own files, so it stores them. */
export function contextWithoutWindow(stateFolder: string): Context {
  // A damaged file is not reported here: the window does that, and `policiesWithoutWindow` throws for it.
  return { ...machineContext(), protectedPaths: attempt(() => readStoredSource(stateFolder, USER).protectedPaths) };
}
