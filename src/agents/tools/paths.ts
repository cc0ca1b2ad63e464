import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { containsPath, realPath } from '../../common/paths';
import type { ToolContext } from './tool';

const URI = /^[a-z][\w+.-]+:(\/\/[^/]*)?(\/[^?#]*)/i;

/** The file that a URI names. The editor's own schemes, such as `vscode-remote:`, hold a path just as `file:` does. */
export function pathOfUri(uri: string): string {
  const [, host = '', path] = URI.exec(uri) ?? [];
  if (path === undefined) return fileURLToPath(uri);
  const isShare = process.platform === 'win32' && /^file:/i.test(uri);
  return fileURLToPath(`file:${isShare ? host || '//' : '//'}${path}`);
}

export function pathOrUri(written: string): string {
  return URI.test(written) ? pathOfUri(written) : written;
}

/** A path as the agent will read it. It stays relative, and keeps its `..`, for the policy to judge. */
export function pathOf(written: string, context: ToolContext): string {
  const path = context.normalizePath?.(written, context.cwd) ?? written;
  // One agent takes the space off and another keeps it, which makes " /../a" a different file.
  if (path !== path.trim()) throw new Error(`the path ${JSON.stringify(path)} starts or ends with white space`);
  return /^~($|[\\/])/.test(path) ? homedir() + path.slice(1) : path;
}

export function absolute(written: string, context: ToolContext): string {
  const path = pathOf(written, context);
  if (isAbsolute(path)) return resolve(path);
  if (context.cwd === undefined) throw new Error(`"${path}" is relative, and the working folder is not known`);
  return resolve(context.cwd, path);
}

/** Follows the links of as much of a path as exists. Gives nothing for a broken link. */
function followLinks(path: string): string | undefined {
  if (existsSync(path)) return realpathSync(path);
  if (lstatSync(path, { throwIfNoEntry: false }) || dirname(path) === path) return undefined;
  const parent = followLinks(dirname(path));
  return parent && join(parent, basename(path));
}

/** Tests a path relative to `folder`, with `/` between names. It must match both as written and with links followed. */
export function matchesBelow(folder: string, pattern: RegExp): (path: string) => boolean {
  return (path) => {
    const fits = (from?: string, to?: string): boolean =>
      from !== undefined && to !== undefined && pattern.test(relative(from, to).split(sep).join('/'));
    return fits(folder, path) && fits(followLinks(folder), followLinks(path));
  };
}

/** Whether a path, with its links followed, is in `root/names…`. None of the names may be a link. */
export function isReallyIn(root: string, names: readonly string[], path: string): boolean {
  const arePlain = names.every((name) => /^\w[\w.-]*$/.test(name));
  return arePlain && containsPath(join(realPath(root), ...names), realPath(path));
}
