// The paths that git tracks, read from its index file. A decision cannot wait for git to run.
import { childOf } from '../paths/path';
import { commonFolderOf, foldersUpFrom, gitFolderOf, gitText } from '../paths/repository';
import type { PathResolver } from '../paths/resolver';

export interface Tracked {
  /** From the top of the repository. */
  readonly path: string;
  readonly type: 'file' | 'link' | 'submodule';
}

const MAX_INDEX_BYTES = 32 * 1024 * 1024;
/** Times, device, inode, mode, owner, group and size come before an entry's hash. */
const [MODE_AT, HASH_AT] = [24, 40];
const HAS_MORE_FLAGS = 0x4000;
const TYPES: Readonly<Record<number, Tracked['type']>> = { 0o10: 'file', 0o12: 'link', 0o16: 'submodule' };

/** The top folder of the repository that holds a real path. */
export function repositoryOf(folder: string, resolver: PathResolver): string | undefined {
  const isTop = (each: string): boolean =>
    resolver.typeOf(childOf(each, '.git')) === 'file' || resolver.typeOf(childOf(each, '.git/HEAD')) !== undefined;
  return foldersUpFrom(folder, resolver).find(isTop);
}

/** Undefined if the index is too large, damaged, or in a form that is not understood. */
export function trackedIn(top: string, resolver: PathResolver): Tracked[] | undefined {
  const own = gitFolderOf(top, resolver);
  if (!resolver.typeOf(resolver.real(childOf(own, 'index')))) return [];
  const config = gitText(childOf(commonFolderOf(top, resolver), 'config'), resolver);
  const hashBytes = /^\s*objectformat\s*=\s*sha256/im.test(config) ? 32 : 20;
  const index = resolver.read(childOf(own, 'index'), MAX_INDEX_BYTES);
  return index && parse(index, hashBytes);
}

function parse(index: Buffer, hashBytes: number): Tracked[] | undefined {
  const end = index.length - hashBytes;
  if (end < 12 || index.toString('latin1', 0, 4) !== 'DIRC') return undefined;
  const version = index.readUInt32BE(4);
  if (version < 2 || version > 4) return undefined;
  const tracked: Tracked[] = [];
  let at = 12;
  let name: Buffer = Buffer.alloc(0);
  for (let left = index.readUInt32BE(8); left > 0; left--) {
    const flagsAt = at + HASH_AT + hashBytes;
    if (flagsAt + 2 > end) return undefined;
    const type = TYPES[index.readUInt32BE(at + MODE_AT) >> 12];
    let nameAt = flagsAt + (index.readUInt16BE(flagsAt) & HAS_MORE_FLAGS ? 4 : 2);
    // Version 4 says how much to drop from the end of the name before, and has only the rest.
    let dropped = -1;
    for (let byte = 0x80; version === 4 && byte & 0x80;) {
      byte = index[nameAt++] ?? 0;
      dropped = (dropped + 1) * 0x80 + (byte & 0x7f);
    }
    const nameEnd = index.indexOf(0, nameAt);
    if (nameEnd < 0 || dropped > name.length) return undefined;
    const written = index.subarray(nameAt, nameEnd);
    name = version === 4 ? Buffer.concat([name.subarray(0, name.length - dropped), written]) : written;
    at = version === 4 ? nameEnd + 1 : at + ((nameEnd - at + 8) & ~7);
    if (type) tracked.push({ path: name.toString(), type });
  }
  // A split index keeps most of its entries in another file.
  for (; at + 8 <= end; at += 8 + index.readUInt32BE(at + 4)) {
    if (index.toString('latin1', at, at + 4) === 'link') return undefined;
  }
  return at === end ? tracked : undefined;
}
