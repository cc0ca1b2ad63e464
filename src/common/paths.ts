// Paths of this machine. The policy has its own, in policy/paths/path.ts, because it handles those of any platform.
import { lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, posix, relative, sep } from 'node:path';
import { attempt } from './errors';

/** How many folders down a path lies; Infinity if it is outside. */
export function depthIn(folder: string, path: string): number {
  const rest = relative(folder, path);
  const steps = rest.split(sep).filter(Boolean);
  return steps[0] === '..' || isAbsolute(rest) ? Infinity : steps.length;
}

export function containsPath(folder: string, path: string): boolean {
  return depthIn(folder, path) < Infinity;
}

/** The way from a folder to a path, with `/` between names on every system, as in the policy's reasons. */
export function relativePath(folder: string, path: string): string {
  return relative(folder, path).replaceAll(sep, '/');
}

/** For people: from `~` if it is in the home folder. */
export function withTilde(home: string, path: string): string {
  return containsPath(home, path) ? posix.join('~', relativePath(home, path)) : path;
}

/** Follows links as far as the path exists. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : realParentPath(path);
  }
}

/** Follows every link but one at the end. Where the disk ignores case, the last name is spelled as it is there. */
export function realParentPath(path: string): string {
  const place = join(realPath(dirname(path)), basename(path));
  if (process.platform === 'linux') return place;
  return attempt(() => (lstatSync(place).isSymbolicLink() ? place : realpathSync.native(place))) ?? place;
}

/** A path and the folders above it, innermost first. */
export function selfAndParents(path: string): string[] {
  const paths = [path];
  for (let each = path; dirname(each) !== each;) paths.push((each = dirname(each)));
  return paths;
}

/** The deepest folder that holds all these absolute paths. */
export function commonFolder(paths: readonly string[]): string {
  const folders = selfAndParents(dirname(paths[0] ?? ''));
  return folders.find((folder) => paths.every((path) => containsPath(folder, dirname(path)))) ?? '';
}
