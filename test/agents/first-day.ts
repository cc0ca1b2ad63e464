// A normal task under the policy of `countersign init --yes`, on a real CLI.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { subjectOf } from '../../src/policy/action';
import { CHECKOUT } from '../rig/files';
import type { Desk } from './desk';

export interface Job {
  /** One whole line of a source file, and what it becomes. */
  readonly edit: readonly [file: string, from: string, to: string];
  /** Each command, with what it prints when it works. */
  readonly commands: readonly (readonly [string, RegExp])[];
}

const COMMIT = `git add -A && git commit -m "$(cat <<'EOF'\nMend the thing\n\nIt was wrong.\nEOF\n)"`;

/** The desk is open and has the project's files. Gives how many calls ran with no card. */
export async function workUntilThePush(desk: Desk, { edit: [file, from, to], commands }: Job): Promise<number> {
  const { cli, scratch, window } = desk;
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(program, args, { cwd: scratch.folder, env: scratch.env });
  const identity = 'git config --global user.name Test && git config --global user.email test@example.com';
  await run('sh', '-c', `${identity} && git add -A && git commit -qm First`);
  await run(process.execPath, join(CHECKOUT, 'dist/cli.js'), 'init', '--yes');
  window.runtime.policies.refresh();
  assert.deepEqual(window.runtime.panel.state.consents, []);

  const childTold = desk.model.teach('Look around', [
    cli.command(`git log --oneline && wc -l ${file}`),
    ...cli.childEnd,
  ]);
  const running = desk.run([
    ...cli.child('Look around'),
    cli.command('git checkout -b topic'),
    ...cli.replace(desk.path(file), from, to),
    ...commands.map(([command]) => cli.command(command)),
    cli.command(COMMIT),
    cli.command('git push -u origin topic'),
  ]);
  const { action, verdict } = await window.card();
  const unasked = window.records.length;
  assert.equal(subjectOf(action), 'git push -u origin topic', JSON.stringify(verdict.reasons));
  await window.answer({ decision: 'deny' });
  const told = (await running).slice(-2 - commands.length);
  for (const [index, [, printed]] of commands.entries()) assert.match(told[index], printed);
  assert.match(childTold[0], /First/);
  assert.ok((await run('git', 'show', `topic:${file}`)).stdout.includes(to));
  return unasked;
}
