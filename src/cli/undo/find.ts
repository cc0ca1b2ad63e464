import { LogReader } from '../../history/reader';
import { logFolder } from '../../history/segments';
import type { StoredSnapshots } from '../../runtime/stored-snapshots';
import type { Undoable } from '../../undo/store/undoables';
import { MAX_COUNTED, SHORT_ID_LENGTH, throwIfAmbiguous } from '../ids';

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
  const logged = here.length > 0 && start.length >= SHORT_ID_LENGTH ? [] : await loggedIds(stateFolder, start);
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
