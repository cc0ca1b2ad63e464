import { setOf, UNKNOWN } from '../../word';

/** What an awk script does besides printing its input. A path that the script computes is UNKNOWN. */
export interface AwkEffects {
  readonly runs: boolean;
  readonly showsEnvironment: boolean;
  readonly reads: readonly string[];
  readonly writes: readonly string[];
  /** Versions of awk disagree on where one of its regular expressions starts or ends, or a literal is not closed. */
  readonly unreadable: boolean;
}

const TOKEN = /(?:[ \t\r]|\\\r?\n)+|#[^\n]*|"(?:[^"\\\n]|\\[^])*"|[a-zA-Z_]\w*|[\d.]+|\+\+|--|\|\||&&|>>|[^]/y;
const REGEX = /\/(?:\\[^\n]|\[\^?[\w .:-]*\/[\w .:-]*\]|[^/\\\n])*\//y;
const BRACKETS = /\[(?!\^?\])[^[\]]*\]|\[\^?\][^\]]*\]/g;
/** Stands for the `)` that ends the condition of `if`, `while` or `for`. A statement follows it. */
const END_OF_CONDITION = ');';
const BEFORE_REGEX = setOf('print printf return else do exit case in');
const BEFORE_EITHER = setOf('++ -- length getline');
const CONTINUES_LINE = setOf(', && || ? :');
const ENDS_STATEMENT = /^[;}\n]?$/;

export function awkEffects(script: string): AwkEffects {
  const { tokens, complete } = tokensOf(script);
  const uses = (...names: string[]): boolean => tokens.some((token) => names.includes(token));
  return {
    runs: uses('system', '|', '@'),
    showsEnvironment: uses('ENVIRON', 'SYMTAB'),
    reads: [...redirects(tokens, /^getline$/, /^<$/), ...(uses('ARGV') ? [UNKNOWN] : [])],
    writes: redirects(tokens, /^printf?$/, /^>>?$/),
    unreadable: !complete,
  };
}

/** Without spaces and comments. It stops where the script is in doubt. */
function tokensOf(script: string): { tokens: string[]; complete: boolean } {
  const tokens: string[] = [];
  const conditions: boolean[] = [];
  for (let at = 0; at < script.length;) {
    const last = tokens.at(-1) ?? '';
    TOKEN.lastIndex = at;
    let token = TOKEN.exec(script)?.[0];
    if (token === '/') token = afterSlash(script, at, last);
    if (token === undefined || token === '"') return { tokens, complete: false };
    at += token.length;
    if (/^(?:[ \t\r#]|\\\r?\n)/.test(token) || (token === '\n' && CONTINUES_LINE.has(last))) continue;
    if (token === '(') conditions.push(/^(?:if|while|for)$/.test(last));
    tokens.push(token === ')' && conditions.pop() ? END_OF_CONDITION : token);
  }
  return { tokens, complete: true };
}

/** A slash divides after a value, and starts a regular expression elsewhere. */
function afterSlash(script: string, at: number, last: string): string | undefined {
  if (BEFORE_EITHER.has(last)) return undefined;
  if (/^(?:[\w."\]]|\)$|\/[^])/.test(last) && !BEFORE_REGEX.has(last)) {
    // After what cannot be assigned to, gawk reads `/=` as the start of a regular expression.
    return script[at + 1] === '=' && !/^[a-zA-Z_\]]/.test(last) ? undefined : '/';
  }
  REGEX.lastIndex = at;
  const regex = REGEX.exec(script)?.[0];
  // In a bracket that is still open, only some versions take the slash for the end.
  const unclosed = regex
    ?.replace(/\\.|\[:\w+:\]/g, 'x')
    .replace(BRACKETS, '')
    .includes('[');
  return unclosed ? undefined : regex;
}

/** The files after `operator` in the statements that `keyword` starts. Inside parentheses it only compares. */
function redirects(tokens: readonly string[], keyword: RegExp, operator: RegExp): string[] {
  const paths: string[] = [];
  let depth: number | undefined;
  for (const [at, token] of tokens.entries()) {
    if (keyword.test(token)) depth = 0;
    else if (depth === undefined) continue;
    else if (token === '(') depth++;
    else if (token.startsWith(')')) depth--;
    else if (depth <= 0 && ENDS_STATEMENT.test(token)) depth = undefined;
    else if (depth <= 0 && operator.test(token)) {
      const literal = /^"([^\\]+)"$/.exec(tokens[at + 1] ?? '')?.[1];
      paths.push(literal !== undefined && /^[;})\n>]*$/.test(tokens[at + 2] ?? '') ? literal : UNKNOWN);
    }
  }
  return paths;
}
