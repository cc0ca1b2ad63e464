import { resolve } from 'node:path';
import { isObject } from '../common/collections';
import type { Layer, Policy } from '../policy/policy';
import { SECTION } from './schema/declarations';
import { mergeLayers } from './layers/merge';
import { readValues } from './schema/values';

/**
 * The policy that these settings make as written. A key may leave out `countersign.`, and the keys of other
 * extensions are ignored. Throws an error that names each wrong value and misspelt key.
 */
export function policyFrom(values: Record<string, unknown>, options: { folder?: string; layer?: Layer } = {}): Policy {
  const own = Object.entries(values).flatMap(([key, value]): [string, unknown][] => {
    if (key === SECTION && isObject(value)) return Object.entries(value);
    if (key.startsWith(`${SECTION}.`)) return [[key.slice(SECTION.length + 1), value]];
    return /^\[|\./.test(key) ? [] : [[key, value]];
  });
  const read = readValues(Object.fromEntries(own));
  if (read.problems.length > 0) throw new Error(read.problems.map(({ message }) => message).join('\n'));
  const { folder, layer = 'user' } = options;
  // A Windows folder stays as it is on any machine, so that its path logic can be used there.
  const absolute = folder === undefined || /^([a-z]:|\\\\)/i.test(folder) ? folder : resolve(folder);
  return mergeLayers([{ value: read.values, layer }], absolute);
}
