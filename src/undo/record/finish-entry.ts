import { rm } from 'node:fs/promises';
import { capture } from './capture';
import { compare, type Comparison } from './compare';
import { isSameVersion, type Snapshot, type UndoEntry } from '../store/format';
import type { SnapshotHost } from '../host';
import { blockingParent, rawPathOf, textOf } from '../store/name';
import { omissionNotes } from './omissions';
import { onlyCopiesAtEnd } from './only-copies';
import { takeSnapshot } from './snapshot';
import type { Store } from '../store/store';
import { tempNamer } from '../restore/write';

type Changes = Pick<Comparison, 'changes' | 'lost'>;

async function changesOfCommand(host: SnapshotHost, store: Store, before: Snapshot, started: number): Promise<Changes> {
  const { changes, lost, replaced } = await compare(store, before, await takeSnapshot(host, store), started);
  const { versions } = await capture(host, store, replaced.keys(), { replacements: true });
  for (const [name, after] of versions) {
    changes.push({ name, before: replaced.get(name) ?? null, after });
    lost.delete(name);
  }
  return { changes, lost };
}

async function changesOfEdit(host: SnapshotHost, store: Store, entry: UndoEntry): Promise<Changes> {
  const names = entry.changes.map(({ name }) => name);
  const { versions, omitted } = await capture(host, store, names, { replacements: true });
  const changes = entry.changes.flatMap((change) => {
    const after = versions.get(change.name);
    // Until now `after` is what the disk held, which differs from `before` if the editor had unsaved text.
    return after === undefined || isSameVersion(after, change.after) || isSameVersion(after, change.before)
      ? []
      : [{ ...change, after }];
  });
  return { changes, lost: omitted };
}

/** The entry as it would be if its action ended now. The store must be locked. */
export async function finishEntry(host: SnapshotHost, store: Store, entry: UndoEntry): Promise<UndoEntry> {
  const { snapshot, started } = entry;
  const { changes, lost } = await (snapshot
    ? changesOfCommand(host, store, snapshot, started)
    : changesOfEdit(host, store, entry));
  const notes = [...new Set([...entry.notes, ...omissionNotes(lost, textOf)])];
  const copies = onlyCopiesAtEnd(store.folder, entry, changes);
  return { ...entry, ...copies, snapshot: undefined, ended: Date.now(), changes, notes };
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
  for (const scratch of new Set(entry.changes.map(({ name }) => name).map(tempNamer(entry.id)))) {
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
