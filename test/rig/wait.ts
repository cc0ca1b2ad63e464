import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator } from 'playwright-core';

/** Long enough for a loaded machine. Only a failing test waits it out. */
export const PATIENCE = Number(process.env.COUNTERSIGN_PATIENCE ?? 60_000);

/** For the editor, or a part of it, to start. */
export const START_PATIENCE = 240_000;

/** Tries until the check stops throwing, and in the end throws its last error. */
export async function eventually<T>(check: () => T | Promise<T>, patience = PATIENCE): Promise<T> {
  const deadline = Date.now() + patience;
  for (let pause = 2; ; pause = Math.min(2 * pause, 50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(pause);
    }
  }
}

/** Waits for a truthy value. */
export function until<T>(what: string, get: () => T | Promise<T>, patience = PATIENCE): Promise<NonNullable<T>> {
  const failure = new Error(`Gave up waiting for ${what}.`);
  return eventually(async () => (await get()) || Promise.reject(failure), patience);
}

/** Waits until the elements show exactly these texts. */
export function shows(elements: Locator, ...texts: string[]): Promise<void> {
  return eventually(async () => assert.deepEqual(await elements.allTextContents(), texts));
}
