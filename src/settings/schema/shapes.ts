import { isObject } from '../../common/objects';

/** Keys and indexes that lead into a value. */
export type ValuePath = readonly (string | number)[];

/** Told of each part of a value that cannot be taken. */
export type Complain = (path: ValuePath, value: unknown, expected: string) => void;

/** What a value may be. `read` takes what has one plain meaning, complains of the rest, and keeps all that is right. */
export interface Shape<T> {
  readonly schema: Readonly<Record<string, unknown>>;
  read(raw: unknown, complain: Complain): T | undefined;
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

function plain<T>(schema: Shape<T>['schema'], expected: string, take: (raw: unknown) => T | undefined): Shape<T> {
  return {
    schema,
    read(raw, complain) {
      const value = take(raw);
      if (value === undefined) complain([], raw, expected);
      return value;
    },
  };
}

/** One of the keys of `meanings`. */
export function choice<T extends string>(meanings: Readonly<Record<T, string>>): Shape<T> {
  const choices = Object.keys(meanings) as T[];
  const schema = { type: 'string', enum: choices, markdownEnumDescriptions: Object.values(meanings) };
  return plain(schema, oneOf(choices), (raw) => pick(choices, raw));
}

export const flag: Shape<boolean> = plain({ type: 'boolean' }, 'true or false', (raw) => {
  if (typeof raw === 'boolean') return raw;
  const word = pick(['true', 'false'], raw);
  return word && word === 'true';
});

function wholeNumber(raw: unknown): number | undefined {
  const value = typeof raw === 'string' && /^\s*\d+\s*$/.test(raw) ? Number(raw) : raw;
  return typeof value === 'number' && Number.isSafeInteger(value) && value >= 0 ? value : undefined;
}

export function count(minimum: number): Shape<number> {
  return plain({ type: 'integer', minimum }, `a whole number, ${minimum} or more`, (raw) => {
    const value = wholeNumber(raw);
    return value !== undefined && value >= minimum ? value : undefined;
  });
}

export const countOrNone: Shape<number | null> = plain(
  { type: ['integer', 'null'], minimum: 0 },
  'a whole number, or null for no limit',
  (raw) => {
    const value = raw === null || (typeof raw === 'string' && !raw.trim()) ? 0 : wholeNumber(raw);
    return value === 0 ? null : value;
  },
);

const MAX_ENTRY_LENGTH = 4096;
const MAX_ENTRIES = 5000;

function firstOf<T>(entries: readonly T[], complain: Complain): T[] {
  if (entries.length > MAX_ENTRIES) complain([], `${entries.length} entries`, `at most ${MAX_ENTRIES}`);
  return entries.slice(0, MAX_ENTRIES);
}

function entry(expected: string, take: (text: string) => string | undefined): Shape<string> {
  return plain({ type: 'string' }, `${expected}, of at most ${MAX_ENTRY_LENGTH} characters`, (raw) =>
    typeof raw === 'string' && raw.length <= MAX_ENTRY_LENGTH ? take(raw.trim()) : undefined,
  );
}

function withSlashes(glob: string): string {
  return glob.replaceAll('\\', '/');
}

export const pattern = entry('a command pattern in quotes', (text) => text);
export const globOrException = entry('a glob in quotes', withSlashes);
export const glob = entry('a glob in quotes with no "!" before it (only pathDeny has exceptions)', (text) =>
  text.startsWith('!') ? undefined : withSlashes(text),
);

/** A lone text is a list of one. An empty text matches nothing, so it is left out. */
export function list(item: Shape<string>): Shape<readonly string[]> {
  return {
    schema: { type: 'array', items: item.schema },
    read(raw, complain) {
      if (typeof raw !== 'string' && !Array.isArray(raw)) {
        complain([], raw, 'a list of texts in quotes');
        return undefined;
      }
      const items = firstOf([raw].flat(), complain).map((each: unknown, index) =>
        item.read(each, (_, value, expected) => complain(Array.isArray(raw) ? [index] : [], value, expected)),
      );
      return [...new Set(items.filter((each): each is string => Boolean(each)))];
    },
  };
}

interface TableOptions<T> {
  /** The keys that an editor offers. */
  readonly keys?: readonly string[];
  /** No other key is taken. */
  readonly closed?: boolean;
  /** Stands in for a wrong value where leaving the key out could let a looser one apply. */
  readonly whenWrong?: T;
}

export function table<T>(item: Shape<T>, options: TableOptions<T> = {}): Shape<Readonly<Record<string, T>>> {
  const { keys = [], closed = false, whenWrong } = options;
  return {
    schema: {
      type: 'object',
      properties: Object.fromEntries(keys.map((key) => [key, item.schema])),
      additionalProperties: !closed && item.schema,
    },
    read(raw, complain) {
      if (!isObject(raw)) {
        complain([], raw, 'an object in braces');
        return undefined;
      }
      const entries = firstOf(Object.entries(raw), complain).flatMap(([written, each]) => {
        const key = pick(keys, written) ?? (closed ? undefined : written.trim());
        if (key === undefined) complain([written], written, oneOf(keys));
        if (!key) return [];
        const value = item.read(each, (path, ...rest) => complain([written, ...path], ...rest)) ?? whenWrong;
        return value === undefined ? [] : [[key, value] as const];
      });
      return Object.fromEntries(entries);
    },
  };
}
