// Finds what an ID means, and shortens IDs.
import { groupBy } from '../common/collections';
import { LogReader } from '../history/reader';
import { logFolder } from '../history/segments';
import type { StoredSnapshots } from '../runtime/stored-snapshots';
import type { Undoable } from '../undo/store/undoables';

const SHORT = 8;
const MAX_NAMED = 5;
export const MAX_COUNTED = 1000;

/** Gives the start of an ID that is its alone among these. */
export function shortener(ids: readonly string[]): (id: string) => string {
  const alike = groupBy(new Set(ids), (id) => id.slice(0, SHORT));
  return (id) => ((alike.get(id.slice(0, SHORT))?.length ?? 0) > 1 ? id : id.slice(0, SHORT));
}

export function throwIfAmbiguous(start: string, ids: readonly string[]): void {
  if (ids.length < 2) return;
  const named = ids.slice(0, MAX_NAMED).map(shortener(ids)).join(', ');
  const more = ids.length > MAX_NAMED ? ', …' : '';
  const number = ids.length > MAX_COUNTED ? `over ${MAX_COUNTED}` : ids.length;
  throw new Error(`"${start}" is the start of ${number} IDs: ${named}${more}. Give more of it.`);
}

async function loggedIds(stateFolder: string, start: string): Promise<string[]> {
  const ids = new Set<string>();
  for await (const entries of new LogReader(logFolder(stateFolder), (all) => all).values()) {
    for (const { id } of entries) if (id.startsWith(start)) ids.add(id);
    if (ids.size > MAX_COUNTED) break;
  }
  return [...ids];
}

/** The action that an ID or its start names. One that only the log knows has no run. */
export async function findAction(
  snapshots: StoredSnapshots,
  stateFolder: string,
  given: string,
): Promise<Undoable | { readonly id: string; readonly run?: undefined }> {
  const start = given.toLowerCase();
  const matching = snapshots.undoables.filter(({ id }) => id.startsWith(start));
  const here = matching.filter((each) => snapshots.isHere(each));
  // A few characters from the log must not undo another action, so the log's IDs count too.
  const logged = here.length > 0 && start.length >= SHORT ? [] : await loggedIds(stateFolder, start);
  const ids = [...new Set([...here.map(({ id }) => id), ...logged])];
  throwIfAmbiguous(given, ids);
  const [id] = ids;
  const [own] = here;
  if (own) return own;
  const folder = matching[0]?.places[0]?.folder;
  if (folder !== undefined) throw new Error(`"${given}" changed nothing here. Its snapshot is of ${folder}.`);
  if (id === undefined)
    throw new Error(`No action has an ID that starts with "${given}". See countersign undo --list.`);
  return { id };
}
