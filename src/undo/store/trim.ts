import { readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../common/errors';
import { forEachYielding } from '../../common/yielding';
import { readStored, sweptFormat, writeStored, type UndoEntry } from './format';
import type { SnapshotHost } from '../host';
import { allStores, REMOVED } from './all';
import { statOf } from './name';
import type { Store } from './store';

const DAY_MS = 24 * 3600_000;

async function sizeOf(store: Store): Promise<number> {
  const counts = (await store.objects(['count-objects', '-v'])).toString();
  let bytes = [...counts.matchAll(/^size.*: (\d+)/gm)].reduce((sum, [, size]) => sum + Number(size) * 1024, 0);
  for (const folder of [store.path, join(store.path, 'entries')]) {
    await forEachYielding(await readdir(folder), (file) => (bytes += statOf(join(folder, file))?.size ?? 0));
  }
  return bytes;
}

/** Removes every object that neither an entry nor the latest snapshot needs, and the indexes that a kill left. */
async function collectGarbage(store: Store, entries: readonly UndoEntry[]): Promise<void> {
  const latest = await store.latest();
  const trees = [latest, ...entries].flatMap((each) => each?.snapshot?.tree ?? []);
  const blobs = entries.flatMap(({ changes }) => changes.flatMap(({ before, after }) => [before?.oid, after?.oid]));
  const rows = [
    ...[...new Set(trees)].map((oid) => `040000 tree ${oid}\t${oid}\n`),
    ...[...new Set(blobs)].flatMap((oid) => (oid ? [`100644 blob ${oid}\t${oid}\n`] : [])),
  ];
  const keep = await store.objects(['mktree', '--missing'], { input: Buffer.from(rows.join('')) });
  await store.objects(['prune', '--expire=now', keep.toString().trim()]);
  for (const file of await readdir(store.path)) {
    if (file.startsWith('index-') && file !== latest?.index) await rm(join(store.path, file), { force: true });
  }
}

/** Skips the work for a store that has not been used since the last collection. */
async function sizeAfterCollecting(store: Store, entries: readonly UndoEntry[]): Promise<number> {
  const path = join(store.path, 'swept.json');
  const swept = await readStored(path, sweptFormat);
  const timeOf = (file: string): number => statOf(join(store.path, file))?.mtimeMs ?? 0;
  if (swept && timeOf('swept.json') > Math.max(timeOf('entries'), timeOf('latest.json'))) return swept.bytes;
  await collectGarbage(store, entries);
  const bytes = await sizeOf(store);
  writeStored(path, { bytes });
  return bytes;
}

/** Forgets what began before the time, and returns the size of what is left. */
function dropOlderThan(store: Store, time: number, oldest: number): Promise<number> {
  return store.locked(async () => {
    const { entries, unreadable } = await store.entries();
    // An action that is still running keeps its snapshot, unless it has been running for longer than anything is kept.
    const isOld = ({ started, ended }: UndoEntry): boolean => started < (ended === undefined ? oldest : time);
    for (const entry of entries.filter(isOld)) await store.forget(entry);
    const kept = entries.filter((entry) => !isOld(entry));
    // An unreadable entry may need any object, so all are kept until that entry expires.
    if (unreadable.some(({ path }) => (statOf(path)?.mtimeMs ?? 0) >= oldest)) return sizeOf(store);
    for (const { path } of unreadable) await rm(path, { force: true });

    if (kept.length || (statOf(join(store.path, 'latest.json'))?.mtimeMs ?? 0) >= time) {
      return sizeAfterCollecting(store, kept);
    }
    // Renamed first, so that a kill cannot leave half a store in use.
    await rm(store.path + REMOVED, { recursive: true, force: true });
    await rename(store.path, store.path + REMOVED);
    await rm(store.path + REMOVED, { recursive: true, force: true });
    return 0;
  });
}

/** Brings the stores of all folders within their age and their size, oldest first. Returns any errors. */
export async function trim(host: SnapshotHost, now: number = Date.now()): Promise<string[]> {
  const { days, megabytes } = host.preferences();
  const oldest = now - days * DAY_MS;
  const { stores, problems } = await allStores(host);
  const sizes = new Map<Store, number>();
  const guarded = (work: () => Promise<unknown>): Promise<unknown> =>
    work().catch((error: unknown) => problems.push(messageOf(error)));
  const dropFromAll = async (stores: Store[], time: number): Promise<void> => {
    for (const store of stores) {
      sizes.delete(store);
      await guarded(async () => sizes.set(store, await dropOlderThan(store, time, oldest)));
    }
  };

  for (const name of await readdir(host.stores).catch(() => []))
    if (name.endsWith(REMOVED)) await guarded(() => rm(join(host.stores, name), { recursive: true, force: true }));
  await dropFromAll(stores, oldest);

  // Entries share objects, so what forgetting one frees is only known afterwards: a quarter goes in each round.
  const isOver = (): boolean => [...sizes.values()].reduce((sum, size) => sum + size, 0) > megabytes * 2 ** 20;
  const times = [];
  for (const store of stores) times.push((await store.entries()).entries.map(({ started }) => started + 1));
  let steps = [...times.flat().sort((a, b) => a - b), Infinity];
  while (steps.length && isOver()) {
    const quarter = Math.ceil(steps.length / 4);
    const filled = [...sizes].filter(([, size]) => size > 0).map(([store]) => store);
    await dropFromAll(filled, steps[quarter - 1] ?? Infinity);
    steps = steps.slice(quarter);
  }
  return problems;
}
