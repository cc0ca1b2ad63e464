// Sentences and diffs for a person at a terminal. Whatever they quote is shown as text.
import { styleText } from 'node:util';
import { wrapAnsi } from 'fast-wrap-ansi';
import { count, escapeControls } from '../common/text';
import { hunksBetween } from '../edits/diff';
import { print } from './output';

const COLUMNS = 80;

type Style = Parameters<typeof styleText>[0];

export function styled(style: Style | undefined, text: string): string {
  return style && process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

/** Breaks lines between words only, so that a path or an ID can be copied. Later lines hang under `lead`. */
export function wrapped(text: string, lead = ''): string {
  const width = Math.min(process.stdout.columns || COLUMNS, COLUMNS) - lead.length;
  return lead + wrapAnsi(escapeControls(text), Math.max(width, 20)).replaceAll('\n', `\n${' '.repeat(lead.length)}`);
}

export function say(text: string, lead = '', style?: Style): void {
  print(styled(style, wrapped(text, lead)));
}

export function sayList(heading: string, items: readonly string[] = [], style?: Style): void {
  say(heading, '', style);
  for (const item of items) say(item, '  - ');
}

const SIGNS = { same: [' ', undefined], added: ['+', 'green'], removed: ['-', 'red'] } as const;

export function printDiff(before: string, after: string, maxLines = Infinity): void {
  const lines = hunksBetween(before, after).flatMap(({ newStart, lines }) => [
    styled('cyan', `@@ line ${newStart}`),
    ...lines.map(({ type, text }) => {
      const [sign, colour] = SIGNS[type];
      return styled(colour, sign + escapeControls(text.replaceAll('\t', '    ')));
    }),
  ]);
  for (const line of lines.slice(0, maxLines)) print(line);
  if (lines.length > maxLines) say(`… and ${count(lines.length - maxLines, 'more line')}`);
  if (lines.length === 0 && before !== after) say('Only the line ends or the byte order mark differ.');
}
