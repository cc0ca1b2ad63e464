// What the hook costs an agent: one allowed call, many calls at once, and the window's memory over many calls.
import assert from 'node:assert/strict';
import { execFileSync, fork, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exchange } from '../../src/bridge/exchange';
import { readRegistration } from '../../src/bridge/registry';
import { encodeRequest } from '../../src/bridge/wire';
import { hookCommand, writeLauncher } from '../../src/connect/launcher';
import { installEditor } from '../rig/install';
import { until } from '../rig/wait';
import { INSTALLATION, Scratch, type TestWindow } from '../support/window';

const SAMPLES = 100;

interface Start {
  readonly command: string[];
  readonly env: Record<string, string>;
  readonly input: string;
  readonly prints: string;
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs in a process of its own, as an agent does, so that the window can answer meanwhile. */
function time(starts: Record<string, Start>): Record<string, number[]> {
  const names = Object.keys(starts);
  const times = Object.fromEntries(names.map((name) => [name, [] as number[]]));
  // The samples take turns, so that the machine's load falls on all alike.
  for (let sample = 0; sample < SAMPLES * names.length; sample++) {
    const name = names[(sample + Math.floor(sample / names.length)) % names.length];
    const { command, env, input, prints } = starts[name];
    const start = performance.now();
    const { stdout, status } = spawnSync(command[0], command.slice(1), { env, input, encoding: 'utf8' });
    times[name].push(performance.now() - start);
    assert.ok(status === 0 && stdout.includes(prints), `${name} ended with ${status} and printed: ${stdout}`);
  }
  return times;
}

async function oneCall(scratch: Scratch, window: TestWindow, runtime: string, whose: string): Promise<void> {
  writeLauncher(scratch.home, { ...INSTALLATION, runtime });
  const empty = join(scratch.root, 'empty.js');
  writeFileSync(empty, '');
  const command = ['/bin/sh', '-c', hookCommand('sh', 'claude', 'PreToolUse')];
  const call = { command, input: JSON.stringify(scratch.bash('npm test')), prints: '"allow"' };
  const starts = {
    'empty start of the runtime': { command: [runtime, empty], env: scratch.env, input: '', prints: '' },
    'allowed call, live window': { ...call, env: { ...scratch.env, ...window.env } },
    'no window, limits only': {
      ...call,
      env: scratch.env,
      input: JSON.stringify(scratch.bash('npm test', { session_id: 'elsewhere', cwd: scratch.home })),
      prints: '',
    },
  };
  const agent = fork(__filename, ['agent']);
  agent.send(starts);
  const [times] = (await once(agent, 'message')) as [Record<string, number[]>];
  const [base] = Object.values(times);
  const version = execFileSync(runtime, ['--version'], { encoding: 'utf8' }).trim();
  console.log(`${whose} Node ${version}, ${SAMPLES} samples each. The aim for an allowed call is 1.35 times or less.`);
  const rows = Object.entries(times).map(([name, each]) => {
    const ratio = median(each.map((value, index) => value / base[index]));
    return [name, { 'median ms': +median(each).toFixed(1), 'median ratio': +ratio.toFixed(2) }];
  });
  console.table(Object.fromEntries(rows));
}

async function manyAtOnce(scratch: Scratch, window: TestWindow): Promise<void> {
  const start = performance.now();
  const hooks = Array.from({ length: 200 }, (_, index) =>
    scratch.hook(scratch.bash(`make target-${index}`, { session_id: `session-${index % 10}` })),
  );
  await until('200 cards', () => window.gate.cards().length === hooks.length);
  for (const { id, revision, action } of window.gate.cards().reverse()) {
    assert.ok(action.kind === 'command');
    window.gate.answer(id, revision, { decision: 'deny', note: `Not <${action.command}>.` });
  }
  const replies = await Promise.all(hooks.map((hook) => hook.ended));
  const own = replies.filter(({ stdout }, index) => stdout.includes(`Not <make target-${index}>.`)).length;
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  console.log(`200 hooks waiting at once from 10 sessions: ${own} got their own answer, in ${seconds} s.`);
  assert.equal(own, hooks.length);
}

/** Through the real socket, but without starting a process for each call. */
async function memory(scratch: Scratch, window: TestWindow): Promise<void> {
  const { socket } = readRegistration(scratch.state, window.id)!;
  const send = (id: string, payload: object) => {
    const request = encodeRequest({ id, agent: 'claude', event: '' }, Buffer.from(JSON.stringify(payload)));
    return exchange(socket, request, () => undefined);
  };
  const heap: Record<string, { 'heap MB': number }> = {};
  for (let call = 1; call <= 50_000; call++) {
    const payload = scratch.bash(`npm test -- case-${call}`, { session_id: `long-${Math.floor(call / 100)}` });
    const reply = await send(`before-${call}`, payload);
    assert.ok(typeof reply === 'object' && reply.stdout.includes('"allow"'));
    // One call in ten fails without the agent saying so.
    if (call % 10 !== 0) await send(`after-${call}`, { ...payload, hook_event_name: 'PostToolUse' });
    window.records.length = 0;
    if (call % 10_000 !== 0) continue;
    globalThis.gc!();
    heap[`after ${call} calls`] = { 'heap MB': +(process.memoryUsage().heapUsed / 2 ** 20).toFixed(1) };
  }
  console.table(heap);
}

async function main(): Promise<void> {
  const scratch = new Scratch();
  try {
    const window = await scratch.openWindow({ settings: { allowedCommands: ['npm test'] } });
    // The launcher runs the editor's runtime. Another Node may start faster, which makes the same work weigh more.
    const [editors] = await installEditor();
    await oneCall(scratch, window, editors, "The editor's");
    if (editors !== process.execPath) await oneCall(scratch, window, process.execPath, "This machine's");
    await manyAtOnce(scratch, window);
    await memory(scratch, window);
  } finally {
    scratch.remove();
  }
}

if (process.argv[2] === 'agent') process.once('message', (starts) => process.send!(time(starts as never)));
else void main();
