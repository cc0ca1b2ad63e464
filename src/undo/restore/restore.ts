import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { messageOf } from '../../common/errors';
import { forEachYielding } from '../../common/yielding';
import { parentsOf, pathOf, rawPathOf, statOf, type RelativePath } from '../store/name';
import { capture } from '../record/capture';
import { isFolder, isSameVersion, newEntry, type FileChange, type UndoEntry } from '../store/format';
import type { SnapshotHost } from '../host';
import { isFolderItem, type UndoItem, type UndoPlan } from './plan';
import { blobId, type Store } from '../store/store';
import { CHANGED_DURING_UNDO, placeOf, put, remove, setFolderMode, tempNamer, type Place } from './write';

/** How many files are written before the window's other work gets a turn. */
const FILES_PER_TURN = 32;
const NEW_FOLDER_MODE = 0o40755;
const CHANGED = 'It changed after the preview.';

export interface Restored {
  /** The undo's own id, by which it can be undone. */
  readonly id: string;
  readonly done: readonly UndoItem[];
  readonly skipped: ReadonlyMap<UndoItem, string>;
}

/** Is told the share of the files that is done, from 0 to 1. */
export type Progress = (share: number) => void;

async function applyChanges(
  store: Store,
  { id, changes }: UndoEntry,
  ctimes: ReadonlyMap<RelativePath, number | undefined>,
  progress: Progress,
): Promise<Map<RelativePath, string>> {
  const { folder } = store;
  const failures = new Map<RelativePath, string>();
  function attempt({ name, before }: FileChange, write: (place: Place) => void): void {
    try {
      const place = placeOf(folder, name);
      const stats = place.there;
      // What was written after the capture is in no snapshot, so it must stay.
      const isChanged = stats && !stats.isDirectory() && (isFolder(before) || stats.ctimeMs !== ctimes.get(name));
      if (isChanged) throw new Error(CHANGED_DURING_UNDO);
      write(place);
    } catch (error) {
      const full = (error as NodeJS.ErrnoException).code === 'ENOTEMPTY';
      failures.set(name, full ? 'It is a folder that holds other files.' : messageOf(error));
    }
  }
  let done = 0;

  // Names are in order, so a folder comes before what it holds.
  await forEachYielding(changes.filter(({ after }) => !after).reverse(), (change) => {
    attempt(change, remove);
    progress(++done / changes.length);
  });
  const kept = changes.filter(({ after }) => after);
  const tempName = tempNamer(id);
  for await (const [change, blobs] of store.withBlobs(kept, ({ after }) => (after?.oid ? [after.oid] : []))) {
    const { name, after } = change;
    const [bytes] = blobs.values();
    if (after?.oid && !bytes) throw new Error(`The snapshot is no longer in ${store.path}.`);
    if (after) attempt(change, (place) => put(place, tempName(name), after, bytes));
    progress(++done / changes.length);
    if (done % FILES_PER_TURN === 0) await setImmediate();
  }
  // Only a folder that its owner cannot fully use was made with another mode.
  await forEachYielding(kept.reverse(), (change) => {
    const { name, after } = change;
    if (after && isFolder(after) && (after.mode & 0o700) !== 0o700 && !failures.has(name))
      attempt(change, (place) => setFolderMode(place, after.mode));
  });
  return failures;
}

/** Adds the folders that have to be made for the changes, so that undoing the undo removes them again. */
function withNewFolders(folder: string, changes: readonly FileChange[]): FileChange[] {
  const listed = new Set(changes.map(({ name }) => name));
  const parents = new Set(changes.flatMap(({ name, after }) => (after ? parentsOf(name) : [])));
  const missing = [...parents].filter((name) => !listed.has(name) && !statOf(rawPathOf(folder, name)));
  const made = missing.map((name) => ({ name, before: null, after: { mode: NEW_FOLDER_MODE } }));
  return [...made, ...changes].sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** Saves a file's unsaved text, so that it is stored like any other. Returns why the file must be left alone, if so. */
async function saveFirst(host: SnapshotHost, { store, name, current, unsaved }: UndoItem): Promise<string | undefined> {
  const path = pathOf(store.folder, name);
  const typed = await host.buffers.unsaved(path);
  if (typed && !(unsaved && Buffer.compare(typed, unsaved) === 0)) return 'It was edited after the preview.';
  const { versions } = await store.locked(() => capture(host, store, [name], { replacements: true }));
  const saved = versions.get(name);
  // Auto Save may have saved the text that the preview showed.
  const isAsShown = typed
    ? saved !== undefined && isSameVersion(saved, current)
    : unsaved && saved?.oid === blobId(unsaved);
  if (!isAsShown) return CHANGED;
  return !typed || (await host.buffers.save(path)) ? undefined : 'Its unsaved changes could not be saved first.';
}

async function restoreIn(
  host: SnapshotHost,
  store: Store,
  undo: UndoEntry,
  plan: UndoPlan,
  items: UndoItem[],
  skipped: Map<UndoItem, string>,
  progress: Progress,
): Promise<void> {
  const names = items.map(({ name }) => name);
  const { versions, ctimes } = await capture(host, store, names, { replacements: true });
  const changes: FileChange[] = [];
  for (const item of items) {
    const before = versions.get(item.name);
    // A file with unsaved changes has just been saved, as the preview said it would be.
    if (before === undefined || !(isSameVersion(before, item.current) || item.unsaved)) {
      skipped.set(item, CHANGED);
      continue;
    }
    if (item.merged) await store.put(item.merged);
    changes.push({ name: item.name, before, after: item.wanted });
  }
  if (!changes.length) return;

  const entry = { ...undo, started: Date.now(), changes: withNewFolders(store.folder, changes) };
  store.save(entry);
  let failures;
  try {
    failures = await applyChanges(store, entry, ctimes, progress);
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
  // An action that is still running may yet change more.
  const undoes = plan.entries.map(({ id }) => id).filter((id) => !unfinished.has(id) && !plan.running.includes(id));
  const made = entry.changes.filter(({ name }) => !failures.has(name));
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
  progress: Progress = () => undefined,
): Promise<Restored> {
  const id = randomUUID();
  const undo = newEntry(id, 'undo', subject);
  const skipped = new Map<UndoItem, string>();
  const unsavedPaths = new Set(host.buffers.unsavedPaths());
  for (const item of chosen) {
    if (!item.unsaved && !unsavedPaths.has(pathOf(item.store.folder, item.name))) continue;
    const refusal = await saveFirst(host, item);
    if (refusal !== undefined) skipped.set(item, refusal);
  }
  const wanted = new Set(chosen);
  let done = 0;
  for (const store of new Set(chosen.map((item) => item.store))) {
    const items = plan.items.filter((item) => item.store === store && wanted.has(item) && !skipped.has(item));
    const inStore: Progress = (share) => progress((done + share * items.length) / chosen.length);
    await store.locked(() => restoreIn(host, store, undo, plan, items, skipped, inStore));
    done += items.length;
  }
  return { id, done: chosen.filter((item) => !skipped.has(item)), skipped };
}
