// Regular expressions from settings. JavaScript's own can take exponential time, so RE2 runs them.
import type { RE2JS } from 're2js';
import { getOrSet } from '../../common/collections';
import { messageOf } from '../../common/errors';

/** The time for each character of a command grows with this. */
const MAX_INSTRUCTIONS = 10_000;
const MAX_REMEMBERED = 10_000;

/** Each expression, or why it cannot be used. */
const compiled = new Map<string, RE2JS | string>();

function compile(source: string): RE2JS | string {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- An import would load it for every policy.
  const engine = (require('re2js') as typeof import('re2js')).RE2JS;
  try {
    const regex = engine.compile(source);
    return regex.programSize() > MAX_INSTRUCTIONS ? 'its repeats make it too large' : regex;
  } catch (error) {
    if (/\(\?<?[=!]/.test(source)) return 'it looks ahead or behind, as with (?!…)';
    if (/\\[1-9k]/.test(source)) return 'it refers back to a group, as with \\1';
    return messageOf(error).replace(/^error parsing regexp: /, '');
  }
}

function regexOf(source: string): RE2JS | string {
  if (compiled.size > MAX_REMEMBERED) compiled.clear();
  return getOrSet(compiled, source, () => compile(source));
}

/** Why an expression cannot be used, as a clause. */
export function regexProblem(source: string): string | undefined {
  const regex = regexOf(source);
  return typeof regex === 'string' ? regex : undefined;
}

export function matchesRegex(source: string, text: string): boolean {
  const regex = regexOf(source);
  if (typeof regex === 'string') throw new Error(`The regular expression "${source}" cannot be used: ${regex}.`);
  return regex.test(text);
}
