import { isObject } from '../../common/collections';
import { parseHostEntry } from '../../policy/hosts';

/** Keys and indexes that lead into a value. */
export type ValuePath = readonly (string | number)[];

/** Is called for each part of a value that is wrong. */
export type Report = (path: ValuePath, value: unknown, expected: string) => void;

/** What a value may be. `read` keeps every part whose meaning is clear, and reports the rest. */
export interface Shape<T> {
  readonly schema: Readonly<Record<string, unknown>>;
  read(raw: unknown, report: Report): T | undefined;
}

export function oneOf(choices: readonly string[]): string {
  const quoted = choices.map((choice) => `"${choice}"`);
  return quoted.length < 2 ? quoted.join('') : `${quoted.slice(0, -1).join(', ')} or ${quoted.slice(-1).join('')}`;
}

/** The choice that a text stands for, whatever its letter case and the spaces around it. */
export function pick<T extends string>(choices: readonly T[], raw: unknown): T | undefined {
  const text = typeof raw === 'string' ? raw.trim().toLowerCase() : undefined;
  return choices.find((choice) => choice.toLowerCase() === text);
}

/** Reports a value for which `parse` gives nothing. */
function shape<T>(schema: Shape<T>['schema'], expected: string, parse: Shape<T>['read']): Shape<T> {
  return {
    schema,
    read(raw, report) {
      const value = parse(raw, report);
      if (value === undefined) report([], raw, expected);
      return value;
    },
  };
}

/** One of the keys of `meanings`. */
export function choice<T extends string>(meanings: Readonly<Record<T, string>>): Shape<T> {
  const choices = Object.keys(meanings) as T[];
  const schema = { type: 'string', enum: choices, markdownEnumDescriptions: Object.values(meanings) };
  return shape(schema, oneOf(choices), (raw) => pick(choices, raw));
}

export const flag: Shape<boolean> = shape({ type: 'boolean' }, 'true or false', (raw) => {
  if (typeof raw === 'boolean') return raw;
  const word = pick(['true', 'false'], raw);
  return word && word === 'true';
});

function wholeNumber(raw: unknown, minimum = 0): number | undefined {
  const value = typeof raw === 'string' && /^\s*\d+\s*$/.test(raw) ? Number(raw) : raw;
  return typeof value === 'number' && Number.isSafeInteger(value) && value >= minimum ? value : undefined;
}

export function count(minimum: number): Shape<number> {
  return shape({ type: 'integer', minimum }, `a whole number, ${minimum} or more`, (raw) => wholeNumber(raw, minimum));
}

export const countOrNone: Shape<number | null> = shape(
  { type: ['integer', 'null'], minimum: 0 },
  'a whole number, or null for no limit',
  (raw) => {
    const value = raw === null || (typeof raw === 'string' && !raw.trim()) ? 0 : wholeNumber(raw);
    return value === 0 ? null : value;
  },
);

export const MAX_ENTRY_LENGTH = 4096;
const MAX_ENTRIES = 5000;

function limited<T>(entries: readonly T[], report: Report): T[] {
  if (entries.length > MAX_ENTRIES) report([], `${entries.length} entries`, `at most ${MAX_ENTRIES}`);
  return entries.slice(0, MAX_ENTRIES);
}

export function entry(expected: string, parse: (text: string) => string | undefined): Shape<string> {
  return shape({ type: 'string' }, `${expected}, of at most ${MAX_ENTRY_LENGTH} characters`, (raw) =>
    typeof raw === 'string' && raw.length <= MAX_ENTRY_LENGTH ? parse(raw.trim()) : undefined,
  );
}

function withSlashes(glob: string): string {
  return glob.replaceAll('\\', '/');
}

export const globOrException = entry('a glob in quotes', withSlashes);
export const glob = entry('a glob in quotes with no "!" before it (only pathDeny has exceptions)', (text) =>
  text.startsWith('!') ? undefined : withSlashes(text),
);
export const folder = entry('the path of a folder in quotes, with no wildcard', (text) =>
  /[*?\0]|^!/.test(text) ? undefined : withSlashes(text),
);
export const variable = entry('the name of a variable in quotes, such as "NPM_TOKEN"', (text) =>
  /^(?:[a-z_]\w*)?$/i.test(text) ? text : undefined,
);
export const host = entry(
  'a host such as "example.com", "*.example.com", "localhost:5432" or "[::1]:80", with no scheme or path',
  (text) => (text === '' || parseHostEntry(text) ? text : undefined),
);

/** A single string is a list of one. An empty string matches nothing, so it is left out. */
export function list<T>(item: Shape<T>): Shape<readonly T[]> {
  return shape({ type: 'array', items: item.schema }, 'a list of texts in quotes', (raw, report) => {
    if (typeof raw !== 'string' && !Array.isArray(raw)) return undefined;
    const items = limited([raw].flat(), report).map((each: unknown, index) =>
      item.read(each, (path, ...rest) => report(Array.isArray(raw) ? [index, ...path] : [], ...rest)),
    );
    const kept = items.filter((each): each is T => Boolean(each));
    return [...new Map(kept.map((each) => [JSON.stringify(each), each])).values()];
  });
}

/** Kept exactly as written, since no shell reads them. */
export const commandWords: Shape<readonly string[]> = shape(
  { type: 'array', items: { type: 'string' } },
  'a list of texts in quotes: a program, then each of its arguments',
  (raw) => (Array.isArray(raw) && raw.every((word): word is string => typeof word === 'string') ? raw : undefined),
);

interface TableOptions<T> {
  /** The keys that an editor offers. */
  readonly keys?: readonly string[];
  /** Any other key is an error. */
  readonly closed?: boolean;
  /** Replaces a wrong value, where leaving the key out could let a looser one apply. */
  readonly fallback?: T;
}

export function table<T>(item: Shape<T>, options: TableOptions<T> = {}): Shape<Readonly<Record<string, T>>> {
  const { keys = [], closed = false, fallback } = options;
  const properties = Object.fromEntries(keys.map((key) => [key, item.schema]));
  const schema = { type: 'object', properties, additionalProperties: !closed && item.schema };
  return shape(schema, 'an object in braces', (raw, report) => {
    if (!isObject(raw)) return undefined;
    const entries = limited(Object.entries(raw), report).flatMap(([written, each]) => {
      const key = pick(keys, written) ?? (closed ? undefined : written.trim());
      if (key === undefined) report([written], written, oneOf(keys));
      if (!key) return [];
      const value = item.read(each, (path, ...rest) => report([written, ...path], ...rest)) ?? fallback;
      return value === undefined ? [] : [[key, value] as const];
    });
    return Object.fromEntries(entries);
  });
}
