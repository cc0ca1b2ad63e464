import { posix } from 'node:path';

// Inside policy/ a path has forward slashes on every platform: /a/b, C:/a/b or //server/share/a.

const WINDOWS_ROOT = /^(?:[A-Z]:|\/\/[^/]+\/[^/]+)/;

/** Takes off what Windows ignores or treats as another spelling of the same file. */
function plainWindows(path: string): string {
  return path
    .replaceAll('\\', '/')
    .replace(/^\/\/[?.]\/UNC\//i, '//')
    .replace(/^\/\/[?.]\/(?=[a-z]:)|^\/(?=[a-z]:)/i, '')
    .replace(/^\/\/(?:localhost|127\.0\.0\.1)\/([a-z])\$/i, '$1:')
    .replace(/^[a-z]:/, (drive) => drive.toUpperCase())
    .split('/')
    .map((name, index) => plainName(name, index === 0 && name[1] === ':' ? 2 : 0))
    .join('/');
}

/** Without a data stream (`name:stream`) and without trailing dots and spaces. */
function plainName(name: string, from: number): string {
  if (name === '.' || name === '..' || name === '?') return name;
  let end = name.indexOf(':', from);
  if (end < 0) end = name.length;
  while (end > 0 && '. '.includes(name.charAt(end - 1))) end--;
  return name.slice(0, end);
}

/** The drive or share of a Windows path, and '' elsewhere. */
export function rootOf(path: string, windows: boolean): string {
  return windows ? (WINDOWS_ROOT.exec(path)?.[0] ?? '') : '';
}

/** Makes a path absolute and keeps its `..`, whose meaning depends on links. Undefined if it needs an unknown base. */
export function join(base: string | null, path: string, windows: boolean): string | undefined {
  if (windows) {
    path = plainWindows(path);
    const root = rootOf(path, true);
    const baseRoot = rootOf(base ?? '', true);
    if (root === '') {
      if (path.startsWith('/')) return baseRoot + path;
    } else if (root.length > 2 || path[2] === '/') return path;
    else if (root === baseRoot) path = path.slice(2);
    else return `${root}/${path.slice(2)}`;
  } else if (path.startsWith('/')) return path;
  if (base === null) return undefined;
  return base.endsWith('/') ? base + path : `${base}/${path}`;
}

/** A path with `..` among its names. */
export const CLIMBS = /(?:^|[/\\])\.\.(?:[/\\]|$)/;
const UNTIDY = /\/\.{0,2}(?:\/|$)/;

/** Resolves `.` and `..` by the text alone. */
export function tidy(path: string, windows: boolean): string {
  if (!UNTIDY.test(path)) return path;
  const root = rootOf(path, windows);
  const rest = posix.normalize(`/${path.slice(root.length)}`);
  return root + (rest.length > 1 && rest.endsWith('/') ? rest.slice(0, -1) : rest);
}

/** An absolute path of the platform, in this file's form. */
export function absolute(path: string, windows: boolean): string {
  return tidy(join('/', path, windows) ?? path, windows);
}

export function native(path: string, windows: boolean): string {
  return windows ? path.replaceAll('/', '\\') : path;
}

/** The path from `folder` down to `path`: '' for the folder itself, undefined if it is not in it. */
export function below(folder: string, path: string, ignoreCase: boolean): string | undefined {
  const { length } = folder;
  const cut = folder.endsWith('/') ? length : length + 1;
  if (path.length !== length && path[cut - 1] !== '/') return undefined;
  const same = path.startsWith(folder) || (ignoreCase && path.slice(0, length).toLowerCase() === folder.toLowerCase());
  return same ? path.slice(cut) : undefined;
}

export function childOf(folder: string, name: string): string {
  return folder.endsWith('/') ? folder + name : `${folder}/${name}`;
}
