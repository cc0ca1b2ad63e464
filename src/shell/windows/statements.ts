import { ENVIRONMENT, UNKNOWN } from '../word';

export interface Token {
  /** Without quotes, and with its variables as written. */
  written: string;
  value: string;
  quoted: boolean;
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

const SYNTAX = {
  powershell: {
    escape: '`',
    separator: /&&|\|\||[;|\r\n]|&/y,
    comment: /#.*|<#[^]*?(?:#>|$)/y,
    variable: /\$(?:\{[^}]*\}?|[\w?]+(?::\w+)?)/y,
    open: /[$@]?\(|@?\{/y,
    plain: /[^\s'"`$@;|&<>(){},\u2018-\u201E]+/y,
  },
  cmd: {
    escape: '^',
    separator: /&&|\|\||[&|\r\n]/y,
    comment: /(?<=^|\n)::.*/y,
    variable: /%%?~?[a-z]\b(?!%)|%[^%\s]{1,128}%|![\w]{1,128}!/iy,
    open: /\(/y,
    plain: /[^\s"^%!&|<>(),]+/y,
  },
};
const REDIRECT = /[\d*]?(?:>&\d|>>|>)|</y;
const HERE_STRING = /@(['"])\r?\n([^]*?)(?:\r?\n\1@|$)/y;
const MAX_NESTING = 32;

/** Splits PowerShell or cmd text into statements and words. What stands in brackets becomes statements too. */
export function splitStatements(
  source: string,
  dialect: 'powershell' | 'cmd',
  variable: (name: string) => string | undefined,
): { statements: readonly Statement[]; problem?: string } {
  const syntax = SYNTAX[dialect];
  const isPowerShell = dialect === 'powershell';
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
  /** In cmd, a `)` that closes nothing is text. */
  const isAtClose = (depth: number): boolean =>
    source[at] === ')' ? isPowerShell || depth > 0 : isPowerShell && source[at] === '}';
  const append = (token: Token, written: string, value = written): void => {
    token.written += written;
    token.value += value;
  };

  /** A variable, a bracket or an escape. */
  function special(token: Token, depth: number, inString: boolean): boolean {
    const start = at;
    const open = inString ? (isPowerShell ? take(/\$\(/y) : '') : take(syntax.open);
    if (open) {
      block(open.endsWith('(') ? ')' : '}', depth + 1);
      append(token, source.slice(start, at), UNKNOWN);
    } else if (take(syntax.variable)) {
      const name = source.slice(start, at).replace(/[$%!{}]|env:/gi, '');
      append(token, source.slice(start, at), variable(name.toLowerCase()) ?? UNKNOWN + ENVIRONMENT);
    } else if (source[at] === syntax.escape && (isPowerShell || !inString)) {
      at++;
      if (!take(/\r?\n/y)) append(token, source.charAt(at++));
    } else return false;
    return true;
  }

  function quoted(token: Token, depth: number): void {
    const isSingle = /['\u2018-\u201B]/.test(source.charAt(at++));
    const quote = isSingle ? /['\u2018-\u201B]/y : isPowerShell ? /["\u201C-\u201E]/y : /"/y;
    token.quoted = true;
    while (at < source.length) {
      if (take(quote)) {
        if (!isPowerShell || !take(quote)) return;
        append(token, isSingle ? "'" : '"');
      } else if (!isPowerShell && source[at] === '\n') break;
      else if (isSingle || !special(token, depth, true)) append(token, source.charAt(at++));
    }
    problem ??= 'a quote is not closed';
  }

  function word(depth: number): Token {
    const token = { written: '', value: '', quoted: false };
    if (take(/,/y)) return { ...token, written: ',', value: ',' };
    while (at < source.length) {
      const char = source.charAt(at);
      const here = isPowerShell ? take(HERE_STRING) : '';
      if (here) {
        if (here.includes('$(') && here.startsWith('@"')) problem ??= 'a here-string runs commands';
        append(token, here, here.slice(3, -3));
        token.quoted = true;
      } else if (char === '"' || (isPowerShell && /['\u2018-\u201E]/.test(char))) quoted(token, depth);
      else if (!special(token, depth, false)) {
        if (/[\s|&<>,]/.test(char) || isAtClose(depth) || (isPowerShell && char === ';')) break;
        append(token, take(syntax.plain) || source.charAt(at++));
      }
    }
    return token;
  }

  function block(close: string | undefined, depth: number): void {
    if (depth > MAX_NESTING) return fail(`it is nested more than ${MAX_NESTING} levels deep`);
    let after = '';
    for (;;) {
      const [start, index] = [at, statements.length];
      const tokens: Token[] = [];
      const redirects: Statement['redirects'][number][] = [];
      let [end, separator] = [at, ''];
      while (at < source.length) {
        if (take(/[^\S\r\n]+/y) || take(syntax.comment)) continue;
        if (isAtClose(depth) || (separator = take(syntax.separator))) break;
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
