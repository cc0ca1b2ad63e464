// Moves a file out of the workspace and back, while a confined command may be changing the folders around it.
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { attempt } from '../common/errors';
import { makeFolder } from '../common/writing';

export interface SetAside {
  readonly path: string;
  /** Where it is now, in the state folder. */
  readonly keptAt: string;
}

export function setAside(path: string, state: string): SetAside {
  makeFolder(join(state, 'set-aside'), 0o700);
  const day = new Date().toISOString().slice(0, 10);
  const keptAt = join(fs.mkdtempSync(join(state, 'set-aside', `${day}-`)), basename(path));
  inFolder(dirname(path), (folder) => move(join(folder, basename(path)), keptAt));
  return { path, keptAt };
}

/** Throws if something else has taken its place. */
export function putBack({ path, keptAt }: SetAside): void {
  makeFolder(dirname(path));
  inFolder(dirname(path), (folder) => {
    const place = join(folder, basename(path));
    if (fs.lstatSync(place, { throwIfNoEntry: false })) throw new Error('another file is in its place');
    move(keptAt, place);
  });
  fs.rmdirSync(dirname(keptAt));
}

/** Gives `work` a path to the folder that no link can redirect, and the right to write there. */
function inFolder(folder: string, work: (path: string) => void): void {
  const descriptor = fs.openSync(folder, fs.constants.O_DIRECTORY);
  const { mode } = fs.fstatSync(descriptor);
  const isLocked = (mode & 0o200) === 0;
  try {
    const path = process.platform === 'linux' ? `/proc/self/fd/${descriptor}` : folder;
    if (fs.realpathSync.native(path) !== folder) throw new Error(`${folder} has become a link`);
    if (isLocked) fs.fchmodSync(descriptor, mode | 0o200);
    work(path);
  } finally {
    if (isLocked) attempt(() => fs.fchmodSync(descriptor, mode));
    fs.closeSync(descriptor);
  }
}

function move(from: string, to: string): void {
  const stats = fs.lstatSync(from);
  // Moving a folder rewrites its `..`.
  if (stats.isDirectory() && (stats.mode & 0o700) !== 0o700) fs.chmodSync(from, stats.mode | 0o700);
  try {
    fs.renameSync(from, to);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EXDEV') throw error;
    fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
    fs.rmSync(from, { recursive: true });
  }
}
