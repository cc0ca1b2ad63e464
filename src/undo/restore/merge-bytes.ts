import { isAscii, isUtf8 } from 'node:buffer';
import { lineEndOf, linesOf, withLineEnd } from '../../common/text';
import { mergeThreeWay } from '../../edits/merge';

/** A file's text. Any encoding but UTF-16 is read as one character for each byte, so that no byte changes. */
interface Decoded {
  readonly bom: string;
  readonly text: string;
}

const [UTF_8, UTF_16LE, UTF_16BE] = ['efbbbf', 'fffe', 'feff'];

function isUtf16(bom: string): boolean {
  return bom === UTF_16LE || bom === UTF_16BE;
}

/** Undefined for a binary file. */
function decode(bytes: Buffer): Decoded | undefined {
  const bom = [UTF_8, UTF_16LE, UTF_16BE].find((each) => bytes.toString('hex', 0, 3).startsWith(each)) ?? '';
  const body = bytes.subarray(bom.length / 2);
  if (isUtf16(bom) && body.length % 2) return undefined;
  const text = (bom === UTF_16BE ? Buffer.from(body).swap16() : body).toString(isUtf16(bom) ? 'utf16le' : 'latin1');
  return text.includes('\0') ? undefined : { bom, text };
}

function encode({ bom, text }: Decoded): Buffer {
  const body = Buffer.from(text, isUtf16(bom) ? 'utf16le' : 'latin1');
  return Buffer.concat([Buffer.from(bom, 'hex'), bom === UTF_16BE ? body.swap16() : body]);
}

function mergeText(base: string, ours: string, theirs: string): { text: string; conflict: boolean } {
  // Quoting makes each line's end a part of the line, so that a change to it is merged like any other.
  const quote = (text: string): string =>
    linesOf(text)
      .map((line) => `${JSON.stringify(line)}\n`)
      .join('');
  const exact = mergeThreeWay(quote(base), quote(ours), quote(theirs));
  const lines = linesOf(exact.text).map((line) => JSON.parse(line) as string);
  const isWhole = !exact.conflict && lines.slice(0, -1).every((line) => line.endsWith('\n'));
  if (isWhole && lineEndOf(theirs) === lineEndOf(base)) return { text: lines.join(''), conflict: false };
  // One side may have converted the line ends, which is no conflict with a change to a line's text.
  const { text, conflict } = mergeThreeWay(base, ours, theirs);
  const converts = [base, ours].every((each) => each.includes('\n')) && lineEndOf(ours) !== lineEndOf(base);
  return { text: converts ? withLineEnd(text, lineEndOf(ours)) : text, conflict };
}

/** `mergeThreeWay` for files. Undefined if one is binary, or if the result would mix two encodings. */
export function mergeBytes(
  base: Buffer,
  ours: Buffer,
  theirs: Buffer,
): { bytes: Buffer; conflict: boolean } | undefined {
  const [was, own, other] = [base, ours, theirs].map(decode);
  if (!was || !own || !other) return undefined;
  if ([was, own, other].some(({ bom }) => isUtf16(bom)) && (own.bom !== was.bom || other.bom !== was.bom))
    return undefined;
  if (!isAscii(ours) && !isAscii(theirs) && isUtf8(ours) !== isUtf8(theirs)) return undefined;
  const { text, conflict } = mergeText(was.text, own.text, other.text);
  const bytes = encode({ bom: own.bom === was.bom ? other.bom : own.bom, text });
  return { bytes, conflict };
}
