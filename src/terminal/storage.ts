import { readFields } from '../bridge/json';
import { attempt } from '../common/errors';
import { writePrivateFile } from '../common/writing';
import type { KeyValueStore } from '../runtime/host';

export function memoryStore(
  values: Record<string, unknown> = {},
  onUpdate?: (values: Record<string, unknown>) => void,
): KeyValueStore {
  return {
    get: <T>(key: string, fallback: T) => (values[key] ?? fallback) as T,
    update(key, value) {
      values[key] = value;
      onUpdate?.(values);
    },
  };
}

/** A file that cannot be written is no fault: the values last for as long as the process. */
export function fileStore(file: string): KeyValueStore {
  const stored = readFields(file);
  return memoryStore(stored?.version === 1 ? { ...stored } : { version: 1 }, (values) =>
    attempt(() => writePrivateFile(file, JSON.stringify(values), { flush: false })),
  );
}
