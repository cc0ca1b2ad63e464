import { rm } from 'node:fs/promises';
import { capture } from './capture';
import { compare } from './compare';
import { same, type FileChange, type UndoEntry, type Omission } from '../store/format';
import type { SnapshotHost } from '../host';
import { obstacleTo, onDisk, statOf, textOf, type Name } from '../store/name';
import { leftAlone } from '../restore/notes';
import { omitterOf } from './omit';
import { takeSnapshot } from './snapshot';
import type { Store } from '../store/store';
import { scratchNameFor } from '../restore/write';

async function changesOf(
  host: SnapshotHost,
  store: Store,
  entry: UndoEntry,
): Promise<{ changes: FileChange[]; lost: Map<Name, Omission> }> {
  const omitter = omitterOf(host, store.folder);
  if (entry.snapshot)
    return compare(store, entry.snapshot, await takeSnapshot(store, omitter, host.bounds().megabytes));
  const names = entry.changes.map(({ name }) => name);
  const { versions, omitted } = await capture(store, omitter, names);
  const changes = entry.changes.flatMap((change) => {
    const after = versions.get(change.name);
    // Until now `after` is what the disk held, which differs from `before` if the editor had unsaved text.
    return after === undefined || same(after, change.after) || same(after, change.before) ? [] : [{ ...change, after }];
  });
  return { changes, lost: omitted };
}

/** A move keeps a file's time, whichever program or script makes it. */
function arrivedIn({ folder }: Store, { kind, started, removes }: UndoEntry, changes: readonly FileChange[]): Name[] {
  const kept = new Set(changes.map(({ before }) => before?.oid));
  const isOlder = (name: Name): boolean => (statOf(onDisk(folder, name))?.mtimeMs ?? Infinity) < started;
  const fresh = changes.filter(({ after }) => kind === 'command' && after?.oid && !kept.has(after.oid));
  // A file that was there already may just have been changed with its time kept.
  return fresh.flatMap(({ name, before }) => (removes || !before ? name : [])).filter(isOlder);
}

/** An open entry as it would be if its action ended now. The store must be locked. */
export async function ended(host: SnapshotHost, store: Store, entry: UndoEntry): Promise<UndoEntry> {
  const { changes, lost } = await changesOf(host, store, entry);
  const notes = [...entry.notes, ...leftAlone([...lost].map(([name, why]) => [textOf(name), why]))];
  const arrived = arrivedIn(store, entry, changes);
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
async function cutShort({ folder }: Store, entry: UndoEntry): Promise<UndoEntry> {
  for (const scratch of new Set(entry.changes.map(({ name }) => scratchNameFor(name)))) {
    if (!obstacleTo(folder, scratch)) await rm(onDisk(folder, scratch), { force: true });
  }
  return { ...entry, ended: entry.started, undoes: [], notes: ['This undo was cut short.'] };
}

/** Ends the entries that a killed or reloaded window left open. The store must be locked. */
export async function closeAbandoned(host: SnapshotHost, store: Store): Promise<void> {
  for (const entry of (await store.entries()).entries.filter(isAbandoned)) {
    const whole = entry.kind === 'undo' ? await cutShort(store, entry) : await ended(host, store, entry);
    if (whole.changes.length) store.save(whole);
    else await store.forget(whole);
  }
}
