import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { mock } from 'node:test';
import { backgroundFolder, newestClaim, writeClaim } from '../../../src/bridge/background';
import { NO_PROMPTS_VARIABLE } from '../../../src/bridge/message';
import { disconnect } from '../../../src/connect/connect';
import { removeLauncher, writeLauncher } from '../../../src/connect/launcher';
import { createRuntime } from '../../../src/runtime/runtime';
import { Background, IDLE_MS } from '../../../src/terminal/background';
import { dropMissingTemp, dropPathsIn } from '../../../src/terminal/environment';
import { terminalHost } from '../../../src/terminal/host';
import { writeFiles } from '../../rig/files';
import { eventually, until } from '../../rig/wait';
import { backgroundProcesses, endBackground, logEntries } from '../../support/background';
import { INSTALLATION } from '../../support/window';
import { prefixed, useMachine } from './harness';

describe('with no window', () => {
  const machine = useMachine();
  const running = () => backgroundProcesses(machine.scratch.state);
  const setProject = (settings: object) =>
    writeFiles(machine.scratch.folder, { '.vscode/settings.json': prefixed(settings) });

  it('applies only the limits by default, those of ~/.countersign/settings.json too, and starts nothing', async () => {
    machine.set({ withoutWindow: undefined, allowedCommands: ['make'], deniedCommands: ['npm publish'] });
    await machine.prompt();
    assert.deepEqual(await machine.decisions('make', 'npm publish'), ['none', 'deny']);
    assert.deepEqual([running(), await machine.log()], [[], []]);
  });

  it("permits, denies and logs, and leaves a card's question to the agent", async () => {
    machine.set({ allowedCommands: ['make'], deniedCommands: ['npm publish'], askCommands: ['git push'] });
    assert.deepEqual(await machine.decisions('make', 'npm publish', 'cargo build', 'git push'), [
      'allow',
      'deny',
      'none',
      'ask',
    ]);
    assert.equal((await machine.gemini('cargo test')).decision, 'none');
    const { decision, told } = await machine.gemini('git push -q');
    assert.equal(decision, 'deny');
    assert.match(told, /"git push", which always asks.*countersign watch/);
    assert.deepEqual(await machine.log(), [
      'make: automatic',
      'npm publish: blocked',
      'cargo build: left',
      'git push: left',
      'cargo test: left',
      'git push -q: blocked',
    ]);
    assert.equal(running().length, 1);
  });

  it('takes the setting from the editor, which has stored it', async () => {
    const window = await machine.scratch.openWindow({ settings: { withoutWindow: 'policy', stepLimit: 1 } });
    window.close();
    await machine.prompt('The first prompt starts it');
    assert.equal(running().length, 1);
    assert.deepEqual(await machine.decisions('make', 'make'), ['none', 'deny']);
  });

  it("leaves Codex's own approval to Codex, unless the policy has allowed the call", async () => {
    machine.set({ toolPermissions: { mcp__docs__read: 'allow' } });
    const approval = async (tool_name: string) => {
      const payload = { session_id: 'codex', turn_id: 't', cwd: machine.scratch.folder, tool_name, tool_input: {} };
      const send = (event: string, more = {}) =>
        machine.scratch.hook({ ...payload, hook_event_name: event, ...more }, { agent: 'codex', event }).ended;
      await send('PreToolUse', { tool_use_id: tool_name });
      return (await send('PermissionRequest')).stdout;
    };
    assert.match(await approval('mcp__docs__read'), /"behavior":"allow"/);
    assert.equal(await approval('mcp__docs__write'), '');
    assert.deepEqual(await machine.log(), ['mcp__docs__read: automatic', 'mcp__docs__write: left']);
  });

  it('stops a run at the step limit until the next prompt, also across a restart', async () => {
    machine.set({ stepLimit: 2, allowedCommands: ['make'] });
    assert.deepEqual(await machine.decisions('make', 'make'), ['allow', 'allow']);
    await endBackground(machine.scratch.state);
    const { decision, told } = await machine.bash('make');
    assert.equal(decision, 'deny');
    assert.match(told, /limit of 2 steps.*next prompt/);
    await endBackground(machine.scratch.state);
    await machine.prompt();
    assert.deepEqual(await machine.decisions('make'), ['allow']);
  });

  it('approves no plan, since nobody has read it', async () => {
    machine.set({ approvalMode: 'plan' });
    const plan = { tool_name: 'ExitPlanMode', tool_input: { plan: 'Do it' } };
    assert.match((await machine.event('PreToolUse', plan)).told, /countersign watch/);
    assert.match((await machine.bash('make')).told, /plan-mode/);
  });

  it('lets a repository restrict at once, and loosen only once that is accepted', async () => {
    machine.set({ allowedCommands: ['cargo'] });
    assert.deepEqual(await machine.decisions('cargo build'), ['allow']);
    setProject({ allowedCommands: ['make'], deniedCommands: ['cargo'], withoutWindow: 'limits' });
    assert.deepEqual(await machine.decisions('make', 'cargo build'), ['none', 'deny']);
    const { folder, home } = machine.scratch;
    const runtime = createRuntime(terminalHost({ folder, home, installation: INSTALLATION.extension }));
    const ids = runtime.panel.state.consents.flatMap(({ changes }) => changes.map(({ id }) => id));
    await runtime.panel.send({ type: 'consent', ids, accept: true });
    await runtime.policies.consentStore.saved();
    runtime.dispose();
    assert.deepEqual(await machine.decisions('make'), ['allow']);
  });

  it('keeps a session in the project where it began, and never takes the home folder for one', async () => {
    machine.set({ approvalMode: 'autoEdits' });
    const { folder, home, root } = machine.scratch;
    const other = join(root, 'other');
    for (const each of [other, join(folder, 'sub'), join(home, 'notes'), join(home, '.git'), join(folder, '.git')])
      mkdirSync(each, { recursive: true });
    const write = async (session_id: string, cwd: string, file_path: string) => {
      const call = { session_id, cwd, tool_name: 'Write', tool_input: { file_path, content: '' } };
      return (await machine.event('PreToolUse', call)).decision;
    };
    assert.equal(await write('a', join(folder, 'sub'), join(folder, 'top.txt')), 'allow');
    assert.equal(await write('a', other, join(other, 'a.txt')), 'none');
    assert.equal(await write('b', home, join(home, 'b.txt')), 'none');
    assert.equal(await write('c', join(home, 'notes'), join(home, 'notes/c.txt')), 'allow');
    assert.equal(await write('c', join(home, 'notes'), join(home, 'c.txt')), 'none');
  });

  it("applies a worktree's own limits and its main checkout's", async () => {
    machine.set({ allowedCommands: ['make', 'cargo', 'go'] });
    const { folder, root, env } = machine.scratch;
    const tree = join(root, 'tree');
    const script = 'git init -q && git -c user.name=T -c user.email=t@example.com commit -q --allow-empty -m a';
    execFileSync('sh', ['-c', `${script} && git worktree add -q "$0"`, tree], { cwd: folder, env });
    setProject({ deniedCommands: ['make'] });
    writeFiles(tree, { '.vscode/settings.json': prefixed({ deniedCommands: ['cargo'] }) });
    const found = [];
    for (const command of ['make', 'cargo', 'go']) found.push((await machine.bash(command, { cwd: tree })).decision);
    assert.deepEqual(found, ['deny', 'deny', 'allow']);
  });

  it('takes a snapshot before it leaves a call to the agent', async () => {
    machine.set({ snapshots: true });
    const { folder, home } = machine.scratch;
    writeFiles(folder, { 'a.txt': 'before' });
    const call = { tool_name: 'Bash', tool_input: { command: './change.sh' }, tool_use_id: 'one' };
    assert.equal((await machine.event('PreToolUse', call)).decision, 'none');
    writeFiles(folder, { 'a.txt': 'after' });
    await machine.event('PostToolUse', call);
    await endBackground(machine.scratch.state);

    const [{ id }] = await logEntries(machine.scratch.state);
    const runtime = createRuntime(terminalHost({ folder, home, installation: INSTALLATION.extension }));
    const snapshots = await runtime.snapshots();
    const plan = await snapshots.plan({ id });
    await snapshots.restore({ id }, plan, plan.items);
    runtime.dispose();
    assert.equal(readFileSync(join(folder, 'a.txt'), 'utf8'), 'before');
  });

  it("runs no project's git for another", async () => {
    machine.set({ snapshots: true });
    const { root, folder, state } = machine.scratch;
    const [other, ran] = ['other', 'ran'].map((name) => join(root, name));
    writeFiles(root, { 'other/bin/git': `#!/bin/sh\n: > ${ran}\nexit 1\n` });
    chmodSync(join(other, 'bin/git'), 0o755);
    const env = { PATH: `${other}/bin:/usr/bin:/bin` };
    await machine.event('UserPromptSubmit', { prompt: 'Go', session_id: 'other', cwd: other }, { cwd: other, env });
    assert.equal(running().length, 1);

    await machine.bash('make', { tool_use_id: 'one' });
    writeFiles(folder, { out: 'new' });
    await machine.event('PostToolUse', { tool_name: 'Bash', tool_use_id: 'one' });
    await endBackground(state);
    assert.deepEqual([existsSync(ran), existsSync(join(backgroundFolder(state), 'errors.log'))], [false, false]);
  });

  it("keeps a project's folders out of the environment that all share", () => {
    const { folder } = machine.scratch;
    writeFiles(folder, { 'kube.yaml': '' });
    const kept = { CARGO_HOME: '/opt/cargo', KUBECONFIG: join(folder, 'kube.yaml'), EMPTY: '' };
    const env = {
      ...kept,
      PATH: [`${folder}/bin`, '/usr/bin', `${folder}2`].join(delimiter),
      GOPATH: `${folder}/.go`,
      TMPDIR: folder,
    };
    dropPathsIn(folder, env);
    assert.deepEqual(env, { ...kept, PATH: `/usr/bin${delimiter}${folder}2` });
  });

  it('forgets the temp folder of the shell that started it, once that is gone', () => {
    const { root } = machine.scratch;
    const env = { TMPDIR: join(root, 'gone'), TMP: root };
    dropMissingTemp(env);
    assert.deepEqual(env, { TMP: root });
  });

  it("gives no call to an agent whose prompts are off, nor VS Code's own", async () => {
    machine.set({ allowedCommands: ['make'] });
    const closed = { COUNTERSIGN_WINDOW: 'closed-long-ago' };
    assert.equal((await machine.gemini('cargo', { env: { ...closed, [NO_PROMPTS_VARIABLE]: '1' } })).decision, 'deny');
    const call = { tool_name: 'run_in_terminal', tool_input: { command: 'make' } };
    assert.equal((await machine.event('PreToolUse', call, { agent: 'copilot', env: closed })).decision, 'deny');
    assert.deepEqual(running(), []);
    assert.equal((await machine.gemini('make', { env: closed })).decision, 'allow');
  });

  describe('denies with the cause, if the runtime', () => {
    const install = (script: string | undefined) => {
      const { root, home } = machine.scratch;
      const dist = join(root, 'installed/dist');
      for (const name of ['hook.js', 'hook-alone.js'])
        cpSync(join(INSTALLATION.extension, 'dist', name), join(dist, name));
      if (script !== undefined) writeFileSync(join(dist, 'background.js'), script);
      removeLauncher(home);
      writeLauncher(home, { ...INSTALLATION, extension: join(root, 'installed') });
    };
    const denies = async (cause: RegExp) => {
      machine.set({ allowedCommands: ['make'] });
      for (const { decision, told } of await Promise.all([machine.bash('make'), machine.bash('make')])) {
        assert.equal(decision, 'deny');
        assert.match(told, cause);
      }
    };

    it('is missing', () => (install(undefined), denies(/cannot start: Cannot find module .*background\.js/)));
    it('is killed as it starts', () => (install("process.kill(process.pid, 'SIGKILL')"), denies(/ended with SIGKILL/)));
    it('has no folder to be found in', () => {
      writeFiles(machine.scratch.state, { background: '' });
      return denies(/background.1\.json cannot be written: a file is in the place of a folder/);
    });
    it('cannot read what was accepted', async () => {
      machine.set({});
      await machine.bash('make');
      await until('the stored policy', () => existsSync(join(machine.scratch.state, 'policies/home.json')));
      writeFiles(machine.scratch.state, { 'policies/user.json': '{' });
      await denies(/user\.json is damaged/);
    });
  });

  it('starts again after a restart of the machine, whatever now has its process id', async () => {
    machine.set({ allowedCommands: ['make'] });
    const folder = backgroundFolder(machine.scratch.state);
    writeClaim(join(folder, '7.json'), { pid: process.pid, socket: join(folder, 'gone.sock') });
    assert.deepEqual(await machine.decisions('make'), ['allow']);
    await eventually(() =>
      assert.deepEqual(
        readdirSync(folder).filter((name) => name.endsWith('.json')),
        ['8.json'],
      ),
    );
  });

  describe('ends', () => {
    beforeEach(() => machine.set({ allowedCommands: ['make'] }));
    afterEach(() => mock.restoreAll());
    const hasEnded = () => until('its end', () => running().length === 0);

    it('at disconnect', async () => {
      await machine.bash('make');
      disconnect(machine.scratch);
      await hasEnded();
    });

    it('when the setting goes, from the next call on', async () => {
      await machine.bash('make');
      machine.set({ withoutWindow: 'limits', allowedCommands: ['make'] });
      assert.deepEqual(await machine.decisions('make'), ['none']);
      await hasEnded();
    });

    it('when it is idle, but not while a command runs', async () => {
      const { home, state } = machine.scratch;
      const claim = join(backgroundFolder(state), '1.json');
      writeClaim(claim, {});
      let checks = 0;
      const isOutdated = () => (checks++, false);
      const options = { home, claim, installation: INSTALLATION.extension, isOutdated, onError: assert.fail };
      const ended = new Background(options).run();
      await machine.bash('make', { tool_use_id: 'long' });
      const now = Date.now;
      let skipped = 2 * IDLE_MS;
      mock.method(Date, 'now', () => now() + skipped);
      const seen = checks;
      await until('two more checks', () => checks > seen + 1);
      await machine.event('PostToolUse', { tool_name: 'Bash', tool_use_id: 'long' });
      skipped *= 2;
      await ended;
      assert.deepEqual([running(), existsSync(newestClaim(state)!.socket!)], [[], false]);
    });
  });
});
