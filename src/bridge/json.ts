import { existsSync } from 'node:fs';
import { attempt } from '../common/errors';
import { readRegularFile } from '../common/files';
import { isObject } from '../common/collections';
import { withoutBom } from '../common/text';

export type Fields = Readonly<Record<string, unknown>>;

/** Parses a JSON object, or gives nothing. A schema library would slow the hook's start. */
export function parseFields(text: string): Fields | undefined {
  const value = attempt((): unknown => JSON.parse(withoutBom(text)));
  return isObject(value) ? value : undefined;
}

export function readText(file: string): string | undefined {
  // Checking first is quicker than catching an error.
  return existsSync(file) ? attempt(() => readRegularFile(file).toString()) : undefined;
}

export function readFields(file: string): Fields | undefined {
  const text = readText(file);
  return text === undefined ? undefined : parseFields(text);
}

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}
