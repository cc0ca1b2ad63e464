import { createReadStream } from 'node:fs';

export const MAX_LINE_MIB = 16;
const MAX_LENGTH = MAX_LINE_MIB * 1024 * 1024;

/**
 * The lines of a file, or of standard input for `-`, as they arrive. One that is too long comes as `undefined`.
 * Node's readline would also break at U+2028, which JSON may hold unescaped.
 */
export async function* linesOf(file: string): AsyncGenerator<string | undefined> {
  const input = (file === '-' ? process.stdin : createReadStream(file)).setEncoding('utf8');
  let line: string | undefined = '';
  for await (const chunk of input as AsyncIterable<string>) {
    for (const [index, piece] of chunk.split('\n').entries()) {
      if (index > 0) {
        yield line;
        line = '';
      }
      line = line === undefined || line.length + piece.length > MAX_LENGTH ? undefined : line + piece;
    }
  }
  if (line !== '') yield line;
}
