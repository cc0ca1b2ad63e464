/** An object in the sense of JSON: not null, and not a list. */
export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The object that these keys lead to in parsed JSON, or else an empty one. */
export function objectAt(root: unknown, ...keys: string[]): Readonly<Record<string, unknown>> {
  const found = keys.reduce((value, key) => (isObject(value) ? value[key] : undefined), root);
  return isObject(found) ? found : {};
}

/** The value for a key in a `Map` or a `WeakMap`. If there is none, it is made and stored. */
export function getOrSet<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  make: () => NoInfer<V>,
): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<K, V>(items: Iterable<V>, keyOf: (item: V) => K): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const item of items) getOrSet(groups, keyOf(item), () => []).push(item);
  return groups;
}
