import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { StatusReport } from '../../../src/cli/status/report';
import { connect } from '../../../src/connect/connect';
import { changeConnections } from '../../../src/connect/connections';
import { launcherFile, writeLauncher } from '../../../src/connect/launcher';
import { openWindow } from '../../../src/terminal/window';
import { writeFiles } from '../../rig/files';
import { needPrograms } from '../../rig/install';
import { Terminal } from '../../rig/terminal';
import { homeAt, LAUNCHER } from '../../support/platform';
import { INSTALLATION, Scratch, type Ended } from '../../support/window';

const CLI = join(INSTALLATION.extension, 'dist/cli.js');

describe('countersign status', () => {
  let scratch: Scratch;
  beforeEach(() => (scratch = new Scratch()));
  afterEach(() => scratch.remove());

  /** With no agent on the PATH. */
  const options = (env = {}) => ({
    cwd: scratch.folder,
    env: { ...homeAt(scratch.home), PATH: scratch.folder, ...env },
  });
  const run = (args: string[], env = {}) =>
    new Promise<Ended>((resolve) => {
      const child = execFile(process.execPath, [CLI, 'status', ...args], options(env), (_, stdout, stderr) =>
        resolve({ status: child.exitCode, stdout, stderr }),
      );
    });
  async function report(env = {}): Promise<StatusReport> {
    const { status, stdout, stderr } = await run(['--json'], env);
    const found: StatusReport = JSON.parse(stdout);
    assert.deepEqual([status, stderr], [found.ok ? 0 : 1, '']);
    return found;
  }
  const text = async (env = {}) => (await run([], env)).stdout.replace(/\s+/g, ' ');
  const setUser = (settings: object) => writeFiles(scratch.state, { 'settings.json': { countersign: settings } });

  it('lists OpenCode and Cursor where they are installed, and says that Cursor was never run', async () => {
    mkdirSync(join(scratch.home, '.config/opencode'), { recursive: true });
    connect('cursor', scratch);
    assert.match(
      await text(),
      /OpenCode Not gated\. Run "countersign connect opencode"\. Cursor Gated\. .* never been run/,
    );
  });

  it('exits 1 where nothing is connected, and makes no file', async () => {
    rmSync(scratch.state, { recursive: true });
    mkdirSync(join(scratch.home, '.gemini'));
    const { ok, agents, hook } = await report();
    assert.deepEqual(
      [ok, hook, agents.map(({ status }) => status)],
      [false, null, ['not-installed', 'not-installed', 'disconnected', 'not-installed']],
    );
    assert.match(await text(), /Gemini CLI Not gated. Run "countersign connect gemini".* nothing is gated/);
    assert.deepEqual([readdirSync(scratch.home), readdirSync(scratch.folder)], [['.gemini'], []]);
  });

  it('exits 0 while one is connected and none is broken, and says why one is', async () => {
    connect('claude', scratch);
    assert.equal((await report()).ok, true);
    connect('codex', scratch);
    assert.equal((await report()).ok, false);
    writeFiles(scratch.folder, { '.claude/settings.json': { disableAllHooks: true } });
    assert.match(await text(), /Claude Code Not gated. "disableAllHooks" in .* Codex Not gated. .*type \/hooks/);
    rmSync(launcherFile(scratch.home));
    assert.match(
      (await report()).agents[1].reason ?? '',
      new RegExp(`${LAUNCHER} is missing. Run "countersign connect claude"`),
    );
  });

  it('exits 2 for a wrong call', async () => assert.equal((await run(['claude'])).status, 2));

  it('lists each source with its mistakes and what waits, which is not in force', async () => {
    const window = await scratch.openWindow({ settings: { stepLimit: 9 } });
    await window.runtime.policies.consentStore.saved();
    window.close();
    writeFiles(scratch.state, { 'settings.json': '{\n\n"countersign.stepLimit": "many" }' });
    writeFiles(scratch.folder, {
      '.vscode/settings.json': { 'countersign.approvalMode': 'autoAll', 'countersign.deniedCommands': ['make'] },
    });
    const { mode, folder, sources } = (await report()).policy;
    assert.deepEqual([mode, folder], ['ask', scratch.folder]);
    assert.deepEqual(
      sources.map(({ source, mistakes, waiting }) => [source, mistakes.map(({ line }) => line), waiting]),
      [
        ["The editor's user settings", [], []],
        [join(scratch.state, 'settings.json'), [3], []],
        [join(scratch.folder, '.vscode/settings.json'), [], ['Let agents do everything without asking']],
      ],
    );
    assert.match(await text(), /! Line 3: .*1 setting in force Waiting for "countersign accept": - Let agents/);
  });

  it('names a preference with a wrong value, which is left out', async () => {
    writeFiles(scratch.state, {
      'settings.json': '{ "countersign.withoutWindow": "all",\n"countersign.notifyCommand": "notify-send hi" }',
    });
    const shown = await text();
    assert.match(shown, /! Line 1: countersign.withoutWindow is "all"; expected/);
    assert.match(shown, /! Line 2: countersign.notifyCommand is "notify-send hi"; expected/);
  });

  it("names a broken file's line, and Countersign's own damaged files", async () => {
    writeFiles(scratch.folder, { '.vscode/settings.json': '{\n"countersign.sandbox" true }' });
    writeFiles(scratch.state, { 'connections.json': '{', 'policies/user.json': '{' });
    assert.match(await text(), /Line 2: It is broken.* Problems .*connections.json is damaged.*user.json is damaged/);
  });

  it('finds the window that would show the cards', async () => {
    const shownBy = async (env = {}) => (await report(env)).cards.shownBy;
    await scratch.openWindow({ folders: [scratch.home] });
    assert.equal(await shownBy(), 'nobody');
    const editor = await scratch.openWindow();
    assert.equal(await shownBy(), 'editor');
    editor.close();
    assert.equal(await shownBy(), 'nobody');
  });

  it('knows that "Apply only the limits" keeps a CLI from the editor, but not from watch', async () => {
    changeConnections(scratch.home, () => ({ outside: 'limits' }));
    const editor = await scratch.openWindow();
    assert.match(await text(), /Nobody shows them. An editor has this folder, but you chose/);
    assert.equal((await report(editor.env)).cards.shownBy, 'editor');
    const watch = await openWindow({
      folder: scratch.folder,
      home: scratch.home,
      installation: INSTALLATION.extension,
    });
    try {
      const { shownBy, pid } = (await report()).cards;
      assert.deepEqual([shownBy, pid], ['watch', process.pid]);
    } finally {
      watch.close();
    }
  });

  it('tries the sandbox, and says that it confines nothing under the limits alone', async () => {
    if (process.platform === 'linux') await needPrograms({ bwrap: 'bubblewrap' });
    setUser({ sandbox: true });
    assert.match(await text(), /On. It works on this machine. Nothing is confined while no window is open/);
    setUser({ sandbox: true, withoutWindow: 'policy' });
    assert.deepEqual((await report()).sandbox, { enabled: true, works: true, confines: true });
    assert.match(await text({ TMPDIR: join(scratch.root, 'missing') }), /On. It does not work here: /);
  });

  it('says that the limits apply only once an agent is connected', async () => {
    assert.doesNotMatch(await text(), /limits apply/);
    connect('claude', scratch);
    assert.match(await text(), /Until then, only the limits apply/);
  });

  it('says when the hook is too old for the whole policy', async () => {
    connect('claude', scratch);
    setUser({ withoutWindow: 'policy' });
    assert.match(await text(), /Until then, the whole policy applies/);
    rmSync(launcherFile(scratch.home));
    writeFiles(scratch.root, { 'old/dist/hook.js': ';' });
    writeLauncher(scratch.home, { runtime: process.execPath, extension: join(scratch.root, 'old') });
    assert.match(await text(), /Nothing is confined.* only the limits apply: .* the hook is too old/);
  });

  it("fits 80 columns, follows NO_COLOR, and shows a file's control characters as text", async () => {
    for (const agent of ['copilot', 'codex'] as const) connect(agent, scratch);
    writeFiles(scratch.folder, { '.vscode/settings.json': { 'countersign.allowedCommands': ['make \x1b[2J'] } });
    for (const env of [{}, { NO_COLOR: '1' }]) {
      const terminal = await Terminal.open([process.execPath, CLI, 'status'], options(env));
      await terminal.exited;
      assert.equal(terminal.output.includes('\x1b'), !env.NO_COLOR);
      assert.match(terminal.text, /^Agents[^]*make \S+\[2J/);
      for (const line of terminal.text.split('\n')) assert.ok(line.length <= 80, line);
    }
  });
});
