import { isObject } from '../../common/objects';
import { hasOperator, type ForeignRule } from './foreign';

const MAX_ALTERNATIVES = 50;
const SPACE = /\\s\+?| \+/g;
const LITERAL = String.raw`(?:[\w :=@,-]|\\[./-])`;
const PIECE = new RegExp(String.raw`\((?:\?:)?(${LITERAL}+(?:\|${LITERAL}+)*)\)|${LITERAL}+`, 'y');
/** What may follow the words, if the expression is to match them with any arguments added. */
const OPEN_END = /^(|\\b|(\\b)?\.\*\$?|\((\?:)?( \|\$|\$\| )\))$/;

/** The texts that an anchored expression starts with, as far as it is plain words and choices, and what is left. */
function startsOf(expression: string): { starts: string[]; rest: string } {
  const source = expression.replace(SPACE, ' ');
  let [starts, at] = [[''], 1];
  // An alternative outside brackets escapes the anchor and the words before it.
  let outside = source.replace(/\\./g, '');
  while (/\([^()]*\)/.test(outside)) outside = outside.replace(/\([^()]*\)/g, '');
  if (!source.startsWith('^') || outside.includes('|')) return { starts, rest: source };
  for (PIECE.lastIndex = at; ; at = PIECE.lastIndex) {
    const [piece, choices] = PIECE.exec(source) ?? [];
    const options = (choices ?? piece ?? '').replaceAll('\\', '').split('|');
    if (piece === undefined || starts.length * options.length > MAX_ALTERNATIVES) break;
    if (/[?*+{]/.test(source.charAt(PIECE.lastIndex))) {
      // The count applies to the whole choice, or to the last letter.
      if (choices === undefined) starts = starts.map((start) => start + (options[0] ?? '').slice(0, -1));
      break;
    }
    starts = starts.flatMap((start) => options.map((option) => start + option));
  }
  return { starts, rest: source.slice(at) };
}

function commonStart([first = '', ...others]: readonly string[]): string {
  let length = first.length;
  while (!others.every((other) => other.startsWith(first.slice(0, length)))) length--;
  return first.slice(0, length);
}

/** VS Code ends a match at any word boundary, so `npm run db` also stops `npm run db:drop`. */
function restriction(start: string, toWordEnd: boolean): string {
  return toWordEnd && !start.trim().includes(' ') ? start.trim() : `${start.trim()}*`;
}

function fromExpression(text: string, source: string, flags: string, permits: boolean): ForeignRule {
  const { starts, rest } = startsOf(source);
  const plain = starts.every((start) => start.trim() !== '');
  if (permits) {
    if (plain && OPEN_END.test(rest)) {
      const allowedCommands = starts.map((start) => (start.endsWith(' ') ? `${start}*` : start));
      return { text, permits, values: { allowedCommands } };
    }
    const whyNot = plain && rest === '$' ? 'A pattern would also cover added arguments.' : 'No pattern says the same.';
    return { text, permits, whyNot };
  }
  const caseless = flags.includes('i');
  if (plain && (OPEN_END.test(rest) || rest === '$') && !caseless) {
    const askCommands = starts.map((start) => restriction(start, !/^(\.\*|$)/.test(rest) || start.endsWith(' ')));
    return { text, permits, values: { askCommands } };
  }
  return { text, permits, whyNot: 'No pattern says the same.', guards: commonStart(starts).toLowerCase() };
}

/** The rules of `chat.tools.terminal.autoApprove`, where `false` means that a command always asks. */
export function vscodeRules(setting: unknown): ForeignRule[] {
  return Object.entries(isObject(setting) ? setting : {}).flatMap(([key, value]): ForeignRule[] => {
    const permits = isObject(value) ? value.approve : value;
    if (typeof permits !== 'boolean' || !key.trim()) return [];
    const text = `${JSON.stringify(key)}: ${String(permits)}`;
    if (permits && isObject(value) && value.matchCommandLine === true) {
      return [{ text, permits, whyNot: 'It is about a whole command line, and patterns are about each part.' }];
    }
    const [, source, flags = ''] = /^\/(.+)\/([dgimsuvy]*)$/.exec(key) ?? [];
    if (source !== undefined) return [fromExpression(text, source, flags, permits)];
    if (hasOperator(key) || key.includes('*')) {
      const guards = permits ? undefined : key.split(/[;&|<>`$*\n]/)[0];
      return [{ text, permits, whyNot: 'It holds a shell operator or a real *.', guards }];
    }
    const values = permits ? { allowedCommands: [key.trim()] } : { askCommands: [restriction(key, true)] };
    return [{ text, permits, values }];
  });
}
