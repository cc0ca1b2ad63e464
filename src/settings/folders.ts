import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import type { FileSystem } from '../policy/context';
import type { Layer, Policy } from '../policy/policy';
import type { Source } from './layers';
import { writtenIn } from './written';

export const SETTINGS_FILE = join('.vscode', 'settings.json');

/** With symbolic links followed as far as the path exists. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

/** A source's key follows links only above the workspace, so that swapping one inside it makes nothing forgotten. */
export function folderSource(folder: string, layer: Layer): Source {
  return { key: join(realPath(folder), SETTINGS_FILE), layer, written: writtenIn(join(folder, SETTINGS_FILE)) };
}

export function workspaceFileSource(file: string): Source {
  return { key: join(realPath(dirname(file)), basename(file)), layer: 'workspace', written: writtenIn(file) };
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** The policy of the innermost folder or worktree that holds the path, or else the first. */
export function policyAt(
  policies: readonly [Policy, ...Policy[]],
  path: string | undefined,
  files: FileSystem,
): Policy {
  if (path === undefined || policies.length === 1) return policies[0];
  const real = realPath(path);
  const holders = (rootsOf: (folder: string) => readonly string[]): { policy: Policy; depth: number }[] =>
    policies.flatMap((policy) =>
      (policy.folder === undefined ? [] : rootsOf(policy.folder))
        .map(realPath)
        .filter((root) => isInside(root, real))
        .map((root) => ({ policy, depth: root.length })),
    );
  // The sort is stable, so a worktree that is open as a folder of its own keeps its own policy.
  const all = [...holders((folder) => [folder]), ...holders((folder) => files.worktrees(folder))];
  return all.sort((a, b) => b.depth - a.depth)[0]?.policy ?? policies[0];
}
