// The value of `$name` and `${name…}`.
import { minimatch } from 'minimatch';
import { tooLarge } from '../analysis-state';
import { doubt } from '../part';
import { ANYTHING, ENVIRONMENT, isComputed, setOf, SPLITS, UNKNOWN } from '../word';
import type { ExpansionScope } from './expand';
import type { ParameterExpansionPart, ParameterOperation, Word } from './parser';
import { notUnderstood } from './supported-syntax';

export const NUMBERS = setOf('? $ # ! RANDOM SECONDS LINENO PIPESTATUS PPID UID EUID');

/** Removing a start or an end tries each length. */
const MAX_EDITED = 256;

export function variable(name: string, { part, state, analysis }: ExpansionScope): string {
  const value = state.variables.get(name) ?? analysis.likelyValues?.get(name);
  if (value !== undefined) {
    analysis.budget -= value.length;
    if (analysis.budget >= 0) return value;
    tooLarge(part);
  }
  if (name === 'HOME') return analysis.machine.home;
  if (name === 'PWD') return part.cwd ?? UNKNOWN;
  if (NUMBERS.has(name)) return UNKNOWN;
  const usual = analysis.machine.usualPlace(name);
  if (usual !== undefined && analysis.likelyValues) return usual;
  analysis.hasLikelyValues ||= usual !== undefined;
  return ANYTHING + (name === '@' ? SPLITS : '');
}

/** Arithmetic evaluates the values of its variables as more arithmetic, where a subscript can run a command. */
export function checkEvaluated(text: string, scope: Pick<ExpansionScope, 'part' | 'state'>): void {
  const names = new Set(text.match(/\w+/g));
  for (const name of names) {
    const value = scope.state.variables.get(name) ?? '';
    if (value.includes('[')) return notUnderstood(scope.part, `a subscript in the value of "${name}"`);
    for (const inner of value.match(/\w+/g) ?? []) names.add(inner);
  }
}

/** `textOf` expands the word after the operator. */
export function parameter(node: ParameterExpansionPart, scope: ExpansionScope, textOf: (word: Word) => string): string {
  const { operation, index, prefix } = node;
  const value = variable(node.parameter, scope);
  if (!operation && !index && !prefix) return value;

  const numbers = [index, ...(operation?.type === 'Slice' ? [operation.offset, operation.length] : [])];
  const evaluated = numbers.map((word) => word?.text ?? '').join(' ');
  const evaluates = prefix === '!' || !/^[\s\d@*-]*$/.test(evaluated);
  if (evaluates) checkEvaluated(prefix === '!' ? node.parameter : evaluated, scope);
  if (evaluates || operation?.type === 'Transform' || operation?.operator.endsWith('=')) {
    doubt(scope.part, 'syntax', 'An expansion in it can set variables or run commands.');
  }

  const words = wordsOf(operation).map(textOf);
  if (operation && !index && !prefix) {
    const keepsValue = operation.type === 'Default' && !operation.operator.endsWith('+');
    if (keepsValue && value !== '' && !isComputed(value)) return value;
    const { analysis } = scope;
    const likely = likelyValue(operation, value, words);
    analysis.hasLikelyValues ||= likely !== undefined;
    if (likely !== undefined && analysis.likelyValues) {
      if (operation.operator.endsWith('=')) analysis.likelyValues.set(node.parameter, likely);
      return likely;
    }
  }
  const secret = value.includes(ENVIRONMENT) || node.text.includes('$', 1);
  const isList = index?.text === '@' || node.parameter === '@' || operation?.type === 'Names';
  // Even in quotes, `${name:-$@}` is several words.
  const splits = isList || words.some((word) => word.includes(SPLITS));
  return UNKNOWN + (secret ? ENVIRONMENT : '') + (splits ? SPLITS : '');
}

function wordsOf(operation: ParameterOperation | undefined): Word[] {
  if (!operation) return [];
  if (operation.type === 'Replace') return [operation.pattern, operation.replacement];
  if (operation.type === 'Slice') return [operation.offset, operation.length ?? []].flat();
  return 'operand' in operation && operation.operand ? [operation.operand] : [];
}

/** What the expansion gives if its default is taken, or if its variable holds what the command set it to. */
function likelyValue(operation: ParameterOperation, value: string, [first = '', second]: string[]): string | undefined {
  const { type, operator } = operation;
  if (type === 'Default') return operator.endsWith('?') || first === '' ? undefined : first;
  if (isComputed(value + first) || value.length + first.length > MAX_EDITED) return undefined;
  switch (type) {
    case 'Remove':
      return without(value, first, operator);
    case 'Replace':
      return value[operator === '//' ? 'replaceAll' : 'replace'](first, () => second ?? '');
    case 'Slice':
      return value.slice(Number(first)).slice(0, second === undefined ? undefined : Number(second));
    case 'CaseModification':
      return operator.startsWith('^') ? value.toUpperCase() : value.toLowerCase();
    default:
      return undefined;
  }
}

/** `#` removes the shortest start that matches, and `%` the shortest end. Doubled, they remove the longest. */
function without(value: string, glob: string, operator: string): string {
  // Here a star also matches slashes and dots.
  const flat = (text: string): string => text.replaceAll('/', '\0').replaceAll('.', '\x01');
  const matches = minimatch.filter(flat(glob), { nobrace: true, nonegate: true, nocomment: true, noext: true });
  const lengths = Array.from({ length: value.length }, (_, at) => at + 1);
  const fromEnd = operator.startsWith('%');
  const length = (operator.length > 1 ? lengths.reverse() : lengths).find((each) =>
    matches(flat(fromEnd ? value.slice(-each) : value.slice(0, each))),
  );
  if (length === undefined) return value;
  return fromEnd ? value.slice(0, -length) : value.slice(length);
}
