import { homedir } from 'node:os';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Site } from './tool';

const URI = /^[a-z][\w+.-]+:(\/\/[^/]*)?(\/[^?#]*)/i;

/** The file that a URI names. The editor's own schemes, such as `vscode-remote:`, hold a path just as `file:` does. */
export function pathOfUri(uri: string): string {
  const [, host = '', path] = URI.exec(uri) ?? [];
  if (path === undefined) return fileURLToPath(uri);
  const isShare = process.platform === 'win32' && /^file:/i.test(uri);
  return fileURLToPath(`file:${isShare ? host || '//' : '//'}${path}`);
}

/** A path as the host will read it. It stays relative, and keeps its `..`, for the policy to judge. */
export function pathOf(written: string, site: Site): string {
  const path = written.trim();
  if (site.inEditor && URI.test(path)) return pathOfUri(path);
  return /^~($|[\\/])/.test(path) ? homedir() + path.slice(1) : path;
}

export function absolute(path: string, site: Site): string {
  if (isAbsolute(path)) return resolve(path);
  if (site.cwd === undefined) throw new Error(`"${path}" is relative, and the working folder is not known`);
  return resolve(site.cwd, path);
}

/** Matches the paths whose part below `folder`, written with `/`, fits the pattern. */
export function below(folder: string, pattern: RegExp): (path: string) => boolean {
  return (path) => pattern.test(relative(folder, path).split(sep).join('/'));
}
