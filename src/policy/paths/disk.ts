import {
  type Dirent,
  existsSync,
  lstatSync,
  opendirSync,
  readlinkSync,
  realpathSync,
  type Stats,
  statSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { attempt } from '../../common/errors';
import { readRegularFile } from '../../common/files';
import type { FileSystem, FolderEntry } from '../context';

/** A file that holds one path. */
const MAX_POINTER_BYTES = 32_768;

function pathIn(file: string): string | undefined {
  const text = attempt(() => readRegularFile(file, MAX_POINTER_BYTES).toString());
  return text === undefined ? undefined : resolve(dirname(file), text.replace(/^gitdir:/, '').trim());
}

/** Reads git's files, since a decision must not run a program. A worktree counts only if it points back at its record. */
function worktrees(folder: string): string[] {
  const dotGit = join(folder, '.git');
  const type = disk.typeOf(dotGit);
  if (type === undefined) return [];
  const own = type === 'file' ? pathIn(dotGit) : undefined;
  const common = own === undefined ? dotGit : (pathIn(join(own, 'commondir')) ?? own);
  const records = join(common, 'worktrees');
  const found = disk.list(records).flatMap((name) => {
    const pointer = pathIn(join(records, name, 'gitdir'));
    return pointer !== undefined && basename(pathIn(pointer) ?? '') === name ? [dirname(pointer)] : [];
  });
  // A folder cannot claim a repository that does not list it.
  if (own !== undefined && common !== own && !found.some((each) => pathIn(join(each, '.git')) === own)) return [];
  if (own !== undefined && common !== own && basename(common) === '.git') found.push(dirname(common));
  return found.filter((each) => each !== resolve(folder));
}

/** A larger file is not read, and counts as a match. */
const MAX_SEARCHED_BYTES = 16 * 2 ** 20;

function contains(path: string, pattern: RegExp): boolean {
  if (statSync(path).size > MAX_SEARCHED_BYTES) return true;
  // Without its zero bytes, the UTF-16 that Windows PowerShell writes reads as ASCII.
  return pattern.test(readRegularFile(path).toString().replaceAll('\0', ''));
}

function typeIn(found: Dirent | Stats): FolderEntry['type'] {
  return found.isSymbolicLink() ? 'link' : found.isDirectory() ? 'folder' : 'file';
}

/** More than any rule looks at. */
const MAX_ENTRIES = 100_000;

function entries(path: string): FolderEntry[] {
  const found: FolderEntry[] = [];
  const folder = attempt(() => opendirSync(path, { bufferSize: 256 }));
  attempt(() => {
    for (let next; found.length < MAX_ENTRIES && (next = folder?.readSync());) {
      found.push({ name: next.name, type: typeIn(next) });
    }
  });
  folder?.closeSync();
  return found;
}

export const isReal = (path: string): boolean => attempt(() => realpathSync.native(path)) === path;

/** A path that cannot be read counts as absent. */
export const disk: FileSystem = {
  typeOf(path) {
    const stats = attempt(() => lstatSync(path, { throwIfNoEntry: false }));
    return stats && typeIn(stats);
  },
  readLink: (path) => attempt(() => readlinkSync(path)),
  isReal,
  contains: (path, pattern) => attempt(() => contains(path, pattern)) ?? false,
  list: (path) => (existsSync(path) ? entries(path) : []).map(({ name }) => name).sort(),
  entries,
  read: (path, maxBytes) => attempt(() => readRegularFile(path, maxBytes)),
  worktrees,
};
