import { dirname, join, resolve } from 'node:path';
import { readRegularFile } from '../../common/files';
import { fields, git, type GitOptions } from './git';
import { statOf, textOf, type RelativePath } from './name';

/** One of the user's own repositories. It is only ever read. */
export interface Repository {
  readonly top: string;
  readonly gitFolder: string;
}

export function readIfThere(path: string): string {
  return statOf(path)?.isFile() ? readRegularFile(path).toString() : '';
}

/** The innermost repository that holds the path. In a worktree or a submodule, `.git` is a file that points to it. */
export function repositoryOf(path: string): Repository | undefined {
  const link = /^gitdir: (.+)/.exec(readIfThere(join(path, '.git')))?.[1];
  const gitFolder = resolve(path, link ?? '.git');
  if (statOf(join(gitFolder, 'HEAD'))) return { top: path, gitFolder };
  return dirname(path) === path ? undefined : repositoryOf(dirname(path));
}

/** The path of the user's global ignore list, as git would find it in this repository. */
export async function globalIgnoreFile({ top, gitFolder }: Repository, home: string): Promise<string> {
  const query = ['-C', top, `--git-dir=${gitFolder}`, 'config', '-z', '--path', '--get', 'core.excludesFile'];
  // It fails if the key is not set, or the configuration is broken.
  const [configured] = await git(query, { home }).then(fields, () => []);
  if (configured !== undefined) return textOf(configured);
  return join(process.env.XDG_CONFIG_HOME || join(home, '.config'), 'git', 'ignore');
}

export type ReadOnlyGit = (args: readonly string[], options?: GitOptions) => Promise<RelativePath[]>;

/**
 * Git in a repository, with every program switched off that `status`, `ls-files` and `ls-tree` could be configured to
 * run. Submodules have configuration of their own, so `status` must be told to ignore them.
 */
export async function readOnlyGit(repository: Repository, cwd: string, signal?: AbortSignal): Promise<ReadOnlyGit> {
  const { top, gitFolder } = repository;
  const place = ['-C', cwd, '--no-pager', `--git-dir=${gitFolder}`, `--work-tree=${top}`];
  const keys = await git([...place, 'config', '-z', '--name-only', '--get-regexp', '^filter\\.'], {
    mayFindNothing: true,
    signal,
  });
  const filters = fields(keys).map((key) => textOf(key).replace(/\.[^.]*$/, ''));
  const odd = filters.find((filter) => /[=\uFFFD]/.test(filter));
  if (odd) throw new Error(`The repository's ${odd} cannot be switched off, so it was not read.`);
  const settings = [
    'core.fsmonitor=',
    'core.hooksPath=/dev/null',
    ...filters.flatMap((filter) => ['clean', 'smudge', 'process', 'required'].map((key) => `${filter}.${key}=`)),
  ].flatMap((setting) => ['-c', setting]);
  return async (args, options) => fields(await git([...place, ...settings, ...args], { ...options, signal }));
}
