// Finds the files that Undo must not remove unasked: what they were made from is gone, and is in no snapshot.
import { attempt } from '../../common/errors';
import { containsPath, selfAndParents } from '../../common/paths';
import type { FileChange, Snapshot, Source, UndoEntry } from '../store/format';
import { pathOf, rawPathOf, statOf, type RelativePath } from '../store/name';
import type { AffectedPaths } from './affected-paths';

/** The same for a file that was moved, and different for one that was written. */
function stampOf(path: string | Buffer): string | undefined {
  const stats = statOf(path);
  return stats && `${stats.size} ${stats.mtimeMs}`;
}

/** What an action reads or removes, where this folder's entry would not bring it back. */
export function uncoveredSources(
  folder: string,
  omitted: readonly RelativePath[],
  { reads, removes, overwrites }: AffectedPaths,
): Source[] {
  const left = new Set(omitted.map((name) => pathOf(folder, name)));
  const aroundLeft = new Set([...left].flatMap(selfAndParents));
  return [...new Set([...reads, ...removes])].flatMap((path) => {
    const isRemoved = removes.has(path);
    const isUncovered =
      !containsPath(folder, path) ||
      selfAndParents(path).some((each) => left.has(each)) ||
      (isRemoved && aroundLeft.has(path));
    const stamp = isUncovered ? stampOf(path) : undefined;
    return stamp === undefined ? [] : { path, stamp: isRemoved || overwrites.has(path) ? stamp : undefined };
  });
}

function isLost({ path, stamp }: Source): boolean {
  const now = stampOf(path);
  return now === undefined || (stamp !== undefined && now !== stamp);
}

/** The changes that gave a file bytes which no changed file had before. */
function withNewBytes(changes: readonly FileChange[]): FileChange[] {
  const kept = new Set(changes.map(({ before }) => before?.oid));
  return changes.filter(({ after }) => after?.oid && !kept.has(after.oid));
}

/** For an action that has just ended: its possible only copies, and the sources that are still there. */
export function onlyCopiesAtEnd(
  folder: string,
  { kind, started, removes, sources = [], snapshot }: UndoEntry,
  changes: readonly FileChange[],
): Pick<UndoEntry, 'arrived' | 'sources'> {
  const fresh = withNewBytes(changes);
  // A move keeps the mtime. A file that was there already may just have been changed with its time kept.
  const movedIn = fresh.filter(
    ({ name, before }) =>
      kind === 'command' && (removes || !before) && (statOf(rawPathOf(folder, name))?.mtimeMs ?? Infinity) < started,
  );
  const stamps = new Set(movedIn.map(({ name }) => stampOf(rawPathOf(folder, name))));
  const lost = sources.filter(isLost);
  const intact = new Set(lost.filter(({ stamp }) => stamps.has(stamp)).map(({ path }) => path));
  // A file in a folder that cannot be opened may be gone too.
  const isGone = ([name]: Snapshot['omitted'][number]): boolean =>
    !attempt(() => statOf(rawPathOf(folder, name))) && !intact.has(pathOf(folder, name));
  // What is lost and did not turn up unchanged may have gone into any file.
  const anywhere = lost.length > intact.size || snapshot?.omitted.some(isGone);
  return {
    arrived: (anywhere ? fresh : movedIn).map(({ name }) => name),
    sources: sources.filter((source) => !isLost(source)).map(({ path }) => ({ path })),
  };
}

/** The possible only copies now, among the files that these entries changed. The entries are oldest first. */
export function onlyCopiesNow(entries: readonly UndoEntry[]): Set<RelativePath> {
  const names = new Set<RelativePath>();
  for (const { changes, arrived = [], sources = [] } of entries) {
    const movesOne = changes.some(({ name, after }) => !after && names.has(name));
    const suspects = movesOne ? changes : sources.some(isLost) ? withNewBytes(changes) : [];
    for (const { name, after } of suspects) if (after?.oid) names.add(name);
    for (const name of arrived) names.add(name);
  }
  return names;
}
