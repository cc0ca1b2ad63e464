// The IDs of actions and sessions, which a person may give by their start.
import { groupBy } from '../common/collections';

export const SHORT_ID_LENGTH = 8;
const MAX_NAMED = 5;
/** A search for the IDs that share a start may stop past this many. */
export const MAX_COUNTED = 1000;

/** Shortens an ID, unless another of these has the same start. */
export function shortener(ids: readonly string[]): (id: string) => string {
  const alike = groupBy(new Set(ids), (id) => id.slice(0, SHORT_ID_LENGTH));
  return (id) => ((alike.get(id.slice(0, SHORT_ID_LENGTH))?.length ?? 0) > 1 ? id : id.slice(0, SHORT_ID_LENGTH));
}

export function throwIfAmbiguous(start: string, ids: readonly string[]): void {
  if (ids.length < 2) return;
  const named = ids.slice(0, MAX_NAMED).map(shortener(ids)).join(', ');
  const more = ids.length > MAX_NAMED ? ', …' : '';
  const number = ids.length > MAX_COUNTED ? `over ${MAX_COUNTED}` : ids.length;
  throw new Error(`"${start}" is the start of ${number} IDs: ${named}${more}. Give more of it.`);
}
