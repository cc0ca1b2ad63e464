import { EDIT_KINDS, KINDS, type Action } from '../policy/action';
import { reasonFor } from '../policy/reason';
import type { Verdict } from '../policy/verdict';
import { quote } from '../settings/schema/values';

const FILE_KINDS: readonly unknown[] = ['read', 'search', ...EDIT_KINDS];

function typeErrorIn(action: Partial<Record<'kind' | 'paths' | 'command', unknown>>): string | undefined {
  const { kind, paths, command } = action;
  if (!KINDS.some((known) => known === kind)) return `"kind" is ${quote(kind)}; expected one of ${KINDS.join(', ')}`;
  if (kind === 'command')
    return typeof command === 'string' ? undefined : `"command" is ${quote(command)}; expected a text`;
  if (!FILE_KINDS.includes(kind)) return 'paths' in action ? `the kind ${quote(kind)} takes no "paths"` : undefined;
  const isList = Array.isArray(paths) && paths.every((path) => typeof path === 'string');
  return isList ? undefined : `"paths" is ${quote(paths)}; expected a list of texts`;
}

/**
 * Denies an action that does not fit its type, which a caller in JavaScript can pass. Otherwise the policy would treat a
 * plan with `paths` as a read, and would see no file in a read that has `path` for `paths`.
 */
export function denyMalformed(action: Action): Verdict | undefined {
  const fault = typeErrorIn(action);
  if (fault === undefined) return undefined;
  return { decision: 'deny', reasons: [reasonFor('bad-input', `This action cannot be judged: ${fault}.`)] };
}
