// Where a checkout keeps git's own files. They are read from the disk, since a decision must not run a program.
import { childOf } from './path';
import type { PathResolver } from './resolver';

const MAX_TEXT_BYTES = 1024 * 1024;

/** The folder, and then each one above it. */
export function foldersUpFrom(folder: string, resolver: PathResolver): string[] {
  const above = resolver.resolve('..', folder) ?? folder;
  return above === folder ? [folder] : [folder, ...foldersUpFrom(above, resolver)];
}

/** The text of one of git's small files. Empty if it cannot be read. */
export function gitText(path: string, resolver: PathResolver): string {
  return resolver.read(path, MAX_TEXT_BYTES)?.toString().trim() ?? '';
}

/** The folder with a checkout's index and HEAD. In a worktree or a submodule, .git is a file that says where it is. */
export function gitFolderOf(top: string, resolver: PathResolver): string {
  const dotGit = childOf(top, '.git');
  const pointer = resolver.isFolder(dotGit) ? '' : gitText(dotGit, resolver).replace(/^gitdir:\s*/, '');
  return resolver.resolve(pointer || '.git', top) ?? dotGit;
}

/** The folder with a checkout's configuration. A worktree shares its main checkout's. */
export function commonFolderOf(top: string, resolver: PathResolver): string {
  const own = gitFolderOf(top, resolver);
  return resolver.resolve(gitText(childOf(own, 'commondir'), resolver) || '.', own) ?? own;
}
