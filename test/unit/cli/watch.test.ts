// The built command in a real pseudo-terminal, with calls through the real launcher and hook.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readRegistrations } from '../../../src/bridge/registry';
import { connect } from '../../../src/connect/connect';
import { writeFiles } from '../../rig/files';
import { KEYS, Terminal, type TerminalOptions } from '../../rig/terminal';
import { eventually } from '../../rig/wait';
import { HookedSession, openWatch, press, settingsText, setUserSettings, WATCH } from '../../support/watch';
import { Scratch } from '../../support/window';

describe('countersign watch', () => {
  let scratch: Scratch;
  let session: HookedSession;
  let terminal: Terminal;

  const path = (name: string) => join(scratch.folder, name);
  const cli = (...args: string[]) =>
    spawnSync(WATCH[0], [WATCH[1], ...args], { cwd: scratch.folder, env: scratch.env, encoding: 'utf8' });
  const watches = () => readRegistrations(scratch.state).filter(({ id, pid }) => id.startsWith('watch-') && pid);
  const inTerminal = (command: string[], cwd = scratch.folder) =>
    Terminal.open(command, { cwd, env: { ...scratch.env, HOME: scratch.home } });
  async function start(settings: Record<string, unknown> = {}, options?: Partial<TerminalOptions>): Promise<void> {
    setUserSettings(scratch, { snapshots: false, ...settings });
    terminal = await openWatch(scratch, options);
    await session.prompt('Tidy the shop');
  }

  beforeEach(() => {
    scratch = new Scratch();
    session = new HookedSession(scratch);
  });
  afterEach(async () => {
    await terminal?.close();
    await eventually(() => assert.deepEqual(watches(), []));
    await scratch.remove();
  });

  it('has help, and says why it cannot start', () => {
    assert.match(cli('watch', '--help').stdout, /^Usage: countersign watch \[--workspace DIR\]/);
    writeFileSync(path('file'), '');
    const causes = {
      'needs a terminal': [],
      'does not exist': ['--workspace', 'missing'],
      'is not a folder': ['--workspace', 'file'],
      'is not a project': ['--workspace', scratch.home],
      'Unknown option': ['--yes'],
    };
    for (const [cause, args] of Object.entries(causes)) {
      const { status, stdout, stderr } = cli('watch', ...args);
      assert.deepEqual([status, stdout], [2, '']);
      assert.ok(stderr.includes(cause), stderr);
    }
  });

  it('tells a newcomer what to do, and notices when an agent is connected or broken', async () => {
    terminal = await openWatch(scratch);
    await terminal.shows('No agent is connected', 'countersign connect');
    connect('claude', scratch);
    await terminal.shows('Nothing is waiting', 'Claude Code  connected, not seen yet');
    rmSync(join(scratch.home, '.claude/settings.json'));
    await terminal.shows('1 warning', 'Claude Code is not gated', 'countersign status');
  });

  it('watches the folder of --workspace, and refuses a second watch on it', async () => {
    terminal = await inTerminal([...WATCH, '--workspace', 'project'], scratch.root);
    await terminal.shows(scratch.folder);
    const second = await inTerminal(WATCH);
    assert.equal(await second.exited, 2);
    assert.match(second.text, new RegExp(`Another "countersign watch", process ${terminal.pid}`));
  });

  it('shows parts, reasons and work at risk, and denies with a note that outlasts a new card', async () => {
    execFileSync('git', ['init', '-q'], { cwd: scratch.folder, env: scratch.env });
    writeFiles(scratch.folder, { 'drafts/idea.md': 'x\n' });
    await start({ snapshots: true, commandMatching: 'parsed', allowReadOnlyCommands: true });
    const removal = session.bash('git status && rm -r drafts');
    await press(terminal, 'm', /Allowed +git status/, /Asks +rm -r drafts risky/, 'drafts/idea.md untracked');
    terminal.type('Keep ');
    const test = session.bash('npm test');
    await terminal.shows('1 of 2 waiting', '│ Keep');
    terminal.type(`my drafts${KEYS.enter}`);
    await press(terminal, 'n', 'Note: Keep my drafts');
    const denied = await removal;
    assert.equal(denied.permissionDecision, 'deny');
    assert.match(denied.permissionDecisionReason!, /Keep my drafts/);
    await press(terminal, 'e', '│ npm test');
    terminal.type(` -- cart${KEYS.enter}`);
    await press(terminal, 'y', 'Allow runs your command instead');
    assert.equal((await test).updatedInput?.command, 'npm test -- cart');
    assert.equal(terminal.bells, 0);
  });

  it("scrolls a long diff through a resize, and lists the decision under the log's id", async () => {
    await start({ snapshots: true, playSound: true });
    const content = Array.from({ length: 100 }, (_, line) => `row ${line + 1}\n`).join('');
    const reply = session.call('Write', { file_path: path('a.txt'), content }, () =>
      writeFileSync(path('a.txt'), content),
    );
    await terminal.shows('Create a.txt', '1 + row 1', /↓ \d+ more lines/);
    assert.equal(terminal.bells, 1);
    terminal.resize(50, 16);
    // A key can overtake the signal of a resize.
    await terminal.shows(/^ ─ ↓ 96 more lines ─{30}$/m);
    terminal.type(KEYS.end);
    await press(terminal, 'y', '100 + row 100', /^ ─ ↑ 96 lines above ─{29}$/m, 'y Allow');
    assert.equal((await reply).permissionDecision, 'allow');
    terminal.resize(80, 24);
    await terminal.shows(/\w{8} +Allowed +write a\.txt +can undo/, 'countersign undo ID');
    const [, id] = /(\w{8}) +Allowed/.exec(terminal.screen)!;
    await eventually(() => assert.match(cli('log', '--json').stdout, new RegExp(`"id":"${id}`)));
  });

  it('needs a new answer when the file changes under its card', async () => {
    const lines = 'one\ntwo\nthree\nfour\nfive\nsix\n';
    writeFileSync(path('a.txt'), lines);
    await start();
    const reply = session.call('Edit', { file_path: path('a.txt'), old_string: 'two', new_string: 'TWO' });
    await terminal.shows('- two', '+ TWO');
    writeFileSync(path('a.txt'), lines.replace('two', 'mine'));
    await press(terminal, 'y', 'y Send back', 'read the file again');
    assert.equal((await reply).permissionDecision, 'deny');
  });

  it('answers no card for a burst of keys or a paste', async () => {
    await start();
    const reply = session.bash('npm test');
    await press(terminal, 'y'.repeat(50), 'npm test');
    await terminal.shows('too soon', '❯');
    terminal.paste('y');
    await terminal.hides('too soon');
    await press(terminal, 'n', 'npm test');
    assert.equal((await reply).permissionDecision, 'deny');
  });

  it('saves lasting answers for the session, the person and the team', async () => {
    await start();
    for (const [key, command] of Object.entries({ 1: 'npm test', 2: 'cargo build', 3: 'go vet' })) {
      const reply = session.bash(command);
      await press(terminal, 'a', `│ ${command}`);
      await press(terminal, key, '3 Always for the team');
      assert.equal((await reply).permissionDecision, 'allow');
    }
    await terminal.shows('Allowed for this session: npm test');
    assert.match(readFileSync(join(scratch.state, 'settings.json'), 'utf8'), /"cargo build"/);
    await eventually(() => assert.match(readFileSync(path('.vscode/settings.json'), 'utf8'), /"go vet"/));
    for (const command of ['npm test', 'cargo build', 'go vet'])
      assert.equal((await session.bash(command)).permissionDecision, 'allow');
  });

  it('asks for consent, and shows a plan', async () => {
    writeFiles(scratch.folder, { '.vscode/settings.json': settingsText({ allowedCommands: ['npm test'] }) });
    await start();
    await press(terminal, 'y', 'Loosen your policy?', 'npm test');
    await terminal.hides('Loosen');
    assert.equal((await session.bash('npm test')).permissionDecision, 'allow');
    const reply = session.call('ExitPlanMode', { plan: '# Steps\n1. Round the totals' });
    await press(terminal, 'n', 'Approve a plan', '│ 1. Round the totals');
    assert.equal((await reply).permissionDecision, 'deny');
  });

  it('resumes a paused session, and stops a running one', async () => {
    await start({ stepLimit: 1, allowedCommands: ['ls'] });
    await session.bash('ls');
    const held = session.bash('ls -l');
    await press(terminal, 'y', 'Paused after 1 step', 'ls -l', 'y Resume', 'n Stop');
    assert.equal((await held).permissionDecision, 'allow');
    await press(terminal, 's', 'running');
    await press(terminal, '1', '1  Stop  Claude Code: Tidy the shop');
    await terminal.shows('stopped');
    assert.equal((await session.bash('ls')).permissionDecision, 'deny');
  });

  it("shows an agent's control characters as text, and no colour with NO_COLOR", async () => {
    await start({}, { env: { HOME: scratch.home, NO_COLOR: '1' } });
    await session.prompt('Title\x1b]0;owned\x07');
    void session.bash('echo \x1b[31m\x1b[2J\u202eabc\rdef');
    await press(terminal, 'e', 'echo [U+001B][31m[U+001B][2J[U+202E]abc[U+000D]def', 'Title[U+001B]');
    await terminal.shows('Corrected command');
    // eslint-disable-next-line no-control-regex
    assert.doesNotMatch(terminal.output, /\x1b\[[\d;]*3\dm|\x1b\]0;|\u202e/);
    assert.equal(terminal.bells, 0);
  });

  const ENDINGS = { q: 0, 'Ctrl+C': 0, SIGTERM: 143, SIGHUP: 129 };
  for (const [ending, status] of Object.entries(ENDINGS)) {
    it(`restores the terminal on ${ending}, and closes its window`, async () => {
      const script = 'echo before; was=$(stty -g); "$@"; echo "status $?"; [ "$was" = "$(stty -g)" ] && echo restored';
      terminal = await inTerminal(['sh', '-c', script, 'sh', ...WATCH]);
      await terminal.shows('Countersign');
      void session.bash('npm test');
      await press(terminal, { q: 'q', 'Ctrl+C': KEYS.ctrlC }[ending] ?? '', 'npm test');
      if (ending.startsWith('SIG')) process.kill(watches()[0].pid!, ending);
      await terminal.exited;
      const parting = status === 0 ? 'You left 1 card unanswered\\. Until .*\\n.* has its calls denied\\.\\n' : '';
      assert.match(terminal.screen, new RegExp(`^before\\n${parting}status ${status}\\nrestored$`));
      const { bracketedPasteMode, wraparoundMode } = terminal.emulator.modes;
      assert.deepEqual([bracketedPasteMode, wraparoundMode], [false, true]);
      assert.ok(terminal.output.lastIndexOf('\x1b[?25h') > terminal.output.lastIndexOf('\x1b[?25l'));
      assert.deepEqual(watches(), []);
    });
  }

  it('says on quitting that the policy goes on, and nothing if no agent has called', async () => {
    terminal = await openWatch(scratch);
    await press(terminal, 'q');
    await terminal.exited;
    assert.equal(terminal.screen, '');
    await start({ withoutWindow: 'policy' });
    await press(terminal, 'q', 'Tidy the shop');
    await terminal.exited;
    assert.match(terminal.screen, /^Until .* the policy still\sapplies/);
  });

  it('lets no waiting call through by quitting', async () => {
    await start();
    const reply = session.bash('npm test');
    await press(terminal, 'q', 'npm test');
    await terminal.exited;
    // The hook waits a while for its window to come back.
    terminal = await openWatch(scratch);
    await press(terminal, 'n', '│ npm test');
    assert.equal((await reply).permissionDecision, 'deny');
  });

  it('ends when its terminal is closed', async () => {
    await start();
    const { pid } = terminal;
    await terminal.close();
    const state = () => spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout;
    await eventually(() => assert.match(state(), /^\s*(Z.*)?\s*$/));
    assert.deepEqual(watches(), []);
  });
});
