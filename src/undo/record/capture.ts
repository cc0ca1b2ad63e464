import { readlink, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { forEachYielding } from '../../common/yielding';
import { rawPathOf, statInside, type RelativePath } from '../store/name';
import { LINK_MODE, type Omission, type Version } from '../store/format';
import { asInput, fields } from '../store/git';
import { maxReplacementBytes, omissionRulesOf } from './omissions';
import type { SnapshotHost } from '../host';
import type { Store } from '../store/store';

export interface Capture {
  readonly versions: Map<RelativePath, Version>;
  readonly omitted: Map<RelativePath, Omission>;
  /** Taken before the bytes were read, so a file with the same ctime still has the stored bytes. */
  readonly ctimes: Map<RelativePath, number | undefined>;
}

/**
 * Stores the named files as they are now, and looks at nothing else in the folder. The store must be locked.
 * With `replacements` it also stores large files and all links: Undo overwrites only what it can give back.
 */
export async function capture(
  host: SnapshotHost,
  store: Store,
  names: Iterable<RelativePath>,
  { replacements = false } = {},
): Promise<Capture> {
  const rules = omissionRulesOf(host, store.folder);
  const result: Capture = { versions: new Map(), omitted: new Map(), ctimes: new Map() };
  const modes = new Map<RelativePath, number>();
  const links: RelativePath[] = [];
  await forEachYielding(names, (name) => {
    const stats = statInside(store.folder, name);
    const omission = rules.omissionOf(name, stats);
    result.ctimes.set(name, stats?.ctimeMs);
    const isKeptAnyway = replacements && omission === 'oversized' && (stats?.size ?? 0) <= maxReplacementBytes(host);
    if (omission && replacements && stats?.isSymbolicLink()) links.push(name);
    else if (omission && !isKeptAnyway) result.omitted.set(name, omission);
    else if (!stats) result.versions.set(name, null);
    else if (stats.isDirectory()) result.versions.set(name, { mode: stats.mode });
    else modes.set(name, stats.isSymbolicLink() ? LINK_MODE : stats.mode);
  });
  for (const name of links) {
    const oid = await store.put(await readlink(rawPathOf(store.folder, name), 'buffer'));
    result.versions.set(name, { mode: LINK_MODE, oid });
  }
  if (!modes.size) return result;

  const index = join(store.path, store.newIndexName());
  try {
    const input = asInput([...modes.keys()]);
    await store.git(['update-index', '--add', '--remove', '-z', '--stdin'], { index, input });
    const rows = fields(await store.git(['ls-files', '--stage', '-z'], { index }));
    const oids = new Map(rows.map((row) => [row.slice(row.indexOf('\t') + 1), row.split(' ')[1]]));
    for (const [name, mode] of modes) {
      const oid = oids.get(name);
      if (oid) result.versions.set(name, { mode, oid });
      else result.omitted.set(name, 'unreadable');
    }
    return result;
  } finally {
    await rm(index, { force: true });
  }
}
