// The folders of a monorepo that may be packages of their own.
import { posix } from 'node:path';
import { objectAt } from '../../../common/collections';
import { nameMatcher } from '../../../policy/paths/globs';
import type { Folder } from './folder';

export const MAX_FOLDERS = 2000;
const MAX_DEPTH = 4;
const MAX_GLOBS = 200;

const INSTALLED = /^(\..*|node_modules|vendor|venv|target|dist|build|out|third[_-]party)$/;
/** Their tasks are not the project's, unless it lists them as its workspaces. */
const SAMPLES = /^(tests?|testdata|fixtures?|examples?|samples?|templates?)$/;
const HOLDS_PACKAGES = /^(apps|packages|services|libs|crates|modules|src)$/;

function workspaceGlobs(root: Folder): string[] {
  const lists = [
    objectAt(root.json('package.json')).workspaces,
    objectAt(root.json('package.json'), 'workspaces').packages,
    objectAt(root.yaml('pnpm-workspace.yaml')).packages,
    objectAt(root.json(root.find('deno.jsonc') ?? 'deno.json')).workspace,
  ];
  return lists.flat().filter((glob) => typeof glob === 'string');
}

function matcherOf(globs: readonly string[]): (path: string) => boolean {
  const tests = globs
    .slice(0, MAX_GLOBS)
    .map((glob) => nameMatcher(posix.join(glob, '.').replace(/\/$/, ''), { dot: false, nobrace: true }));
  return (path) => tests.some((test) => test(path));
}

/** The listed workspaces, and the folders where packages usually are. Nearest first. */
export function packageFolders(root: Folder): { folders: Folder[]; isWhole: boolean } {
  const globs = workspaceGlobs(root);
  const isListed = matcherOf(globs.filter((glob) => !glob.startsWith('!')));
  const isExcluded = matcherOf(globs.flatMap((glob) => (glob.startsWith('!') ? glob.slice(1) : [])));
  const isUsual = (path: string): boolean => {
    const [first = '', ...rest] = path.split('/');
    return rest.length === 0 ? !SAMPLES.test(first) : rest.length === 1 && HOLDS_PACKAGES.test(first);
  };
  let level = [root];
  const seen: Folder[] = [];
  for (let depth = 0; depth < (globs.length > 0 ? MAX_DEPTH : 2) && seen.length <= MAX_FOLDERS; depth++) {
    const below = level.flatMap((folder) => folder.subfolders());
    level = below.filter(({ path }) => !INSTALLED.test(posix.basename(path))).slice(0, MAX_FOLDERS + 1 - seen.length);
    seen.push(...level);
  }
  const folders = seen.filter(({ path }) => (isListed(path) || isUsual(path)) && !isExcluded(path));
  return { folders, isWhole: seen.length <= MAX_FOLDERS };
}
