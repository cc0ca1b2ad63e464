import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { newestClaim } from '../../../src/bridge/background';
import { isListening } from '../../../src/bridge/client';
import { EMPTY_REPLY, SHORTCUT_VARIABLE, type HookRequest } from '../../../src/bridge/message';
import { bind, registrationFile, sessionWindowFile } from '../../../src/bridge/registry';
import { TAKEN, TIMED_OUT } from '../../../src/bridge/wire';
import { writeLauncher } from '../../../src/connect/launcher';
import { openWindow } from '../../../src/terminal/window';
import { eventually, until } from '../../rig/wait';
import { killableWindow } from '../../support/killable-window';
import { assertRefused, decisionOf, SILENT } from '../../support/replies';
import { INSTALLATION, type HookOptions, type WindowOptions } from '../../support/window';
import { useMachine } from '../terminal/harness';

const withPerl = existsSync('/usr/bin/perl') ? describe : describe.skip;

withPerl('the shortcut', () => {
  const machine = useMachine();
  const marker = () => join(machine.scratch.root, 'node-started');

  beforeEach(() => {
    const runtime = join(machine.scratch.root, 'node');
    writeFileSync(runtime, `#!/bin/sh\n: > "${marker()}"\nexec "${process.execPath}" "$@"`, { mode: 0o700 });
    writeLauncher(machine.scratch.home, { ...INSTALLATION, runtime });
  });

  async function open(options?: WindowOptions) {
    const window = await machine.scratch.openWindow(options);
    bind(machine.scratch.state, 'session', { window: window.id, cwd: machine.scratch.folder });
    return window;
  }

  async function send(payload: object | string, options?: HookOptions) {
    rmSync(marker(), { force: true });
    const ended = await machine.scratch.hook(payload, options).ended;
    return { ended, startedNode: existsSync(marker()) };
  }

  /** A busy machine may miss the shortcut's deadline, so this tries again. */
  const withoutNode = (payload: () => object | string, options?: HookOptions) =>
    eventually(async () => {
      const { ended, startedNode } = await send(payload(), options);
      assert.equal(startedNode, false);
      return ended;
    });
  const bash = (command: string, fields?: object) => () => machine.scratch.bash(command, fields);

  it('starts no Node for an allowed call, a denied one or a report', async () => {
    await open({ settings: { allowedCommands: ['make'] } });
    assert.equal(decisionOf(await withoutNode(bash('make é'))), 'allow');
    assert.match((await withoutNode(bash('cat é/.env'))).stdout, /"deny".*é/);
    const report = bash('make', { hook_event_name: 'PostToolUse' });
    assert.deepEqual(await withoutNode(report, { event: 'PostToolUse' }), SILENT);
  });

  it('reads a payload after a byte order mark, as the hook does', async () => {
    await open({ settings: { allowedCommands: ['make'] } });
    const marked = (fields?: object) => `\uFEFF${JSON.stringify(machine.scratch.bash('make', fields))}`;
    assert.equal(decisionOf(await withoutNode(marked)), 'allow');
    const { ended, startedNode } = await send(marked({ session_id: 'new' }));
    assert.deepEqual([decisionOf(ended), startedNode], ['allow', true]);
  });

  it("sends the hook's request, whatever the variables for proxies, Perl and the locale say", async () => {
    const requests: HookRequest[] = [];
    await open({ handleHook: async (request) => (requests.push(request), EMPTY_REPLY) });
    const odd = { PERL5OPT: '-Mmissing', PERLIO: ':crlf', PERL_UNICODE: '', LC_ALL: 'xx_XX', ALL_PROXY: 'none' };
    const options = { env: { ...odd, KUBECONFIG: 'a=b\né' } };
    const payload = machine.scratch.bash('ls 漢');
    assert.deepEqual(await withoutNode(() => payload, options), SILENT);
    rmSync(sessionWindowFile(machine.scratch.state, 'session'));
    assert.equal((await send(payload, options)).startedNode, true);
    const [short, long] = requests.slice(-2).map((request) => ({ ...request, id: '' }));
    assert.deepEqual(short, long);
    assert.equal(short.pathOverrides?.length, 3);
  });

  it('hands a card over to the hook, and counts and logs it once, however soon it is answered', async () => {
    const window = await open();
    for (const wait of [0, 210, 1000]) {
      const hook = machine.scratch.hook(machine.scratch.bash('make'));
      await window.card();
      await sleep(wait);
      await window.answer();
      assert.equal(decisionOf(await hook.ended), 'allow');
    }
    assert.deepEqual([window.records.length, window.gate.sessions()[0].steps], [3, 3]);
  });

  it('withdraws a card whose hook never comes', async () => {
    const window = await open();
    writeFileSync(join(machine.scratch.root, 'node'), '#!/bin/sh\nexit 1');
    assertRefused(await machine.scratch.hook(machine.scratch.bash('make')).ended, /failed with status 1/);
    await window.card();
    await until('the card to go', () => window.gate.cards().length === 0);
  });

  it('leaves to the hook a session that another window started, its end, and a damaged registration', async () => {
    const settings = { approvalMode: 'autoAll' };
    const [starter, bound] = [await open({ settings }), await open({ settings })];
    await send(bash('make')(), { env: starter.env });
    assert.deepEqual([starter.records.length, bound.records.length], [1, 0]);

    const file = registrationFile(machine.scratch.state, starter.id);
    writeFileSync(file, readFileSync(file, 'utf8').slice(0, -1));
    assertRefused((await send(bash('make')())).ended, /is damaged/);
    starter.focus();

    await machine.event('SessionEnd');
    assert.equal(existsSync(sessionWindowFile(machine.scratch.state, 'session')), false);
  });

  it('denies nothing and allows nothing by itself when its window is killed with the request', async () => {
    const { state, folder } = machine.scratch;
    const killed = await killableWindow(state, 'one', folder);
    bind(state, 'session', { window: 'one', cwd: folder });
    const hook = machine.scratch.hook(machine.scratch.bash('make'));
    await killed.hasRequest;
    await killed.kill();
    const reloaded = await machine.scratch.openWindow({ id: 'one' });
    await reloaded.answer({ decision: 'deny' });
    assert.equal(decisionOf(await hook.ended), 'deny');
  });

  it('serves the background runtime, until a window opens', async () => {
    machine.set({ allowedCommands: ['make'] });
    await machine.prompt();
    assert.equal(decisionOf(await withoutNode(bash('make'))), 'allow');
    const { folder, home } = machine.scratch;
    const watch = await openWindow({ folder, home, installation: INSTALLATION.extension });
    try {
      const reply = machine.bash('cargo build');
      const { id, revision } = await until('a card', () => watch.runtime.gate.cards()[0]);
      watch.runtime.gate.answer(id, revision, { decision: 'deny' });
      assert.equal((await reply).decision, 'deny');
    } finally {
      watch.close();
    }
  });

  it('does not have a call logged again whose background runtime ended before the hook came for it', async () => {
    machine.set({ allowedCommands: ['make'] });
    await machine.prompt();
    const comeBack = () =>
      spawnSync(process.execPath, [join(INSTALLATION.extension, 'dist/hook.js'), 'claude', 'PreToolUse'], {
        env: { ...machine.scratch.env, HOME: machine.scratch.home, [SHORTCUT_VARIABLE]: `left:${TAKEN}${TIMED_OUT}` },
        input: JSON.stringify(machine.scratch.bash('make all')),
        encoding: 'utf8',
      });
    const { pid, socket } = newestClaim(machine.scratch.state)!;
    process.kill(pid, 'SIGKILL');
    await eventually(async () => assert.equal(await isListening(socket!), false));
    assert.match(comeBack().stderr, /ended just as it answered/);
    assert.deepEqual(await machine.decisions('make'), ['allow']);
    assert.match(comeBack().stderr, /ended just as it answered/);
    assert.deepEqual(await machine.log(), ['make: automatic']);
  });

  it('is not served once it has stopped waiting for a busy runtime', async () => {
    const payloads: unknown[] = [];
    await open({ handleHook: async ({ payload }) => (payloads.push(payload), EMPTY_REPLY) });
    const [late, next] = ['make late', 'make next'].map((command) => machine.scratch.bash(command));
    // This process is the runtime, and it is blocked meanwhile. `true` stands in for the hook.
    const shortcut = [join(INSTALLATION.extension, 'dist/shortcut.pl'), 'true', 'hook', 'claude', 'PreToolUse'];
    const env = { ...machine.scratch.env, HOME: machine.scratch.home, PWD: machine.scratch.folder };
    assert.equal(spawnSync('/usr/bin/perl', shortcut, { env, input: JSON.stringify(late) }).status, 0);
    await send(next);
    assert.deepEqual(payloads, [next]);
  });

  it('does not run when it is cut off', () => {
    const whole = readFileSync(join(INSTALLATION.extension, 'dist/shortcut.pl'), 'utf8');
    for (let end = 1; end < whole.length - 1; end += 53)
      assert.equal(spawnSync('/usr/bin/perl', ['-c'], { input: whole.slice(0, end) }).status, 255, String(end));
  });
});
