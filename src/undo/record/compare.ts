import { constants } from 'node:fs';
import { LINK_MODE, isSameVersion, type FileChange, type Omission, type Snapshot, type Version } from '../store/format';
import { fields, rawDiff } from '../store/git';
import { hasChanged, parentsOf, rawPathOf, statOf, type RelativePath } from '../store/name';
import { usualPermissions } from './snapshot';
import type { Store } from '../store/store';

/** A name's mode and id in a tree. */
type Row = readonly [mode: string | undefined, oid: string | undefined];

export interface Comparison {
  readonly changes: FileChange[];
  /** Paths that changed but that a snapshot left out, so they cannot be restored. */
  readonly lost: Map<RelativePath, Omission>;
  /** The earlier versions of files that gave way to something that a snapshot leaves out. */
  readonly replaced: Map<RelativePath, Version>;
}

function viewOf(snapshot: Snapshot): {
  versionOf(name: RelativePath, row: Row | undefined): Version;
  omissionOf(name: RelativePath): Omission | undefined;
} {
  const modes = new Map(snapshot.modes);
  const folders = new Set(snapshot.folders);
  const omitted = new Map(snapshot.omitted.map(([name, why]) => [name, why]));
  const permissions = (name: RelativePath, executable: boolean): number =>
    modes.get(name) ?? usualPermissions(snapshot.usual, executable);
  return {
    versionOf(name, [mode, oid] = [undefined, undefined]) {
      if (mode === '120000') return { mode: LINK_MODE, oid };
      if (mode?.startsWith('100')) return { mode: constants.S_IFREG | permissions(name, mode === '100755'), oid };
      return mode === '040000' || folders.has(name) ? { mode: constants.S_IFDIR | permissions(name, true) } : null;
    },
    omissionOf: (name) => [name, ...parentsOf(name)].map((part) => omitted.get(part)).find(Boolean),
  };
}

function differing<T>(a: ReadonlyMap<RelativePath, T>, b: ReadonlyMap<RelativePath, T>): RelativePath[] {
  return [...a.keys(), ...b.keys()].filter((name) => a.get(name) !== b.get(name));
}

/** Each name that may differ, with its row in both trees. */
async function candidates(store: Store, before: Snapshot, after: Snapshot): Promise<Map<RelativePath, [Row?, Row?]>> {
  const rows = new Map<RelativePath, [Row?, Row?]>();
  const diff = rawDiff(await store.objects(['diff-tree', '-r', '-t', '--raw', '-z', before.tree, after.tree]));
  for (const { header, name } of diff) {
    // A file that became a folder is listed twice: as removed, and as added.
    const [oldMode, newMode, oldOid, newOid, status] = header;
    const [was, is] = rows.get(name) ?? [];
    rows.set(name, [status === 'A' ? was : [oldMode, oldOid], status === 'D' ? is : [newMode, newOid]]);
  }

  const marks = ({ folders }: Snapshot): Map<RelativePath, true> => new Map(folders.map((name) => [name, true]));
  const unlisted = new Set(
    [...differing(new Map(before.modes), new Map(after.modes)), ...differing(marks(before), marks(after))].filter(
      (name) => !rows.has(name),
    ),
  );
  if (!unlisted.size) return rows;
  for (const name of unlisted) rows.set(name, []);
  for (const line of fields(await store.objects(['ls-tree', '-r', '-t', '-z', after.tree]))) {
    const name = line.slice(line.indexOf('\t') + 1);
    if (!unlisted.has(name)) continue;
    const [mode, , oid] = line.split(/[ \t]/);
    const row: Row = [mode, oid];
    rows.set(name, [row, row]);
  }
  return rows;
}

/** `started` is a time just before the first snapshot. */
export async function compare(store: Store, before: Snapshot, after: Snapshot, started: number): Promise<Comparison> {
  const [was, is] = [viewOf(before), viewOf(after)];
  const changes: FileChange[] = [];
  const replaced = new Map<RelativePath, Version>();
  for (const [name, [oldRow, newRow]] of await candidates(store, before, after)) {
    const change = { name, before: was.versionOf(name, oldRow), after: is.versionOf(name, newRow) };
    // What was only left out before, as by a .gitignore that is now gone, is not new: undoing must not remove it.
    if (isSameVersion(change.before, change.after) || (!change.before && was.omissionOf(name))) continue;
    // A file stays in the index when it becomes ignored, so one that is missing from an ignored folder is really gone.
    if (change.after || (is.omissionOf(name) ?? 'ignored') === 'ignored') changes.push(change);
    else replaced.set(name, change.before);
  }

  // A path can enter or leave the lists untouched, as when a .gitignore changes, so the disk decides.
  const lost = new Map<RelativePath, Omission>();
  const earlier = new Set(before.omitted.map(([name]) => name));
  for (const [name, why] of after.omitted) {
    if (!earlier.has(name) && (statOf(rawPathOf(store.folder, name))?.ctimeMs ?? 0) >= started) lost.set(name, why);
  }
  for (const [name, why, ctime] of before.omitted) {
    if (hasChanged(rawPathOf(store.folder, name), ctime || undefined)) lost.set(name, why);
  }
  return { changes, lost, replaced };
}
