import { storesOf, type SnapshotHost } from '../host';
import { capture } from '../record/capture';
import { finishAbandoned, finishEntry } from '../record/finish-entry';
import { isFolder, isSameVersion, type UndoEntry, type Version } from '../store/format';
import { blockingParent, pathOf, textOf, type Name } from '../store/name';
import { omissionNotes, shortList } from '../record/omissions';
import type { Store } from '../store/store';

/** Why restoring a file could take away more than the action did. */
export const WARNINGS = {
  unsaved: 'has unsaved changes',
  changed: 'changed since',
  between: 'changed by something else during the run',
  overlapped: 'another action ran at the same time',
  shared: 'something else may have written it meanwhile',
  arrived: 'may have been moved from a place that Undo does not cover',
  unreported: 'the end was never reported',
} as const;
export type UndoWarning = keyof typeof WARNINGS;

export type UndoTarget = { readonly id: string } | { readonly run: string };

export interface UndoItem {
  readonly store: Store;
  readonly name: Name;
  readonly current: Version;
  readonly wanted: Version;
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
}

/** One file's versions across the entries that changed it. */
interface FileHistory {
  readonly wanted: Version;
  readonly versions: Version[];
  readonly warnings: Set<UndoWarning>;
  readonly entries: UndoEntry[];
}

export function isFolderItem({ current, wanted }: UndoItem): boolean {
  return [current, wanted].every((version) => version === null || isFolder(version));
}

function overlap(a: UndoEntry, b: UndoEntry): boolean {
  return a.started < (b.ended ?? Infinity) && b.started < (a.ended ?? Infinity);
}

/** Matches the names that other entries changed at the same time. A command that has not ended may have changed any. */
function overlapsOf(entry: UndoEntry, others: readonly UndoEntry[]): (name: Name) => boolean {
  const overlapping = others.filter((other) => overlap(entry, other));
  // An edit names its files, and a command that is still running shows up as a change since.
  const any = entry.kind === 'command' && overlapping.some(({ snapshot }) => snapshot);
  const names = new Set(overlapping.flatMap(({ changes }) => changes.map(({ name }) => name)));
  return (name) => any || names.has(name);
}

function historiesOf(chosen: readonly UndoEntry[], others: readonly UndoEntry[]): Map<Name, FileHistory> {
  const histories = new Map<Name, FileHistory>();
  for (const entry of chosen) {
    const isOverlapped = overlapsOf(entry, others);
    const [shared, arrived] = [new Set(entry.shared), new Set(entry.arrived)];
    for (const { name, before, after } of entry.changes) {
      const history = histories.get(name) ?? { wanted: before, versions: [before], warnings: new Set(), entries: [] };
      histories.set(name, history);
      const follows = history.versions.some((version) => isSameVersion(version, before));
      if (!follows && !history.entries.some((earlier) => overlap(earlier, entry))) history.warnings.add('between');
      if (isOverlapped(name)) history.warnings.add('overlapped');
      if (shared.has(name)) history.warnings.add('shared');
      if (arrived.has(name)) history.warnings.add('arrived');
      // An undo that was cut short still knows exactly what it wrote.
      if (!entry.reported && entry.kind !== 'undo') history.warnings.add('unreported');
      history.versions.push(after);
      history.entries.push(entry);
    }
  }
  return histories;
}

async function planIn(host: SnapshotHost, store: Store, isChosen: (entry: UndoEntry) => boolean): Promise<UndoPlan> {
  await finishAbandoned(host, store);
  const all = (await store.entries()).entries;
  const entries = [];
  for (const entry of all.filter(isChosen)) {
    entries.push(entry.ended === undefined && entry.kind !== 'undo' ? await finishEntry(host, store, entry) : entry);
  }
  const others = all.filter((entry) => !isChosen(entry));
  const histories = historiesOf(entries, others);
  const { versions, omitted } = await capture(host, store, histories.keys());

  const items: UndoItem[] = [];
  const blocked: string[] = [];
  for (const [name, history] of histories) {
    const { wanted } = history;
    const current = versions.get(name);
    const unsaved = host.buffers.isUnsaved(pathOf(store.folder, name));
    if (current === undefined || (isSameVersion(current, wanted) && !unsaved)) continue;
    const obstacle = blockingParent(store.folder, name);
    if (obstacle !== undefined && !isFolder(histories.get(obstacle)?.wanted ?? null)) {
      blocked.push(textOf(name));
      continue;
    }
    const warnings = [...history.warnings];
    if (!history.versions.some((version) => isSameVersion(version, current))) warnings.unshift('changed');
    if (unsaved) warnings.unshift('unsaved');
    items.push({ store, name, current, wanted, warnings, ids: history.entries.map(({ id }) => id) });
  }
  const notes = [
    ...entries.flatMap((entry) => entry.notes),
    ...omissionNotes(omitted, textOf),
    ...(blocked.length
      ? [`Undo does not write where a folder has become a link or a file: ${shortList(blocked)}.`]
      : []),
  ];
  return { entries, items: items.sort((a, b) => (a.name < b.name ? -1 : 1)), notes };
}

/** Changes nothing in the workspace. */
export async function planUndo(host: SnapshotHost, target: UndoTarget): Promise<UndoPlan> {
  const isChosen = (entry: UndoEntry): boolean => ('id' in target ? entry.id === target.id : entry.run === target.run);
  const plans: UndoPlan[] = [];
  for (const store of storesOf(host)) {
    if (!(await store.entries()).entries.some(isChosen)) continue;
    plans.push(await store.locked(() => planIn(host, store, isChosen)));
  }
  return {
    entries: plans.flatMap(({ entries }) => entries).sort((a, b) => a.started - b.started),
    items: plans.flatMap(({ items }) => items),
    notes: [...new Set(plans.flatMap(({ notes }) => notes))],
  };
}
