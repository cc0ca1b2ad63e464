import { rm } from 'node:fs/promises';
import { capture } from './capture';
import { compare, type Comparison } from './compare';
import { isSameVersion, type FileChange, type UndoEntry } from '../store/format';
import type { SnapshotHost } from '../host';
import { blockingParent, rawPathOf, statOf, textOf, type Name } from '../store/name';
import { omissionNotes } from './omissions';
import { takeSnapshot } from './snapshot';
import type { Store } from '../store/store';
import { tempNameFor } from '../restore/write';

async function changesOf(host: SnapshotHost, store: Store, entry: UndoEntry): Promise<Comparison> {
  if (entry.snapshot) return compare(store, entry.snapshot, await takeSnapshot(host, store));
  const names = entry.changes.map(({ name }) => name);
  const { versions, omitted } = await capture(host, store, names);
  const changes = entry.changes.flatMap((change) => {
    const after = versions.get(change.name);
    // Until now `after` is what the disk held, which differs from `before` if the editor had unsaved text.
    return after === undefined || isSameVersion(after, change.after) || isSameVersion(after, change.before)
      ? []
      : [{ ...change, after }];
  });
  return { changes, lost: omitted };
}

/** Files that the command may have moved in from elsewhere. They are older than it, since a move keeps the mtime. */
function movedIn({ folder }: Store, { kind, started, removes }: UndoEntry, changes: readonly FileChange[]): Name[] {
  const kept = new Set(changes.map(({ before }) => before?.oid));
  const isOlder = (name: Name): boolean => (statOf(rawPathOf(folder, name))?.mtimeMs ?? Infinity) < started;
  const fresh = changes.filter(({ after }) => kind === 'command' && after?.oid && !kept.has(after.oid));
  // A file that was there already may just have been changed with its time kept.
  return fresh.flatMap(({ name, before }) => (removes || !before ? name : [])).filter(isOlder);
}

/** The entry as it would be if its action ended now. The store must be locked. */
export async function finishEntry(host: SnapshotHost, store: Store, entry: UndoEntry): Promise<UndoEntry> {
  const { changes, lost } = await changesOf(host, store, entry);
  const notes = [...entry.notes, ...omissionNotes(lost, textOf)];
  const arrived = movedIn(store, entry, changes);
  return { ...entry, snapshot: undefined, ended: Date.now(), changes, arrived, notes: [...new Set(notes)] };
}

export function isAbandoned({ ended, pid }: UndoEntry): boolean {
  if (ended !== undefined) return false;
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** An undo's entry is written before it touches a file, so one that was cut short lists all that it meant to do. */
async function finishInterruptedUndo({ folder }: Store, entry: UndoEntry): Promise<UndoEntry> {
  for (const scratch of new Set(entry.changes.map(({ name }) => tempNameFor(name)))) {
    if (!blockingParent(folder, scratch)) await rm(rawPathOf(folder, scratch), { force: true });
  }
  return { ...entry, ended: entry.started, undoes: [], notes: ['This undo was cut short.'] };
}

/** Ends the entries that a killed or reloaded window left open. The store must be locked. */
export async function finishAbandoned(host: SnapshotHost, store: Store): Promise<void> {
  for (const entry of (await store.entries()).entries.filter(isAbandoned)) {
    const finished =
      entry.kind === 'undo' ? await finishInterruptedUndo(store, entry) : await finishEntry(host, store, entry);
    await store.saveIfChanged(finished);
  }
}
