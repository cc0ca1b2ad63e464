import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { lock } from 'proper-lockfile';
import { EXE } from '../support/platform';

export const CACHE = process.env.COUNTERSIGN_CACHE ?? join(homedir(), '.cache', 'countersign');

/** Fills a folder of the cache, once. Another run waits for it, and one that was cut short starts again. */
export async function cached(name: string, fill: (folder: string) => Promise<void>): Promise<string> {
  const folder = join(CACHE, name);
  const finished = join(folder, '.finished');
  if (existsSync(finished)) return folder;
  mkdirSync(dirname(folder), { recursive: true });
  const release = await lock(folder, { realpath: false, stale: 60_000, retries: { retries: 1800, factor: 1 } });
  try {
    if (!existsSync(finished)) {
      console.log(`Installing ${name} into ${CACHE} (first run only)`);
      rmSync(folder, { recursive: true, force: true });
      await fill(folder);
      writeFileSync(finished, '');
    }
    return folder;
  } finally {
    await release();
  }
}

/** Runs a program quietly. Its output is shown only if it fails. */
export async function run(command: string[], options: { cwd?: string; env?: NodeJS.ProcessEnv } = {}): Promise<void> {
  const child = spawn(command[0], command.slice(1), { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (output += data));
  const [status] = await once(child, 'close');
  if (status !== 0) throw new Error(`\`${command.join(' ')}\` failed:\n${output}`);
}

export function onPath(program: string): string | undefined {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, program + EXE))
    .find((file) => existsSync(file));
}
