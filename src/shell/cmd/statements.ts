import { MAX_DEPTH } from '../analysis-state';
import { ANYTHING, UNKNOWN } from '../word';

export interface Piece {
  /** Without quotes, and with its variables as written. */
  written: string;
  value: string;
  quoted: boolean;
}

export interface Token extends Piece {
  /** As cmd's own commands take it. They also split at `;` and `=`, and between a quote and a switch. */
  readonly pieces: Piece[];
}

export interface Statement {
  readonly text: string;
  readonly tokens: readonly Token[];
  readonly redirects: readonly { readonly operator: string; readonly target: Token }[];
  /** What stands between it and the statement before. */
  readonly after: string;
  /** Inside brackets, where it may run many times or never. */
  readonly nested: boolean;
}

const SEPARATOR = /&&|\|\||[&|\r\n]/y;
const COMMENT = /(?<=^|\n)::.*/y;
const VARIABLE = /%%?~?[a-z]\b(?!%)|%[^%\s]{1,128}%|![\w]{1,128}!/iy;
const PLAIN = /[^\s"^%!&|<>(),;=]+/y;
const BEFORE_SWITCH = /(?=\/[a-z](?![\w.-]))/iy;
const REDIRECT = /[\d*]?(?:>&\d|>>|>)|</y;

const emptyPiece = (): Piece => ({ written: '', value: '', quoted: false });

/** Splits cmd text into statements and words. What stands in brackets becomes statements too. */
export function splitStatements(
  source: string,
  variable: (name: string) => string | undefined,
): { statements: readonly Statement[]; problem?: string } {
  const statements: Statement[] = [];
  /** Why the text could not be split to its end. */
  let problem: string | undefined;
  let at = 0;

  const take = (pattern: RegExp): string => {
    pattern.lastIndex = at;
    const text = pattern.exec(source)?.[0] ?? '';
    at += text.length;
    return text;
  };
  const fail = (why: string): void => {
    problem ??= why;
    at = source.length;
  };
  /** A `)` that closes nothing is text. */
  const isAtClose = (depth: number): boolean => source[at] === ')' && depth > 0;
  const append = (token: Token, written: string, value = written, isQuoted = false): void => {
    for (const each of [token, ...token.pieces.slice(-1)]) {
      each.written += written;
      each.value += value;
      each.quoted ||= isQuoted;
    }
  };
  const isAt = (pattern: RegExp): boolean => {
    pattern.lastIndex = at;
    return pattern.test(source);
  };

  /** A variable, a bracket or an escape. */
  function special(token: Token, depth: number, inString: boolean): boolean {
    const start = at;
    if (!inString && take(/\(/y)) {
      block(')', depth + 1);
      append(token, source.slice(start, at), UNKNOWN);
    } else if (take(VARIABLE)) {
      const name = source.slice(start, at).replace(/[%!]/g, '');
      append(token, source.slice(start, at), variable(name.toLowerCase()) ?? ANYTHING);
    } else if (!inString && take(/\^/y)) {
      if (!take(/\r?\n/y)) append(token, source.charAt(at++));
    } else return false;
    return true;
  }

  function quoted(token: Token, depth: number): void {
    if (/\/[a-z]$/i.test(source.slice(Math.max(0, at - 3), at - 1))) token.pieces.push(emptyPiece());
    append(token, '', '', true);
    while (at < source.length && source[at] !== '\n') {
      if (take(/"/y)) {
        if (isAt(BEFORE_SWITCH)) token.pieces.push(emptyPiece());
        return;
      }
      if (!special(token, depth, true)) append(token, source.charAt(at++));
    }
    problem ??= 'a quote is not closed';
  }

  function word(depth: number): Token {
    const token = { ...emptyPiece(), pieces: [emptyPiece()] };
    if (take(/,/y)) return { ...token, written: ',', value: ',' };
    while (at < source.length) {
      if (take(/"/y)) quoted(token, depth);
      else if (isAt(/[;=]/y)) {
        // The delimiter is in the token, but in none of its pieces.
        token.written += source.charAt(at);
        token.value += source.charAt(at++);
        token.pieces.push(emptyPiece());
      } else if (!special(token, depth, false)) {
        if (/[\s|&<>,]/.test(source.charAt(at)) || isAtClose(depth)) break;
        append(token, take(PLAIN) || source.charAt(at++));
      }
    }
    return token;
  }

  function block(close: string | undefined, depth: number): void {
    if (depth > MAX_DEPTH) return fail(`it is nested more than ${MAX_DEPTH} levels deep`);
    let after = '';
    for (;;) {
      const [start, index] = [at, statements.length];
      const tokens: Token[] = [];
      const redirects: Statement['redirects'][number][] = [];
      let [end, separator] = [at, ''];
      while (at < source.length) {
        if (take(/[^\S\r\n]+/y) || take(COMMENT)) continue;
        if (isAtClose(depth) || (separator = take(SEPARATOR))) break;
        const operator = take(REDIRECT);
        if (!operator) tokens.push(word(depth));
        else if (!operator.includes('&')) {
          take(/[ \t]*/y);
          redirects.push({ operator, target: word(depth) });
        }
        end = at;
      }
      const statement = { text: source.slice(start, end).trim(), tokens, redirects, after, nested: depth > 0 };
      if (tokens.length + redirects.length > 0) statements.splice(index, 0, statement);
      after = separator;
      if (separator) continue;
      if (source[at] === close) at++;
      else fail('its brackets do not pair');
      return;
    }
  }

  block(undefined, 0);
  return { statements, problem };
}
