import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { changeConnections, readConnections } from '../../../src/connect/connections';
import { installationsOf, launcherFile, writeLauncher } from '../../../src/connect/launcher';
import { preferenceWithoutWindow } from '../../../src/settings/layers/without-editor';
import { writeFiles } from '../../rig/files';
import { KEYS, Terminal } from '../../rig/terminal';
import { assertMode, homeAt, LAUNCHER } from '../../support/platform';
import { decisionOf } from '../../support/replies';
import { INSTALLATION, Scratch } from '../../support/window';

const CLI = join(INSTALLATION.extension, 'dist/cli.js');

describe('countersign connect', () => {
  let scratch: Scratch;
  let terminal: Terminal | undefined;
  beforeEach(() => {
    scratch = new Scratch();
    rmSync(scratch.state, { recursive: true });
    writeFiles(scratch.home, { '.claude/settings.json': '{ "model": "opus" }\n' });
  });
  afterEach(async () => {
    await terminal?.close();
    await scratch.remove();
  });

  /** With no agent on the PATH. */
  const options = () => ({ cwd: scratch.folder, env: { ...homeAt(scratch.home), PATH: scratch.folder } });
  const read = (name: string) => readFileSync(join(scratch.home, name), 'utf8');
  const inForce = () => preferenceWithoutWindow('withoutWindow', scratch.state);
  function connect(args: string, cli = CLI) {
    const words = [cli, 'connect', ...args.split(' ').filter(Boolean)];
    const { status, stdout, stderr } = spawnSync(process.execPath, words, { ...options(), encoding: 'utf8' });
    return { status, stdout: stdout.replace(/\s+/g, ' '), stderr };
  }
  const open = async (...args: string[]) =>
    (terminal = await Terminal.open([process.execPath, CLI, 'connect', ...args], options()));
  function assertUntouched() {
    assert.deepEqual(
      [readdirSync(scratch.home), read('.claude/settings.json')],
      [['.claude'], '{ "model": "opus" }\n'],
    );
  }

  it('connects those that are installed, and the hook then gates with the package alone', async () => {
    mkdirSync(join(scratch.home, '.codex'));
    const { status, stdout } = connect('--yes');
    assert.equal(status, 0);
    assert.match(stdout, /~\/.claude\/settings.json - ~\/.codex\/hooks.json .* Connected Claude Code and Codex\./);
    assert.match(stdout, /restart.*\/hooks.*countersign init.*countersign watch.*--without-window policy/);
    assert.deepEqual(readdirSync(scratch.home).sort(), ['.claude', '.codex', '.countersign']);
    assert.equal(inForce(), 'limits');
    assertMode(scratch.state, 0o700);
    assert.equal(decisionOf(await scratch.hook(scratch.bash('cat .env')).ended), 'deny');
  });

  it("connects VS Code's agent too where there is an extension", () => {
    writeFiles(scratch.root, { 'extension/dist/hook.js': ';' });
    writeLauncher(scratch.home, { runtime: process.execPath, extension: join(scratch.root, 'extension') });
    assert.match(connect('--yes').stdout, /Connected VS Code's agent, Copilot CLI and Claude Code\./);
    assert.equal(installationsOf(scratch.home).length, 2);
  });

  it("repairs the launcher, and keeps each entry and the person's choice for the editor as they are", () => {
    connect('codex --yes');
    changeConnections(scratch.home, () => ({ outside: 'limits' }));
    const before = [read('.codex/hooks.json'), read(`.countersign/${LAUNCHER}`)];
    rmSync(launcherFile(scratch.home));
    assert.equal(connect('codex codex --yes').status, 0);
    assert.deepEqual([read('.codex/hooks.json'), read(`.countersign/${LAUNCHER}`)], before);
    assert.equal(readConnections(scratch.home).outside, 'limits');
  });

  for (const [args, cause] of Object.entries({
    '': /has no terminal.*--yes/,
    '--without-window policy': /has no terminal/,
    'clod --yes': /"clod" is not an agent/,
    '--yes --without-window all': /takes "policy" or "limits"/,
    '--yes --force': /Unknown option '--force'\. See countersign connect --help\.$/m,
  })) {
    it(`exits 2 and changes nothing for "${args}"`, () => {
      const { status, stderr } = connect(args);
      assert.equal(status, 2);
      assert.match(stderr, cause);
      assertUntouched();
    });
  }

  it('exits 1 if no agent is found', () => {
    rmSync(join(scratch.home, '.claude'), { recursive: true });
    const { status, stderr } = connect('--yes');
    assert.deepEqual([status, readdirSync(scratch.home)], [1, []]);
    assert.match(stderr, /No agent was found/);
  });

  it('exits 1 for a broken file, leaves it, and connects the others', () => {
    writeFiles(scratch.home, { '.gemini/settings.json': '{\n oops' });
    const { status, stdout, stderr } = connect('--yes');
    assert.deepEqual([status, read('.gemini/settings.json')], [1, '{\n oops']);
    assert.match(stderr, /settings.json was left as it is: line 2 is broken/);
    assert.match(stdout, /Connected Claude Code\./);
  });

  it('adds no hook if the launcher cannot be written', () => {
    mkdirSync(launcherFile(scratch.home), { recursive: true });
    const { status, stderr } = connect('--yes');
    assert.deepEqual([status, read('.claude/settings.json')], [1, '{ "model": "opus" }\n']);
    assert.match(stderr, new RegExp(`${LAUNCHER} cannot be written`));
  });

  it('writes withoutWindow, and keeps the rest of the file', () => {
    const text = (value: string) =>
      `\uFEFF{\r\n  // Mine\r\n  "countersign.stepLimit": 5,\r\n  "countersign.withoutWindow": "${value}"\r\n}\r\n`;
    writeFiles(scratch.state, { 'settings.json': '\uFEFF{\r\n  // Mine\r\n  "countersign.stepLimit": 5\r\n}\r\n' });
    for (const value of ['policy', 'limits']) {
      const { status, stdout } = connect(`--yes --without-window ${value}`);
      assert.deepEqual([status, read('.countersign/settings.json'), inForce()], [0, text(value), value]);
      assert.doesNotMatch(stdout, /For the whole policy/);
    }
  });

  it('exits 1 and leaves its own settings if they are broken', () => {
    writeFiles(scratch.state, { 'settings.json': '{\n\n oops' });
    const { status, stderr } = connect('--yes --without-window policy');
    assert.deepEqual([status, read('.countersign/settings.json')], [1, '{\n\n oops']);
    assert.match(stderr, /Line 3 of .* must be fixed first/);
  });

  it('exits 1 and leaves its own settings if they are a link that leads nowhere', () => {
    const file = join(scratch.state, 'settings.json');
    mkdirSync(scratch.state);
    symlinkSync('../dotfiles/countersign.json', file);
    const { status, stderr } = connect('--yes --without-window policy');
    assert.deepEqual([status, readlinkSync(file)], [1, '../dotfiles/countersign.json']);
    assert.match(stderr, /cannot be written: it is a link to a file that does not exist/);
  });

  it('keeps the whole policy in force if the settings break before the first call', () => {
    connect('--yes --without-window policy');
    writeFiles(scratch.state, {
      'settings.json': '{ "countersign.withoutWindow": "policy" "countersign.sandbox": true }',
    });
    assert.equal(inForce(), 'policy');
  });

  it("says when the editor's own setting overrides it", async () => {
    const window = await scratch.openWindow({ settings: { withoutWindow: 'limits' } });
    await window.runtime.policies.consentStore.saved();
    assert.match(connect('--yes --without-window policy').stdout, /editor's user settings set .* "limits", which wins/);
  });

  it("warns that npx's cache does not last", () => {
    const dist = join(scratch.home, '.npm/_npx/1f/node_modules/countersign/dist');
    cpSync(join(INSTALLATION.extension, 'dist'), dist, { recursive: true });
    assert.match(connect('--yes', join(dist, 'cli.js')).stdout, /cache. Once that is cleared, calls are denied/);
  });

  describe('in a terminal', () => {
    for (const [name, keys] of Object.entries({ Enter: KEYS.enter, no: 'n\r', 'Ctrl+C': KEYS.ctrlC })) {
      it(`changes nothing after ${name}`, async () => {
        const screen = await open('--without-window', 'policy');
        await screen.shows('~/.claude/settings.json', 'Connect Claude Code? [y/N]');
        screen.type(keys);
        assert.equal(await screen.exited, 1);
        assertUntouched();
      });
    }

    for (const [answer, value] of Object.entries({ y: 'policy', n: 'limits' })) {
      it(`offers the whole policy, and "${answer}" leaves "${value}" in force`, async () => {
        const screen = await open();
        await screen.shows('Connect Claude Code?');
        screen.type('y\r');
        await screen.shows(/\n\nWith no editor.*\n.*\nApply the whole policy/);
        screen.type(`${answer}\r`);
        assert.deepEqual([await screen.exited, inForce()], [0, value]);
        assert.equal(existsSync(join(scratch.state, 'settings.json')), answer === 'y');
        for (const line of screen.text.split('\n')) assert.ok(line.length <= 80, line);
      });
    }

    it('does not offer it again', async () => {
      connect('--yes --without-window policy');
      const screen = await open();
      await screen.shows('Connect Claude Code?');
      screen.type('y\r');
      assert.equal(await screen.exited, 0);
      assert.doesNotMatch(screen.text, /whole policy/);
    });
  });
});
