// These calls are synchronous: a trip to the thread pool costs several times what each of them does.
import fs from 'node:fs';
import { statInside, blockingParent, rawPathOf, parentsOf, statOf, textOf, type Name } from '../store/name';
import { LINK_MODE, type Version } from '../store/format';
import { digest } from '../store/store';

/** Beside the file, since a rename cannot leave its file system. It follows from the undo's id, so a leftover can be found. */
export function tempNamer(undoId: string): (name: Name) => Name {
  const base = `.countersign-${digest(undoId)}.tmp`;
  return (name) => name.slice(0, name.lastIndexOf('/') + 1) + base;
}

function assertReachable(folder: string, name: Name): void {
  const obstacle = blockingParent(folder, name);
  if (obstacle) throw new Error(`${textOf(obstacle)} is now a link or a file.`);
}

/** Removes a file, a link or an empty folder, and follows no link to it. */
export function remove(folder: string, name: Name): void {
  const path = rawPathOf(folder, name);
  const stats = statInside(folder, name);
  if (stats?.isDirectory()) fs.rmdirSync(path);
  else if (stats) fs.unlinkSync(path);
}

function writeNew(path: Buffer, mode: number, bytes: Buffer): void {
  const file = fs.openSync(path, 'wx', 0o600);
  try {
    fs.writeFileSync(file, bytes);
    fs.fchmodSync(file, mode & 0o7777);
  } finally {
    fs.closeSync(file);
  }
}

/** Puts a version in place in one step, so the file is never half written. It replaces a link and never follows one. */
export function put(folder: string, name: Name, temp: Name, version: NonNullable<Version>, bytes?: Buffer): void {
  assertReachable(folder, name);
  const path = rawPathOf(folder, name);
  const there = statOf(path);
  const parent = rawPathOf(folder, parentsOf(name).at(-1) ?? '');
  const owner = there ?? statOf(parent);
  if (!owner) fs.mkdirSync(parent, { recursive: true });
  if (there && there.isDirectory() !== !bytes) remove(folder, name);
  if (!bytes) {
    fs.mkdirSync(path, { recursive: true, mode: 0o700 });
    // A folder that was read-only must still take its files; `setFolderMode` runs last.
    return fs.chmodSync(path, (version.mode & 0o7777) | 0o700);
  }
  const scratch = rawPathOf(folder, temp);
  try {
    if (version.mode === LINK_MODE) fs.symlinkSync(bytes, scratch);
    else writeNew(scratch, version.mode, bytes);
    // In a container the editor may run as root, on files that belong to the person outside it.
    if (owner && owner.uid !== 0 && process.getuid?.() === 0) fs.lchownSync(scratch, owner.uid, owner.gid);
    fs.renameSync(scratch, path);
  } catch (error) {
    fs.rmSync(scratch, { force: true });
    throw error;
  }
}

/** Gives a folder that `put` made its exact mode. */
export function setFolderMode(folder: string, name: Name, mode: number): void {
  assertReachable(folder, name);
  const path = rawPathOf(folder, name);
  if (statOf(path)?.isDirectory()) fs.chmodSync(path, mode & 0o7777);
}
