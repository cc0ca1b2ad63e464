import { count } from '../../common/text';
import type { DiffLine, Hunk } from '../../edits/edit';
import type { FileView } from '../../views/card';
import { CHANGES, overwriteWarning } from '../../views/wording';
import { bold, dim, quoted, styled, warning, wrap, type Span, type Style } from './text';

const LOOKS: Record<DiffLine['type'], { sign: string; styles: Style[] }> = {
  same: { sign: ' ', styles: [] },
  removed: { sign: '-', styles: ['red'] },
  added: { sign: '+', styles: ['green'] },
};

function lineRows({ type, text, marks = [] }: DiffLine, number: string, width: number): string[] {
  const { sign, styles } = LOOKS[type];
  const cuts = [0, ...marks.flat(), text.length];
  const words = cuts.slice(1).map((end, index): Span => ({
    text: text.slice(cuts[index], end),
    styles: index % 2 === 1 ? [...styles, 'inverse'] : styles,
  }));
  const margin = (label: string): Span[] => [dim(label.padStart(number.length)), styled(` ${sign} `, ...styles)];
  return wrap(words, width, { first: margin(number), next: margin(''), rest: margin('┆') });
}

function hunksRows(hunks: readonly Hunk[], width: number): string[] {
  const last = hunks.at(-1);
  const digits = String(last ? Math.max(last.oldStart, last.newStart) + last.lines.length - 1 : 0).length;
  let before = 1;
  return hunks.flatMap(({ oldStart, newStart, lines }) => {
    const folded = oldStart - before;
    let after = newStart;
    before = oldStart;
    const rows = lines.flatMap((line) => {
      const number = line.type === 'removed' ? before : after++;
      if (line.type !== 'added') before++;
      return lineRows(line, String(number).padStart(digits), width);
    });
    return folded > 0
      ? [...wrap(dim(`${'⋯'.padStart(digits)} ${count(folded, 'unchanged line')}`), width), ...rows]
      : rows;
  });
}

/** One file of an edit, with every line of its diff. */
export function fileRows(file: FileView, width: number): string[] {
  const { path, moveTo, change, added, removed, summary, overwrites, rawEdit, hunks } = file;
  const heading = [
    bold(moveTo === undefined ? path : `${path} → ${moveTo}`),
    dim(CHANGES[change] && ` ${CHANGES[change]}`),
    styled(added > 0 ? ` +${added.toLocaleString('en')}` : '', 'green'),
    styled(removed > 0 ? ` -${removed.toLocaleString('en')}` : '', 'red'),
  ];
  return [
    ...wrap(heading, width),
    ...(summary ? wrap(summary, width) : []),
    ...(overwrites ? warning(overwriteWarning(file), width) : []),
    ...(rawEdit ? quoted(rawEdit, width) : []),
    ...hunksRows(hunks, width),
  ];
}
