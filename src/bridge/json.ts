import { existsSync } from 'node:fs';
import { readRegularFile } from '../common/files';
import { isObject } from '../common/collections';

export type Fields = Readonly<Record<string, unknown>>;

/** Parses a JSON object, or gives nothing. A schema library would slow the hook's start. */
export function parseFields(text: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function readText(file: string): string | undefined {
  try {
    // Checking first is quicker than catching an error.
    return existsSync(file) ? readRegularFile(file).toString() : undefined;
  } catch {
    return undefined;
  }
}

export function readFields(file: string): Fields | undefined {
  const text = readText(file);
  return text === undefined ? undefined : parseFields(text);
}

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** The object that these keys lead to in parsed settings, or else an empty one. */
export function objectAt(root: unknown, ...keys: string[]): Fields {
  const found = keys.reduce((value, key) => (isObject(value) ? value[key] : undefined), root);
  return isObject(found) ? found : {};
}
