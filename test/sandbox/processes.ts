// Finds the processes that a test has led to, by its scratch folder.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { attempt } from '../../src/common/errors';
import { eventually } from '../rig/wait';

export interface Process {
  readonly pid: number;
  readonly parent: number;
  readonly words: readonly string[];
}

const read = (pid: number, file: string) => attempt(() => readFileSync(`/proc/${pid}/${file}`, 'utf8')) ?? '';

/** The living ones, by their ids. */
function all(): Process[] {
  return readdirSync('/proc').flatMap((name) => {
    const pid = Number(name);
    const [, state, parent] = /\) (\S) (\d+) [^)]*$/.exec(pid ? read(pid, 'stat') : '') ?? [];
    return state && state !== 'Z' ? { pid, parent: Number(parent), words: read(pid, 'cmdline').split('\0') } : [];
  });
}

function withDescendants(found: Process[], living: readonly Process[]): Process[] {
  return found.flatMap((each) => [
    each,
    ...withDescendants(
      living.filter(({ parent }) => parent === each.pid),
      living,
    ),
  ]);
}

/** Those that name this path in their arguments, and all below them. Parents come first. */
export function processesNaming(path: string): Process[] {
  const living = all();
  const naming = living.filter(({ words }) => words.some((word) => word.includes(path)));
  const topmost = naming.filter(({ parent }) => !naming.some(({ pid }) => pid === parent));
  return [...new Set(withDescendants(topmost, living))];
}

/** Waits until none names the path, and those seen earlier have ended too. */
export function noneLeft(path: string, earlier: readonly Process[] = []): Promise<void> {
  return eventually(() => {
    const remaining = all().filter(({ pid }) => earlier.some((each) => each.pid === pid));
    assert.deepEqual(
      [...processesNaming(path), ...remaining].map(({ words }) => words.join(' ').slice(0, 100)),
      [],
    );
  });
}
