import { storesOf, type SnapshotHost } from '../host';
import type { UndoEntry } from './format';

/** An action or an undo that can be undone. */
export interface Undoable {
  readonly id: string;
  readonly kind: UndoEntry['kind'];
  readonly agent: string;
  readonly run: string;
  readonly subject: string;
  readonly time: number;
  /** The files that it changed. Undefined until it ends. */
  readonly files: readonly string[] | undefined;
  readonly undone: boolean;
}

/** The ids that are undone. An undo that was itself undone does not count. */
export function undoneAmong(entries: readonly UndoEntry[]): Set<string> {
  const undone = new Set<string>();
  for (const { id, undoes, reported } of entries.toReversed()) {
    if (reported && !undone.has(id)) for (const each of undoes) undone.add(each);
  }
  return undone;
}

/** What the window's stores hold, newest first. It takes no lock and writes nothing. */
export async function listUndoables(host: SnapshotHost): Promise<{ undoables: Undoable[]; problems: string[] }> {
  const byId = new Map<string, Undoable>();
  const problems: string[] = [];
  for (const store of storesOf(host)) {
    const { entries, unreadable } = await store.entries();
    problems.push(...unreadable.map(({ message }) => message));
    const undone = undoneAmong(entries);
    for (const { id, kind, agent, run, subject, started, ended, changes } of entries) {
      if (ended !== undefined && !changes.length) continue;
      const other = byId.get(id);
      const files = changes.filter(({ before, after }) => before?.oid ?? after?.oid);
      byId.set(id, {
        id,
        kind,
        agent,
        run,
        subject,
        time: started,
        files: ended === undefined ? undefined : [...(other?.files ?? []), ...files.map(({ name }) => name)],
        undone: undone.has(id) && other?.undone !== false,
      });
    }
  }
  return { undoables: [...byId.values()].sort((a, b) => b.time - a.time), problems };
}
