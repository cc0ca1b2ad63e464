// Expresses a file's new text in the forms that agents' tools take: a replacement or a patch.
import { diffArrays } from 'diff';
import { linesOf, withoutBom, withoutLineEnd } from '../common/text';
import type { Replacement, Rewrite } from './edit';

interface Span {
  readonly oldLines: readonly string[];
  readonly newLines: readonly string[];
}

/** The lines from the first change to the last, with enough around them to be found in one place only. */
function spanOf(before: string, after: string): Span {
  const old = linesOf(before);
  const wanted = linesOf(after);
  const most = Math.min(old.length, wanted.length);
  let head = 0;
  while (head < most && old[head] === wanted[head]) head++;
  let tail = 0;
  while (head + tail < most && old.at(-1 - tail) === wanted.at(-1 - tail)) tail++;

  // Agents match loosely, so the lines must be unique even with all spaces ignored.
  const squeezed = (lines: readonly string[]): string => lines.join('').replace(/\s+/g, '');
  const whole = squeezed(old);
  for (let margin = 1; ; margin *= 2) {
    const cut = (lines: string[]): string[] => lines.slice(Math.max(0, head - margin), lines.length - tail + margin);
    const oldLines = cut(old);
    const needle = squeezed(oldLines);
    if (oldLines.length === old.length || whole.indexOf(needle) === whole.lastIndexOf(needle)) {
      return { oldLines, newLines: cut(wanted) };
    }
  }
}

export function asReplacement({ before, after }: Rewrite): Replacement {
  if (!before) return { oldText: '', newText: after };
  const { oldLines, newLines } = spanOf(withoutBom(before), withoutBom(after));
  return { oldText: oldLines.join(''), newText: newLines.join('') };
}

export function asPatch(rewrites: readonly Rewrite[]): string {
  return ['*** Begin Patch', ...rewrites.flatMap(sectionOf), '*** End Patch'].join('\n');
}

function sectionOf(rewrite: Rewrite): string[] {
  if (rewrite.before === undefined) {
    return [`*** Add File: ${rewrite.path}`, ...linesOf(rewrite.after).map((line) => `+${withoutLineEnd(line)}`)];
  }
  // To a patch, a BOM is part of the first line.
  const { oldLines, newLines } = spanOf(rewrite.before, rewrite.after);
  const lines = diffArrays(oldLines.map(withoutLineEnd), newLines.map(withoutLineEnd)).flatMap(
    ({ added, removed, value }) => value.map((line) => `${added ? '+' : removed ? '-' : ' '}${line}`),
  );
  return [`*** Update File: ${rewrite.path}`, '@@', ...lines];
}
