import type { UndoItem } from './plan';

/** A preview has the diffs of this many files. */
export const MAX_DIFFS = 100;
const MAX_DIFF_BYTES = 2 ** 20;

/** One version of an item's file for a preview, or a line in its place. `decode` rejects for a binary file. */
export async function shownText(
  { store, wanted, merged }: UndoItem,
  oid: string,
  decode: (bytes: Uint8Array) => PromiseLike<string>,
): Promise<string> {
  const bytes = (oid === wanted?.oid ? merged : undefined) ?? (await store.blob(oid));
  const summary = (what: string): string => `${what}: ${bytes.length.toLocaleString('en')} bytes, ${oid.slice(0, 8)}\n`;
  if (bytes.length > MAX_DIFF_BYTES) return summary('Too large to show');
  return decode(bytes).then(undefined, () => summary('Binary'));
}
