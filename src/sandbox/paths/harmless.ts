// The new protected paths that may stay. Each is looked at again for as long as its command could change it.
import { lstatSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { attempt } from '../../common/errors';
import { readRegularFile } from '../../common/files';
import { containsPath } from '../../common/paths';
import { disk } from '../../policy/paths/disk';
import { HARMLESS_KEYS } from '../../shell/programs/git/config';
import { settingsIn } from './git-config';
import { namesIn } from './listing';
import { pointedTo, textIn, type Repository } from './repositories';
import { isWatched, type WorkspaceContents } from './workspace';

export async function needsNoAnswer(path: string, now: WorkspaceContents, before: WorkspaceContents): Promise<boolean> {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  // An empty file configures nothing, and may be one that the person has just made.
  if (!stats || (stats.isFile() && stats.size === 0)) return true;
  return isCopyInWorktree(path, now, before) || isGitsOwn(path, now, before);
}

/** A new worktree has the project's own settings. */
function isCopyInWorktree(path: string, now: WorkspaceContents, before: WorkspaceContents): boolean {
  return now.repositories.some(({ top, commonFolder }) =>
    before.ownRepositories.some((own) => {
      if (own.commonFolder !== commonFolder || own.top === top || !containsPath(top, path)) return false;
      const original = join(own.top, relative(top, path));
      return before.protected.has(original) && basename(path) !== '.git' && hasNothingNew(path, original);
    }),
  );
}

function hasNothingNew(copy: string, original: string): boolean {
  const type = disk.typeOf(copy);
  if (type !== disk.typeOf(original)) return false;
  if (type === 'folder') return namesIn(copy).every((name) => hasNothingNew(join(copy, name), join(original, name)));
  return type === 'file' && attempt(() => readRegularFile(copy).equals(readRegularFile(original))) === true;
}

/** What `git init` and `git clone` write. */
const INITIAL_KEYS =
  /^(?:core\.(?:repositoryformatversion|bare|logallrefupdates|precomposeunicode|sparsecheckoutcone)|extensions\.(?:objectformat|refstorage|worktreeconfig)|remote\..+\.(?:url|fetch|tagopt|mirror|promisor|partialclonefilter)|submodule\.(?:active|.+\.(?:url|active)))$/;

/** Whether a new file of git's is one that git writes by itself, and that names no program and no other repository. */
async function isGitsOwn(
  path: string,
  { repositories }: WorkspaceContents,
  before: WorkspaceContents,
): Promise<boolean> {
  if (disk.typeOf(path) === 'link') return false;
  if (basename(path) === '.git') {
    const record = pointedTo(path) ?? '/';
    const isWorktreeOf = ({ top, commonFolder }: Repository): boolean =>
      top !== dirname(path) && dirname(record) === join(commonFolder, 'worktrees') && isWatched(commonFolder, before);
    return repositories.some(isWorktreeOf);
  }
  if (!repositories.some(({ commonFolder }) => containsPath(commonFolder, path))) return false;
  switch (basename(path)) {
    case 'config':
    case 'config.worktree':
      return (await settingsIn(path)).every(({ key }) => INITIAL_KEYS.test(key) || HARMLESS_KEYS.test(key));
    case 'hooks':
      return namesIn(path).every((name) => name.endsWith('.sample'));
    case 'info':
      return namesIn(path).every((name) => name === 'exclude');
    case 'gitdir':
      return true;
    case 'commondir':
      return basename(dirname(dirname(path))) === 'worktrees' && textIn(path) === '../..';
    default:
      return false;
  }
}
