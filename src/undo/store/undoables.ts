import { count } from '../../common/text';
import { storesOf, type SnapshotHost } from '../host';
import type { FileChange, UndoEntry } from './format';

/** An action or an undo that can be undone. */
export interface Undoable {
  readonly id: string;
  readonly kind: UndoEntry['kind'];
  readonly agent: string;
  readonly run: string;
  readonly subject: string;
  readonly time: number;
  /** The files that it changed. Undefined until it ends. */
  readonly files: readonly string[] | undefined;
  readonly undone: boolean;
  /** Each folder that has a snapshot of it, with the changes that are known so far. */
  readonly places: readonly { readonly folder: string; readonly changes: readonly FileChange[] }[];
}

/** "2 files, undone" */
export function extentOf({ files, undone }: Undoable): string {
  const changed = files ? (files.length ? count(files.length, 'file') : 'folders only') : 'not ended yet';
  return undone ? `${changed}, undone` : changed;
}

/** Leaves out the folders. */
export function changedFiles(changes: readonly FileChange[]): string[] {
  return changes.filter(({ before, after }) => before?.oid ?? after?.oid).map(({ name }) => name);
}

/** The ids that are undone. An undo that was itself undone does not count. */
export function undoneAmong(entries: readonly UndoEntry[]): Set<string> {
  const undone = new Set<string>();
  for (const { id, undoes, reported } of entries.toReversed()) {
    if (reported && !undone.has(id)) for (const each of undoes) undone.add(each);
  }
  return undone;
}

/** What the stores hold, by default the window's, newest first. It takes no lock and writes nothing. */
export async function listUndoables(
  host: SnapshotHost,
  stores = storesOf(host),
): Promise<{ undoables: Undoable[]; problems: string[] }> {
  const byId = new Map<string, Undoable>();
  const problems: string[] = [];
  for (const store of stores) {
    const { entries, unreadable } = await store.entries();
    problems.push(...unreadable.map(({ message }) => message));
    const undone = undoneAmong(entries);
    for (const { id, kind, agent, run, subject, started, ended, changes } of entries) {
      if (ended !== undefined && !changes.length) continue;
      const other = byId.get(id);
      byId.set(id, {
        id,
        kind,
        agent,
        run,
        subject,
        time: started,
        files: ended === undefined ? undefined : [...(other?.files ?? []), ...changedFiles(changes)],
        undone: undone.has(id) && other?.undone !== false,
        places: [...(other?.places ?? []), { folder: store.folder, changes }],
      });
    }
  }
  return { undoables: [...byId.values()].sort((a, b) => b.time - a.time), problems };
}
