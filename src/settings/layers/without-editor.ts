// The settings of the hook and the command line, which have no editor to ask for the user's settings or the workspace.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { attempt } from '../../common/errors';
import { containsPath, realPath, selfAndParents } from '../../common/paths';
import { homeSettingsFile } from '../../common/state';
import type { Context } from '../../policy/context';
import type { Policies } from '../../policy/evaluate';
import { machineContext } from '../../policy/machine';
import type { Policy } from '../../policy/policy';
import { readStoredSource } from '../consent/store';
import { folderSource } from '../files/sources';
import { writtenFrom, writtenIn } from '../files/written';
import type { Preference, PreferenceName } from '../schema/preferences';
import { wrongPreferences } from '../schema/values';
import { readOrganisation, underOrganisation } from './organisation';
import { HOME, preferenceOf, REMOTE, resolvePolicies, USER } from './resolve';
import type { SettingsSource, Workspace } from './resolve';
import { findNeighbours, hasPolicy, inMainCheckout, policyOf, workspaceOf } from './unopened';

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

/** The nearest of these folders that has a policy, or else that is a repository. */
function nearestProject(folders: readonly string[], stateFolder: string): string | undefined {
  return folders.find((each) => hasPolicy(each, stateFolder)) ?? folders.find((each) => existsSync(join(each, '.git')));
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
