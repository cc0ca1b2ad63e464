import { addPart, positionWith, type SyntaxPosition } from '../analysis-state';
import { addWords, doubt, type Part } from '../part';
import { describe } from '../table/describe';
import { ANYTHING, ENVIRONMENT, UNKNOWN } from '../word';
import { expandValue, expandWord, type ExpansionScope, visitSubstitutions } from './expand';
import { checkEvaluated } from './parameters';
import type { Assignment, Command, Redirection, Word, WordPart } from './parser';
import { applyRedirects } from './redirects';
import { declare, either, type Flow, mayFail, type State } from '../state';
import { afterBuiltin } from './state-changes';
import { checkForms, checkName, NEEDS_CHECK, PLAIN_WORD, QUOTED_TEXT } from './supported-syntax';
import { isHarmlessAssignment, isPlainVariable } from '../harmless-variables';

/** Makes the part for one simple command. `output` is the text that it pipes on, if the command spells it out. */
export function simpleCommand(
  node: Command,
  state: State,
  position: SyntaxPosition,
  scopeOf: (part: Part, state: State, position: SyntaxPosition) => ExpansionScope,
): { flow: Flow; output?: string } {
  const part = addPart(node, position.source.slice(node.pos, node.end), state.cwds[0] ?? null, position);
  const scope = scopeOf(part, state, position);
  if (NEEDS_CHECK.test(part.text)) checkForms(node, part);
  const redirects: Redirection[] = [];
  for (const each of node.prefix) {
    if (each.type === 'Assignment') addAssignment(each, scope);
    else redirects.push(each);
  }
  const assignments = part.words.length;
  if (node.name) {
    checkName(node.name, position.source, part);
    const isPlain = addArgument(node.name, scope);
    if (!isPlain && node.name.parts?.some(isExpansion)) doubt(part, 'syntax', "The program's name is computed.");
  }
  for (const each of node.suffix) {
    if (each.type === 'Word') addArgument(each, scope);
    else if (each.type === 'Assignment') addAssignment(each, scope);
    else redirects.push(each);
  }
  const stdin = applyRedirects(redirects, scope) ?? position.stdin;
  const opensFiles = part.files.length > 0;
  const words = part.words.slice(assignments);
  if (words.length === 0) return { flow: either(onlyAssignments(part, state)) };

  if (assignments > 0) {
    const prefix = part.words.slice(0, assignments);
    const isForRead = (word: string): boolean => words[0] === 'read' && word.startsWith('IFS=');
    const other = prefix.findIndex((word) => !isHarmlessAssignment(word) && !isForRead(word));
    part.patternStart = other < 0 ? assignments : other;
    if (other >= 0) part.readOnly = false;
    part.mentions.push({ words: prefix, cwd: part.cwd });
  }
  const inner = stdin === position.stdin ? position : positionWith(position, { stdin });
  const flow =
    describe(words, { part, state, position: inner, cwd: part.cwd, dialect: 'bash' }, assignments) ??
    afterBuiltin(part, state, position.analysis);
  const output = position.isPiped ? outputOf(words, stdin) : undefined;
  return { flow: opensFiles ? mayFail(flow, state) : flow, output };
}

function isExpansion({ type, text }: WordPart): boolean {
  return type.endsWith('Quoted') ? type === 'DoubleQuoted' && /[$`]/.test(text) : type !== 'Literal';
}

/** Returns whether the word had nothing to expand. */
function addArgument(word: Word, scope: ExpansionScope): boolean {
  const { text } = word;
  const plain = PLAIN_WORD.test(text) ? text : QUOTED_TEXT.test(text) ? text.slice(1, -1) : undefined;
  if (plain === undefined) addWords(scope.part, word.value, expandWord(word, scope));
  else {
    scope.part.written.push(plain);
    scope.part.words.push(plain);
  }
  return plain !== undefined;
}

function addAssignment(node: Assignment, scope: ExpansionScope): void {
  const { name, value, index, append } = node;
  if (value.type === 'Word' && !index) {
    const before = append ? ANYTHING : '';
    addWords(scope.part, `${name}=${value.value}`, [`${name}=${before}${expandValue(value, scope)}`]);
  } else {
    visitSubstitutions(node, scope);
    checkEvaluated(index?.text ?? '', scope);
    doubt(scope.part, 'syntax', 'Patterns do not cover arrays.');
    addWords(scope.part, node.text, [`${name}=${UNKNOWN}${ENVIRONMENT}`]);
  }
}

function onlyAssignments(part: Part, state: State): State {
  const readOnly = part.readOnly && part.words.every((word) => isPlainVariable(word.slice(0, word.indexOf('='))));
  if (part.words.length > 0) doubt(part, 'syntax', 'It sets a variable, which can change what later commands do.');
  // The doubt makes it ask, but setting a script's own variable changes nothing.
  part.readOnly = readOnly;
  part.needsNoPattern = true;
  return part.words.reduce(declare, state);
}

function outputOf(words: readonly string[], stdin: string | undefined): string | undefined {
  const [name] = words;
  if (name === 'cat') return words.length === 1 ? stdin : undefined;
  if (name !== 'echo' && name !== 'printf') return undefined;
  const text = words.slice(1).filter((word) => !/^(?:-[neE]+|%s(?:\\n)?)$/.test(word));
  return text.join(' ').replaceAll('\\n', '\n');
}
