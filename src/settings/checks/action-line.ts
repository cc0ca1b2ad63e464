import { isAbsolute, sep } from 'node:path';
import { isObject } from '../../common/objects';
import { KINDS, SHELLS, type Action } from '../../policy/action';
import { count, oneOf, pick } from '../schema/shapes';
import { quote } from '../schema/values';

type Line = Readonly<Record<string, unknown>>;

function wrong(line: Line, key: string, expected: string): never {
  throw new Error(`"${key}" is ${line[key] === undefined ? 'missing' : quote(line[key])}; expected ${expected}.`);
}

/** Programs that write such lines put `null` or an empty text where they have nothing. */
function isAbsent(value: unknown): boolean {
  return value === undefined || value === null || value === '';
}

function text(line: Line, key: string): string | undefined {
  const value = line[key];
  if (isAbsent(value)) return undefined;
  return typeof value === 'string' ? value : wrong(line, key, 'a text in quotes');
}

function number(line: Line, key: string, minimum: number): number | undefined {
  return isAbsent(line[key])
    ? undefined
    : count(minimum).read(line[key], (_, __, expected) => wrong(line, key, expected));
}

export function choiceIn<T extends string>(line: Line, key: string, choices: readonly T[]): T {
  return pick(choices, line[key]) ?? wrong(line, key, oneOf(choices));
}

function withoutGaps(action: Action): Action {
  return Object.fromEntries(Object.entries(action).filter(([, value]) => value !== undefined)) as Action;
}

/** The action that a batch line or an example stands for. Relative paths start at `folder`. Throws what is wrong. */
export function readActionLine(line: unknown, folder: string | undefined): Action {
  if (!isObject(line)) throw new Error(`${quote(line)} is not an action; expected an object with a "kind".`);
  // Not `join`, which would take `link/..` away before the policy has followed the link.
  const place = (key: string): string | undefined => {
    const path = text(line, key);
    const anchored = path === undefined || isAbsolute(path) || /^~($|[/\\])/.test(path);
    return anchored || folder === undefined ? path : `${folder.replace(/[/\\]$/, '')}${sep}${path}`;
  };
  const listed = (value: string | undefined): string[] => (value === undefined ? [] : [value]);
  const kind = choiceIn(line, 'kind', KINDS);
  const common = { tool: text(line, 'tool'), cwd: place('cwd'), agentName: text(line, 'agentName') };
  switch (kind) {
    case 'command': {
      const command = typeof line.command === 'string' ? line.command : wrong(line, 'command', 'a text in quotes');
      const shell = isAbsent(line.shell) ? undefined : choiceIn(line, 'shell', SHELLS);
      return withoutGaps({ ...common, kind, command, shell });
    }
    case 'search':
      return withoutGaps({ ...common, kind, paths: listed(place('path')) });
    case 'read':
    case 'write':
    case 'replace':
    case 'delete':
      return withoutGaps({ ...common, kind, paths: [place('path') ?? wrong(line, 'path', `the file to ${kind}`)] });
    case 'child': {
      const [depth, runningChildren] = [number(line, 'depth', 1), number(line, 'runningChildren', 0)];
      return withoutGaps({ ...common, kind, depth, runningChildren });
    }
    case 'network':
      return withoutGaps({ ...common, kind, urls: listed(text(line, 'url')) });
    case 'other':
      return withoutGaps({ ...common, kind, editorCommand: text(line, 'command') });
    default:
      return withoutGaps({ ...common, kind });
  }
}
