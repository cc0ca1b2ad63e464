// Git stops at a file that it cannot read, so `git add -A` would fail beside a hidden `.env`. These settings make it
// ignore such a file if it is untracked, and judge it by its size and time if it is tracked.
import { createHash } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { attempt } from '../../common/errors';
import { containsPath, realPath } from '../../common/paths';
import { permissionAt, type Confinement } from '../confinement';
import { readRealFile } from './links';
import type { Repository } from './repositories';

const asGlob = (path: string): string => path.replace(/[*?[\\ ]/g, '\\$&').replaceAll('\n', '?');

/** Named by its text, so that a file never changes under a command that is running. */
function store(text: string, folder: string): string {
  const file = join(folder, createHash('sha256').update(text).digest('hex').slice(0, 16));
  if (!existsSync(file)) writeFileSync(file, text);
  return file;
}

/** Writes the settings to a folder that the command can read, and returns keys and values for its environment. */
export function settingsForHiddenFiles(
  repositories: readonly Repository[],
  { paths }: Confinement,
  folder: string,
): [key: string, value: string][] {
  const hidden = [...paths].flatMap(([path, permission]) => (permission === 'hidden' ? path : []));
  return repositories.flatMap(({ top, gitFolder, excludesFile }): [string, string][] => {
    const lines = hidden.flatMap((path) => (containsPath(top, path) ? `/${asGlob(relative(top, path))}` : []));
    if (lines.length === 0) return [];
    const real = realPath(excludesFile);
    const isReadable = permissionAt(paths, real) !== 'hidden' && !/^\/(?:run|dev|proc)\//.test(real);
    const own = isReadable ? attempt(() => readRealFile(real).toString()) : '';
    const excludes = store([own ?? '', ...lines, ''].join('\n'), folder);
    const config = store(
      `[core]\ncheckStat = minimal\ntrustCtime = false\nexcludesFile = ${JSON.stringify(excludes)}\n`,
      folder,
    );
    return [[`includeIf.gitdir:${asGlob(gitFolder)}.path`, config]];
  });
}
