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
