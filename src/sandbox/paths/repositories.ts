// Git's own folders, and the files in and around them that can make git run a program.
import { basename, dirname, isAbsolute, join } from 'node:path';
import { attempt } from '../../common/errors';
import { readRegularFile } from '../../common/files';
import { containsPath, realParentPath, realPath, selfAndParents } from '../../common/paths';
import { disk } from '../../policy/paths/disk';
import { git, whileUnchanged } from './git';
import { readGitConfig, userConfigFiles, userGitFolder } from './git-config';
import { namesIn } from './listing';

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
  /** The checkouts in which `git status` here runs git too. */
  readonly submodules: readonly string[];
  /** The user's own list of ignored names. */
  readonly excludesFile: string;
}

const CONFIGURING = ['config', 'config.worktree', 'hooks', 'commondir', 'gitdir'];
const MAX_POINTER_BYTES = 4096;
const MAX_MODULE_DEPTH = 12;
/** Leaves room below the longest path that the system takes. */
const MAX_PATH_BYTES = 900;

/** As in git, only the line's end is left out. */
export const textIn = (file: string): string | undefined =>
  attempt(() =>
    readRegularFile(file, MAX_POINTER_BYTES)
      .toString()
      .replace(/[\r\n]+$/, ''),
  );

/** Where a file that holds a path leads. */
export function pointedTo(file: string): string | undefined {
  const text = textIn(file)?.replace(/^gitdir: |\0.*/gs, '');
  // Not `resolve`, which would take a `..` before the link in front of it.
  return text ? realPath(isAbsolute(text) ? text : `${dirname(file)}/${text}`) : undefined;
}

const submodulesIn = whileUnchanged(async (index) => {
  const options = [`--git-dir=${dirname(index)}`, '--work-tree=/', '-c', 'core.fsmonitor=false'];
  const entries = await git([...options, 'ls-files', '--stage', '-z']);
  return [...`\0${entries}`.matchAll(/\0(?:16)\d{4} [^\t]*\t([^\0]*)/g)].map(([, path = '']) => path);
}, []);

/** A path that is not UTF-8, or that is very long, names nothing here, though git can follow it. */
const isOutOfReach = (path: string): boolean => path.includes('\uFFFD') || Buffer.byteLength(path) > MAX_PATH_BYTES;

const isGitFolder = (folder: string): boolean => disk.typeOf(join(folder, 'HEAD')) !== undefined;

/** A git folder with those of its worktrees and submodules. */
function gitFoldersIn(folder: string): string[] {
  const children = (parent: string): string[] => namesIn(parent).map((name) => join(parent, name));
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
  const index = join(gitFolder, 'index');
  const [config, listed] = await Promise.all([
    readGitConfig([...userConfigFiles(home), ...own], home),
    submodulesIn(index),
  ]);
  const submodules = listed.map((each) => join(top, each));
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
      ...(submodules.some(isOutOfReach) ? [index] : []),
    ],
    named: [
      ...hookFolders.slice(1).filter((folder) => !containsPath(folder, top)),
      ...linkedHooks.map(realParentPath),
      ...config.files.filter((file) => !own.includes(file)),
    ],
    submodules,
    excludesFile: config.paths('core.excludesfile', top).at(-1) ?? join(userGitFolder(home), 'ignore'),
  };
}

/** The `.git` of the checkout that holds a workspace folder, unless that is the home folder's. */
export function dotGitOf(folder: string, home: string): string | undefined {
  const top = selfAndParents(folder).find((each) => disk.typeOf(join(each, '.git')));
  if (top === undefined || containsPath(top, home)) return undefined;
  const dotGit = join(top, '.git');
  if (top === folder) return dotGit;
  // Above the workspace a command may have made it, to get another repository mounted.
  if (disk.typeOf(dotGit) === 'folder') return disk.typeOf(join(dotGit, 'commondir')) ? undefined : dotGit;
  const record = pointedTo(dotGit) ?? top;
  const isListed = pointedTo(join(record, 'commondir')) === dirname(dirname(record));
  return isListed && pointedTo(join(record, 'gitdir')) === dotGit ? dotGit : undefined;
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
