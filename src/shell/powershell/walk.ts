// Goes through a PowerShell script in the order in which it runs, and makes a part of each command.
import { addPart, addSyntax, positionWith, type SyntaxPosition, tooLarge } from '../analysis-state';
import { after, chained, either, type Flow, forget, merge, type State } from '../state';
import { addWords, DEFINES_FUNCTION, doubt } from '../part';
import { ANYTHING, isComputed, UNKNOWN } from '../word';
import { applyRedirects, command, type Result, targetsOf } from './command';
import { evaluate, mayNameProgram, sum, walkDeferred } from './evaluate';
import { parse } from './parser';
import type * as Syntax from './parser/syntax';
import { capturing, itemsFor, refuse, repeat, type Scope, Shell, textOf } from './scope';
import { itemsOf, MAY_BE_SECRET, mayBeSecret, type Stream, unknownFrom, type Value } from './values';
import { setTarget } from './variables';

export function walkPowerShell(start: State, position: SyntaxPosition): Flow {
  const { source, analysis } = position;
  const { body, problem } = parse(source);
  const shell = new Shell(start);
  statements(body, {
    position,
    shell,
    item: { value: ANYTHING },
    isCaptured: false,
    isNested: false,
    walk: statements,
  });
  if (problem) doubt(addSyntax({}, source, start, position), 'unparsed', `It does not parse: ${problem}.`);
  if (analysis.budget < 0) tooLarge(addSyntax({}, source, start, position));
  return either(shell.state);
}

function statements(body: readonly Syntax.Statement[], scope: Scope): Value {
  const { analysis } = scope.position;
  const values = body.map((node) => (--analysis.budget < 0 ? ANYTHING : statement(node, scope)));
  return values.length === 1 ? (values[0] ?? []) : unknownFrom(values);
}

function statement(node: Syntax.Statement, scope: Scope): Value {
  switch (node.type) {
    case 'chain':
      return chain(node, scope);
    case 'assignment':
      return assignment(node, scope);
    case 'if':
      return branches(node, scope);
    case 'foreach':
      return forEach(node, scope);
    case 'loop':
      statements(node.start, scope);
      return repeat(node, scope, () => unknownFrom(node.clauses.map((each) => clause(each, scope))));
    case 'try':
      // In a `catch`, `$_` is the error, which leads to the code that raised it.
      return unknownFrom(
        node.bodies.map((body, at) =>
          scope.shell.maybe(() => statements(body, at === 0 ? scope : { ...scope, item: { value: ANYTHING } })),
        ),
      );
    case 'jump':
      return jump(node, scope);
    case 'other':
      return otherSyntax(node, scope);
  }
}

/** What follows it is analyzed all the same. */
function jump(node: Syntax.Jump, scope: Scope): Value {
  const value = statements(node.value, { ...scope, isCaptured: false, isNested: true });
  const text = textOf(node, scope);
  if (/^exit/i.test(text))
    addWords(addPart(node, text, scope.shell.state.cwds[0] ?? null, scope.position), 'exit', ['exit']);
  return unknownFrom([value]);
}

function chain(node: Syntax.Chain, scope: Scope): Value {
  const { shell } = scope;
  const start = shell.state;
  let flow: Flow = { ok: start, failed: undefined };
  const values = node.pipelines.map((each, index) => {
    const isOr = node.operators[index - 1] === '||';
    shell.state = (isOr ? flow.failed : flow.ok) ?? shell.state;
    const result = pipeline(each, scope);
    flow = chained(flow, result.flow ?? either(shell.state), isOr);
    return result.output.value;
  });
  shell.state = (node.isJob ? merge(start, after(flow)) : after(flow)) ?? start;
  if (node.isJob) refuse(node, scope, 'It runs in the background.');
  return values.length === 1 ? (values[0] ?? []) : unknownFrom(values);
}

function pipeline(node: Syntax.Pipeline, scope: Scope): Result {
  const { stages } = node;
  const run = (): Result => {
    let result: Result | undefined;
    for (const stage of stages) {
      const isLast = stage === stages.at(-1);
      const position = positionWith(scope.position, { isPiped: scope.position.isPiped === true || !isLast });
      const inner = { ...scope, position, isCaptured: scope.isCaptured && isLast };
      result = stage.type === 'command' ? command(stage, result?.output, inner) : { output: output(stage, inner) };
    }
    return result ?? { output: { value: [] } };
  };
  // The commands of a pipeline take turns, so what a later one changes holds for an earlier one too.
  const takesTurns = stages.length > 1 || (stages[0]?.type === 'command' && textOf(node, scope).includes('{'));
  return takesTurns ? { output: repeat(node, scope, run).output } : run();
}

/** An expression by itself prints its value, as `echo` would. */
function output(node: Syntax.Output, scope: Scope): Stream {
  const { position, shell, isCaptured, isNested } = scope;
  const value = evaluate(node.value, scope);
  const targets = targetsOf(node.redirects, scope);
  mayNameProgram(node, value, scope);
  if (targets.length === 0 && isCaptured) return { value };
  if (mayBeSecret(value)) refuse(node, scope, MAY_BE_SECRET);
  for (const cwd of targets.length > 0 || !isNested ? shell.state.cwds : []) {
    const part = addPart(node, textOf(node, scope), cwd, position);
    const text = textOf(node.value, scope);
    addWords(part, text, [text]);
    // Typed into a terminal, a number can answer the prompt of a program.
    part.readOnly = node.value.type !== 'number' || text !== position.source.trim();
    applyRedirects(targets, { part, state: shell.state, position, cwd, dialect: 'powershell' });
  }
  return { value: targets.length > 0 ? unknownFrom([value]) : value };
}

function assignment(node: Syntax.Assignment, scope: Scope): Value {
  const { target, operator } = node;
  const given = statement(node.value, capturing(scope));
  const isConsole = target.type === 'member' && target.isStatic && target.name.type === 'text' && !target.args;
  const needsOld = operator !== '=' || (target.type !== 'variable' && !(isConsole && target.target.type === 'type'));
  const old = needsOld ? evaluate(target, scope) : [];
  const value = operator === '=' ? given : operator === '+=' ? sum(old, given) : unknownFrom([old, given]);
  if (operator !== '=' && mayBeSecret(value)) refuse(node, scope, MAY_BE_SECRET);
  setTarget(node, target, value, scope);
  // Only in round brackets does it give its value.
  return scope.isCaptured ? unknownFrom([value]) : [];
}

function clause({ test, body }: Syntax.Clause, scope: Scope): Value {
  statements(test, { ...scope, isCaptured: true, isNested: true });
  return statements(body, scope);
}

function branches({ clauses }: Syntax.If, scope: Scope): Value {
  const { shell } = scope;
  let end: State | undefined;
  const values = clauses.map(({ test, body }) => {
    clause({ test, body: [] }, scope);
    const tested = shell.state;
    const value = statements(body, scope);
    end = merge(end, shell.state);
    if (test.length > 0) shell.state = tested;
    return value;
  });
  shell.state = merge(end, shell.state) ?? shell.state;
  return unknownFrom(values);
}

function forEach(node: Syntax.ForEach, scope: Scope): Value {
  const list = statement(node.items, { ...capturing(scope), isNested: true });
  const iteration = (item: string): Value => {
    setTarget(node, node.variable, item, { ...scope, isNested: true }, node.items.end + 1);
    return statements(node.body, scope);
  };
  const items = itemsFor(list, node, scope);
  const run = (): Value => unknownFrom(items.map((item) => scope.shell.maybe(() => iteration(item))));
  return items.some(isComputed) || items.length !== itemsOf(list).length ? repeat(node, scope, run) : run();
}

/** Syntax that is never approved. What runs inside it is still analyzed. */
function otherSyntax(node: Syntax.Other, scope: Scope): Value {
  const { keyword, head, values } = node;
  const isFunction = keyword.startsWith('f');
  const message = isFunction ? DEFINES_FUNCTION : `Patterns do not cover "${keyword}".`;
  refuse(node, scope, message, head);
  for (const value of values) {
    if (value.type === 'block') walkDeferred(value, scope);
    else evaluate(value, scope);
  }
  if (isFunction) scope.shell.state = forget(scope.shell.state);
  return UNKNOWN;
}
