// Whether an agent's settings switch on a sandbox of its own. No payload says so, and a second one cannot start in it.
import { parse } from 'jsonc-parser';
import { readText } from '../bridge/json';
import { objectAt } from '../common/collections';
import { attempt } from '../common/errors';

/** Whether a setting is on in the first of these files that has it. */
export function isOnIn(files: readonly string[], ...keys: string[]): boolean {
  for (const file of files) {
    const settings = attempt((): unknown => parse(readText(file) ?? ''));
    const value = objectAt(settings, ...keys.slice(0, -1))[keys.at(-1) ?? ''];
    if (value !== undefined) return value === true || value === 'on';
  }
  return false;
}
