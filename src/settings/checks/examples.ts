// Actions written as JSON, as in `countersign.examples` and the lines of `countersign check --batch`.
import { isAbsolute, sep } from 'node:path';
import { messageOf } from '../../common/errors';
import { isObject } from '../../common/collections';
import { KINDS, SHELLS, subjectOf, type Action } from '../../policy/action';
import type { Context } from '../../policy/context';
import { evaluate } from '../../policy/evaluate';
import type { Policy } from '../../policy/policy';
import { DECISIONS } from '../../policy/verdict';
import type { Written } from '../files/written';
import { count, oneOf, pick } from '../schema/shapes';
import { quote, wrongValue, type Problem } from '../schema/values';

type Line = Readonly<Record<string, unknown>>;

function wrong(line: Line, key: string, expected: string): never {
  throw new Error(`"${key}" is ${line[key] === undefined ? 'missing' : quote(line[key])}; expected ${expected}.`);
}

/** Programs that write such lines put `null` or an empty string where they have nothing. */
function isAbsent(value: unknown): boolean {
  return value === undefined || value === null || value === '';
}

function text(line: Line, key: string): string | undefined {
  const value = line[key];
  if (isAbsent(value)) return undefined;
  return typeof value === 'string' ? value : wrong(line, key, 'a text in quotes');
}

function number(line: Line, key: string, minimum: number): number | undefined {
  if (isAbsent(line[key])) return undefined;
  return count(minimum).read(line[key], (_, __, expected) => wrong(line, key, expected));
}

function choiceIn<T extends string>(line: Line, key: string, choices: readonly T[]): T {
  return pick(choices, line[key]) ?? wrong(line, key, oneOf(choices));
}

/** Reads a batch line or an example as an action. Relative paths start at `folder`. Throws if it is not valid. */
export function readActionLine(line: unknown, folder: string | undefined): Action {
  if (!isObject(line)) throw new Error(`${quote(line)} is not an action; expected an object with a "kind".`);
  const fields = Object.entries(actionOf(line, folder));
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined)) as Action;
}

function actionOf(line: Line, folder: string | undefined): Action {
  // Not `join`, which would remove `link/..` before the policy has followed the link.
  const pathAt = (key: string): string | undefined => {
    const path = text(line, key);
    const anchored = path === undefined || isAbsolute(path) || /^~($|[/\\])/.test(path);
    return anchored || folder === undefined ? path : `${folder.replace(/[/\\]$/, '')}${sep}${path}`;
  };
  const listed = (value: string | undefined): string[] => (value === undefined ? [] : [value]);
  const kind = choiceIn(line, 'kind', KINDS);
  const common = { tool: text(line, 'tool'), cwd: pathAt('cwd'), agentName: text(line, 'agentName') };
  switch (kind) {
    case 'command': {
      const command = typeof line.command === 'string' ? line.command : wrong(line, 'command', 'a text in quotes');
      const shell = isAbsent(line.shell) ? undefined : choiceIn(line, 'shell', SHELLS);
      return { ...common, kind, command, shell };
    }
    case 'search':
      return { ...common, kind, paths: listed(pathAt('path')) };
    case 'read':
    case 'write':
    case 'replace':
    case 'delete':
      return { ...common, kind, paths: [pathAt('path') ?? wrong(line, 'path', `the file to ${kind}`)] };
    case 'child':
      return { ...common, kind, depth: number(line, 'depth', 1), runningChildren: number(line, 'runningChildren', 0) };
    case 'network':
      return { ...common, kind, urls: listed(text(line, 'url')) };
    case 'other':
      return { ...common, kind, editorCommand: text(line, 'command') };
    default:
      return { ...common, kind };
  }
}

function failureOf(example: unknown, policy: Policy, context: Context): string | undefined {
  let action, expected;
  try {
    action = readActionLine(example, policy.folder);
    expected = choiceIn(example as Record<string, unknown>, 'expect', DECISIONS);
  } catch (error) {
    return `This example cannot be run: ${messageOf(error)}`;
  }
  const { decision, reasons } = evaluate(action, { own: policy }, context).verdict;
  if (decision === expected) return undefined;
  const subject = quote((example as { path?: unknown }).path ?? subjectOf(action));
  const why = reasons.map(({ message }) => message);
  return [`Expected ${expected} for ${action.kind} ${subject}, but the policy says ${decision}.`, ...why].join(' ');
}

/** Decides each of a layer's `examples`. Nothing is run. */
export function tryExamples(
  { raw: { examples = [] } }: Written,
  policy: Policy,
  context: Context,
): { total: number; failures: Problem[] } {
  if (!Array.isArray(examples))
    return { total: 1, failures: [wrongValue(['examples'], examples, 'a list of actions')] };
  const failures = examples.flatMap((example: unknown, index): Problem[] => {
    const message = failureOf(example, policy, context);
    return message === undefined ? [] : [{ severity: 'error', path: ['examples', index], message }];
  });
  return { total: examples.length, failures };
}
