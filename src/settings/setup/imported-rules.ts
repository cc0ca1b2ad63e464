// Translates the permission rules of Claude Code and of VS Code into settings.
import { isObject, objectAt } from '../../common/collections';
import { DECISIONS, type Decision } from '../../policy/verdict';
import type { Values } from '../schema/declarations';

/** A rule of another tool, and what it becomes here. */
export interface ImportedRule {
  /** As it is written in the other tool. */
  readonly text: string;
  readonly permits: boolean;
  /** Its equivalent, which permits no more and restricts no less. Absent if there is none. */
  readonly values?: Values;
  readonly whyNot?: string;
  /** For a restriction with no equivalent: the start of the commands that it matches. Empty: any command. */
  readonly restrictedStart?: string;
}

function hasOperator(command: string): boolean {
  return /[;&|<>`\n]|\$\(/.test(command);
}

type Equivalent = Pick<ImportedRule, 'values' | 'whyNot' | 'restrictedStart'>;

const LISTS = { allow: 'allowedCommands', ask: 'askCommands', deny: 'deniedCommands' } as const;

function fromBashRule(decision: Decision, rule: string): Equivalent {
  if (rule === '*') {
    return decision === 'allow'
      ? { whyNot: 'It would run every command without a card.' }
      : { values: { toolPermissions: { command: decision } } };
  }
  const pattern = rule.replace(/[: ]\*$/, '').trim();
  if (hasOperator(pattern) || /\*./.test(pattern)) {
    const restrictedStart = decision === 'allow' ? undefined : pattern.split(/[;&|<>`$*\n]/)[0];
    return { whyNot: 'A pattern has no operator, and a * only at its end.', restrictedStart };
  }
  if (decision === 'allow' && !rule.endsWith('*')) {
    return { whyNot: 'It allows one exact command, and a pattern would also cover added arguments.' };
  }
  return { values: { [LISTS[decision]]: [pattern] } };
}

/** Claude Code's paths: `//` is the root, `/` the settings' own place, and a bare name matches at any depth. */
function globOf(path: string, base: string): string {
  if (path.startsWith('//')) return path.slice(1);
  if (path.startsWith('/')) return base + path.slice(1);
  if (path.startsWith('./')) return path.slice(2);
  return /^(~|\*\*\/|\.\.\/)/.test(path) ? path : `**/${path}`;
}

function fromFileRule(tool: string, decision: Decision, path: string, base: string): Equivalent {
  if (path.startsWith('!')) return { whyNot: 'It is an exception to another rule.' };
  const globs = [path === '*' ? '**' : globOf(path, base)];
  if (tool === 'Read') {
    if (decision === 'deny') return { values: { pathDeny: globs } };
    return { whyNot: decision === 'allow' ? 'Reading needs no permission here.' : 'No setting asks before one read.' };
  }
  if (decision === 'ask') return { values: { alwaysAskPaths: globs } };
  if (decision === 'allow') return { whyNot: 'Edits are allowed by the mode, not by path.' };
  return { whyNot: 'No setting denies only the writing of a path. See pathDeny and writeScope.' };
}

function fromClaudeRule(decision: Decision, rule: string, base: string): Equivalent {
  const [, tool = '', detail = '*'] = /^([\w*-]+)(?:\((.+)\))?$/s.exec(rule.trim()) ?? [];
  if (tool === 'Bash') return fromBashRule(decision, detail.trim());
  if (['Read', 'Edit', 'Write'].includes(tool)) return fromFileRule(tool, decision, detail.trim(), base);
  if (detail === '*' && /^(mcp__|Web(Fetch|Search)$)/.test(tool)) {
    const wholeServer = tool.split('__').length === 2 && !tool.endsWith('*');
    return { values: { toolPermissions: { [wholeServer ? `${tool}__*` : tool]: decision } } };
  }
  return { whyNot: 'No setting says the same.' };
}

/** The rules in Claude Code's `permissions`. `base` replaces the single `/` that a path may start with. */
export function claudeRules(permissions: unknown, base: string): ImportedRule[] {
  const listed = DECISIONS.flatMap((decision) => {
    const rules = objectAt(permissions)[decision];
    const texts = Array.isArray(rules) ? rules.filter((rule) => typeof rule === 'string') : [];
    return texts.map((rule) => ({ decision, rule }));
  });
  return listed.map(({ decision, rule }) => {
    const text = `${decision} ${rule}`;
    const permits = decision === 'allow';
    // If `WebFetch` is allowed except for one domain, importing the allow rule alone would allow that domain too.
    const narrowed = listed.some((other) => other.decision !== 'allow' && other.rule.startsWith(`${rule}(`));
    if (permits && narrowed) return { text, permits, whyNot: 'Its exceptions cannot be imported with it.' };
    return { text, permits, ...fromClaudeRule(decision, rule, base) };
  });
}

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
      // A quantifier applies to the whole choice, or to the last letter.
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

function fromExpression(text: string, source: string, flags: string, permits: boolean): ImportedRule {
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
  return { text, permits, whyNot: 'No pattern says the same.', restrictedStart: commonStart(starts).toLowerCase() };
}

/** The rules of `chat.tools.terminal.autoApprove`, where `false` means that a command always asks. */
export function vscodeRules(setting: unknown): ImportedRule[] {
  return Object.entries(objectAt(setting)).flatMap(([key, value]): ImportedRule[] => {
    const permits = isObject(value) ? value.approve : value;
    if (typeof permits !== 'boolean' || !key.trim()) return [];
    const text = `${JSON.stringify(key)}: ${String(permits)}`;
    if (permits && isObject(value) && value.matchCommandLine === true) {
      return [{ text, permits, whyNot: 'It is about a whole command line, and patterns are about each part.' }];
    }
    const [, source, flags = ''] = /^\/(.+)\/([dgimsuvy]*)$/.exec(key) ?? [];
    if (source !== undefined) return [fromExpression(text, source, flags, permits)];
    if (hasOperator(key) || key.includes('*')) {
      const restrictedStart = permits ? undefined : key.split(/[;&|<>`$*\n]/)[0];
      return [{ text, permits, whyNot: 'It holds a shell operator or a real *.', restrictedStart }];
    }
    const values = permits ? { allowedCommands: [key.trim()] } : { askCommands: [restriction(key, true)] };
    return [{ text, permits, values }];
  });
}
