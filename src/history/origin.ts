import { existsSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { attempt } from '../common/errors';
import { readRegularFile } from '../common/files';
import { selfAndParents } from '../common/paths';
import type { ActionRecord } from '../gate/record';
import type { LogEntry } from './entry';

const MAX_POINTER_BYTES = 4096;

let identity: Pick<LogEntry, 'user' | 'machine'> | undefined;

/** Reads git's files, since starting git for each call would be slow. */
function branchAt(folder: string): string | undefined {
  const text = (file: string): string =>
    attempt(() => readRegularFile(file, MAX_POINTER_BYTES).toString().trim()) ?? '';
  const top = selfAndParents(folder).find((each) => existsSync(join(each, '.git')));
  if (top === undefined) return undefined;
  // In a worktree or a submodule, .git is a file that names the folder.
  const records = resolve(top, text(join(top, '.git')).replace(/^gitdir: */, '') || '.git');
  // A repository that keeps its references in tables has `.invalid` here.
  return /^ref: refs\/heads\/(?!\.invalid$)(.+)/.exec(text(join(records, 'HEAD')))?.[1];
}

/** Who made a call, on which machine and on which branch. */
export function originOf({ action, folder }: ActionRecord): Pick<LogEntry, 'user' | 'machine' | 'branch'> {
  // A container can run as a user who has no name.
  identity ??= { user: attempt(() => userInfo().username) ?? process.getuid?.().toString(), machine: hostname() };
  const cwd = action.cwd ?? folder;
  const [path] = 'paths' in action ? action.paths : [];
  // A file may be in another worktree than the agent's own folder.
  const ofFile = cwd && path && path.length <= MAX_POINTER_BYTES ? branchAt(dirname(resolve(cwd, path))) : undefined;
  return { ...identity, branch: ofFile ?? (cwd ? branchAt(cwd) : undefined) };
}
