import { applyPatch, structuredPatch } from 'diff';
import { BOM, lineEndOf, linesOf, withLineEnd, withoutBom, withoutLineEnd } from '../common/text';
import type { Hunk } from './edit';

/**
 * Applies some of the hunks between `before` and `after`. The BOM and the end of every untouched line stay as they are,
 * and new lines end as most of the file's do.
 */
export function withHunks(before: string, after: string, hunks: readonly Hunk[]): string {
  const bom = before.startsWith(BOM) ? BOM : '';
  const old = linesOf(withoutBom(before));
  const lineEnd = lineEndOf(before.includes('\n') ? before : after);

  const pieces: string[][] = [];
  let at = 0;
  for (const { oldStart, lines } of hunks) {
    pieces.push(old.slice(at, oldStart - 1));
    at = oldStart - 1;
    for (const { type, text } of lines) {
      if (type === 'added') pieces.push([text + lineEnd]);
      else if (type === 'same') pieces.push(old.slice(at, ++at));
      else at++;
    }
  }
  const lines = [...pieces.flat(), ...old.slice(at)].map((line) => (line.endsWith('\n') ? line : line + lineEnd));
  const changesEnd = hunks.length > 0 && at === old.length && hunks.at(-1)?.lines.at(-1)?.type !== 'same';
  const text = lines.join('');
  // An empty last line exists only through its line end.
  const unended = !(changesEnd ? after : before).endsWith('\n') && lines.at(-1) !== lineEnd;
  return bom + (unended ? withoutLineEnd(text) : text);
}

/** A three-way merge: applies the changes from `before` to `wanted` onto `now`. Undefined on a conflict. */
export function mergeThreeWay(before: string, wanted: string, now: string): string | undefined {
  const plain = (text: string): string => withLineEnd(withoutBom(text), '\n');
  const patch = structuredPatch('', '', plain(before), plain(wanted), '', '', { context: 1, maxEditLength: 1500 });
  const result = patch && applyPatch(plain(now), patch);
  return typeof result === 'string' ? result : undefined;
}
