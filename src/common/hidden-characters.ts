/** Ordinary text, or a `mark` shown in place of characters that would hide or reorder the text around them. */
export interface Piece {
  readonly text: string;
  readonly mark: boolean;
}

const UNSEEN = String.raw`[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]`;
// One selector after an emoji only chooses its coloured form.
const HARMLESS = String.raw`[ \t\n]|(?<=\p{Emoji})(?<![\d#*])\uFE0F`;
const HIDING = new RegExp(
  String.raw`(?<breaks>\n(?:[ \t]*\n){3,9999})|(?<blanks>[ \t]{48,})|(?!${HARMLESS})(?<unseen>${UNSEEN})\k<unseen>{0,9999}`,
  'gu',
);

function marksFor(found: RegExpExecArray): Piece[] {
  const [run] = found;
  const { breaks, unseen } = found.groups ?? {};
  if (breaks) {
    const lineBreak = { text: '\n', mark: false };
    return [lineBreak, { text: `${run.split('\n').length - 2} blank lines`, mark: true }, lineBreak];
  }
  if (!unseen) return [{ text: `${run.length} blanks`, mark: true }];
  const code = (unseen.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
  const times = run.length / unseen.length;
  return [{ text: times > 1 ? `U+${code} ×${times}` : `U+${code}`, mark: true }];
}

/** Marks control, invisible and direction characters, and padding that would push what follows out of sight. */
export function piecesOf(value: string): Piece[] {
  const pieces: Piece[] = [];
  let end = 0;
  for (const found of value.matchAll(HIDING)) {
    if (found.index > end) pieces.push({ text: value.slice(end, found.index), mark: false });
    pieces.push(...marksFor(found));
    end = found.index + found[0].length;
  }
  if (end < value.length) pieces.push({ text: value.slice(end), mark: false });
  return pieces;
}

const NAME_LENGTH = 300;

/** The same for an attribute, such as a tooltip or an accessible name, which is also kept short. */
export function markHidden(value: string): string {
  const start = piecesOf(value.slice(0, NAME_LENGTH)).map(({ text, mark }) => (mark ? `[${text}]` : text));
  return start.join('') + (value.length > NAME_LENGTH ? '…' : '');
}
