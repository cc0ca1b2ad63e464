import { Lexer, type Token } from 'marked';
import { attempt } from '../../../common/errors';

// Lexing takes time that grows with the square of the markers: 20,000 of them froze the page for most of a minute.
const MAX_LENGTH = 30_000;
const MAX_MARKERS = 1500;
const MARKERS = /[*_~[>]|\d[.)] /g;

/** Absent for text that is too long or too tangled to render, which is then shown as it was written. */
export function tokensOf(markdown: string): Token[] | undefined {
  if (markdown.length > MAX_LENGTH || (markdown.match(MARKERS)?.length ?? 0) > MAX_MARKERS) return undefined;
  // It may be nested too deeply for the stack. The card must still appear.
  return attempt(() => Lexer.lex(markdown));
}
