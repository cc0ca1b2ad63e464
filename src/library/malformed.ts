import { EDIT_KINDS, KINDS, type Action } from '../policy/action';
import { limit } from '../policy/reason';
import type { Verdict } from '../policy/verdict';
import { quote } from '../settings/schema/values';

const FILE_KINDS: readonly unknown[] = ['read', 'search', ...EDIT_KINDS];

function faultIn(action: Partial<Record<'kind' | 'paths' | 'command', unknown>>): string | undefined {
  const { kind, paths, command } = action;
  if (!KINDS.some((known) => known === kind)) return `"kind" is ${quote(kind)}; expected one of ${KINDS.join(', ')}`;
  if (kind === 'command')
    return typeof command === 'string' ? undefined : `"command" is ${quote(command)}; expected a text`;
  if (!FILE_KINDS.includes(kind)) return 'paths' in action ? `the kind ${quote(kind)} takes no "paths"` : undefined;
  const isList = Array.isArray(paths) && paths.every((path) => typeof path === 'string');
  return isList ? undefined : `"paths" is ${quote(paths)}; expected a list of texts`;
}

/**
 * The denial of an action that does not fit its type, as a caller in JavaScript can give. The policy would take a plan
 * with `paths` for a read, and see no file in a read with `path`.
 */
export function denyMalformed(action: Action): Verdict | undefined {
  const fault = faultIn(action);
  if (fault === undefined) return undefined;
  return { decision: 'deny', reasons: [limit('bad-input', 'deny', `This action cannot be judged: ${fault}.`)] };
}
