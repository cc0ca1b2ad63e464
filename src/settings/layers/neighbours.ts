// A folder's settings limit what happens in it, also for an agent whose window is on another folder, above or below.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { realPath, selfAndParents } from '../../common/paths';
import type { Neighbour } from '../../policy/evaluate';
import { disk } from '../../policy/paths/disk';
import type { Policy } from '../../policy/policy';
import { hasPolicy, storedPolicy } from './stored';
import { inMainCheckout } from '../files/worktrees';

/** The folders with a policy that contain any of these real paths, other than the open ones and their worktrees. */
export function findNeighbours(
  paths: readonly string[],
  policies: readonly Policy[],
  stateFolder: string,
): Neighbour[] {
  const open = policies.flatMap(({ folder }) => folder ?? []);
  const isOpen = (folder: string): boolean =>
    open.some((each) => realPath(each) === folder) ||
    open.some((each) => disk.worktrees(each).map(realPath).includes(folder));
  const folders = [...new Set(paths.flatMap(selfAndParents))];
  return [...folders.map((folder) => ({ folder, settingsOf: folder })), ...inMainCheckout(folders)]
    .filter(({ settingsOf }) => ['.vscode', '.git'].some((mark) => existsSync(join(settingsOf, mark))))
    .filter(({ folder, settingsOf }) => !isOpen(folder) && !isOpen(settingsOf) && hasPolicy(settingsOf, stateFolder))
    .map(({ folder, settingsOf }) => ({
      policy: { ...storedPolicy(settingsOf, stateFolder), folder },
      settingsFolder: settingsOf,
    }));
}
