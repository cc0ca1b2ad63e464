import { addSyntax, type SyntaxPosition, tooLarge } from '../analysis-state';
import { doubt } from '../part';
import { ENVIRONMENT, isComputed, UNKNOWN } from '../word';
import { expandWord, visitSubstitutions } from './expand';
import { checkEvaluated } from './parameters';
import type * as Syntax from './parser';
import { applyRedirects } from './redirects';
import { after, assign, either, type Flow, forget, mayFail, merge, mergeFlows, type State, widen } from './state';
import { checkForms, notUnderstood } from './supported-syntax';
import { isPlainVariable } from './variables';
import { type Node, scopeOf, syntax, walk } from './walk';

/** A longer `for` list is judged once, with its variable unknown. */
const MAX_TURNS = 200;

/** Groups, conditions and loops are judged by their parts. Any other syntax asks. */
export function compound(
  node: Syntax.CompoundCommand | Syntax.Redirected | Syntax.Function | Syntax.Coproc,
  state: State,
  position: SyntaxPosition,
): Flow {
  switch (node.type) {
    case 'BraceGroup':
      return walk(node.body, state, position);
    case 'Subshell':
      walk(node.body, state, position);
      return either(state);
    case 'Redirected':
      return redirected(node, state, position);
    case 'If':
      return branches(node, state, position);
    case 'For':
      return forLoop(node, state, position);
    case 'While':
      return loop(node, state, position, (start) => {
        const tested = after(walk(node.clause, start, position)) ?? start;
        return merge(tested, after(walk(node.body, tested, position)));
      });
    case 'Function':
      return definition(node, state, position);
    default:
      return otherSyntax(node, state, position);
  }
}

function redirected(node: Syntax.Redirected, state: State, position: SyntaxPosition): Flow {
  const { parts } = position.analysis;
  const first = parts.length;
  let { stdin } = position;
  for (const cwd of state.cwds) {
    const here = { ...state, cwds: [cwd] };
    const part = addSyntax(node, position.source.slice(node.command.end, node.end).trim(), here, position);
    for (const redirect of node.redirects) checkForms(redirect, part);
    stdin = applyRedirects(node.redirects, scopeOf(part, here, position)) ?? stdin;
  }
  // They take effect first, and are written last.
  const own = parts.splice(first);
  const flow = walk(node.command, state, { ...position, stdin });
  for (const part of own) parts.push(part);
  return own.some(({ files }) => files.length > 0) ? mayFail(flow, state) : flow;
}

function branches(node: Syntax.If, start: State, position: SyntaxPosition): Flow {
  let state = start;
  const flows = [node, ...node.elif].map(({ clause, then }) => {
    const tested = walk(clause, state, position);
    const flow = walk(then, tested.ok ?? state, position);
    state = tested.failed ?? state;
    return flow;
  });
  return flows.reduce(mergeFlows, node.else ? walk(node.else, state, position) : either(state));
}

/** The state after a turn of a loop, which `break` and `continue` can end anywhere. */
function withJumps({ analysis }: SyntaxPosition, turn: () => State | undefined): State | undefined {
  const outer = analysis.jumps;
  analysis.jumps = undefined;
  const end = merge(turn(), analysis.jumps);
  // `break 2` ends the turn of an outer loop too.
  analysis.jumps = merge(outer, analysis.jumps);
  return end;
}

/** Judges one turn, and if that changes the shell, another that stands for all later ones. */
function loop(node: Node, state: State, position: SyntaxPosition, turn: (start: State) => State | undefined): Flow {
  const end = withJumps(position, () => turn(state)) ?? state;
  if (end === state) return either(state);
  const later = widen(state, end);
  if (position.analysis.budget >= 0)
    return either(
      merge(
        later,
        withJumps(position, () => turn(later)),
      ) ?? later,
    );
  tooLarge(syntax(node, state, position));
  return either(later);
}

function forLoop(node: Syntax.For, state: State, position: SyntaxPosition): Flow {
  const name = node.name.value;
  const { wordlist } = node;
  const values = state.cwds.flatMap((cwd) => {
    const here = { ...state, cwds: [cwd] };
    const head = syntax(node, here, position, (wordlist?.at(-1) ?? node.name).end);
    if (!isPlainVariable(name)) doubt(head, 'syntax', `The loop sets "${name}", which can change what programs do.`);
    for (const word of wordlist ?? []) checkForms(word, head);
    return wordlist?.flatMap((word) => expandWord(word, scopeOf(head, here, position))) ?? [UNKNOWN + ENVIRONMENT];
  });
  const turn = (start: State, value: string): State | undefined =>
    after(walk(node.body, assign(start, name, value), position));
  const cost = values.length * (node.end - node.pos);
  if (
    values.length === 0 ||
    values.length > MAX_TURNS ||
    values.some(isComputed) ||
    cost > position.analysis.budget / 4
  ) {
    const unknown = values.some((value) => value.includes(ENVIRONMENT)) ? UNKNOWN + ENVIRONMENT : UNKNOWN;
    const start = assign(state, name, unknown);
    return loop(node, start, position, (each) => after(walk(node.body, assign(each, name, unknown), position)));
  }
  let current = state;

  for (const value of values) current = withJumps(position, () => turn(current, value)) ?? current;
  return either(current);
}

function definition(node: Syntax.Function, state: State, position: SyntaxPosition): Flow {
  const { parts } = position.analysis;
  const head = syntax(node, state, position, node.body.pos);
  doubt(head, 'syntax', 'It defines a function, which can stand in for any program.');
  const first = parts.length;
  const end = after(walk(node.body, forget(state), position)) ?? state;
  const name = node.name.value;
  const ownCalls = parts.slice(first).filter(({ calls }) => calls[0]?.words[0] === name);
  head.forkBomb =
    new Set(ownCalls.map(({ origin }) => origin)).size > 1 &&
    /(?<![|&>])[|&](?![|&])/.test(position.source.slice(node.pos, node.end));
  return either(widen(state, end));
}

/** Syntax that is never approved. What runs inside it is still judged. */
function otherSyntax(
  node:
    Syntax.Case | Syntax.Select | Syntax.Coproc | Syntax.ArithmeticFor | Syntax.ArithmeticCommand | Syntax.TestCommand,
  state: State,
  position: SyntaxPosition,
): Flow {
  const bodies =
    node.type === 'Case'
      ? node.items.map(({ body }) => body)
      : 'body' in node && typeof node.body !== 'string'
        ? [node.body]
        : [];
  const head = syntax(node, state, position, node.type === 'Case' ? node.word.end : bodies[0]?.pos);
  doubt(head, 'syntax', `Patterns do not cover ${SYNTAX_NAMES[node.type]}.`);
  // Comparing numbers evaluates arithmetic, and so does testing a variable's name.
  head.readOnly =
    node.type === 'Case' || (node.type === 'TestCommand' && !/\s-(?:eq|ne|[lg][te]|v|R)\s/.test(head.text));
  const scope = scopeOf(head, state, position);
  for (const inner of expressionsOf(node).filter((each) => each !== undefined)) {
    checkForms(inner, head);
    visitSubstitutions(inner, scope);
  }
  if (!head.readOnly) checkEvaluated(head.text, scope);
  if (!head.readOnly && node.type === 'TestCommand' && /\w\[/.test(head.text))
    notUnderstood(head, 'a subscript in a test');
  const start = head.readOnly ? state : forget(state);
  return loop(node, start, position, (each) =>
    bodies.reduce<State | undefined>((end, body) => merge(end, after(walk(body, each, position))), each),
  );
}

const SYNTAX_NAMES = {
  Case: 'a case statement',
  Select: 'a select statement',
  Coproc: 'a coprocess',
  ArithmeticFor: 'an arithmetic loop',
  ArithmeticCommand: 'arithmetic',
  TestCommand: 'a [[ test',
};

function expressionsOf(node: Parameters<typeof otherSyntax>[0]): readonly (Syntax.SyntaxNode | undefined)[] {
  switch (node.type) {
    case 'Case':
      return [node.word, ...node.items.flatMap(({ pattern }) => pattern)];
    case 'Select':
      return node.wordlist ?? [];
    case 'Coproc':
      return [node.name];
    case 'ArithmeticFor':
      return [node.initialize, node.test, node.update];
    default:
      return [node.expression];
  }
}
