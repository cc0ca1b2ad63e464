import { randomUUID } from 'node:crypto';
import { messageOf } from '../../common/errors';
import { statInside, pathOf, type Name } from '../store/name';
import { capture } from '../record/capture';
import { isFolder, isSameVersion, newEntry, type FileChange, type UndoEntry } from '../store/format';
import type { SnapshotHost } from '../host';
import { isFolderItem, type UndoItem, type UndoPlan } from './plan';
import type { Store } from '../store/store';
import { put, remove, setFolderMode } from './write';

/** How many files' bytes are in memory at once. */
const BATCH = 32;

export interface Restored {
  /** The undo's own id, by which it can be undone. */
  readonly id: string;
  readonly done: readonly UndoItem[];
  readonly skipped: ReadonlyMap<UndoItem, string>;
}

async function applyChanges(
  store: Store,
  changes: readonly FileChange[],
  ctimes: ReadonlyMap<Name, number | undefined>,
): Promise<Map<Name, string>> {
  const { folder } = store;
  const failures = new Map<Name, string>();
  async function attempt({ name, before }: FileChange, write: () => Promise<void>): Promise<void> {
    try {
      const stats = statInside(folder, name);
      // What was written after the capture is in no snapshot, so it must stay.
      const isChanged = stats && !stats.isDirectory() && (isFolder(before) || stats.ctimeMs !== ctimes.get(name));
      if (isChanged) throw new Error('It changed during the undo.');
      await write();
    } catch (error) {
      const full = (error as NodeJS.ErrnoException).code === 'ENOTEMPTY';
      failures.set(name, full ? 'It is a folder that holds other files.' : messageOf(error));
    }
  }

  // Names are in order, so a folder comes before what it holds.
  for (const change of changes.filter(({ after }) => !after).reverse()) {
    await attempt(change, () => remove(folder, change.name));
  }
  const kept = changes.filter(({ after }) => after);
  for (let at = 0; at < kept.length; at += BATCH) {
    const batch = kept.slice(at, at + BATCH);
    const blobs = await store.blobs(batch.flatMap(({ after }) => after?.oid ?? []));
    for (const change of batch) {
      const { name, after } = change;
      if (after) await attempt(change, () => put(folder, name, after, after.oid ? blobs.get(after.oid) : undefined));
    }
  }
  for (const change of kept.reverse()) {
    const { name, after } = change;
    if (after && isFolder(after) && !failures.has(name))
      await attempt(change, () => setFolderMode(folder, name, after.mode));
  }
  return failures;
}

async function restoreIn(
  host: SnapshotHost,
  store: Store,
  undo: UndoEntry,
  plan: UndoPlan,
  items: UndoItem[],
  skipped: Map<UndoItem, string>,
): Promise<void> {
  const names = items.map(({ name }) => name);
  const { versions, ctimes } = await capture(host, store, names);
  const changes: FileChange[] = [];
  for (const item of items) {
    const before = versions.get(item.name);
    // A file with unsaved changes has just been saved, as the preview said it would be.
    if (before === undefined || !(isSameVersion(before, item.current) || item.warnings.includes('unsaved'))) {
      skipped.set(item, 'It changed after the preview.');
    } else changes.push({ name: item.name, before, after: item.wanted });
  }
  if (!changes.length) return;

  const entry = { ...undo, started: Date.now(), changes };
  store.save(entry);
  let failures;
  try {
    failures = await applyChanges(store, changes, ctimes);
  } catch (error) {
    store.save({ ...entry, ended: Date.now(), notes: ['This undo was cut short.'] });
    throw error;
  }
  for (const item of items) {
    const failure = failures.get(item.name);
    if (failure !== undefined) skipped.set(item, failure);
  }
  const chosen = new Set(items);
  const isLeft = (item: UndoItem): boolean => !isFolderItem(item) && (!chosen.has(item) || skipped.has(item));
  const unfinished = new Set(
    plan.items.filter((item) => item.store === store && isLeft(item)).flatMap(({ ids }) => ids),
  );
  const undoes = plan.entries.map(({ id }) => id).filter((id) => !unfinished.has(id));
  const made = changes.filter(({ name }) => !failures.has(name));
  await store.saveIfChanged({ ...entry, ended: Date.now(), reported: true, changes: made, undoes });
}

/**
 * Restores the chosen items of a plan. What it replaces is stored and written down first, so this can be undone too,
 * even if the window is killed half way.
 */
export async function restore(
  host: SnapshotHost,
  plan: UndoPlan,
  chosen: readonly UndoItem[],
  subject: string,
): Promise<Restored> {
  const id = randomUUID();
  const undo = newEntry(id, 'undo', subject);
  const skipped = new Map<UndoItem, string>();
  for (const item of chosen) {
    const path = pathOf(item.store.folder, item.name);
    if (!host.buffers.isUnsaved(path)) continue;
    if (!item.warnings.includes('unsaved')) skipped.set(item, 'It was edited after the preview.');
    else if (!(await host.buffers.save(path))) skipped.set(item, 'Its unsaved changes could not be saved first.');
  }
  const wanted = new Set(chosen);
  for (const store of new Set(chosen.map((item) => item.store))) {
    const items = plan.items.filter((item) => item.store === store && wanted.has(item) && !skipped.has(item));
    await store.locked(() => restoreIn(host, store, undo, plan, items, skipped));
  }
  return { id, done: chosen.filter((item) => !skipped.has(item)), skipped };
}
