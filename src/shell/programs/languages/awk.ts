import { computedArgument, mention, risk, use, WHY } from '../../table/effects';
import { type Arguments, has, valuesOf } from '../../table/flags';
import type { ProgramContext, Table } from '../../table/program';
import { reporter } from '../../table/rows';
import { isComputed, setOf, UNKNOWN } from '../../word';
import { useInputs } from './interpreters';

export const AWK: Table = {
  'awk|gawk|mawk|nawk': reporter({
    ordered: true,
    flags: '-b|--characters-as-bytes -c|--traditional -P|--posix -M|--bignum -S|--sandbox -r|--re-interval -k|--csv',
    values: '-F -v --field-separator --assign -e|--source -l -W',
    attached: '-o -p -d -D',
    reads: '-f|--file|-E|--exec -i',
    risky: {
      '-f -l|--load -D|--debug -W': WHY.RUNS_SCRIPT_FILE,
      '-i|--include': WHY.IN_PLACE,
      '-o|--pretty-print -p|--profile -d|--dump-variables': WHY.WRITES,
    },
    inspect: awk,
    runsAnything: true,
  }),
};

const TOKEN = /(?:[ \t\r]|\\\r?\n)+|#[^\n]*|"(?:[^"\\\n]|\\[^])*"|[a-zA-Z_]\w*|[\d.]+|\+\+|--|\|\||&&|>>|[^]/y;
const REGEX = /\/(?:\\[^\n]|\[\^?[\w .:-]*\/[\w .:-]*\]|[^/\\\n])*\//y;
const BRACKETS = /\[(?!\^?\])[^[\]]*\]|\[\^?\][^\]]*\]/g;
/** Stands for the `)` that ends the condition of `if`, `while` or `for`. A statement follows it. */
const END_OF_CONDITION = ');';
const BEFORE_REGEX = setOf('print printf return else do exit case in');
const BEFORE_EITHER = setOf('++ -- length getline');
const CONTINUES_LINE = setOf(', && || ? :');
const ENDS_STATEMENT = /^[;}\n]?$/;

function awk(args: Arguments, context: ProgramContext): void {
  const operands = [...args.operands];
  const script = has(args, '-e', '-f') ? valuesOf(args, '-e').join('\n') : (operands.shift() ?? '');
  const inputs = operands.filter((word) => !/^\w+=/.test(word));
  useInputs(args, inputs, context);
  // mawk's `-W exec FILE` puts a file in the script's place.
  if (has(args, '-W')) mention(context, [script]);
  if (inputs.some((path) => /^\/inet[46]?\//.test(path))) risk(context, 'awk /inet', WHY.CONNECTS);
  for (const path of valuesOf(args, '-o', '-p', '-d')) use(context, path, 'overwrite');
  if (isComputed(script)) return computedArgument(context, 'awk');
  applyAwk(script, context);
  // macOS's awk skips the flags that only gawk has, and takes the next word for the script.
  const others = [...valuesOf(args, '--assign', '--field-separator'), ...operands.slice(0, has(args, '-e') ? 1 : 0)];
  for (const word of others) if (/[{(|<][^]/.test(word)) applyAwk(word, context);
}

/** Records what a script does besides printing its input. */
function applyAwk(script: string, context: ProgramContext): void {
  const { tokens, complete } = tokensOf(script);
  const uses = (...names: string[]): boolean => tokens.some((token) => names.includes(token));
  const reads = redirects(tokens, /^getline$/, /^<$/);
  const writes = redirects(tokens, /^printf?$/, /^>>?$/);
  if (uses('system', '|', '@')) risk(context, 'awk system', WHY.RUNS);
  if (uses('ENVIRON', 'SYMTAB')) risk(context, 'awk ENVIRON', WHY.SHOWS_ENVIRONMENT);
  if (reads.length > 0 || uses('ARGV')) risk(context, 'awk getline', WHY.READS_ANYTHING);
  if (writes.length > 0) risk(context, 'awk print >', WHY.WRITES);
  if (!complete) risk(context, 'awk', WHY.UNREADABLE);
  for (const path of reads) if (path !== UNKNOWN) use(context, path, 'read');
  for (const path of writes) use(context, path, 'overwrite');
}

/** Without spaces and comments. It stops at an unclosed literal, and at a slash that versions of awk read differently. */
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
