import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 5;

/** A long synchronous loop that yields to the event loop every few milliseconds. Rejects once the signal is aborted. */
export async function forEachYielding<T>(
  items: Iterable<T>,
  visit: (item: T) => void,
  signal?: AbortSignal,
): Promise<void> {
  let until = 0;
  for (const item of items) {
    if (performance.now() > until) {
      await setImmediate();
      signal?.throwIfAborted();
      until = performance.now() + SLICE_MS;
    }
    visit(item);
  }
}
