import { storesOf, type SnapshotHost } from '../host';
import { capture, type Capture } from '../record/capture';
import { finishAbandoned, finishEntry } from '../record/finish-entry';
import { onlyCopiesNow } from '../record/only-copies';
import { isFolder, isRegularFile, isSameVersion, type UndoEntry, type Version } from '../store/format';
import { blockingParent, pathOf, textOf, type RelativePath } from '../store/name';
import { omissionNotes, shortList } from '../record/omissions';
import { blobId, type Store } from '../store/store';
import { undoneAmong } from '../store/undoables';
import { revert, type Step } from './revert';

/** Why restoring a file could take away more than the action did. */
export const WARNINGS = {
  unsaved: 'has unsaved changes',
  changed: 'changed since',
  between: 'changed by something else during the run',
  overlapped: 'another action ran at the same time',
  shared: 'something else may have written it meanwhile',
  arrived: 'may hold the only copy of something that Undo cannot bring back',
  unreported: 'the end was never reported',
} as const;
export type UndoWarning = keyof typeof WARNINGS;

export type UndoTarget = { readonly id: string } | { readonly run: string };

export interface UndoItem {
  readonly store: Store;
  readonly name: RelativePath;
  readonly current: Version;
  /** The text that the editor has and the disk does not. */
  readonly unsaved?: Uint8Array;
  readonly wanted: Version;
  /** The bytes of `wanted`, if they come from a merge and so may be in no snapshot. */
  readonly merged?: Buffer;
  /** Empty when it is certain that only the action's own change is reverted. */
  readonly warnings: readonly UndoWarning[];
  /** The actions that changed it. */
  readonly ids: readonly string[];
}

/** What an undo would do. */
export interface UndoPlan {
  /** Oldest first. Empty if nothing is known of the target. */
  readonly entries: readonly UndoEntry[];
  readonly items: readonly UndoItem[];
  /** Whole sentences on what it cannot do. */
  readonly notes: readonly string[];
  /** The ids of the entries that have not ended, which are taken as they are now. */
  readonly running: readonly string[];
}

/** One file's versions across the entries that changed it. */
interface FileHistory {
  readonly wanted: Version;
  readonly versions: Version[];
  readonly warnings: Set<UndoWarning>;
  readonly entries: UndoEntry[];
  readonly steps: Step[];
}

export function isFolderItem({ current, wanted }: UndoItem): boolean {
  return [current, wanted].every((version) => version === null || isFolder(version));
}

function overlap(a: UndoEntry, b: UndoEntry): boolean {
  return a.started < (b.ended ?? Infinity) && b.started < (a.ended ?? Infinity);
}

/** Matches the names that other entries changed at the same time. A command that has not ended may have changed any. */
function overlapsOf(entry: UndoEntry, others: readonly UndoEntry[]): (name: RelativePath) => boolean {
  const overlapping = others.filter((other) => overlap(entry, other));
  // An edit names its files, and a command that is still running shows up as a change since.
  const any = entry.kind === 'command' && overlapping.some(({ snapshot }) => snapshot);
  const names = new Set(overlapping.flatMap(({ changes }) => changes.map(({ name }) => name)));
  return (name) => any || names.has(name);
}

function historiesOf(
  chosen: readonly UndoEntry[],
  others: readonly UndoEntry[],
  undone: ReadonlySet<string>,
): Map<RelativePath, FileHistory> {
  const onlyCopies = onlyCopiesNow(chosen);
  const histories = new Map<RelativePath, FileHistory>();
  for (const entry of chosen) {
    const isOverlapped = overlapsOf(entry, others);
    const shared = new Set(entry.shared);
    for (const { name, before, after } of entry.changes) {
      const history = histories.get(name) ?? {
        wanted: before,
        versions: [before],
        warnings: new Set(),
        entries: [],
        steps: [],
      };
      histories.set(name, history);
      const follows = history.versions.some((version) => isSameVersion(version, before));
      if (!follows && !history.entries.some((earlier) => overlap(earlier, entry))) history.warnings.add('between');
      if (isOverlapped(name)) history.warnings.add('overlapped');
      if (shared.has(name)) history.warnings.add('shared');
      if (onlyCopies.has(name)) history.warnings.add('arrived');
      // An undo that was cut short still knows exactly what it wrote.
      if (!entry.reported && entry.kind !== 'undo') history.warnings.add('unreported');
      history.versions.push(after);
      history.entries.push(entry);
      history.steps.push({ name, before, after, isUndone: undone.has(entry.id) });
    }
  }
  return histories;
}

/** The files as they are now. A large file or a link that snapshots leave out counts only if an action put it there. */
async function captureCurrent(
  host: SnapshotHost,
  store: Store,
  histories: Map<RelativePath, FileHistory>,
): Promise<Capture> {
  const found = await capture(host, store, histories.keys());
  const { versions } = await capture(host, store, found.omitted.keys(), { replacements: true });
  for (const [name, version] of versions) {
    if (!histories.get(name)?.steps.some(({ after }) => isSameVersion(after, version))) continue;
    found.versions.set(name, version);
    found.omitted.delete(name);
  }
  return found;
}

/** The warnings that a merge with no conflict removes. */
const MERGEABLE: readonly UndoWarning[] = ['unsaved', 'changed', 'between'];

/** The item with the other changes to its file kept, as far as they can be. Undefined if nothing is left to undo. */
function mergeItem(item: UndoItem, steps: readonly Step[], blobs: Map<string, Buffer>): UndoItem | undefined {
  const { current, unsaved, warnings } = item;
  let present = current;
  if (unsaved && isRegularFile(current)) {
    const oid = blobId(unsaved);
    present = { mode: current.mode, oid };
    blobs.set(oid, Buffer.from(unsaved));
  } else if (warnings.includes('unsaved')) return item;
  const reverted = revert(present, steps, blobs);
  if (!reverted) return item;
  const { version: wanted, conflict } = reverted;
  const isOnDisk = unsaved && steps.some(({ after }) => isSameVersion(after, current));
  if (isSameVersion(wanted, present) && !isOnDisk) return undefined;
  const merged = wanted?.oid === undefined || wanted.oid === item.wanted?.oid ? undefined : blobs.get(wanted.oid);
  return { ...item, wanted, merged, warnings: warnings.filter((each) => conflict || !MERGEABLE.includes(each)) };
}

async function withMerges(
  store: Store,
  items: UndoItem[],
  histories: Map<RelativePath, FileHistory>,
): Promise<UndoItem[]> {
  const needsMerge = ({ warnings }: UndoItem): boolean => warnings.some((each) => MERGEABLE.includes(each));
  const stepsOf = ({ name }: UndoItem): Step[] => histories.get(name)?.steps ?? [];
  const oidsOf = (item: UndoItem): string[] =>
    [item.current, ...stepsOf(item).flatMap(({ before, after }) => [before, after])].flatMap((each) => each?.oid ?? []);
  const all = items.filter((item) => !needsMerge(item));
  for await (const [item, blobs] of store.withBlobs(items.filter(needsMerge), oidsOf)) {
    const merged = mergeItem(item, stepsOf(item), blobs);
    if (merged) all.push(merged);
  }
  return all;
}

async function planIn(host: SnapshotHost, store: Store, isChosen: (entry: UndoEntry) => boolean): Promise<UndoPlan> {
  await finishAbandoned(host, store);
  const all = (await store.entries()).entries;
  const entries = [];
  for (const entry of all.filter(isChosen)) {
    entries.push(entry.ended === undefined && entry.kind !== 'undo' ? await finishEntry(host, store, entry) : entry);
  }
  const others = all.filter((entry) => !isChosen(entry));
  const histories = historiesOf(entries, others, undoneAmong(all));
  const { versions, omitted } = await captureCurrent(host, store, histories);
  const unsavedPaths = new Set(host.buffers.unsavedPaths());

  const items: UndoItem[] = [];
  const blocked: string[] = [];
  for (const [name, history] of histories) {
    const { wanted } = history;
    const current = versions.get(name);
    const path = pathOf(store.folder, name);
    const unsaved = unsavedPaths.has(path) ? await host.buffers.unsaved(path) : undefined;
    if (current === undefined || (isSameVersion(current, wanted) && !unsaved)) continue;
    const obstacle = blockingParent(store.folder, name);
    if (obstacle !== undefined && !isFolder(histories.get(obstacle)?.wanted ?? null)) {
      blocked.push(textOf(name));
      continue;
    }
    const warnings = [...history.warnings];
    if (!history.versions.some((version) => isSameVersion(version, current))) warnings.unshift('changed');
    if (unsaved) warnings.unshift('unsaved');
    const ids = history.entries.map(({ id }) => id);
    items.push({ store, name, current, unsaved, wanted, warnings, ids });
  }
  const notes = [
    ...entries.flatMap((entry) => entry.notes),
    ...omissionNotes(omitted, textOf),
    ...(blocked.length
      ? [`Undo does not write where a folder has become a link or a file: ${shortList(blocked)}.`]
      : []),
  ];
  const merged = await withMerges(store, items, histories);
  const running = all.filter((entry) => isChosen(entry) && entry.ended === undefined).map(({ id }) => id);
  return { entries, items: merged.sort((a, b) => (a.name < b.name ? -1 : 1)), notes, running };
}

export function isTarget({ id, run }: UndoEntry, target: UndoTarget): boolean {
  return 'id' in target ? id === target.id : run === target.run;
}

/** Changes nothing in the workspace. */
export async function planUndo(host: SnapshotHost, target: UndoTarget): Promise<UndoPlan> {
  const isChosen = (entry: UndoEntry): boolean => isTarget(entry, target);
  const plans: UndoPlan[] = [];
  for (const store of storesOf(host)) {
    if (!(await store.entries()).entries.some(isChosen)) continue;
    plans.push(await store.locked(() => planIn(host, store, isChosen)));
  }
  return {
    entries: plans.flatMap(({ entries }) => entries).sort((a, b) => a.started - b.started),
    items: plans.flatMap(({ items }) => items),
    notes: [...new Set(plans.flatMap(({ notes }) => notes))],
    running: plans.flatMap(({ running }) => running),
  };
}
