import { join, relative } from 'node:path';
import { containsPath } from '../../common/paths';
import { disk } from '../../policy/paths/disk';

/** A folder, and the folder whose settings apply to it. */
export interface Governed {
  readonly folder: string;
  readonly settingsOf: string;
}

function mainCheckoutOf(folder: string): string | undefined {
  if (disk.typeOf(join(folder, '.git')) !== 'file') return undefined;
  return disk.worktrees(folder).find((each) => disk.typeOf(join(each, '.git')) === 'folder');
}

/** Pairs each folder in a git worktree with the same place in the main checkout. `folders` must have their parents. */
export function inMainCheckout(folders: readonly string[]): Governed[] {
  return folders.flatMap((top) => {
    const main = mainCheckoutOf(top);
    if (main === undefined) return [];
    return folders
      .filter((folder) => containsPath(top, folder))
      .map((folder) => ({ folder, settingsOf: join(main, relative(top, folder)) }));
  });
}
