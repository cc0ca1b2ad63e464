import { capture } from '../record/capture';
import { closeAbandoned, ended } from '../record/ending';
import { isFolder, same, type UndoEntry, type Version } from '../store/format';
import type { SnapshotHost } from '../host';
import { storesOf } from '../store/ledger';
import { obstacleTo, pathOf, textOf, type Name } from '../store/name';
import { leftAlone, some } from './notes';
import { omitterOf } from '../record/omit';
import type { Store } from '../store/store';

/** Why restoring a file could take away more than the action did. */
export const DOUBTS = {
  unsaved: 'has unsaved changes',
  changed: 'changed since',
  between: 'changed by something else during the run',
  overlapped: 'another action ran at the same time',
  shared: 'something else may have written it meanwhile',
  arrived: 'may have been moved from a place that Undo does not cover',
  unreported: 'the end was never reported',
} as const;
export type Uncertainty = keyof typeof DOUBTS;

export type UndoTarget = { readonly id: string } | { readonly run: string };

export interface Item {
  readonly store: Store;
  readonly name: Name;
  readonly current: Version;
  readonly wanted: Version;
  /** Empty when it is certain that only the action's own change goes. */
  readonly doubts: readonly Uncertainty[];
  /** The actions that changed it. */
  readonly ids: readonly string[];
}

/** What an undo would do. */
export interface Plan {
  /** Oldest first. Empty if nothing is known of the target. */
  readonly entries: readonly UndoEntry[];
  readonly items: readonly Item[];
  /** Whole sentences on what it cannot do. */
  readonly notes: readonly string[];
}

/** One name through the entries that changed it. */
interface Trail {
  readonly wanted: Version;
  readonly versions: Version[];
  readonly doubts: Set<Uncertainty>;
  readonly entries: UndoEntry[];
}

export function isFolderItem({ current, wanted }: Item): boolean {
  return [current, wanted].every((version) => version === null || isFolder(version));
}

function overlap(a: UndoEntry, b: UndoEntry): boolean {
  return a.started < (b.ended ?? Infinity) && b.started < (a.ended ?? Infinity);
}

/** Tells the names that other entries changed at the same time. A command that has not ended may have changed any. */
function overlapsOf(entry: UndoEntry, others: readonly UndoEntry[]): (name: Name) => boolean {
  const overlapping = others.filter((other) => overlap(entry, other));
  // An edit names its files, and a command that is still running shows up as a change since.
  const any = entry.kind === 'command' && overlapping.some(({ snapshot }) => snapshot);
  const names = new Set(overlapping.flatMap(({ changes }) => changes.map(({ name }) => name)));
  return (name) => any || names.has(name);
}

function trailsOf(chosen: readonly UndoEntry[], others: readonly UndoEntry[]): Map<Name, Trail> {
  const trails = new Map<Name, Trail>();
  for (const entry of chosen) {
    const isOverlapped = overlapsOf(entry, others);
    const [shared, arrived] = [new Set(entry.shared), new Set(entry.arrived)];
    for (const { name, before, after } of entry.changes) {
      const trail = trails.get(name) ?? { wanted: before, versions: [before], doubts: new Set(), entries: [] };
      trails.set(name, trail);
      const follows = trail.versions.some((version) => same(version, before));
      if (!follows && !trail.entries.some((earlier) => overlap(earlier, entry))) trail.doubts.add('between');
      if (isOverlapped(name)) trail.doubts.add('overlapped');
      if (shared.has(name)) trail.doubts.add('shared');
      if (arrived.has(name)) trail.doubts.add('arrived');
      // An undo that was cut short still knows exactly what it wrote.
      if (!entry.reported && entry.kind !== 'undo') trail.doubts.add('unreported');
      trail.versions.push(after);
      trail.entries.push(entry);
    }
  }
  return trails;
}

async function planIn(host: SnapshotHost, store: Store, isChosen: (entry: UndoEntry) => boolean): Promise<Plan> {
  await closeAbandoned(host, store);
  const all = (await store.entries()).entries;
  const entries = [];
  for (const entry of all.filter(isChosen)) {
    entries.push(entry.ended === undefined && entry.kind !== 'undo' ? await ended(host, store, entry) : entry);
  }
  const others = all.filter((entry) => !isChosen(entry));
  const trails = trailsOf(entries, others);
  const { versions, omitted } = await capture(store, omitterOf(host, store.folder), trails.keys());

  const items: Item[] = [];
  const blocked: string[] = [];
  for (const [name, trail] of trails) {
    const { wanted } = trail;
    const current = versions.get(name);
    const unsaved = host.buffers.isUnsaved(pathOf(store.folder, name));
    if (current === undefined || (same(current, wanted) && !unsaved)) continue;
    const obstacle = obstacleTo(store.folder, name);
    if (obstacle !== undefined && !isFolder(trails.get(obstacle)?.wanted ?? null)) {
      blocked.push(textOf(name));
      continue;
    }
    const doubts = [...trail.doubts];
    if (!trail.versions.some((version) => same(version, current))) doubts.unshift('changed');
    if (unsaved) doubts.unshift('unsaved');
    items.push({ store, name, current, wanted, doubts, ids: trail.entries.map(({ id }) => id) });
  }
  const notes = [
    ...entries.flatMap((entry) => entry.notes),
    ...leftAlone([...omitted].map(([name, why]) => [textOf(name), why])),
    ...(blocked.length ? [`Undo does not write where a folder has become a link or a file: ${some(blocked)}.`] : []),
  ];
  return { entries, items: items.sort((a, b) => (a.name < b.name ? -1 : 1)), notes };
}

/** Changes nothing in the workspace. */
export async function planUndo(host: SnapshotHost, target: UndoTarget): Promise<Plan> {
  const isChosen = (entry: UndoEntry): boolean => ('id' in target ? entry.id === target.id : entry.run === target.run);
  const plans: Plan[] = [];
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
