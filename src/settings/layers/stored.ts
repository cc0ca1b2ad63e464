// The policy of a folder that no window has open, from its file and from what was stored.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { realPath, selfAndParents } from '../../common/paths';
import type { Policies } from '../../policy/evaluate';
import type { Policy } from '../../policy/policy';
import { folderSource, workspaceFileSource } from '../files/folders';
import { findNeighbours } from './neighbours';
import { REMOTE, resolveLayers, USER, type StoredSource, type SettingsSource } from './resolve';
import { storedSourceFile, readStoredSource } from '../consent/storage';
import { inMainCheckout } from '../files/worktrees';
import { writtenFrom } from '../files/written';

/** It has a policy, or had one whose restrictions may still hold. */
export function hasPolicy(folder: string, stateFolder: string): boolean {
  const { key, written } = folderSource(folder, 'workspace');
  return Object.keys(written.raw).length > 0 || existsSync(storedSourceFile(stateFolder, key));
}

/** A folder's settings over the `base` sources, as far as they are stricter or were accepted. Writes nothing. */
export function storedPolicy(path: string, stateFolder: string, base: readonly SettingsSource[] = []): Policy {
  const recall = (key: string): StoredSource => readStoredSource(stateFolder, key);
  const own = folderSource(path, 'workspace');
  const { workspaceFile } = recall(own.key);
  const shared = [...base, workspaceFile ? workspaceFileSource(workspaceFile) : own];
  const source = workspaceFile ? { ...own, layer: 'folder' as const } : undefined;
  return resolveLayers({ shared, folders: [{ path, source }], trusted: true }, recall).policies[0];
}

/**
 * For a hook that finds no window: the user's last settings, in the nearest folder that has a policy, or else the
 * repository, or else `cwd` itself. Throws if what was stored cannot be read.
 */
export function policyWithoutWindow(cwd: string, stateFolder: string): Policy {
  const folders = selfAndParents(resolve(cwd));
  const path =
    folders.find((folder) => hasPolicy(folder, stateFolder)) ??
    folders.find((folder) => existsSync(join(folder, '.git'))) ??
    resolve(cwd);
  return storedPolicy(path, stateFolder, lastOfUser(stateFolder));
}

/** The limits of each folder, and in a git worktree also the main checkout's, which the worktree's files may lack. */
export function policiesWithoutWindow(folders: readonly string[], stateFolder: string): Policies {
  const [own, ...others] = [...new Set(folders)].flatMap((cwd) => {
    const places = inMainCheckout(selfAndParents(realPath(resolve(cwd))));
    const main = places.find(({ settingsOf }) => hasPolicy(settingsOf, stateFolder));
    const ofMain = main && {
      ...storedPolicy(main.settingsOf, stateFolder, lastOfUser(stateFolder)),
      folder: main.folder,
    };
    return [policyWithoutWindow(cwd, stateFolder), ofMain ?? []].flat();
  }) as [Policy, ...Policy[]];
  return {
    own,
    others,
    neighboursAt: (paths, policy) => findNeighbours(paths, [policy], stateFolder),
    limitsOnly: true,
  };
}

function lastOfUser(stateFolder: string): SettingsSource[] {
  return [USER, REMOTE].map((key) => ({
    key,
    layer: 'user',
    written: writtenFrom(readStoredSource(stateFolder, key).values),
  }));
}
