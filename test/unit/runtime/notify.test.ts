import assert from 'node:assert/strict';
import childProcess from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Mock, mock } from 'node:test';
import { setImmediate as turn } from 'node:timers/promises';
import { runProgram, TIMEOUT_SECONDS } from '../../../src/runtime/notify/program';
import type { Summary } from '../../../src/runtime/notify/summary';
import { NOTIFY_AFTER_SECONDS } from '../../../src/settings/schema/preferences';
import { asProcess } from '../../support/cli';
import { Scratch, type TestWindow } from '../../support/window';

const realTimeout = setTimeout;

describe('notifyCommand', () => {
  let scratch: Scratch;
  let window: TestWindow;
  let told: string;

  function script(path: string, text: string): string {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `#!/bin/sh\n${text}\n`, { mode: 0o755 });
    return path;
  }
  const program = (text = `cat >> '${told}'`) => script(join(scratch.home, 'bin/tell'), text);
  const lines = () => (existsSync(told) ? readFileSync(told, 'utf8').split('\n').slice(0, -1) : []);
  const runs = () => lines().map((line): Summary => JSON.parse(line));

  beforeEach(() => {
    scratch = new Scratch();
    told = join(scratch.root, 'told');
  });
  afterEach(() => scratch.remove());

  describe('in a window', () => {
    let spawn: Mock<typeof childProcess.spawn>;
    const started = () => spawn.mock.calls.filter(({ arguments: [file] }) => file.endsWith('/tell'));
    const ended = () => started().filter(({ result }) => result!.exitCode !== null).length;
    /** Not while the program runs, which would use up its time. */
    const tick = () => ended() === started().length && mock.timers.tick(100);
    const warnings = () => window.runtime.panel.state.storageWarnings.map(({ message }) => message);
    const pass = async (seconds: number) => {
      for (let passed = 0; passed < seconds * 10; passed++) {
        mock.timers.tick(100);
        await turn();
      }
    };
    /** Real time passes, and the mocked clock stands still. */
    const until = async (isDone: () => unknown) => {
      while (!isDone()) await new Promise((done) => realTimeout(done, 5));
      await turn();
    };
    const call = (command: string, session_id = 'session') =>
      window.call({ hook_event_name: 'PreToolUse', ...scratch.bash(command, { session_id }) });
    async function raise(...commands: string[]): Promise<void> {
      const expected = window.gate.cards().length + commands.length;
      for (const command of commands) void call(command, randomUUID());
      await until(() => window.runtime.panel.state.cards.length === expected);
    }
    const passUntil = async (isDone: () => unknown) => {
      await pass(NOTIFY_AFTER_SECONDS + 1);
      await until(isDone);
    };
    async function open(notifyCommand: string[], settings = {}): Promise<void> {
      window = await scratch.openWindow({ settings: { notifyCommand, ...settings } });
      await window.call({
        hook_event_name: 'UserPromptSubmit',
        session_id: 'session',
        cwd: scratch.folder,
        prompt: 'Hi',
      });
      mock.timers.enable({ apis: ['setTimeout'] });
    }
    beforeEach(() => (spawn = mock.method(childProcess, 'spawn')));
    afterEach(() => {
      spawn.mock.restore();
      mock.timers.reset();
    });

    it('tells once of a card that has waited, with its secrets masked, and not of one that was answered', async () => {
      await open([program()]);
      await raise('npm test', 'deploy --password hunter2hunter2 \x1b[2J');
      await pass(NOTIFY_AFTER_SECONDS - 1);
      const [answered, waiting] = window.gate.cards();
      window.gate.answer(answered.id, answered.revision, { decision: 'deny' });
      await pass(2);
      await until(() => ended() > 0);
      await pass(300);
      const subject = 'deploy --password … \\u{1b}[2J';
      const since = new Date(waiting.time).toISOString();
      assert.deepEqual(runs(), [
        {
          version: 1,
          text: `Claude Code asks: ${subject}`,
          folder: scratch.folder,
          count: 1,
          items: [{ type: 'card', agent: 'Claude Code', kind: 'command', subject, since }],
        },
      ]);
    });

    it('tells of a pause', async () => {
      await open([program()], { stepLimit: 1, allowedCommands: ['ls'] });
      await call('ls');
      void call('ls -l');
      // The sessions are shown on a timer, which may have been set before the clock was mocked.
      await until(() => {
        mock.timers.tick(100);
        return window.runtime.panel.state.pauses.length > 0;
      });
      await passUntil(() => runs().length > 0);
      assert.equal(runs()[0].text, 'Claude Code is paused at its step limit');
      assert.deepEqual(
        runs()[0].items.map(({ type, subject }) => [type, subject]),
        [['pause', 'ls -l']],
      );
    });

    it('runs once for a burst, and once more for the cards that trickle in after it', async () => {
      await open([program()]);
      await raise(...Array.from({ length: 25 }, (_, index) => `make target${index}`));
      for (const late of ['make a', 'make b', 'make c']) {
        await pass(3);
        await raise(late);
      }
      await pass(NOTIFY_AFTER_SECONDS + 1 - 9);
      await until(() => ended() === 1);
      await pass(10);
      await until(() => (tick(), runs().length === 2));
      assert.deepEqual(
        runs().map(({ count, items }) => [count, items.length]),
        [
          [25, 20],
          [3, 3],
        ],
      );
      assert.match(runs()[0].text, /\(and 24 more\)$/);
    });

    it('warns once of a program that fails, and again only after the setting changes', async () => {
      await open([program(`echo '{}' >> '${told}'; exit 3`)]);
      await raise('make a');
      await passUntil(() => warnings().length > 0);
      assert.match(warnings().join('|'), /^countersign\.notifyCommand [^|]*tell ended with status 3\.$/);
      await window.send({ type: 'fix', id: 'notify' });
      await raise('make b');
      await passUntil(() => ended() === 2);
      await pass(5);
      assert.deepEqual(warnings(), []);
      window.setSettings({ notifyCommand: ['no-such-notifier'] });
      await raise('make c');
      await until(() => (mock.timers.tick(100), warnings().length > 0));
      assert.match(warnings().join('|'), /^[^|]*"no-such-notifier" is not on the PATH\.$/);
    });

    it('ends a program that hangs, and holds up no answer meanwhile', async () => {
      await open([program(`echo $$ >> '${told}'; exec sleep 600`)]);
      const reply = call('npm test');
      await until(() => window.runtime.panel.state.cards.length > 0);
      await passUntil(() => lines().length > 0);
      const [{ id, revision }] = window.gate.cards();
      await window.send({ type: 'deny', id, revision });
      assert.equal((await reply).hookSpecificOutput.permissionDecision, 'deny');
      await pass(TIMEOUT_SECONDS);
      assert.match(warnings()[0], /was ended after 20 seconds/);
      await until(() => {
        try {
          return !process.kill(Number(lines()[0]), 0);
        } catch {
          return true;
        }
      });
    });
  });

  describe('its program', () => {
    const run = (command: string[], PATH = '/usr/bin:/bin') =>
      asProcess({ cwd: scratch.folder, env: { HOME: scratch.home, PATH } }, () =>
        runProgram(command, 'x'.repeat(1_000_000), {
          home: scratch.home,
          folders: [scratch.folder],
          signal: new AbortController().signal,
        }),
      );

    it('gets its arguments with no shell, outside the workspace, and need not read its input', async () => {
      program(`printf '%s\\n' "$@" "$(pwd)" > '${told}'`);
      await run(['~/bin/tell', '$(echo a) b; c', '*']);
      assert.deepEqual(lines(), ['$(echo a) b; c', '*', '/']);
    });

    it('is not looked up in the workspace, and neither is what it starts', async () => {
      program(`echo "$PATH" > '${told}'`);
      for (const name of ['tell', 'bin/tell']) script(join(scratch.folder, name), 'exit 9');
      const own = join(scratch.home, 'bin');
      await run(['tell'], ['', '.', 'bin', join(scratch.folder, 'bin'), own].join(':'));
      assert.deepEqual(lines(), [own]);
    });

    it('is refused if it is in the workspace, however it is named', async () => {
      const inside = script(join(scratch.folder, 'tell'), `echo ran > '${told}'`);
      symlinkSync(inside, join(scratch.home, 'link'));
      await assert.rejects(run(['./tell']), /is a relative path/);
      for (const name of [inside, '~/link']) await assert.rejects(run([name]), /is in the workspace/);
      await assert.rejects(run([join(scratch.home, 'missing')]), /is missing, or is not a program/);
      assert.deepEqual(lines(), []);
    });
  });
});
