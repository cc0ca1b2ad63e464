import { chmod, lchown, mkdir, open, rename, rm, rmdir, symlink, unlink } from 'node:fs/promises';
import { statInside, blockingParent, rawPathOf, parentsOf, statOf, textOf, type Name } from '../store/name';
import { LINK_MODE, type Version } from '../store/format';

/** Beside the file, since a rename cannot leave its file system. The name is fixed, so a leftover can be found. */
export function tempNameFor(name: Name): Name {
  return name.replace(/[^/]*$/, '.countersign-undo.tmp');
}

function assertReachable(folder: string, name: Name): void {
  const obstacle = blockingParent(folder, name);
  if (obstacle) throw new Error(`${textOf(obstacle)} is now a link or a file.`);
}

/** Removes a file, a link or an empty folder, and follows no link to it. */
export async function remove(folder: string, name: Name): Promise<void> {
  const path = rawPathOf(folder, name);
  const stats = statInside(folder, name);
  if (stats) await (stats.isDirectory() ? rmdir(path) : unlink(path));
}

async function writeNew(path: Buffer, mode: number, bytes: Buffer): Promise<void> {
  const file = await open(path, 'wx', 0o600);
  try {
    await file.writeFile(bytes);
    await file.chmod(mode & 0o7777);
  } finally {
    await file.close();
  }
}

/** Puts a version in place in one step, so the file is never half written. It replaces a link and never follows one. */
export async function put(folder: string, name: Name, version: NonNullable<Version>, bytes?: Buffer): Promise<void> {
  assertReachable(folder, name);
  const path = rawPathOf(folder, name);
  await mkdir(rawPathOf(folder, parentsOf(name).at(-1) ?? ''), { recursive: true });
  const there = statOf(path);
  if (there && there.isDirectory() !== !bytes) await remove(folder, name);
  if (!bytes) {
    await mkdir(path, { recursive: true, mode: 0o700 });
    // A folder that was read-only must still take its files; `setFolderMode` runs last.
    return chmod(path, (version.mode & 0o7777) | 0o700);
  }
  const scratch = rawPathOf(folder, tempNameFor(name));
  await rm(scratch, { force: true });
  try {
    await (version.mode === LINK_MODE ? symlink(bytes, scratch) : writeNew(scratch, version.mode, bytes));
    // In a container the editor may run as root, on files that belong to the person outside it.
    const owner = there ?? statOf(rawPathOf(folder, parentsOf(name).at(-1) ?? ''));
    if (owner && owner.uid !== 0 && process.getuid?.() === 0) await lchown(scratch, owner.uid, owner.gid);
    await rename(scratch, path);
  } finally {
    await rm(scratch, { force: true });
  }
}

/** Gives a folder that `put` made its exact mode. */
export async function setFolderMode(folder: string, name: Name, mode: number): Promise<void> {
  assertReachable(folder, name);
  const path = rawPathOf(folder, name);
  if (statOf(path)?.isDirectory()) await chmod(path, mode & 0o7777);
}
