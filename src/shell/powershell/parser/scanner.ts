// Reads PowerShell's smallest pieces: spaces, comments, variables, strings and bare words.
import { MAX_DEPTH } from '../../analysis-state';
import { UNKNOWN } from '../../word';
import type { Expression, Group, Statement, Variable } from './syntax';

// PowerShell takes curly quotes and long dashes for the plain ones.
export const SINGLE = "'\\u2018-\\u201B";
export const DOUBLE = '"\\u201C-\\u201E';
export const DASH = '\\-\\u2013-\\u2015';
const SPACE = '\\t\\f\\v\\x85\\p{Z}';
/** What ends a bare word. */
export const BREAK = `${SPACE}\\r\\n&(),;{|}`;

export const token = (source: string): RegExp => new RegExp(source, 'iuy');

const GAP = token(`[${SPACE}]+|\`(?:\\r\\n?|\\n)|#[^\\r\\n]*|<#[^]*?(?:#>|$)`);
const NAME = '\\p{L}\\p{Nd}_';
const VARIABLE = token(`[$@](?:\\{[^\`{}]+\\}|[$?^]|(?:[${NAME}]|:(?!:))(?:[${NAME}?]|:(?!:))*)`);
const SINGLE_QUOTE = token(`[${SINGLE}]`);
const DOUBLE_QUOTE = token(`[${DOUBLE}]`);
const IN_SINGLE = token(`[^${SINGLE}]+`);
const IN_DOUBLE = token(`[^${DOUBLE}$\`]+`);
const IN_WORD = token(`[^${BREAK}${SINGLE}${DOUBLE}$\`<>]+`);
const WORD_END = token(`[${BREAK}]|$`);
const HERE_START = token(`@[${SINGLE}${DOUBLE}][${SPACE}]*(?:\\r\\n?|\\n)`);
const HERE_END = {
  single: token(`(?:\\r\\n?|\\n|(?<=[\\r\\n]))[${SINGLE}]@`),
  double: token(`(?:\\r\\n?|\\n|(?<=[\\r\\n]))[${DOUBLE}]@`),
};
/** Version 5.1 has no `e, and takes it for the letter, which is the reading that can name a file. */
const ESCAPES: Record<string, string> = { 0: UNKNOWN, a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

type Pieces = (string | Variable | Group)[];

export abstract class Scanner {
  protected at = 0;
  protected problem: string | undefined;
  private depth = 0;

  constructor(protected source: string) {}

  /** Reads up to the bracket that closes a list of statements, or with '' to the end. */
  protected abstract statements(close: string): Statement[];

  protected get atEnd(): boolean {
    return this.at >= this.source.length;
  }

  protected peek(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    return pattern.exec(this.source)?.[0];
  }

  protected take(wanted: RegExp | string): string {
    const isText = typeof wanted === 'string';
    const text = isText ? (this.source.startsWith(wanted, this.at) ? wanted : '') : (this.peek(wanted) ?? '');
    this.at += text.length;
    return text;
  }

  /** Reading goes on, so that limits still see the commands around the problem. */
  protected fail(why?: string): void {
    const next = this.source.slice(this.at, this.at + 12).split(/[\r\n]/)[0];
    this.problem ??= why ?? (next ? `"${next}" is not expected there` : 'it ends too early');
  }

  protected expect(text: string): void {
    this.skipLines();
    if (!this.take(text)) this.fail();
  }

  protected nested<T>(read: () => T): T {
    // Each level of brackets passes here twice.
    if (++this.depth > 2 * MAX_DEPTH) {
      this.fail(`it is nested more than ${MAX_DEPTH} levels deep`);
      this.at = this.source.length;
    }
    const result = read();
    this.depth--;
    return result;
  }

  protected skip(): void {
    for (let gap = this.take(GAP); gap; gap = this.take(GAP)) {
      if (/^#requires/i.test(gap)) this.fail('"#requires" can load a module');
      if (gap.startsWith('<#') && !gap.slice(2).endsWith('#>')) this.fail('a comment is not closed');
    }
  }

  protected skipLines(): void {
    do this.skip();
    while (this.take(/[\r\n]+/y));
  }

  /** Takes it if it comes next on this line. */
  protected takeNext(wanted: RegExp | string): string {
    return this.takeAfter(() => this.skip(), wanted);
  }

  /** Takes it if it comes next, on this line or a later one. */
  protected takeLater(wanted: RegExp | string): string {
    return this.takeAfter(() => this.skipLines(), wanted);
  }

  private takeAfter(skip: () => void, wanted: RegExp | string): string {
    const start = this.at;
    skip();
    const text = this.take(wanted);
    if (!text) this.at = start;
    return text;
  }

  protected variable(): Variable | undefined {
    const pos = this.at;
    const text = this.take(VARIABLE);
    if (!text) return undefined;
    if (text.endsWith(':')) this.fail(`"${text.slice(0, 40)}" is not a variable`);
    const name = text[1] === '{' ? text.slice(2, -1) : text.slice(1);
    return { type: 'variable', pos, end: this.at, name, splat: text.startsWith('@') };
  }

  /** A string in quotes, or a here-string. */
  protected string(): Expression | undefined {
    const pos = this.at;
    const pieces: Pieces = [];
    return this.hereString(pieces) || this.quoted(pieces) ? this.textOf(pieces, pos) : undefined;
  }

  /** A word with no quotes around it. Quotes, variables and subexpressions may stand inside it. */
  protected word(): Expression {
    const pos = this.at;
    const pieces: Pieces = [];
    while (this.peek(WORD_END) === undefined) {
      if (this.peek(/[<>]/y)) {
        this.fail('a "<" or ">" is inside a word');
        break;
      }
      if (this.take('`')) {
        if (this.peek(/[0abefnrtuv\s\x85]|$/y) !== undefined) this.fail('a backtick is inside a word');
        pieces.push(this.take(/[^]/y));
      } else if (!this.quoted(pieces)) pieces.push(this.take(IN_WORD) || this.expansion(false));
    }
    if (this.at === pos) this.fail();
    return this.textOf(pieces, pos);
  }

  private textOf(pieces: Pieces, pos: number): Expression {
    const end = this.at;
    const texts = pieces.filter((piece) => typeof piece === 'string');
    if (texts.length < pieces.length) return { type: 'template', pos, end, pieces };
    return { type: 'text', pos, end, value: texts.join('') };
  }

  private quoted(pieces: Pieces): boolean {
    const quote = [SINGLE_QUOTE, DOUBLE_QUOTE].find((each) => this.take(each));
    if (!quote) return false;
    while (!this.atEnd) {
      if (this.take(quote)) {
        const doubled = this.take(quote);
        if (!doubled) return true;
        pieces.push(doubled);
      } else pieces.push(quote === SINGLE_QUOTE ? this.take(IN_SINGLE) : this.take(IN_DOUBLE) || this.expansion(false));
    }
    this.fail('a quote is not closed');
    return true;
  }

  private hereString(pieces: Pieces): boolean {
    const start = this.take(HERE_START);
    if (!start) return false;
    const isSingle = /['\u2018-\u201B]/.test(start);
    while (!this.take(isSingle ? HERE_END.single : HERE_END.double)) {
      if (this.atEnd) {
        this.fail('a here-string is not closed');
        break;
      }
      if (!isSingle && this.peek(/`[\r\n]/y)) this.fail('a line of a here-string ends with a backtick');
      pieces.push(this.take(isSingle ? /[^\r\n]+|[^]/y : /[^\r\n$`]+|[\r\n]/y) || this.expansion(true));
    }
    return true;
  }

  /** At a `$` or a backtick. */
  private expansion(inHereString: boolean): string | Variable | Group {
    if (this.take('`')) {
      if (this.peek(/u/y)) this.fail('"`u" means different things in versions 5.1 and 7');
      const char = this.take(/[^]/y);
      return ESCAPES[char] ?? char;
    }
    if (this.peek(/\$\(/y)) return this.subexpression(inHereString);
    const variable = this.variable();
    if (!variable && this.peek(/\$\{/y)) this.fail();
    return variable ?? this.take(/[^]/y);
  }

  /** Inside a string, PowerShell finds the end by counting brackets, whatever quotes stand between them. */
  private subexpression(inHereString: boolean): Group {
    const { source, at: pos } = this;
    let end = pos + 2;
    for (let open = 1; end < source.length; end++) {
      if (source[end] === '(') open++;
      else if (source[end] === ')' && --open === 0) break;
    }
    if (end === source.length) this.fail('its brackets do not pair');
    if (!inHereString && /[`"\u201C-\u201E]["\u201C-\u201E]/.test(source.slice(pos, end))) {
      this.fail('a subexpression in a string has an escaped quote');
    }
    this.source = source.slice(0, end);
    this.at += 2;
    const body = this.nested(() => this.statements(''));
    this.source = source;
    this.at = Math.min(end + 1, source.length);
    return { type: 'group', pos, end: this.at, body, isArray: false };
  }
}
