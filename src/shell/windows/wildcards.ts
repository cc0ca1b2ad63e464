// Wildcards as Windows itself matches them, which it does for cmd's commands, for findstr and for `-Filter`.
import { type Matcher, wildcard } from '../search/wildcards';

/** A test that takes every name that Windows would, and a few more. */
export function windowsWildcard(pattern: string): Matcher {
  // The number in a short name is not known.
  if (/~[\d*?<>]/.test(pattern)) return () => true;
  const widened = pattern
    .replace(/(?<![. ])[. ]+$/, '')
    .replace(/[<>"[\]]/g, '*')
    // Before a dot or the end, `?` also matches nothing. So does a dot that only wildcards follow.
    .replace(/(?<!\?)\?+(?=[.*]|$)/g, '*')
    .replace(/(?<![.*])(\**)(?:\.\*+)+$/, '$1*');
  // Some programs match by themselves, and know brackets.
  const tests = [pattern, widened || '*'].map((each) => wildcard(each, { ignoreCase: true }));
  return (name) => tests.some((test) => !test || test(name) || shortNames(name).some(test));
}

/** A name that does not fit into eight and three characters has a second one, such as `ENV~1.LOC` for `.env.local`. */
function shortNames(name: string): string[] {
  if (/^[\w-]{1,8}(?:\.[\w-]{1,3})?$/.test(name)) return [];
  const pieces = name.replace(/^\.+| /g, '').split('.');
  const extension = pieces.length > 1 ? `.${pieces.pop()?.slice(0, 3) ?? ''}` : '';
  return [1, 2, 3, 4].map((number) => `${pieces.join('').slice(0, 6)}~${number}${extension}`);
}
