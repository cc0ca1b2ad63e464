// A command can leave links, which the window and bubblewrap would follow with more rights than it has.
import { closeSync, constants, lstatSync, openSync, readlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt } from '../../common/errors';
import { readRegularFile } from '../../common/files';
import { realParentPath, selfAndParents } from '../../common/paths';
import { disk, isReal } from '../../policy/paths/disk';
import { namesIn } from './listing';

/** Linux's own limit. */
const MAX_LINKS = 40;

/** The real places of the links that are followed on the way to a path. */
export function linksOnWayTo(path: string, left = MAX_LINKS): string[] {
  if (left === 0 || isReal(path)) return [];
  const link = selfAndParents(path).findLast((each) => disk.typeOf(each) === 'link');
  const target = link && disk.readLink(link);
  if (!link || !target) return [];
  const next = `${target.startsWith('/') ? '' : dirname(link)}/${target}${path.slice(link.length)}`;
  return [realParentPath(link), ...linksOnWayTo(next, left - 1)];
}

/** Reads a file by its real path. Throws if a link has taken the place of a part of it. */
export function readRealFile(path: string): Buffer {
  if (process.platform !== 'linux') return readRegularFile(path);
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    if (readlinkSync(`/proc/self/fd/${descriptor}`) !== path) throw new Error(`${path} has become a link`);
    return readRegularFile(`/proc/self/fd/${descriptor}`);
  } finally {
    closeSync(descriptor);
  }
}

/** Whether a file at or below the path has another name, by which it could be written despite its mount. */
export function hasHardLink(path: string): boolean {
  const stats = attempt(() => lstatSync(path));
  if (stats?.isDirectory()) return namesIn(path).some((name) => hasHardLink(join(path, name)));
  return stats !== undefined && stats.nlink > 1;
}
