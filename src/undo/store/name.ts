import { lstatSync, type Stats } from 'node:fs';
import { join, sep } from 'node:path';
import { containsPath, relativePath } from '../../common/paths';

/** A path below a folder, with `/` between its parts and one character for each byte: a name need not be UTF-8. */
export type RelativePath = string;

export function nameOf(folder: string, path: string): RelativePath {
  return Buffer.from(relativePath(folder, path)).toString('latin1');
}

export function textOf(name: RelativePath): string {
  return Buffer.from(name, 'latin1').toString();
}

/** For people and the policy. The disk gets `rawPathOf`, which loses no byte. */
export function pathOf(folder: string, name: RelativePath): string {
  return join(folder, textOf(name));
}

/** A string where that is exact, since it is much quicker to make. */
export function rawPathOf(folder: string, name: RelativePath): string | Buffer {
  if (!/[\x80-\xff]/.test(name)) return folder + sep + name;
  return Buffer.concat([Buffer.from(folder + sep), Buffer.from(name, 'latin1')]);
}

/** For people: relative to the folder if it is inside. */
export function shortPath(folder: string | undefined, path: string): string {
  return folder !== undefined && containsPath(folder, path) ? relativePath(folder, path) : path;
}

/** The folders above a name, outermost first. */
export function parentsOf(name: RelativePath): RelativePath[] {
  return [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));
}

/** Does not follow a link at the end of the path. */
export function statOf(path: string | Buffer): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (['ENOTDIR', 'ELOOP', 'ENAMETOOLONG'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

/**
 * Whether a file is gone, or has another ctime than the one given. One in a folder that cannot be opened counts as
 * unchanged, as it does for git.
 */
export function hasChanged(path: string | Buffer, ctime?: number): boolean {
  try {
    const stats = statOf(path);
    return !stats || (ctime !== undefined && stats.ctimeMs !== ctime);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EACCES') return false;
    throw error;
  }
}

/** The first of a name's parents that is a link or a file. What lies beyond it is not in the folder. */
export function blockingParent(folder: string, name: RelativePath): RelativePath | undefined {
  return parentsOf(name).find((parent) => statOf(rawPathOf(folder, parent))?.isDirectory() === false);
}

/** Like `statOf`, but follows no link on the way either. */
export function statInside(folder: string, name: RelativePath): Stats | undefined {
  const isReachable = parentsOf(name).every((parent) => statOf(rawPathOf(folder, parent))?.isDirectory());
  return isReachable ? statOf(rawPathOf(folder, name)) : undefined;
}
