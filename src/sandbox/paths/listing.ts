import { accessSync, chmodSync, constants, readdirSync, statSync, type Dirent } from 'node:fs';
import { attempt } from '../../common/errors';

/** Throws for a folder that cannot be entered. */
export function readFolder(folder: string, { mode, uid } = statSync(folder)): Dirent[] {
  // Its owner could open files in it that no search finds.
  if ((mode & 0o500) === 0o100 && uid === process.getuid?.()) chmodSync(folder, mode | 0o400);
  accessSync(folder, constants.X_OK);
  return readdirSync(folder, { withFileTypes: true });
}

/** None for what is no folder. */
export function namesIn(folder: string): string[] {
  const stats = attempt(() => statSync(folder, { throwIfNoEntry: false }));
  return stats?.isDirectory() ? (attempt(() => readFolder(folder, stats)) ?? []).map(({ name }) => name) : [];
}
