import { resolve } from 'node:path';
import { containsPath, realPath, realParentPath } from '../../common/paths';
import { isEdit, type Action, type CommandAction } from '../../policy/action';
import { effectsOf, type Effects, type PartEffects, type Write } from '../../policy/commands/effects';
import { gitCallOf, irreversibleIn } from '../risk/git-command';
import type { SnapshotHost } from '../host';
import { leftAlone } from '../restore/notes';

/** Where an action can change files. */
export interface Reach {
  /** Real paths of workspace folders and worktrees, each with the real paths in it that the action names. */
  readonly folders: Map<string, string[]>;
  readonly parts: readonly PartEffects[];
  /** False when some of the command could not be read. */
  readonly complete: boolean;
  /** Whole sentences on what Undo cannot take back. */
  readonly notes: string[];
}

/** The innermost workspace folder, or worktree of one, that holds a real path. */
export function folderFinder(host: SnapshotHost): (path: string) => string | undefined {
  const { files } = host.context();
  const folders = host
    .folders()
    .flatMap((folder) => [folder, ...files.worktrees(folder)])
    .map(realPath)
    .sort((a, b) => b.length - a.length);
  return (path) => folders.find((folder) => containsPath(folder, path));
}

function reachOfPaths(host: SnapshotHost, paths: readonly string[], workedIn: readonly string[]): Reach {
  const folderOf = folderFinder(host);
  const folders = new Map<string, string[]>();
  const outside: string[] = [];
  for (const folder of workedIn.map(realPath).map(folderOf)) if (folder) folders.set(folder, []);
  for (const path of new Set(paths)) {
    const folder = folderOf(path);
    if (!folder) outside.push(path);
    else if (folders.has(folder)) folders.get(folder)?.push(path);
    else folders.set(folder, [path]);
  }
  return { folders, parts: [], complete: true, notes: leftAlone(outside.map((path) => [path, 'outside'])) };
}

/** Removing a link removes only the link; writing to one changes what it points to. */
export function targetOf({ path, how }: Write): string[] {
  if (path === null) return [];
  return [how === 'remove' ? realParentPath(path) : realPath(path)];
}

function reachOfCommand(
  host: SnapshotHost,
  action: CommandAction,
  folder: string | undefined,
  effects?: Effects,
): Reach | undefined {
  const { readOnly, complete, parts } = effects ?? effectsOf(action, host.policyAt(folder), host.context());
  if (readOnly) return undefined;
  const workedIn = [action.cwd, ...parts.map((part) => gitCallOf(part)?.cwd ?? part.cwd)].filter(
    (cwd) => typeof cwd === 'string',
  );
  const paths = parts.flatMap(({ writes }) => writes.flatMap(targetOf));
  const reach = reachOfPaths(host, paths, folder === undefined ? workedIn : [folder, ...workedIn]);
  const folderOf = folderFinder(host);
  const away = new Set(workedIn.filter((cwd) => !folderOf(realPath(cwd))));
  const notes = [
    ...reach.notes,
    ...[...away].map((cwd) => `Undo does not reach ${cwd}, where this runs: it is outside the workspace.`),
    ...parts.flatMap(irreversibleIn),
  ];
  return { ...reach, parts, complete, notes: [...new Set(notes)] };
}

/** Undefined for an action that changes no file. Without `effects`, a command is parsed again. */
export function reachOf(
  host: SnapshotHost,
  action: Action,
  folder: string | undefined,
  effects?: Effects,
): Reach | undefined {
  if (action.kind === 'command') return reachOfCommand(host, action, folder, effects);
  if (!isEdit(action)) return undefined;
  const paths = action.paths.map((path) => resolve(action.cwd ?? folder ?? '', path));
  // A tool may replace a link or write through it.
  const both = paths.flatMap((path) => [realParentPath(path), realPath(path)]);
  const reach = reachOfPaths(host, both, []);
  if (action.tool === 'vscode_renameSymbol')
    reach.notes.push('Undo does not cover the other files that use the symbol.');
  return reach;
}
