// The one place that knows which Bash parser is used.
export { forEachChild, parse } from 'unbash';
export type * from 'unbash';

/** A copy in one piece. Once the lexer has met slices and concatenations, V8 runs it more slowly on every text. */
export function flatCopy(text: string): string {
  return [text.slice(0, 1), text.slice(1)].join('');
}
