import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { depthIn, realPath } from '../common/paths';
import { readText } from './json';
import type { Registration } from './registry';

/** The same place in the repository's main folder, for a path in a git worktree. Any other path is kept. */
function inRepository(path: string): string {
  let top = path;
  while (!existsSync(join(top, '.git'))) {
    if (dirname(top) === top) return path;
    top = dirname(top);
  }
  const link = /^gitdir: (.+)/.exec(readText(join(top, '.git')) ?? '')?.[1];
  // A submodule has a link too, but no commondir.
  const common = link && readText(resolve(top, link, 'commondir'))?.trim();
  if (!link || !common) return path;
  const repository = realPath(resolve(top, link, common));
  return join(basename(repository) === '.git' ? dirname(repository) : repository, relative(top, path));
}

/** The windows that have a folder holding `cwd`: the longest match first, then the one used last. */
export function windowsHolding(cwd: string, windows: readonly Registration[]): Registration[] {
  if (windows.length === 0) return [];
  const path = realPath(cwd);
  const mainPath = inRepository(path);
  // The half puts a window on the worktree itself before one on its repository.
  const distance = (folder: string): number =>
    Math.min(depthIn(folder, path), depthIn(inRepository(folder), mainPath) + 0.5);
  return windows
    .map((window) => ({ window, distance: Math.min(...window.folders.map(distance)) }))
    .filter((match) => match.distance < Infinity)
    .sort((a, b) => a.distance - b.distance || b.window.focusedAt - a.window.focusedAt)
    .map((match) => match.window);
}
