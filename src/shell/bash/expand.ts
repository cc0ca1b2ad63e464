import { braceExpand } from 'minimatch';
import { type AnalysisState, tooLarge } from '../analysis-state';
import { doubt, nativePath, type Part } from '../part';
import { ANYTHING, isComputed, SPLITS, UNKNOWN } from '../word';
import { checkEvaluated, NUMBERS, parameter, variable } from './parameters';
import { forEachChild, type ParsedScript, type SyntaxNode, type Word, type WordPart } from './parser';
import type { State } from '../state';
import { MAX_BRACE_LENGTH, PLAIN_WORD } from './supported-syntax';

/** What the words of one part are expanded with. */
export interface ExpansionScope {
  readonly part: Part;
  readonly state: State;
  readonly analysis: AnalysisState;
  /** Analyzes the script of a substitution. */
  readonly substitute: (script: ParsedScript) => void;
}

const MAX_BRACE_WORDS = 1000;

// While a word is expanded, each quoted character that would be special is replaced by a stand-in.
const SPECIAL = '*?[]{},\\~$()';
const FIRST_STAND_IN = 0xfde0;
const STAND_INS = /[\uFDE0-\uFDEB]/g;
const BREAK = '\uFDEF';

const quote = (text: string): string =>
  text.replace(/[*?[\]{},\\~$()]/g, (char) => String.fromCharCode(FIRST_STAND_IN + SPECIAL.indexOf(char)));
const original = (standIn: string): string => SPECIAL.charAt(standIn.charCodeAt(0) - FIRST_STAND_IN);
const unquote = (text: string): string => text.replace(STAND_INS, original);
const quoteEscapes = (text: string): string =>
  text.replace(/\\(.)/gs, (_, char: string) => (char === '\n' ? '' : quote(char)));

/** The words that the shell makes of one: braces, `~`, variables, splitting and globs. */
export function expandWord(word: Word, scope: ExpansionScope): string[] {
  if (PLAIN_WORD.test(word.text)) return [word.text];
  const { parts, text } = word;
  if (/^=[a-z]/.test(text)) doubt(scope.part, 'unparsed', 'A word that starts with = means something else in zsh.');
  if (!parts && !text.includes('~')) return [word.value];
  const only = parts?.[0];
  if (parts?.length === 1 && (only?.type === 'SingleQuoted' || only?.type === 'DoubleQuoted')) {
    return [valueOf(only, scope)];
  }
  const whole = parts ? unquotedParts(parts, scope) : quoteEscapes(text);
  const hasBraces = parts?.some(({ type }) => type === 'BraceExpansion');
  const words: string[] = [];
  for (const each of hasBraces ? braces(whole, scope) : [whole]) {
    for (const field of withHome(each, scope).split(BREAK)) {
      if (field !== '' || /['"]/.test(text)) words.push(...glob(field, scope));
    }
  }
  return words;
}

/** One word that is neither split nor matched against files: an assignment's value, or a here-string. */
export function expandValue(word: Word, scope: ExpansionScope): string {
  const value = word.parts ? expandText(word.parts, scope) : word.value;
  return word.text.startsWith('~') ? unquote(withHome(`~${quote(value.slice(1))}`, scope)) : value;
}

export function expandText(parts: readonly WordPart[], scope: ExpansionScope): string {
  let text = '';
  for (const part of parts) text += valueOf(part, scope);
  return text;
}

/** Analyzes every substitution in syntax whose own value does not matter. */
export function visitSubstitutions(root: SyntaxNode, scope: ExpansionScope): void {
  const nodes = [root];
  for (const node of nodes) {
    if (node.type === 'ArithmeticExpansion') {
      doubt(scope.part, 'syntax', 'Arithmetic can set variables and run commands.');
      checkEvaluated(node.text, scope);
    }
    // Its own evaluation visits what is in it.
    if (node.type === 'ParameterExpansion') valueOf(node, scope);
    else if (!('script' in node)) forEachChild(node, (child) => nodes.push(child));
    else if (node.script) scope.substitute(node.script);
    else doubt(scope.part, 'unparsed', 'A substitution in it does not parse.');
  }
}

function unquotedParts(parts: readonly WordPart[], scope: ExpansionScope): string {
  let text = '';
  for (const part of parts) {
    if (part.type === 'Literal') text += quoteEscapes(part.text);
    else if (part.type === 'BraceExpansion') {
      text += part.parts ? `{${unquotedParts(part.parts, scope)}}` : quoteEscapes(part.text);
    } else if (part.type === 'Glob') text += part.parts ? `[${unquotedParts(part.parts, scope)}]` : part.text;
    else if (part.type.endsWith('Expansion')) text += split(valueOf(part, scope), part);
    else text += quote(valueOf(part, scope));
  }
  return text;
}

/** An unquoted expansion is split into words, and its globs match. */
function split(value: string, { text }: WordPart): string {
  if (NUMBERS.has(text.replace(/^\$\{?|(?:\[\d+\])?\}$/g, ''))) return value;
  return value
    .replace(/[{},\\~]/g, quote)
    .replace(/[ \t\n]+/g, BREAK)
    .replaceAll(UNKNOWN, UNKNOWN + SPLITS);
}

function valueOf(part: WordPart, scope: ExpansionScope): string {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
      return part.value;
    case 'AnsiCQuoted':
      // What a byte above 127 stands for depends on the locale.
      return /\\(?:x[89a-f][\da-f]|[2-7][0-7]{2})/i.test(part.text) ? UNKNOWN : (part.value.split('\0', 1)[0] ?? '');
    case 'DoubleQuoted':
    case 'LocaleString':
      return expandText(part.parts, scope);
    case 'SimpleExpansion':
      return variable(part.text.slice(1), scope);
    case 'ParameterExpansion':
      if (part.index) visitSubstitutions(part.index, scope);
      return parameter(part, scope, (word) => expandValue(word, scope));
    default:
      visitSubstitutions(part, scope);
      return computedValue(part, scope);
  }
}

function computedValue(part: WordPart, scope: ExpansionScope): string {
  switch (part.type) {
    case 'ProcessSubstitution':
      return '/dev/fd/63';
    case 'CommandExpansion':
      return outputOf(part.text, scope);
    case 'ArithmeticExpansion':
      return UNKNOWN;
    case 'ExtendedGlob':
      doubt(scope.part, 'unparsed', 'A glob with parentheses means different things in Bash and zsh.');
      return UNKNOWN + SPLITS;
    default:
      return /[$`]/.test(part.text) ? ANYTHING : part.text;
  }
}

/** What is known of the output of the substitutions that commonly stand for a path. */
function outputOf(text: string, { part, analysis }: ExpansionScope): string {
  const echoed = /^(?:\$\(|`) *(?:echo|printf) (['"]?)([\w./][\w./ -]*)\1 *[)`]$/.exec(text)?.[2];
  const isTop = /^(?:\$\(|`) *git rev-parse --show-toplevel\b/.test(text);
  const isHere = /^(?:\$\(|`)(?: +pwd| *pwd (?:-[LP])?| *(?:realpath|readlink -f) \.) *[)`]$/.test(text);
  const likely = isTop ? analysis.machine.repositoryAt(part.cwd) : isHere ? (part.cwd ?? undefined) : echoed;
  analysis.hasLikelyValues ||= likely !== undefined;
  if (likely !== undefined && analysis.likelyValues) return likely;
  if (text === '$(pwd)' || text === '`pwd`') return part.cwd ?? UNKNOWN;
  const program = /^(?:\$\(|`)(?:which|command -v) ([\w.-]+)[)`]$/.exec(text)?.[1];
  return program === undefined ? UNKNOWN : `${UNKNOWN}/${program}`;
}

function braces(text: string, { part, analysis }: ExpansionScope): string[] {
  if (text.length <= MAX_BRACE_LENGTH && analysis.budget >= 0) {
    const words = braceExpand(text, { braceExpandMax: MAX_BRACE_WORDS + 1 });
    analysis.budget -= words.length * (text.length + 16);
    if (words.length <= MAX_BRACE_WORDS) return words;
  }
  tooLarge(part);
  return [UNKNOWN + SPLITS];
}

/** Bash also expands the `~` of a word that looks like an assignment, such as dd's `of=~/x`. */
function withHome(text: string, scope: ExpansionScope): string {
  return text.replace(/^(\w+=)?~([\w.+-]*)(?=\/|$)/, (_, name: string | undefined, user: string) => {
    const folder = user === '' ? variable('HOME', scope) : user === '+' ? variable('PWD', scope) : UNKNOWN;
    return (name ?? '') + quote(user === 'root' ? '/root' : folder);
  });
}

function glob(field: string, { part, analysis }: ExpansionScope): string[] {
  const word = unquote(field);
  const isGlob = /[*?]/.test(field) || (field.includes('[') && field.includes(']'));
  if (!isGlob || isComputed(field)) return [word];
  part.globs.push(word);
  if (part.cwd === null && !word.startsWith('/')) return [`${UNKNOWN}${SPLITS}/${word}`];
  const pattern = field.replace(STAND_INS, (standIn) => `\\${original(standIn)}`);
  const found = analysis.machine.glob(nativePath(pattern, 'bash', analysis.machine), part.cwd, false);
  if (!found) tooLarge(part);
  return found?.length ? found : [word];
}
