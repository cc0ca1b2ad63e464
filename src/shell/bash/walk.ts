// Goes through a Bash script in the order in which it runs, and makes a part of each command.
import { addSyntax, MAX_DEPTH, positionWith, type SyntaxPosition, tooDeep, tooLarge } from '../analysis-state';
import { DEFINES_FUNCTION, doubt, type Part } from '../part';
import { ANYTHING, ENVIRONMENT, isComputed, UNKNOWN } from '../word';
import { expandWord, type ExpansionScope, visitSubstitutions } from './expand';
import { checkEvaluated } from './parameters';
import type * as Syntax from './parser';
import { applyRedirects } from './redirects';
import { simpleCommand } from './simple-command';
import {
  after,
  assign,
  chained,
  either,
  type Flow,
  forget,
  inFolder,
  mayFail,
  merge,
  mergeFlows,
  type State,
  widen,
} from '../state';
import { checkForms, notUnderstood } from './supported-syntax';
import { isPlainVariable } from '../harmless-variables';

type Compound = Syntax.CompoundCommand | Syntax.Redirected | Syntax.Function | Syntax.Coproc;
type OtherSyntax = Extract<Compound, { type: keyof typeof SYNTAX_NAMES }>;
type Iteration = (start: State) => State | undefined;
type Node = Syntax.PipelineNode | Syntax.AndOr | Syntax.CompoundList;

export function walkScript(script: Syntax.ParsedScript, state: State, outer: SyntaxPosition): Flow {
  const position = script.source === undefined ? outer : positionWith(outer, { source: script.source });
  const flow = statements(script.commands, state, position);
  // The parser recovers from errors, so what it did read has been analyzed too.
  const error = script.errors?.[0];
  if (error) {
    const part = addNode(script, state, position);
    doubt(part, 'unparsed', `It does not parse: "${error.message.slice(0, 60)}".`);
    // Without its spaces, zsh still runs it.
    part.forkBomb = /([\w:]{1,32}) ?\(\) ?\{ ?\1 ?\| ?\1/.test(part.text);
  }
  return flow;
}

/** Adds a part for a node, or for its head up to `end`. */
function addNode(node: Syntax.SyntaxNode, state: State, position: SyntaxPosition, end = node.end): Part {
  return addSyntax(node, position.source.slice(node.pos, end).trim(), state, position);
}

function scopeOf(part: Part, state: State, position: SyntaxPosition): ExpansionScope {
  const substitute = (script: Syntax.ParsedScript): void => {
    if (position.depth >= MAX_DEPTH) tooDeep(part);
    else walkScript(script, state, positionWith(position, { depth: position.depth + 1, isPiped: true }));
  };
  return { part, state, analysis: position.analysis, substitute };
}

function statements(list: readonly Syntax.Statement[], start: State, position: SyntaxPosition): Flow {
  let flow = either(start);
  let state = start;
  let ended = false;
  for (const { command, background } of list) {
    // What follows `exit` never runs, but it is analyzed all the same.
    const next = after(flow);
    ended ||= !next;
    state = next ?? state;
    flow = walk(command, state, position);
    if (background) {
      const last = position.analysis.parts.at(-1) ?? addNode(command, state, position);
      doubt(last, 'syntax', 'It runs in the background.');
      flow = either(state);
    }
  }
  return ended ? { ok: undefined, failed: undefined } : flow;
}

function walk(node: Node, state: State, position: SyntaxPosition): Flow {
  switch (node.type) {
    case 'Command':
      return command(node, state, position).flow;
    case 'AndOr':
      return andOr(node, state, position);
    case 'Pipeline':
      return pipeline(node, state, position);
    case 'CompoundList':
      return statements(node.commands, state, position);
    default:
      if (position.depth < MAX_DEPTH)
        return compound(node, state, positionWith(position, { depth: position.depth + 1 }));
      tooDeep(addNode(node, state, position));
      return either(state);
  }
}

/** A simple command is analyzed once for each folder that the shell may be in. */
function command(node: Syntax.Command, state: State, position: SyntaxPosition): { flow: Flow; output?: string } {
  if (state.cwds.length === 1) return simpleCommand(node, state, position, scopeOf);
  const results = state.cwds.map((cwd) => simpleCommand(node, inFolder(state, cwd), position, scopeOf));
  return { flow: results.map(({ flow }) => flow).reduce(mergeFlows), output: results[0]?.output };
}

function andOr({ commands, operators }: Syntax.AndOr, state: State, position: SyntaxPosition): Flow {
  let flow: Flow = { ok: state, failed: undefined };
  commands.forEach((node, index) => {
    const isOr = index > 0 && operators[index - 1] === '||';
    const next = walk(node, (isOr ? flow.failed : flow.ok) ?? state, position);
    flow = chained(flow, next, isOr);
  });
  return flow;
}

function pipeline({ commands, prefixes }: Syntax.Pipeline, state: State, position: SyntaxPosition): Flow {
  let flow = either(state);
  const { analysis, source, depth, parent, elevated } = position;
  let { stdin } = position;
  for (const node of commands) {
    const isPiped = position.isPiped === true || node !== commands.at(-1);
    const inner = { analysis, source, depth, parent, elevated, stdin, isPiped };
    const result = node.type === 'Command' ? command(node, state, inner) : { flow: walk(node, state, inner) };
    flow = result.flow;
    stdin = result.output ?? UNKNOWN;
  }
  // zsh runs the last command of a pipeline in the shell itself, and Bash does not.
  if (commands.length > 1) return either(merge(state, after(flow)) ?? state);
  const negations = prefixes.filter(({ type }) => type === 'Negation').length;
  return negations % 2 === 0 ? flow : { ok: flow.failed, failed: flow.ok };
}

/** A longer `for` list is analyzed once, with its variable unknown. */
const MAX_ITERATIONS = 200;

/** Groups, conditions and loops are analyzed by their parts. Any other syntax asks. */
function compound(node: Compound, state: State, position: SyntaxPosition): Flow {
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
    const here = inFolder(state, cwd);
    const part = addSyntax(node, position.source.slice(node.command.end, node.end).trim(), here, position);
    for (const redirect of node.redirects) checkForms(redirect, part);
    stdin = applyRedirects(node.redirects, scopeOf(part, here, position)) ?? stdin;
  }
  // Redirects take effect first, but their parts come last, as they do in the text.
  const own = parts.splice(first);
  const flow = walk(node.command, state, positionWith(position, { stdin }));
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

/** The state after an iteration of a loop, which `break` and `continue` can end anywhere. */
function withJumps({ analysis }: SyntaxPosition, iteration: () => State | undefined): State | undefined {
  const outer = analysis.jumps;
  analysis.jumps = undefined;
  const end = merge(iteration(), analysis.jumps);
  // `break 2` ends the iteration of an outer loop too.
  analysis.jumps = merge(outer, analysis.jumps);
  return end;
}

/** Analyzes one iteration, and if that changes the shell, another that stands for all later ones. */
function loop(node: Node, state: State, position: SyntaxPosition, iteration: Iteration): Flow {
  const end = withJumps(position, () => iteration(state)) ?? state;
  if (end === state) return either(state);
  const later = widen(state, end);
  const hasBudget = position.analysis.budget >= 0;
  if (!hasBudget) tooLarge(addNode(node, state, position));
  const last = hasBudget ? withJumps(position, () => iteration(later)) : undefined;
  return either(merge(later, last) ?? later);
}

function forLoop(node: Syntax.For, state: State, position: SyntaxPosition): Flow {
  const name = node.name.value;
  const { wordlist } = node;
  const values = state.cwds.flatMap((cwd) => {
    const here = inFolder(state, cwd);
    const head = addNode(node, here, position, (wordlist?.at(-1) ?? node.name).end);
    if (!isPlainVariable(name)) doubt(head, 'syntax', `The loop sets "${name}", which can change what programs do.`);
    for (const word of wordlist ?? []) checkForms(word, head);
    return wordlist?.flatMap((word) => expandWord(word, scopeOf(head, here, position))) ?? [ANYTHING];
  });
  const iteration = (start: State, value: string): State | undefined =>
    after(walk(node.body, assign(start, name, value), position));
  const isTooLong =
    values.length > MAX_ITERATIONS || values.length * (node.end - node.pos) > position.analysis.budget / 4;
  if (values.length === 0 || isTooLong || values.some(isComputed)) {
    const unknown = values.some((value) => value.includes(ENVIRONMENT)) ? ANYTHING : UNKNOWN;
    const start = assign(state, name, unknown);
    return loop(node, start, position, (each) => iteration(each, unknown));
  }
  let current = state;
  for (const value of values) current = withJumps(position, () => iteration(current, value)) ?? current;
  return either(current);
}

function definition(node: Syntax.Function, state: State, position: SyntaxPosition): Flow {
  const { parts } = position.analysis;
  const head = addNode(node, state, position, node.body.pos);
  doubt(head, 'syntax', DEFINES_FUNCTION);
  const first = parts.length;
  const end = after(walk(node.body, forget(state), position)) ?? state;
  const name = node.name.value;
  const ownCalls = parts.slice(first).filter(({ invocations }) => invocations[0]?.words[0] === name);
  head.forkBomb =
    new Set(ownCalls.map(({ origin }) => origin)).size > 1 &&
    /(?<![|&>])[|&](?![|&])/.test(position.source.slice(node.pos, node.end));
  return either(widen(state, end));
}

/** Syntax that is never approved. What runs inside it is still analyzed. */
function otherSyntax(node: OtherSyntax, state: State, position: SyntaxPosition): Flow {
  const ownBody = 'body' in node && typeof node.body !== 'string' ? [node.body] : [];
  const bodies = node.type === 'Case' ? node.items.map(({ body }) => body) : ownBody;
  const head = addNode(node, state, position, node.type === 'Case' ? node.word.end : bodies[0]?.pos);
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

function expressionsOf(node: OtherSyntax): readonly (Syntax.SyntaxNode | undefined)[] {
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
