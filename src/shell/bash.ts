import { expandWord, type Scope, visitSubstitutions } from './expand';
import type * as Syntax from './parser';
import { doubt, type Part } from './part';
import { applyRedirects } from './redirects';
import { addSyntax, MAX_DEPTH, type Place, tooDeep, tooMuch } from './run';
import { simpleCommand } from './simple-command';
import { assign, either, type Flow, forget, mayFail, merge, mergeFlows, type State, widen } from './state';
import { isPlainVariable } from './variables';
import { ENVIRONMENT, isComputed, UNKNOWN } from './word';

type Node = Syntax.PipelineNode | Syntax.AndOr | Syntax.CompoundList;

/** A longer `for` list is judged once, with its variable unknown. */
const MAX_TURNS = 200;

export function walkScript(script: Syntax.ParsedScript, state: State, outer: Place): Flow {
  const place = script.source === undefined ? outer : { ...outer, source: script.source };
  const flow = statements(script.commands, state, place);
  // The parser recovers from errors, so what it did read has been judged too.
  const [error] = script.errors ?? [];
  if (error) {
    const part = syntax(script, state, place);
    doubt(part, 'unparsed', `It does not parse: "${error.message.slice(0, 60)}".`);
    // Without its spaces, zsh still runs it.
    part.forkBomb = /([\w:]{1,32}) ?\(\) ?\{ ?\1 ?\| ?\1/.test(part.text);
  }
  return flow;
}

const after = ({ ok, failed }: Flow): State | undefined => merge(ok, failed);

function syntax(node: { pos: number; end: number }, state: State, place: Place, end = node.end): Part {
  return addSyntax(node, place.source.slice(node.pos, end).trim(), state, place);
}

function scopeOf(part: Part, state: State, place: Place): Scope {
  const substitute = (script: Syntax.ParsedScript): void => {
    if (place.depth >= MAX_DEPTH) tooDeep(part);
    else walkScript(script, state, { ...place, depth: place.depth + 1 });
  };
  return { part, state, run: place.run, substitute };
}

function statements(list: readonly Syntax.Statement[], start: State, place: Place): Flow {
  let flow = either(start);
  let state = start;
  let ended = false;
  for (const { command, background } of list) {
    // What follows `exit` never runs, but it is judged all the same.
    const next = after(flow);
    ended ||= !next;
    state = next ?? state;
    flow = walk(command, state, place);
    if (background) {
      const last = place.run.parts.at(-1) ?? syntax(command, state, place);
      doubt(last, 'syntax', 'It runs in the background.');
      flow = either(state);
    }
  }
  return ended ? { ok: undefined, failed: undefined } : flow;
}

function walk(node: Node, state: State, place: Place): Flow {
  switch (node.type) {
    case 'Command':
      return command(node, state, place).flow;
    case 'AndOr':
      return andOr(node, state, place);
    case 'Pipeline':
      return pipeline(node, state, place);
    case 'CompoundList':
      return statements(node.commands, state, place);
  }
  if (place.depth < MAX_DEPTH) return compound(node, state, { ...place, depth: place.depth + 1 });
  tooDeep(syntax(node, state, place));
  return either(state);
}

/** A simple command is judged once for each folder that the shell may be in. */
function command(node: Syntax.Command, state: State, place: Place): { flow: Flow; output?: string } {
  if (state.cwds.length === 1) return simpleCommand(node, state, place, scopeOf);
  const results = state.cwds.map((cwd) => simpleCommand(node, { ...state, cwds: [cwd] }, place, scopeOf));
  return { flow: results.map(({ flow }) => flow).reduce(mergeFlows), output: results[0]?.output };
}

function andOr({ commands, operators }: Syntax.AndOr, state: State, place: Place): Flow {
  let flow: Flow = { ok: state, failed: undefined };
  for (const [index, node] of commands.entries()) {
    const isOr = operators[index - 1] === '||';
    const next = walk(node, (isOr ? flow.failed : flow.ok) ?? state, place);
    flow = mergeFlows(next, isOr ? { ok: flow.ok, failed: undefined } : { ok: undefined, failed: flow.failed });
  }
  return flow;
}

function pipeline({ commands, prefixes }: Syntax.Pipeline, state: State, place: Place): Flow {
  let flow = either(state);
  let { stdin } = place;
  for (const node of commands) {
    const inner = stdin === place.stdin ? place : { ...place, stdin };
    const result = node.type === 'Command' ? command(node, state, inner) : { flow: walk(node, state, inner) };
    flow = result.flow;
    stdin = result.output ?? UNKNOWN;
  }
  // zsh runs the last command of a pipeline in the shell itself, and Bash does not.
  if (commands.length > 1) return either(merge(state, after(flow)) ?? state);
  const negations = prefixes.filter(({ type }) => type === 'Negation').length;
  return negations % 2 === 0 ? flow : { ok: flow.failed, failed: flow.ok };
}

function compound(
  node: Syntax.CompoundCommand | Syntax.Redirected | Syntax.Function | Syntax.Coproc,
  state: State,
  place: Place,
): Flow {
  switch (node.type) {
    case 'BraceGroup':
      return walk(node.body, state, place);
    case 'Subshell':
      walk(node.body, state, place);
      return either(state);
    case 'Redirected':
      return redirected(node, state, place);
    case 'If':
      return branches(node, state, place);
    case 'For':
      return forLoop(node, state, place);
    case 'While':
      return loop(node, state, place, (start) => {
        const tested = after(walk(node.clause, start, place)) ?? start;
        return merge(tested, after(walk(node.body, tested, place)));
      });
    case 'Function':
      return definition(node, state, place);
    default:
      return otherSyntax(node, state, place);
  }
}

function redirected(node: Syntax.Redirected, state: State, place: Place): Flow {
  const { parts } = place.run;
  const first = parts.length;
  let { stdin } = place;
  for (const cwd of state.cwds) {
    const here = { ...state, cwds: [cwd] };
    const part = addSyntax(node, place.source.slice(node.command.end, node.end).trim(), here, place);
    stdin = applyRedirects(node.redirects, scopeOf(part, here, place)) ?? stdin;
  }
  // They take effect first, and are written last.
  const own = parts.splice(first);
  const flow = walk(node.command, state, { ...place, stdin });
  for (const part of own) parts.push(part);
  return own.some(({ files }) => files.length > 0) ? mayFail(flow, state) : flow;
}

function branches(node: Syntax.If, start: State, place: Place): Flow {
  let state = start;
  const flows = [node, ...node.elif].map(({ clause, then }) => {
    const tested = walk(clause, state, place);
    const flow = walk(then, tested.ok ?? state, place);
    state = tested.failed ?? state;
    return flow;
  });
  return flows.reduce(mergeFlows, node.else ? walk(node.else, state, place) : either(state));
}

/** The state after a turn of a loop, which `break` and `continue` can end anywhere. */
function withJumps({ run }: Place, turn: () => State | undefined): State | undefined {
  const outer = run.jumps;
  run.jumps = undefined;
  const end = merge(turn(), run.jumps);
  // `break 2` ends the turn of an outer loop too.
  run.jumps = merge(outer, run.jumps);
  return end;
}

/** Judges one turn, and if that changes the shell, another that stands for all later ones. */
function loop(node: Node, state: State, place: Place, turn: (start: State) => State | undefined): Flow {
  const end = withJumps(place, () => turn(state)) ?? state;
  if (end === state) return either(state);
  const later = widen(state, end);
  if (place.run.budget >= 0)
    return either(
      merge(
        later,
        withJumps(place, () => turn(later)),
      ) ?? later,
    );
  tooMuch(syntax(node, state, place));
  return either(later);
}

function forLoop(node: Syntax.For, state: State, place: Place): Flow {
  const name = node.name.value;
  const { wordlist } = node;
  const values = state.cwds.flatMap((cwd) => {
    const here = { ...state, cwds: [cwd] };
    const head = syntax(node, here, place, (wordlist?.at(-1) ?? node.name).end);
    if (!isPlainVariable(name)) doubt(head, 'syntax', `The loop sets "${name}", which can change what programs do.`);
    return wordlist?.flatMap((word) => expandWord(word, scopeOf(head, here, place))) ?? [UNKNOWN + ENVIRONMENT];
  });
  const turn = (start: State, value: string): State | undefined =>
    after(walk(node.body, assign(start, name, value), place));
  const cost = values.length * (node.end - node.pos);
  if (values.length === 0 || values.length > MAX_TURNS || values.some(isComputed) || cost > place.run.budget / 4) {
    const unknown = values.some((value) => value.includes(ENVIRONMENT)) ? UNKNOWN + ENVIRONMENT : UNKNOWN;
    const start = assign(state, name, unknown);
    return loop(node, start, place, (each) => after(walk(node.body, assign(each, name, unknown), place)));
  }
  let current = state;

  for (const value of values) current = withJumps(place, () => turn(current, value)) ?? current;
  return either(current);
}

function definition(node: Syntax.Function, state: State, place: Place): Flow {
  const { parts } = place.run;
  const head = syntax(node, state, place, node.body.pos);
  doubt(head, 'syntax', 'It defines a function, which can stand in for any program.');
  const first = parts.length;
  const end = after(walk(node.body, forget(state), place)) ?? state;
  const name = node.name.value;
  const ownCalls = parts.slice(first).filter(({ calls }) => calls[0]?.words[0] === name);
  head.forkBomb =
    new Set(ownCalls.map(({ origin }) => origin)).size > 1 &&
    /(?<![|&>])[|&](?![|&])/.test(place.source.slice(node.pos, node.end));
  return either(widen(state, end));
}

/** Syntax that is never approved. What runs inside it is still judged. */
function otherSyntax(
  node:
    Syntax.Case | Syntax.Select | Syntax.Coproc | Syntax.ArithmeticFor | Syntax.ArithmeticCommand | Syntax.TestCommand,
  state: State,
  place: Place,
): Flow {
  const bodies =
    node.type === 'Case'
      ? node.items.map(({ body }) => body)
      : 'body' in node && typeof node.body !== 'string'
        ? [node.body]
        : [];
  const head = syntax(node, state, place, node.type === 'Case' ? node.word.end : bodies[0]?.pos);
  doubt(head, 'syntax', `Patterns do not cover ${SYNTAX_NAMES[node.type]}.`);
  // Comparing numbers evaluates arithmetic, and so does testing a variable's name.
  head.readOnly =
    node.type === 'Case' || (node.type === 'TestCommand' && !/\s-(?:eq|ne|[lg][te]|v|R)\s/.test(head.text));
  const scope = scopeOf(head, state, place);
  for (const inner of expressionsOf(node)) if (inner) visitSubstitutions(inner, scope);
  const start = head.readOnly ? state : forget(state);
  return loop(node, start, place, (each) =>
    bodies.reduce<State | undefined>((end, body) => merge(end, after(walk(body, each, place))), each),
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
