import { resolve } from 'node:path';
import { getOrSet } from '../../common/collections';
import { containsPath, realPath, realParentPath } from '../../common/paths';
import { foldersOf, type SnapshotHost } from '../host';
import { isEdit, type Action, type EditAction } from '../../policy/action';
import { effectsOf, type Effects, type PartEffects, type Write } from '../../policy/commands/effects';
import { gitCallOf, irreversibleIn } from '../risk/git-command';
import { omissionNotes } from './omissions';

/** Where an action can change files. */
export interface AffectedPaths {
  /** Real paths of workspace folders and worktrees, each with the real paths in it that the action names. */
  readonly folders: Map<string, string[]>;
  readonly parts: readonly PartEffects[];
  /** Real paths that it is known to use so, wherever they are. */
  readonly reads: ReadonlySet<string>;
  readonly removes: ReadonlySet<string>;
  readonly overwrites: ReadonlySet<string>;
  /** False when some of the command could not be read. */
  readonly complete: boolean;
  /** Whole sentences on what Undo cannot take back. */
  readonly notes: string[];
}

/** The innermost workspace folder, or worktree of one, that holds a real path. */
export function folderFinder(host: SnapshotHost): (path: string) => string | undefined {
  const folders = foldersOf(host).sort((a, b) => b.length - a.length);
  return (path) => folders.find((folder) => containsPath(folder, path));
}

function groupByFolder(host: SnapshotHost, paths: readonly string[], workedIn: readonly string[]): AffectedPaths {
  const folderOf = folderFinder(host);
  const folders = new Map<string, string[]>();
  const outside: string[] = [];
  for (const folder of workedIn.map(realPath).map(folderOf)) if (folder) folders.set(folder, []);
  for (const path of new Set(paths)) {
    const folder = folderOf(path);
    if (folder) getOrSet(folders, folder, () => []).push(path);
    else outside.push(path);
  }
  const notes = omissionNotes(outside.map((path) => [path, 'outside']));
  return { folders, parts: [], reads: new Set(), removes: new Set(), overwrites: new Set(), complete: true, notes };
}

/** Removing a link removes only the link; writing to one changes what it points to. */
export function targetOf({ path, how }: Write): string[] {
  if (path === null) return [];
  return [how === 'remove' ? realParentPath(path) : realPath(path)];
}

/**
 * Undefined for an action that changes no file. Without `effects`, a command is parsed again. A `sandboxed` command is
 * allowed whatever it does, so it affects every folder that it can write.
 */
export function affectedPathsOf(
  host: SnapshotHost,
  action: Action,
  folder: string | undefined,
  effects?: Effects,
  sandboxed = false,
): AffectedPaths | undefined {
  if (isEdit(action)) return affectedByEdit(host, action, folder);
  if (action.kind !== 'command') return undefined;
  const { readOnly, complete, parts } = effects ?? effectsOf(action, host.policyAt(folder), host.context());
  if (readOnly) return undefined;
  const workedIn = [action.cwd, ...parts.map((part) => gitCallOf(part)?.cwd ?? part.cwd)].filter(
    (cwd) => typeof cwd === 'string',
  );
  const paths = parts.flatMap(({ writes }) => writes.flatMap(targetOf));
  const own = [...(folder === undefined ? [] : [folder]), ...(sandboxed ? foldersOf(host) : [])];
  const affected = groupByFolder(host, paths, [...own, ...workedIn]);
  const folderOf = folderFinder(host);
  const away = new Set(workedIn.filter((cwd) => !folderOf(realPath(cwd))));
  const notes = [
    ...affected.notes,
    ...[...away].map((cwd) => `Undo does not cover ${cwd}, where this runs: it is outside the workspace.`),
    ...parts.flatMap(irreversibleIn),
  ];
  const writes = parts.flatMap((part) => part.writes);
  const targets = (how: Write['how']): Set<string> =>
    new Set(writes.filter((each) => each.how === how).flatMap(targetOf));
  const reads = new Set(parts.flatMap((part) => part.reads).map(realPath));
  const uses = { reads, removes: targets('remove'), overwrites: targets('overwrite') };
  return { ...affected, ...uses, parts, complete, notes: [...new Set(notes)] };
}

function affectedByEdit(host: SnapshotHost, action: EditAction, folder: string | undefined): AffectedPaths {
  const paths = action.paths.map((path) => resolve(action.cwd ?? folder ?? '', path));
  // A tool may replace a link or write through it.
  const both = paths.flatMap((path) => [realParentPath(path), realPath(path)]);
  const affected = groupByFolder(host, both, []);
  if (action.tool === 'vscode_renameSymbol')
    affected.notes.push('Undo does not cover the other files that use the symbol.');
  // A patch can move a file.
  return { ...affected, reads: new Set(both) };
}
