// Text to rows of a terminal. All text passes through here, so none of it can act on the terminal or leave its row.
import { visibleWidth } from '@earendil-works/pi-tui/dist/utils.js';
import { piecesOf } from '../../common/hidden-characters';

const CODES = { bold: 1, dim: 2, inverse: 7, red: 31, green: 32, yellow: 33, cyan: 36 };
const TAB = '    ';

export type Style = keyof typeof CODES;
export type Span = string | { readonly text: string; readonly styles: readonly Style[] };
export type Text = Span | readonly Span[];

export const styled = (text: string, ...styles: Style[]): Span => ({ text, styles });
export const dim = (text: string): Span => styled(text, 'dim');
export const bold = (text: string): Span => styled(text, 'bold');

/** Bold, dim and inverse stay. */
export function withoutColour(row: string): string {
  // eslint-disable-next-line no-control-regex
  return row.replace(/\x1b\[3\dm/g, '');
}

/** Printable text in one style, which is given as its escape sequences. */
interface Run {
  readonly text: string;
  readonly codes: string;
}

const spansOf = (text: Text): readonly Span[] => (typeof text === 'string' || 'text' in text ? [text] : text);
const codesOf = (styles: readonly Style[]): string => styles.map((style) => `\x1b[${CODES[style]}m`).join('');

function linesOf(text: Text): Run[][] {
  const lines: Run[][] = [[]];
  for (const span of spansOf(text)) {
    const [value, codes] = typeof span === 'string' ? [span, ''] : [span.text, codesOf(span.styles)];
    for (const { text: piece, mark } of piecesOf(value)) {
      if (mark) lines.at(-1)?.push({ text: `[${piece}]`, codes: codesOf(['inverse', 'yellow']) });
      else {
        piece.split('\n').forEach((line, index) => {
          if (index > 0) lines.push([]);
          lines.at(-1)?.push({ text: line.replaceAll('\t', TAB), codes });
        });
      }
    }
  }
  return lines;
}

/** The most that a terminal may take for it. They disagree on how characters join, and cut off a row that is too long. */
function columnsOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  return Array.from(text).reduce((sum, character) => sum + Math.max(1, visibleWidth(character)), 0);
}

const lengthOf = (runs: readonly Run[]): number => runs.reduce((sum, { text }) => sum + columnsOf(text), 0);

function paint(runs: readonly Run[]): string {
  let [row, open] = ['', ''];
  for (const { text, codes } of runs) {
    row += (codes === open ? '' : (open && '\x1b[0m') + codes) + text;
    open = codes;
  }
  return open ? `${row}\x1b[0m` : row;
}

function breakLine(line: Run[], room: number, atWords: boolean): Run[][] {
  if (lengthOf(line) <= room) return [line];
  const rows: Run[][] = [];
  let [row, used] = [[] as Run[], 0];
  for (const { text, codes } of line) {
    for (const character of text) {
      const columns = columnsOf(character);
      if (used + columns > room && row.length > 0) {
        const isSpace = atWords && character === ' ';
        const space = atWords && !isSpace ? row.findLastIndex((run) => run.text === ' ') : -1;
        rows.push(row);
        row = space > 0 ? row.splice(space).slice(1) : [];
        used = lengthOf(row);
        if (isSpace) continue;
      }
      row.push({ text: character, codes });
      used += columns;
    }
  }
  return row.length > 0 ? [...rows, row] : rows;
}

export const widthOf = (text: Text): number => lengthOf(linesOf(text).flat());

export interface Margins {
  /** Before the first row. */
  readonly first?: Text;
  /** Before each further line. The default is spaces. */
  readonly next?: Text;
  /** Before the rest of a line that did not fit. With it, the text is code, and breaks at any character. */
  readonly rest?: Text;
}

/** All of the text, in rows of at most `width` columns. The margins must be equally wide. */
export function wrap(text: Text, width: number, { first = '', next, rest }: Margins = {}): string[] {
  const indent = widthOf(first);
  const spaces = ' '.repeat(indent);
  const [start, again, more] = [first, next ?? spaces, rest ?? next ?? spaces].map((each) => linesOf(each).flat());
  return linesOf(text).flatMap((line, number) =>
    breakLine(line, Math.max(2, width - indent), rest === undefined).map((row, index) =>
      paint([...((index > 0 ? more : number > 0 ? again : start) ?? []), ...row]),
    ),
  );
}

/** One row. An ellipsis stands for what does not fit. `right` is kept whole, at the right edge. */
export function clip(text: Text, width: number, right: Text = '', fill = ' '): string {
  const [line = [], ...others] = linesOf(text);
  const end = linesOf(right).flat();
  const room = width - (lengthOf(end) > 0 ? lengthOf(end) + 1 : 0);
  const fits = others.length === 0 && lengthOf(line) <= room;
  const shown = fits ? line : [...(breakLine(line, room - 1, false)[0] ?? []), { text: '…', codes: '' }];
  if (lengthOf(end) === 0 && fill === ' ') return paint(shown);
  const gap = fill.repeat(Math.max(0, width - lengthOf(shown) - lengthOf(end)));
  return paint([...shown, { text: gap, codes: codesOf(['dim']) }, ...end]);
}

/** Text that an agent wrote, behind a bar, so that it cannot pass for the card's own. */
export function quoted(text: Text, width: number, kind: 'code' | 'prose' = 'code'): string[] {
  return wrap(text, width, { first: dim('│ '), next: dim('│ '), ...(kind === 'code' && { rest: dim('┆ ') }) });
}

export function warning(text: Text, width: number): string[] {
  return wrap(text, width, { first: styled('! ', 'bold', 'yellow') });
}

/** The blocks that have rows, with an empty row between them. */
export function paragraphs(...blocks: (readonly string[])[]): string[] {
  return blocks.filter((block) => block.length > 0).flatMap((block, index) => (index > 0 ? ['', ...block] : block));
}
