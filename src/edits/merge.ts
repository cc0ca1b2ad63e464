// Applies and combines line changes.
import { BOM, lineEndOf, linesOf, withoutBom, withoutLineEnd } from '../common/text';
import { diffLines } from './diff';
import type { Hunk } from './edit';

/** Replaces the old lines from index `start` up to `end`. */
interface Change {
  readonly start: number;
  end: number;
  readonly lines: string[];
}

function changesIn({ oldStart, lines }: Pick<Hunk, 'oldStart' | 'lines'>): Change[] {
  const changes: Change[] = [];
  let at = oldStart - 1;
  let open: Change | undefined;
  for (const { type, text } of lines) {
    if (type === 'same') open = undefined;
    else if (!open) changes.push((open = { start: at, end: at, lines: [] }));
    if (type === 'added') open?.lines.push(text);
    else at++;
    if (open) open.end = at;
  }
  return changes;
}

function changesBetween(before: string, after: string): Change[] {
  return changesIn({ oldStart: 1, lines: diffLines(before, after) });
}

/** They change the same line, or insert at the same place. Changes to neighbouring lines do not overlap. */
function overlap(a: Change, b: Change): boolean {
  return (a.start < b.end && b.start < a.end) || (a.start === b.start && a.end === b.end);
}

export function hunksOverlap(a: Hunk, b: Hunk): boolean {
  const others = changesIn(b);
  return changesIn(a).some((change) => others.some((other) => overlap(change, other)));
}

/** The BOM and the end of every untouched line stay as they are, and new lines end as most of the file's do. */
function withChanges(before: string, after: string, changes: readonly Change[]): string {
  const old = linesOf(withoutBom(before));
  const lineEnd = lineEndOf(before.includes('\n') ? before : after);
  const pieces: string[][] = [];
  let at = 0;
  for (const { start, end, lines } of changes.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    pieces.push(old.slice(at, start), lines);
    at = end;
  }
  const lines = [...pieces.flat(), ...old.slice(at)].map((line) => (line.endsWith('\n') ? line : line + lineEnd));
  const changesLastLine = changes.length > 0 && at === old.length;
  // An empty last line exists only through its line end.
  const unended = !(changesLastLine ? after : before).endsWith('\n') && lines.at(-1) !== lineEnd;
  const text = lines.join('');
  return (before.startsWith(BOM) ? BOM : '') + (unended ? withoutLineEnd(text) : text);
}

/** Applies some of the hunks between `before` and `after`. */
export function withHunks(before: string, after: string, hunks: readonly Hunk[]): string {
  return withChanges(before, after, hunks.flatMap(changesIn));
}

/** Applies the changes from `base` to `ours` onto `theirs`, keeping its line ends. In a conflict `ours` wins. */
export function mergeThreeWay(base: string, ours: string, theirs: string): { text: string; conflict: boolean } {
  const own = changesBetween(base, ours);
  const key = (change: Change): string => JSON.stringify(change);
  const madeByBoth = new Set(own.map(key));
  const others = changesBetween(base, theirs).filter((change) => !madeByBoth.has(key(change)));
  const kept = others.filter((change) => !own.some((each) => overlap(change, each)));
  const merged = withChanges(base, ours, [...own, ...kept]);
  return { text: withChanges(theirs, merged, changesBetween(theirs, merged)), conflict: kept.length < others.length };
}
