// Git's own folders, and the files in and around them that can make git run a program.
import { basename, dirname, join, resolve } from 'node:path';
import { attempt } from '../../common/errors';
import { readRegularFile } from '../../common/files';
import { containsPath, realPath, selfAndParents } from '../../common/paths';
import { disk } from '../../policy/paths/disk';
import { readGitConfig, userConfigFiles, userGitFolder } from './git-config';

export interface Repository {
  /** The top of the checkout. */
  readonly top: string;
  /** The checkout's own git folder. */
  readonly gitFolder: string;
  /** The one that it shares with the repository's other worktrees. */
  readonly commonFolder: string;
  /** Its own files that no command may write. Some do not exist. */
  readonly protected: readonly string[];
  /** The same for the files that those name: included settings, and hooks elsewhere. */
  readonly named: readonly string[];
  /** The user's own list of ignored names. */
  readonly excludesFile: string;
}

const CONFIGURING = ['config', 'config.worktree', 'hooks', 'commondir', 'gitdir'];
const MAX_POINTER_BYTES = 4096;
const MAX_MODULE_DEPTH = 12;

export const textIn = (file: string): string | undefined =>
  attempt(() => readRegularFile(file, MAX_POINTER_BYTES).toString().trim());

/** Where a file that holds a path leads. */
export function pointedTo(file: string): string | undefined {
  const text = textIn(file);
  return text ? realPath(resolve(dirname(file), text.replace(/^gitdir: */, ''))) : undefined;
}

const isGitFolder = (folder: string): boolean => disk.typeOf(join(folder, 'HEAD')) !== undefined;

/** A git folder with those of its worktrees and submodules. */
function gitFoldersIn(folder: string): string[] {
  const children = (parent: string): string[] => disk.list(parent).map((name) => join(parent, name));
  const modules = (parent: string, depth: number): string[] =>
    children(parent).flatMap((child) => {
      if (disk.typeOf(child) !== 'folder' || depth > MAX_MODULE_DEPTH) return [];
      return isGitFolder(child) ? gitFoldersIn(child) : modules(child, depth + 1);
    });
  return [folder, ...children(join(folder, 'worktrees')), ...modules(join(folder, 'modules'), 0)];
}

/** `path` is a `.git`, or a bare repository. */
export async function repositoryAt(path: string, home: string): Promise<Repository> {
  const top = basename(path) === '.git' ? dirname(path) : path;
  const isFolder = disk.typeOf(path) === 'folder';
  const gitFolder = isFolder ? path : (pointedTo(path) ?? realPath(path));
  const commonFolder = pointedTo(join(gitFolder, 'commondir')) ?? gitFolder;
  const own = [join(commonFolder, 'config'), join(gitFolder, 'config.worktree')];
  const config = await readGitConfig([...userConfigFiles(home), ...own], home);
  const folders = new Set([gitFolder, ...gitFoldersIn(commonFolder)]);
  const links = [...folders]
    .flatMap((folder) => [folder, join(folder, 'worktrees'), join(folder, 'modules')])
    .filter((each) => disk.typeOf(each) === 'link');
  const hookFolders = [join(commonFolder, 'hooks'), ...config.paths('core.hookspath', top)];
  // A hook is often a link to a script in the checkout.
  const linkedHooks = hookFolders.flatMap((folder) =>
    (disk.entries?.(folder) ?? []).flatMap(({ name, type }) => (type === 'link' ? join(folder, name) : [])),
  );
  return {
    top,
    gitFolder,
    commonFolder,
    protected: [
      ...(isFolder ? [] : [path]),
      ...[...folders].flatMap((folder) => CONFIGURING.map((name) => join(folder, name))),
      ...links,
    ],
    named: [
      ...hookFolders.slice(1).filter((folder) => !containsPath(folder, top)),
      ...linkedHooks.map(realPath),
      ...config.files.filter((file) => !own.includes(file)),
    ],
    excludesFile: config.paths('core.excludesfile', top).at(-1) ?? join(userGitFolder(home), 'ignore'),
  };
}

/** The `.git` of the checkout that holds a workspace folder, unless that is the home folder's. */
export function dotGitOf(folder: string, home: string): string | undefined {
  const top = selfAndParents(folder).find((each) => disk.typeOf(join(each, '.git')));
  if (top === undefined || containsPath(top, home)) return undefined;
  const dotGit = join(top, '.git');
  if (top === folder || disk.typeOf(dotGit) === 'folder') return dotGit;
  // Above the workspace a command may have made the file, to get another repository mounted.
  return pointedTo(join(pointedTo(dotGit) ?? top, 'gitdir')) === dotGit ? dotGit : undefined;
}

/** The other worktrees of a folder's repository. Each must point back at it, since a command can add records. */
export function worktreesOf(folder: string): string[] {
  const commonOf = (top: string): string => {
    const gitFolder = pointedTo(join(top, '.git')) ?? join(top, '.git');
    return pointedTo(join(gitFolder, 'commondir')) ?? gitFolder;
  };
  return disk
    .worktrees(folder)
    .map(realPath)
    .filter((worktree) => commonOf(worktree) === commonOf(folder));
}
