import { diffArrays, diffWordsWithSpace } from 'diff';
import { linesOf, withoutBom, withoutLineEnd } from '../common/text';
import type { DiffLine, Hunk } from './edit';

const CONTEXT = 3;
/** Past this many changed lines the search for the shortest diff is too slow, and the rest shows as replaced. */
const MAX_DISTANCE = 1500;
const MAX_MARKED_LENGTH = 500;
const MAX_MARKED_LINES = 1000;

/** The lines as a person sees them: without a BOM or line ends. */
export function visibleLines(text: string): string[] {
  return linesOf(withoutBom(text)).map(withoutLineEnd);
}

export function looksSame(a: string, b: string): boolean {
  return visibleLines(a).join('\n') === visibleLines(b).join('\n');
}

export function hunksBetween(before: string, after: string): Hunk[] {
  return groupIntoHunks(markWords(diffLines(before, after)));
}

function linesOfType(type: DiffLine['type'], texts: readonly string[]): DiffLine[] {
  return texts.map((text) => ({ type, text }));
}

/** Every line of both texts, as kept, removed or added. */
export function diffLines(oldText: string, newText: string): DiffLine[] {
  const [before, after] = [visibleLines(oldText), visibleLines(newText)];
  // A line that only one side has can never be matched. Leaving those out keeps a large rewrite quick and exact.
  const shared = (own: readonly string[], other: ReadonlySet<string>): { text: string; at: number }[] =>
    own.flatMap((text, at) => (other.has(text) ? { text, at } : []));
  const left = shared(before, new Set(after));
  const right = shared(after, new Set(before));
  const texts = (side: typeof left): string[] => side.map(({ text }) => text);
  const changes = diffArrays(texts(left), texts(right), { maxEditLength: MAX_DISTANCE }) ?? [];

  const lines: DiffLine[][] = [];
  const done = { before: 0, after: 0, left: 0, right: 0 };
  const changeUpTo = (oldAt: number, newAt: number): void => {
    lines.push(
      linesOfType('removed', before.slice(done.before, oldAt)),
      linesOfType('added', after.slice(done.after, newAt)),
    );
  };
  for (const { added, removed, value } of changes) {
    for (const text of value) {
      const oldLine = added ? undefined : left[done.left++];
      const newLine = removed ? undefined : right[done.right++];
      if (!oldLine || !newLine) continue;
      changeUpTo(oldLine.at, newLine.at);
      lines.push(linesOfType('same', [text]));
      done.before = oldLine.at + 1;
      done.after = newLine.at + 1;
    }
  }
  changeUpTo(before.length, after.length);
  return lines.flat();
}

/** Pairs the n-th removed line of a change with its n-th added one, and marks the words that differ. */
function markWords(lines: DiffLine[]): DiffLine[] {
  const endOf = (type: DiffLine['type'], from: number): number => {
    let end = from;
    while (lines[end]?.type === type) end++;
    return end;
  };
  let budget = MAX_MARKED_LINES;
  for (let start = 0; start < lines.length && budget > 0;) {
    const middle = endOf('removed', start);
    const end = endOf('added', middle);
    for (let n = 0; n < Math.min(middle - start, end - middle) && budget > 0; n++, budget--) {
      const [removed, added] = [lines[start + n], lines[middle + n]];
      if (removed && added) [lines[start + n], lines[middle + n]] = markPair(removed, added);
    }
    start = Math.max(end, start + 1);
  }
  return lines;
}

function markPair(removed: DiffLine, added: DiffLine): [DiffLine, DiffLine] {
  const longest = Math.max(removed.text.length, added.text.length);
  const words = longest <= MAX_MARKED_LENGTH && diffWordsWithSpace(removed.text, added.text, { maxEditLength: 30 });
  // Lines that have no word in common read better unmarked.
  if (!words || !words.some((word) => !word.added && !word.removed && word.value.trim())) return [removed, added];
  const mark = (line: DiffLine, own: 'added' | 'removed', other: 'added' | 'removed'): DiffLine => {
    const marks: [number, number][] = [];
    let at = 0;
    for (const word of words.filter((each) => !each[other])) {
      if (word[own]) marks.push([at, at + word.value.length]);
      at += word.value.length;
    }
    return { ...line, marks };
  };
  return [mark(removed, 'removed', 'added'), mark(added, 'added', 'removed')];
}

function groupIntoHunks(lines: readonly DiffLine[]): Hunk[] {
  const shown = new Uint8Array(lines.length);
  lines.forEach(({ type }, at) => {
    if (type !== 'same') shown.fill(1, Math.max(0, at - CONTEXT), at + CONTEXT + 1);
  });
  const hunks: (Hunk & { lines: DiffLine[] })[] = [];
  let [oldStart, newStart] = [1, 1];
  lines.forEach((line, at) => {
    if (shown[at]) {
      if (!shown[at - 1]) hunks.push({ oldStart, newStart, lines: [] });
      hunks.at(-1)?.lines.push(line);
    }
    if (line.type !== 'added') oldStart++;
    if (line.type !== 'removed') newStart++;
  });
  return hunks;
}
