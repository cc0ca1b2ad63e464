// Works out a PowerShell expression. What runs inside it becomes parts, and so does anything that is not understood.
import { forget } from '../state';
import type { Part } from '../part';
import { mayRun, mention, use } from '../table/effects';
import { ANYTHING, isComputed, UNKNOWN } from '../word';
import { fileAccessOf, isPlainMethod, isPlainProperty, isPlainStatic, isPlainType } from './members';
import type { Block, Expression, HashTable, Member, Operation, Span } from './parser/syntax';
import {
  addNode,
  capturing,
  contextsOf,
  itemsFor,
  mayBeFile,
  refuse,
  repeat,
  type Scope,
  textOf,
  walkNested,
} from './scope';
import { BLOCK, itemsOf, MAY_BE_SECRET, mayBeSecret, type Stream, unknownFrom, type Value } from './values';
import { readVariable, setTarget } from './variables';

const LOGICAL = /^(?:!|-not|-and|-or|-xor)$/;
const LOCATION = /^(?:\$pwd|\((?:pwd|gl|get-location)\))$/i;

export function evaluate(node: Expression, scope: Scope): Value {
  switch (node.type) {
    case 'text':
      return node.value;
    case 'number':
      return /^(?:0|[1-9]\d{0,8})$/.test(node.text) ? node.text : UNKNOWN;
    case 'template':
      return node.pieces
        .map((piece) => (typeof piece === 'string' ? piece : itemsOf(evaluate(piece, scope)).join(' ')))
        .join('');
    case 'variable':
      if (node.splat) refuse(node, scope, 'It takes its parameters from a variable.');
      return readVariable(node, scope);
    case 'array':
      return node.items.flatMap((item) => evaluate(item, scope));
    case 'group': {
      const value = walkNested(node.body, capturing(scope));
      return node.isArray ? itemsOf(value) : value;
    }
    case 'block':
      refuse(node, scope, 'It is a script block that may run at another time or place.');
      walkDeferred(node, scope);
      return ANYTHING;
    case 'table':
      // A table could give a secret back under a plain name, as `@{ name = $env:KEY }.name` does.
      return computed(node, entriesOf(node, scope, (value) => evaluate(value, scope)).flat(), scope);
    case 'type':
      return cast(node, node.name, node.operand ? [evaluate(node.operand, scope)] : [], scope);
    case 'member':
      return member(node, scope);
    case 'operation':
      return operation(node, scope);
  }
}

/** For an argument of a cmdlet that runs its script blocks at once, for each item of `input`. */
export function evaluateWithBlocks(node: Expression, input: Stream, scope: Scope): Value {
  const inner = (each: Expression): Value => evaluateWithBlocks(each, input, scope);
  if (node.type === 'array') return node.items.flatMap(inner);
  if (node.type === 'table') {
    // Of a calculated property, only the expression is used on the items.
    const entries = entriesOf(node, scope, inner);
    return entries.flatMap(([key, value]) => (/^[adfln-w]/i.test(String(key)) && !mayBeSecret(value) ? [] : value));
  }
  if (node.type !== 'block') return evaluate(node, scope);
  const inBlock = { ...capturing(scope), isCaptured: false };
  const results = itemsFor(input.value, node, scope).map((value) =>
    walkNested(node.body, { ...inBlock, item: { ...input, value } }),
  );
  return results.some(mayBeSecret) ? ANYTHING : BLOCK;
}

/** Analyzes a script block that may run at any time, or never. */
export function walkDeferred(node: Block, scope: Scope): void {
  repeat(node, scope, () => scope.walk(node.body, { ...capturing(scope), item: { value: UNKNOWN }, isNested: true }));
}

function entriesOf(node: HashTable, scope: Scope, valueOf: (node: Expression) => Value): [Value, Value][] {
  return node.entries.map(([key, statement]) => {
    const [stage] = statement.type === 'chain' ? (statement.pipelines[0]?.stages ?? []) : [];
    const isAlone = stage?.type === 'output' && stage.value.end === statement.end;
    return [evaluate(key, scope), isAlone ? valueOf(stage.value) : walkNested([statement], capturing(scope))];
  });
}

/** An error can print what it was given, so any work on a secret counts as showing it. */
function computed(node: Span, values: readonly Value[], scope: Scope): string {
  if (values.some(mayBeSecret)) refuse(node, scope, MAY_BE_SECRET);
  return unknownFrom(values);
}

function cast(node: Span, type: string, values: readonly Value[], scope: Scope): Value {
  const [value] = values;
  if (!isPlainType(type)) {
    notKnown(refuse(node, scope, `The type [${type.slice(0, 60)}] is not known to change nothing.`), values, scope);
    return unknownFrom(values);
  }
  return typeof value === 'string' && /^string$/i.test(type) && !isComputed(value)
    ? value
    : computed(node, values, scope);
}

/** Code that is not known may open or run the text that it is given. */
function notKnown(part: Part, values: readonly Value[], scope: Scope): void {
  const words = values.flat();
  scope.position.analysis.hasFileObjects = true;
  for (const context of contextsOf(part, scope)) {
    mention(context, words);
    mayRun(context, [...words, '']);
  }
}

/** Text that is a program's name can be run later, as in `& $name`. */
export function mayNameProgram(node: Span, value: Value, scope: Scope): void {
  const names = itemsOf(value).filter((item) => /^[^\d\s]\S*$|[/\\]\S+$/.test(item) && !isComputed(item));
  if (names.length === 0) return;
  const part = addNode(node, scope);
  for (const name of names) part.mayRun.push({ words: [name.replace(/^.*[/\\]/s, ''), ''], cwd: part.cwd });
}

function operation(node: Operation, scope: Scope): Value {
  const { operators, operands } = node;
  // `-and`, `??` and their like skip an operand.
  const values = scope.shell.maybe(() => operands.map((operand) => evaluate(operand, scope)));
  const [first] = operands;
  if (operators.every((operator) => operator === '+') && operands.length > 1) {
    // What is added is converted to the type of the first operand, which can fail.
    computed(node, values.slice(1), scope);
    return values.reduce(sum);
  }
  if (operators.every((operator) => LOGICAL.test(operator))) return UNKNOWN;
  if (operators.some((operator, at) => operator === '-as' && !isTypeName(operands[at + 1], operators[at + 1]))) {
    refuse(node, scope, 'It converts to a type that is not written out.');
  }
  const value = computed(node, values, scope);
  if (first && /^(?:\+\+|--)$/.test(operators[0] ?? '')) setTarget(node, first, value, scope);
  return value;
}

/** An arithmetic operator after it would bind first, and could make another name of it. */
function isTypeName(node: Expression | undefined, next = '-and'): boolean {
  return node?.type === 'type' && !node.operand && LOGICAL.test(next);
}

export function sum(left: Value, right: Value): Value {
  if (typeof left !== 'string') return left.length > 0 ? [...left, ...itemsOf(right)] : unknownFrom([right]);
  const isText = typeof right === 'string' && !/^(?:\d+|True|False)$/.test(left);
  return isText ? left + right : unknownFrom([left, right]);
}

/** `$_` where it is a line of text, or `$_.Name` and its like where it is a listed file. */
function isItemText(node: Expression, scope: Scope): boolean {
  const [found, property] = /^\$_(?:\.(\w+))?$/.exec(textOf(node, scope)) ?? [];
  if (found === undefined) return false;
  return property === undefined ? scope.item.isText === true : !!scope.item.listing && isPlainProperty(property);
}

function member(node: Member, scope: Scope): Value {
  const { target, isStatic } = node;
  const type = isStatic && target.type === 'type' && !target.operand ? target.name : undefined;
  const object = type === undefined ? evaluate(target, scope) : [];
  const named = evaluate(node.name, scope);
  const name = node.name.type === 'text' ? node.name.value.toLowerCase() : UNKNOWN;
  const args = node.args?.map((each) => evaluate(each, scope));
  const values = [object, ...(args ?? [])];
  if (!isStatic && !args) {
    if (name === 'path' && LOCATION.test(textOf(target, scope))) return object;
    // A table from an earlier command can hold a file under any name.
    if (mayBeSecret(object)) scope.position.analysis.hasFileObjects = true;
    return isPlainProperty(name) ? UNKNOWN : computed(node, [object, named], scope);
  }
  const isPlain = isStatic
    ? type !== undefined && name !== UNKNOWN && isPlainStatic(type, name)
    : isPlainMethod(name) || (name === 'replace' && (isItemText(target, scope) || !mayBeFile(object, scope)));
  if (isPlain) return computed(node, values, scope);

  const what = name === UNKNOWN ? 'A member whose name is computed' : `"${textOf(node.name, scope).slice(0, 40)}"`;
  const part = refuse(node, scope, `${what} is not known to change nothing.`);
  notKnown(part, values, scope);
  const how = args && fileAccessOf(name);
  if (how) {
    const [paths = UNKNOWN, ...rest] = isStatic ? args : [UNKNOWN, ...args];
    const recursive = how === 'remove' && rest.length > 0;
    for (const context of contextsOf(part, scope)) {
      for (const path of itemsOf(paths)) use(context, path, how, { recursive });
    }
  }
  // It may have changed a list that a variable holds.
  if (!isStatic || args?.some((each) => typeof each !== 'string')) scope.shell.state = forget(scope.shell.state);
  return unknownFrom(values);
}
