// These calls are synchronous: a trip to the thread pool costs several times what each of them does.
import fs from 'node:fs';
import { renameOver } from '../../common/writing';
import { rawPathOf, parentsOf, statOf, textOf, type RelativePath } from '../store/name';
import { LINK_MODE, type Version } from '../store/format';
import { digest } from '../store/store';

export const CHANGED_DURING_UNDO = 'It changed during the undo.';

/** Beside the file, since a rename cannot leave its file system. It follows from the undo's id, so a leftover can be found. */
export function tempNamer(undoId: string): (name: RelativePath) => RelativePath {
  const base = `.countersign-${digest(undoId)}.tmp`;
  return (name) => name.slice(0, name.lastIndexOf('/') + 1) + base;
}

/** A name in a folder, with what is there at this moment. */
export interface Place {
  readonly folder: string;
  readonly name: RelativePath;
  /** Nothing is there if a parent is a link or a file. */
  readonly there: fs.Stats | undefined;
  /** The nearest parent that exists. */
  readonly parent: { readonly name: RelativePath; readonly stats: fs.Stats | undefined };
}

/** Follows no link. */
export function placeOf(folder: string, name: RelativePath): Place {
  const parents = parentsOf(name);
  let parent: Place['parent'] | undefined;
  for (const each of parents) {
    const stats = statOf(rawPathOf(folder, each));
    if (!stats) break;
    parent = { name: each, stats };
    if (!stats.isDirectory()) return { folder, name, there: undefined, parent };
  }
  parent ??= { name: '', stats: statOf(folder) };
  return { folder, name, there: statOf(rawPathOf(folder, name)), parent };
}

/** Removes a file, a link or an empty folder. */
export function remove({ folder, name, there }: Place): void {
  if (there?.isDirectory()) fs.rmdirSync(rawPathOf(folder, name));
  else if (there) fs.unlinkSync(rawPathOf(folder, name));
}

function writeNew(path: string | Buffer, mode: number, bytes: Buffer): void {
  const file = fs.openSync(path, 'wx', 0o600);
  try {
    fs.writeFileSync(file, bytes);
    fs.fchmodSync(file, mode & 0o7777);
  } finally {
    fs.closeSync(file);
  }
}

/** Puts a version in place in one step, so the file is never half written. It replaces a link and never follows one. */
export function put(place: Place, temp: RelativePath, version: NonNullable<Version>, bytes?: Buffer): void {
  const { folder, name, there, parent } = place;
  if (parent.stats?.isDirectory() === false) throw new Error(`${textOf(parent.name)} is now a link or a file.`);
  const path = rawPathOf(folder, name);
  const above = parentsOf(name).at(-1) ?? '';
  if (!parent.stats || parent.name !== above) fs.mkdirSync(rawPathOf(folder, above), { recursive: true });
  if (there && there.isDirectory() !== !bytes) remove(place);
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
    const owner = there ?? parent.stats;
    if (owner && owner.uid !== 0 && process.getuid?.() === 0) fs.lchownSync(scratch, owner.uid, owner.gid);
    renameOver(scratch, path, () => {
      // The program that has the file open may be writing to it, and that text is in no snapshot.
      if (there?.isFile() && statOf(path)?.ctimeMs !== there.ctimeMs) throw new Error(CHANGED_DURING_UNDO);
    });
  } catch (error) {
    fs.rmSync(scratch, { force: true });
    throw error;
  }
}

/** Gives a folder that `put` made its exact mode. */
export function setFolderMode({ folder, name, there }: Place, mode: number): void {
  if (there?.isDirectory()) fs.chmodSync(rawPathOf(folder, name), mode & 0o7777);
}
