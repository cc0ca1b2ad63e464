import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Policy } from '../policy/policy';
import { folderSource, workspaceFileSource } from './folders';
import { REMOTE, resolveLayers, USER, type Source } from './layers';
import { memoryFile, readMemory } from './store';
import { writtenFrom } from './written';

function upFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...upFrom(dirname(folder))];
}

/** The nearest folder that has a policy or had one, or else the repository, or else `cwd` itself. */
function folderOf(cwd: string, stateFolder: string): string {
  const hasPolicy = (folder: string): boolean => {
    const { key, written } = folderSource(folder, 'workspace');
    return Object.keys(written.raw).length > 0 || existsSync(memoryFile(stateFolder, key));
  };
  const folders = upFrom(cwd);
  return folders.find(hasPolicy) ?? folders.find((folder) => existsSync(join(folder, '.git'))) ?? cwd;
}

/**
 * The policy for a hook that finds no window: the user's last settings, and the folder's as far as they are stricter
 * or were accepted. Writes nothing. Throws if what was stored cannot be read.
 */
export function policyWithoutWindow(cwd: string, stateFolder: string): Policy {
  const recall = (key: string): ReturnType<typeof readMemory> => readMemory(stateFolder, key);
  const lastSaved = (key: string): Source => ({ key, layer: 'user', written: writtenFrom(recall(key).values) });
  const path = folderOf(resolve(cwd), stateFolder);
  const own = folderSource(path, 'workspace');
  const { workspaceFile } = recall(own.key);
  const shared = [lastSaved(USER), lastSaved(REMOTE), workspaceFile ? workspaceFileSource(workspaceFile) : own];
  const source = workspaceFile ? { ...own, layer: 'folder' as const } : undefined;
  return resolveLayers({ shared, folders: [{ path, source }], trusted: true }, recall).policies[0];
}
