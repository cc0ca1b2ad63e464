// Runs the built command line in a scratch, with and without a terminal.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { CHECKOUT } from '../../rig/files';
import { Terminal } from '../../rig/terminal';
import type { Harness } from '../runtime/harness';

const CLI = join(CHECKOUT, 'dist/cli.js');

/** Call it in a `describe`. */
export function useCli(harness: Harness) {
  const terminals: Terminal[] = [];
  afterEach(() => Promise.all(terminals.splice(0).map((each) => each.close())));
  return {
    /** `said` is both outputs on one line, so that a test does not depend on where lines break. */
    async run(args: string, cwd = harness.scratch.folder) {
      const options = { cwd, env: harness.scratch.env };
      const child = spawn(process.execPath, [CLI, ...args.split(' ')], options);
      const [stdout, stderr, [status]] = await Promise.all([
        text(child.stdout),
        text(child.stderr),
        once(child, 'close'),
      ]);
      return { status, stdout, stderr, said: (stdout + stderr).replace(/\s+/g, ' ') };
    },
    async open(args: string, more: Record<string, string> = {}) {
      const { folder: cwd, env, home } = harness.scratch;
      const command = [process.execPath, CLI, ...args.split(' ')];
      terminals.push(await Terminal.open(command, { cwd, env: { ...env, HOME: home, ...more } }));
      return terminals.at(-1)!;
    },
  };
}
