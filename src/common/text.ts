/** "1 step", "1,200 steps". */
export function count(number: number, one: string, many = `${one}s`): string {
  return `${number.toLocaleString('en')} ${number === 1 ? one : many}`;
}

const NAMED: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** One line that a terminal prints as it is: control, direction and invisible characters are spelt out. */
export function escapeControls(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (character) => NAMED[character] ?? `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`,
  );
}

/** One word for a POSIX shell, always in quotes. */
export const quoteSh = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** A regular expression's source that matches just this text. */
export const escapeRegex = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

export const BOM = '\uFEFF';

export function withoutBom(text: string): string {
  return text.startsWith(BOM) ? text.slice(1) : text;
}

export function withLineEnd(text: string, end: string): string {
  return text.replace(/\r?\n/g, end);
}

/** The line end that most of a text's lines have. */
export function lineEndOf(text: string): string {
  return (text.split('\r\n').length - 1) * 2 > text.split('\n').length - 1 ? '\r\n' : '\n';
}

/** Each line with its own line end. */
export function linesOf(text: string): string[] {
  return text === '' ? [] : text.split(/(?<=\n)/);
}

export function withoutLineEnd(line: string): string {
  return line.replace(/\r?\n$/, '');
}
