import type { Stats } from 'node:fs';
import { link, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { forEachYielding } from '../../common/yielding';
import { writeStored, type Latest, type Snapshot } from '../store/format';
import { asInput } from '../store/git';
import { trackedThoughIgnored, trackingStamp } from './ignore';
import { rawPathOf, parentsOf, statOf, type RelativePath } from '../store/name';
import { omissionRulesOf } from './omissions';
import type { SnapshotHost } from '../host';
import { scan, type IndexChanges, type Scan } from './scan';
import type { Store } from '../store/store';

const RECENT_MS = 2000;
/** The least that a stored file takes on the disk. */
const BLOCK_BYTES = 4096;

/** The permissions that a snapshot assumes where it lists no exception. */
export function usualPermissions(usual: number, executable: boolean): number {
  return executable ? usual | ((usual & 0o444) >> 2) : usual;
}

function commonest(files: Iterable<Stats>): number {
  const counts = new Map([[0o644, 0]]);
  for (const { mode } of files) counts.set(mode & 0o666, (counts.get(mode & 0o666) ?? 0) + 1);
  return [...counts].reduce((best, next) => (next[1] > best[1] ? next : best))[0];
}

async function modesAfter(folder: string, found: Scan, usual: number, last?: Snapshot): Promise<Snapshot['modes']> {
  const modes = new Map(last?.modes);
  const folders = new Set([...found.folders, ...[...found.add.keys(), ...found.remove].flatMap(parentsOf)]);
  const note = (name: RelativePath, stats: Stats | undefined): void => {
    if (!stats || stats.isSymbolicLink()) return void modes.delete(name);
    const permissions = stats.mode & 0o7777;
    if (permissions === usualPermissions(usual, stats.isDirectory() || !!(stats.mode & 0o100))) modes.delete(name);
    else modes.set(name, permissions);
  };
  for (const name of found.remove) modes.delete(name);
  await forEachYielding(folders, (name) => note(name, statOf(rawPathOf(folder, name))));
  for (const [name, stats] of found.add) note(name, stats);
  return [...modes];
}

async function writeTree(store: Store, found: IndexChanges, index: string): Promise<string> {
  // A split index makes a small change a small write.
  const git = (args: string[], names: Iterable<RelativePath> = []): Promise<Buffer> =>
    store.git(['-c', 'core.splitIndex=true', ...args], { index, input: asInput([...names]) });
  if (found.remove.size) await git(['update-index', '--force-remove', '-z', '--stdin'], found.remove);
  if (found.add.size) {
    await git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], [...found.add.keys()].sort());
  }
  return (await git(['write-tree', '--missing-ok'])).toString().trim();
}

/**
 * Stores the whole folder, reading only what changed since the last time. It works on a new index and ends by naming
 * that in latest.json, so a kill at any point leaves the last snapshot whole. The store must be locked.
 */
export async function takeSnapshot(host: SnapshotHost, store: Store): Promise<Snapshot> {
  const rules = omissionRulesOf(host, store.folder);
  const { megabytes } = host.preferences();
  const time = Date.now();
  const latest = await store.latest();
  const tracking = trackingStamp(store.folder);
  const tracked = latest?.tracking === tracking ? Promise.resolve(latest.tracked) : trackedThoughIgnored(store.folder);
  const lastIndex = join(store.path, latest?.index ?? store.newIndexName());
  const newIndex = store.newIndexName();
  let index = latest?.index;
  let tree = latest?.snapshot.tree;
  let bytes = 0;
  async function apply(changes: IndexChanges): Promise<void> {
    if (!changes.add.size && !changes.remove.size) return;
    for (const { size } of changes.add.values()) bytes += Math.max(size, BLOCK_BYTES);
    if (bytes > megabytes * 2 ** 20) {
      const size = Math.ceil(bytes / 2 ** 20);
      throw new Error(`It would take ${size} MB, and countersign.snapshotMegabytes allows ${megabytes}.`);
    }
    // Git replaces an index instead of writing into it, and it needs the old one's time, which a link keeps.
    if (latest && index !== newIndex) await link(lastIndex, join(store.path, newIndex));
    index = newIndex;
    tree = await writeTree(store, changes, join(store.path, index));
  }
  const found = await scan(store, rules, lastIndex, latest, tracked, apply).catch(async (error: unknown) => {
    await rm(join(store.path, newIndex), { force: true });
    throw error;
  });
  // The first snapshot of an empty folder has had nothing to apply.
  index ??= newIndex;
  tree ??= await writeTree(store, found, join(store.path, index));

  const usual = latest?.snapshot.usual ?? commonest(found.add.values());
  const modes = await modesAfter(store.folder, found, usual, latest?.snapshot);
  const snapshot = { tree, usual, modes, folders: found.folders, omitted: found.omitted };
  const ctimes = new Map(latest?.fresh);
  for (const [name, { ctimeMs }] of found.add) ctimes.set(name, ctimeMs);
  const fresh = [...ctimes].filter(([, ctime]) => ctime > time - RECENT_MS);
  const next: Latest = { snapshot, index, rules: rules.fingerprint, tracking, tracked: await tracked, fresh };
  if (JSON.stringify(next) !== JSON.stringify(latest)) writeStored(join(store.path, 'latest.json'), next);
  if (index !== latest?.index) await rm(lastIndex, { force: true });
  return snapshot;
}
