// What the hook costs an agent: one allowed call, many calls at once, and the window's memory over many calls.
import assert from 'node:assert/strict';
import { execFileSync, fork, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { exchange } from '../../src/bridge/client';
import { readRegistrations } from '../../src/bridge/registry';
import { encodeRequest } from '../../src/bridge/wire';
import { stateFolder } from '../../src/common/state';
import { hookCommand } from '../../src/connect/hook-command';
import { writeLauncher } from '../../src/connect/launcher';
import { openWindow, until, type Window } from '../rig';
import { CACHE } from '../rig/cache';
import { CHECKOUT } from '../rig/files';
import { Scratch } from '../support/window';
import { PEERS_FOLDER } from './peers';

const SAMPLES = 60;
/** Lets the window finish with one sample before the next starts. */
const PAUSE_MS = 150;
const SETTINGS = { 'countersign.allowedCommands': ['npm test'], 'countersign.allowReadOnlyCommands': true };

interface Start {
  readonly command: string[];
  readonly input: string;
  readonly prints: RegExp;
  /** The hook that reports its end. */
  readonly after?: Pick<Start, 'command' | 'input'>;
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs in a process of its own, as an agent does, so that the window can answer meanwhile. */
function time({
  starts,
  env,
}: {
  starts: Record<string, Start>;
  env: Record<string, string>;
}): Record<string, number[]> {
  const names = Object.keys(starts);
  const times: Record<string, number[]> = {};
  // The samples take turns, so that the machine's load falls on all alike.
  for (let sample = 0; sample < SAMPLES * names.length; sample++) {
    const name = names[(sample + Math.floor(sample / names.length)) % names.length];
    const { command, input, prints, after } = starts[name];
    const start = performance.now();
    const { stdout, status } = spawnSync(command[0], command.slice(1), { env, input, encoding: 'utf8' });
    (times[name] ??= []).push(performance.now() - start);
    assert.ok(status === 0 && prints.test(stdout), `${name} ended with ${status} and printed: ${stdout}`);
    if (after) {
      assert.equal(spawnSync(after.command[0], after.command.slice(1), { env, input: after.input }).status, 0);
      (times[`${name}, before and after`] ??= []).push(performance.now() - start);
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS);
  }
  return times;
}

function bash(cwd: string, session_id: string, command: string, hook_event_name = 'PreToolUse') {
  return { hook_event_name, session_id, cwd, tool_name: 'Bash', tool_input: { command } };
}

async function oneCall(window: Window, runtime: string, whose: string): Promise<void> {
  const inShell = (...words: string[]) => ['/bin/sh', '-c', 'exec "$@"', 'sh', ...words];
  const entry = (event: string) => ['/bin/sh', '-c', hookCommand('sh', 'claude', event)];
  const nodeAlone = (event: string) => inShell(runtime, join(CHECKOUT, 'dist/hook.js'), 'claude', event);
  const allowed = (text: string, through = entry): Start => ({
    command: through('PreToolUse'),
    input: JSON.stringify(bash(window.folder, 'one', text)),
    prints: /"permissionDecision":"allow"/,
    after: { command: through('PostToolUse'), input: JSON.stringify(bash(window.folder, 'one', text, 'PostToolUse')) },
  });
  const peer = join(CACHE, PEERS_FOLDER, 'node_modules/cc-safety-net/dist/bin/cc-safety-net.js');
  const starts: Record<string, Start> = {
    'node -e 0': { command: [runtime, '-e', '0'], input: '', prints: /^$/ },
    'allowed call': allowed('git status'),
    'with a snapshot': allowed('npm test'),
    'with no Perl': allowed('git status', nodeAlone),
    'cc-safety-net 2.4.5': {
      command: inShell(runtime, peer, 'hook', '--coding-cli'),
      input: JSON.stringify(bash(window.folder, 'one', 'git status')),
      prints: /^$/,
    },
    'no window, denied by a limit': {
      command: entry('PreToolUse'),
      input: JSON.stringify(bash(window.home, 'other', 'cat .env')),
      prints: /"permissionDecision":"deny".*is a denied path.*This is a limit/,
    },
  };
  const agent = fork(__filename, ['agent'], {
    cwd: join(window.folder, '..'),
    execArgv: ['--import', require.resolve('tsx')],
    // JSON would drop the regular expressions.
    serialization: 'advanced',
  });
  agent.send({ starts, env: { HOME: window.home, PATH: process.env.PATH } });
  const [times] = (await once(agent, 'message')) as [Record<string, number[]>];
  const [base] = Object.values(times);
  const version = execFileSync(runtime, ['--version'], { encoding: 'utf8' }).trim();
  console.log(`${whose} Node ${version}, ${SAMPLES} samples each. The aim for an allowed call is 0.6 times or less.`);
  const rows = Object.entries(times).map(([name, each]) => {
    const ratio = median(each.map((value, index) => value / base[index]));
    return [name, { 'median ms': +median(each).toFixed(1), 'median ratio': +ratio.toFixed(2) }];
  });
  console.table(Object.fromEntries(rows));
}

/** On the gate without the editor, whose cards can be answered by the hundred. */
async function manyAtOnce(scratch: Scratch): Promise<void> {
  const window = await scratch.openWindow();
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

/** The extension host's heap, through the real socket but without starting a process for each call. */
async function memory(window: Window): Promise<void> {
  const [{ socket }] = readRegistrations(stateFolder(window.home));
  const send = (id: string, payload: object) => {
    const request = encodeRequest({ id, agent: 'claude', event: '' }, Buffer.from(JSON.stringify(payload)));
    return exchange(socket, request, () => undefined);
  };
  const heapUsed = () =>
    window.evaluate(() => {
      process.getBuiltinModule('v8').setFlagsFromString('--expose-gc');
      process.getBuiltinModule('vm').runInNewContext('gc')();
      return process.memoryUsage().heapUsed;
    });
  const heap: Record<string, { 'heap MB': number }> = {};
  for (let call = 1; call <= 50_000; call++) {
    const command = call % 50 === 1 ? `npm test -- case-${call}` : `git log -${call}`;
    const payload = bash(window.folder, `long-${Math.floor(call / 100)}`, command);
    const reply = await send(`before-${call}`, payload);
    assert.ok(typeof reply === 'object' && reply.stdout.includes('"allow"'));
    // One call in ten fails without the agent saying so.
    if (call % 10 !== 0) await send(`after-${call}`, { ...payload, hook_event_name: 'PostToolUse' });
    if (call % 10_000 === 0) heap[`after ${call} calls`] = { 'heap MB': +((await heapUsed()) / 2 ** 20).toFixed(1) };
  }
  console.table(heap);
}

async function main(): Promise<void> {
  const files = Object.fromEntries(Array.from({ length: 100 }, (_, file) => [`src/${file}.js`, `// ${file}\n`]));
  const window = await openWindow({ settings: SETTINGS, files });
  try {
    await until('the registration', () => readRegistrations(stateFolder(window.home)).length);
    const installed = await window.evaluate((vscode) => ({
      runtime: process.execPath,
      extension: vscode.extensions.getExtension('countersign.countersign')!.extensionPath,
    }));
    await oneCall(window, installed.runtime, "The editor's");
    // Another Node may start faster, which makes the same work weigh more.
    writeLauncher(window.home, { ...installed, runtime: process.execPath });
    await oneCall(window, process.execPath, "This machine's");
    await memory(window);
  } finally {
    await window.editor.stop();
  }
  const scratch = new Scratch();
  await manyAtOnce(scratch).finally(() => scratch.remove());
}

if (process.argv[2] === 'agent') process.once('message', (asked) => process.send!(time(asked as never)));
else void main();
