import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  readRegistration,
  register,
  registrationFile,
  sessionsFolder,
  windowsFolder,
} from '../../../src/bridge/registry';
import { changeConnections } from '../../../src/connect/connections';
import { updateStoredSource } from '../../../src/settings/consent/store';
import { until } from '../../rig/wait';
import { killableWindow } from '../../support/killable-window';
import { WINDOWS } from '../../support/platform';
import { assertRefused, decisionOf, SILENT } from '../../support/replies';
import { Scratch, type HookOptions, type TestWindow } from '../../support/window';

describe('finding the window', () => {
  let scratch: Scratch;
  beforeEach(() => (scratch = new Scratch(`Jo's ${WINDOWS ? 'home' : '"home"'} $(folder) é`)));
  afterEach(() => scratch.remove());

  const open = (id: string, ...folders: string[]) =>
    scratch.openWindow({ id, folders: folders.length ? folders : undefined, settings: { approvalMode: 'autoAll' } });
  const ls = (fields: object = {}, options?: HookOptions) => scratch.hook(scratch.bash('ls', fields), options).ended;
  const folder = (name: string) => {
    mkdirSync(join(scratch.root, name), { recursive: true });
    return join(scratch.root, name);
  };
  const backdate = (file: string, seconds: number) => utimesSync(file, 0, Date.now() / 1000 - seconds);
  const closeLongAgo = (window: TestWindow) => {
    window.close();
    backdate(registrationFile(scratch.state, window.id), 3600);
  };

  /** The id of the window that allowed a call. */
  async function answerer(windows: TestWindow[], fields: object = {}, options?: HookOptions): Promise<string> {
    for (const window of windows) window.records.length = 0;
    assert.equal(decisionOf(await ls(fields, options)), 'allow');
    return windows.flatMap((window) => window.records.map(() => window.id)).join();
  }

  describe('among several', () => {
    it('prefers the window that started the agent, wherever the agent is', async () => {
      const windows = [await open('starter', folder('other')), await open('holder')];
      assert.equal(await answerer(windows, {}, { env: windows[0].env }), 'starter');
    });

    it('takes the longest folder match, by whole names and through links', async () => {
      const windows = [
        await open('inner', folder('unrelated'), folder('project/packages/web')),
        await open('outer'),
        await open('namesake', folder('project/pack')),
      ];
      symlinkSync(folder('project/packages/web/src'), join(scratch.root, 'link'));
      assert.equal(await answerer(windows, { session_id: 'a', cwd: folder('project/packages/web/src') }), 'inner');
      assert.equal(await answerer(windows, { session_id: 'b', cwd: folder('project/packages') }), 'outer');
      assert.equal(await answerer(windows, { session_id: 'c', cwd: join(scratch.root, 'link') }), 'inner');
    });

    it("falls back on the session's own folder when the payload's is in no window", async () => {
      const windows = [await open('project'), await open('other', folder('other'))];
      const away = { cwd: '/usr' };
      const env = { CLAUDE_PROJECT_DIR: scratch.folder };
      assert.equal(await answerer(windows, { ...away, session_id: 'a' }, { env }), 'project');
      assert.equal(await answerer(windows, { ...away, session_id: 'b' }, { cwd: folder('other') }), 'other');
    });

    it('gives a new session to the window used last, and leaves an old one where it is', async () => {
      const windows = [await open('first'), await open('second')];
      assert.equal(await answerer(windows, { session_id: 'old' }), 'second');
      windows[0].focus();
      assert.equal(await answerer(windows, { session_id: 'new' }), 'first');
      assert.equal(await answerer(windows, { session_id: 'old' }), 'second');
      assert.equal(await answerer(windows, { session_id: 'old', cwd: scratch.home }), 'second');
    });

    it("keeps a child of Copilot in its parent's window", async () => {
      const windows = [await open('first'), await open('second')];
      const call = { cwd: scratch.folder, toolName: 'bash', toolArgs: { command: 'ls' } };
      const as = { agent: 'copilot', event: 'preToolUse' } as const;
      await scratch.hook({ ...call, sessionId: 'top' }, as).ended;
      windows[0].focus();
      await scratch.hook({ ...call, sessionId: 'kid', agentId: 'kid', parentAgentId: 'top' }, as).ended;
      assert.deepEqual(
        windows.map((window) => window.records.length),
        [0, 2],
      );
    });

    it('lets another window on the folder take over for good', async () => {
      const windows = [await open('heir'), await open('gone'), await open('unrelated', folder('other'))];
      assert.equal(await answerer(windows), 'gone');
      closeLongAgo(windows[1]);
      assert.equal(await answerer(windows, { cwd: scratch.home }), 'heir');
      windows.push(await open('gone'));
      assert.equal(await answerer(windows), 'heir');
    });

    it("lets no other window take over from the window of VS Code's own agent", async () => {
      const [heir, gone] = [await open('heir'), await open('gone')];
      closeLongAgo(gone);
      const call = { tool_name: 'run_in_terminal', timestamp: new Date().toISOString() };
      for (const agent of ['copilot', 'claude'] as const) {
        const { status, stderr } = await ls(call, { agent, env: gone.env });
        assert.equal(status, 2);
        assert.match(stderr, /window is gone/);
      }
      assert.equal(await answerer([heir], {}, { env: gone.env }), 'heir');
    });

    it('counts a git worktree as its repository, but prefers a window on the worktree itself', async () => {
      const git = (...args: string[]) =>
        execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
          cwd: scratch.folder,
          env: scratch.env,
          stdio: 'pipe',
        });
      git('init');
      git('commit', '--allow-empty', '-m', 'first');
      git('worktree', 'add', '../one');
      git('worktree', 'add', '../two');
      const windows = [await open('two', folder('two')), await open('above', scratch.root)];
      assert.equal(await answerer(windows, { session_id: 'a', cwd: scratch.folder }), 'two');
      windows.push(await open('main'));
      assert.equal(await answerer(windows, { session_id: 'b', cwd: folder('one/src') }), 'main');
      assert.equal(await answerer(windows, { session_id: 'c', cwd: folder('two/src') }), 'two');
    });
  });

  describe('past stale registrations', () => {
    it('skips that of a killed window, a damaged one, and one whose process id is in use again', async () => {
      const live = await open('live');
      await (await killableWindow(scratch.state, 'killed', scratch.folder)).kill();
      writeFileSync(registrationFile(scratch.state, 'damaged'), '{"version":1,"sock');
      const socket = join(scratch.root, 'nobody.sock');
      register(scratch.state, { id: 'reused', pid: process.pid, socket, folders: [scratch.folder], focusedAt: 9e15 });
      backdate(registrationFile(scratch.state, 'reused'), 3600);
      assert.equal(await answerer([live]), 'live');
    });

    it('sweeps what dead windows and old sessions left, and nothing else', async () => {
      const live = await open('live');
      await ls({ session_id: 'old' });
      await ls({ session_id: 'recent' });
      await (await killableWindow(scratch.state, 'killed', scratch.folder)).kill();
      const { socket } = readRegistration(scratch.state, 'killed')!;
      for (const id of ['killed', 'live']) backdate(registrationFile(scratch.state, id), 3600);
      backdate(join(sessionsFolder(scratch.state), 'old.json'), 31 * 24 * 3600);
      await open('sweeper', folder('other'));
      await until('the sweep', () => !existsSync(socket) && !readRegistration(scratch.state, 'killed'));
      assert.deepEqual(readdirSync(sessionsFolder(scratch.state)), ['recent.json']);
      assert.equal(await answerer([live], { session_id: 'new' }), 'live');
    });
  });

  describe('with none left', () => {
    it('denies a session that a window started', async () => {
      const window = await open('starter');
      closeLongAgo(window);
      assertRefused(await ls({}, { env: window.env }), /reopen the folder/);
      rmSync(windowsFolder(scratch.state), { recursive: true });
      assertRefused(await ls({}, { env: window.env }), /reopen the folder/);
    });

    it('denies a session that a window has seen, until it ends', async () => {
      const window = await open('seer');
      const session = { session_id: '../any/text' };
      await ls(session);
      closeLongAgo(window);
      assertRefused(await ls(session), /reopen the folder/);
      assert.deepEqual(await ls({ session_id: 'unseen' }), SILENT);
      assert.deepEqual(await ls({ ...session, hook_event_name: 'SessionEnd' }, { event: 'SessionEnd' }), SILENT);
      assert.deepEqual(await ls(session), SILENT);
    });

    it("applies the limits of the user's last settings and the folder's, and permits nothing", async () => {
      await open('elsewhere', folder('other'));
      const values = { deniedCommands: ['make deploy'], askCommands: ['make clean'], allowedCommands: ['ls'] };
      await updateStoredSource(scratch.state, 'user', () => ({ values, answers: [] }));
      writeFileSync(join(folder('project/.vscode'), 'settings.json'), '{"countersign.deniedCommands":["make ship"]}');
      const decision = async (command: string) => decisionOf(await scratch.hook(scratch.bash(command)).ended);
      assert.deepEqual(await Promise.all(['make deploy', 'make ship', 'make clean', 'ls'].map(decision)), [
        'deny',
        'deny',
        'ask',
        'nothing',
      ]);
      const codex = await scratch.hook(scratch.bash('make clean'), { agent: 'codex' }).ended;
      assert.equal(decisionOf(codex), 'deny');
    });
  });

  describe('for a CLI started outside the editor, in an open folder', () => {
    it('shows cards', async () => {
      const window = await scratch.openWindow();
      const reply = ls();
      await window.answer();
      assert.equal(decisionOf(await reply), 'allow');
    });

    it("applies only the limits if the person chose that, but never to the editor's own agents", async () => {
      changeConnections(scratch.home, () => ({ outside: 'limits' }));
      const window = await open('open');
      assert.deepEqual(await ls(), SILENT);
      assert.equal(decisionOf(await ls({ tool_name: 'Read', tool_input: { file_path: '.env' } })), 'deny');
      assert.deepEqual(window.records, []);
      assert.equal(await answerer([window], { session_id: 'a' }, { env: window.env }), 'open');
      assert.equal(await answerer([window], { session_id: 'b' }, { env: { VSCODE_PID: '1' } }), 'open');
      const harness = { AI_AGENT: 'github_copilot_vscode_agent' };
      assert.equal(await answerer([window], { session_id: 'c' }, { env: harness }), 'open');
    });
  });

  describe('the socket', () => {
    const modeOf = (path: string) => statSync(path).mode & 0o777;

    for (const [name, home] of [
      ['a short', 'h'],
      ['a very long', 'é'.repeat(100)],
    ]) {
      it(`is its user's alone and goes with the window, in ${name} home folder`, async () => {
        await scratch.remove();
        scratch = new Scratch(home);
        const window = await open('one');
        const { socket } = readRegistration(scratch.state, 'one')!;
        assert.ok(Buffer.byteLength(socket) <= 103, socket);
        assert.deepEqual([modeOf(socket), modeOf(dirname(socket))], [0o600, 0o700]);
        assert.equal(await answerer([window]), 'one');
        window.close();
        assert.equal(existsSync(socket), false);
      });
    }
  });
});
