import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { bind, readRegistration, register } from '../../../src/bridge/registry';
import { newSocketPath } from '../../../src/bridge/socket-path';
import { MAX_PAYLOAD_BYTES } from '../../../src/bridge/wire';
import { hookCommand } from '../../../src/connect/hook-command';
import { launcherFile, writeLauncher } from '../../../src/connect/launcher';
import { until } from '../../rig/wait';
import { WINDOWS } from '../../support/platform';
import { assertRefused, decisionOf, SILENT } from '../../support/replies';
import { INSTALLATION, Scratch, type TestWindow, type WindowOptions } from '../../support/window';

const childOf = (pid: number | undefined) => Number(spawnSync('pgrep', ['-P', String(pid)]).stdout);
const lastChildOf = (pid: number | undefined) => (childOf(pid) ? lastChildOf(childOf(pid)) : pid);

/** A machine with no Perl takes the same path. */
function withoutShortcut({ root }: Scratch): typeof INSTALLATION {
  mkdirSync(join(root, 'plain/dist'), { recursive: true });
  symlinkSync(join(INSTALLATION.extension, 'dist/hook.js'), join(root, 'plain/dist/hook.js'));
  return { ...INSTALLATION, extension: join(root, 'plain') };
}

const noCard = (window: TestWindow) => until('the card to go', () => window.gate.cards().length === 0);

const HAS_PERL = !WINDOWS && existsSync('/usr/bin/perl');

for (const path of ['with the hook alone', ...(HAS_PERL ? ['through the shortcut'] : [])])
  describe(`faults, ${path}`, () => {
    let scratch: Scratch;
    let window: TestWindow;
    let installation: typeof INSTALLATION;
    beforeEach(async () => {
      scratch = new Scratch();
      installation = path === 'through the shortcut' || !HAS_PERL ? INSTALLATION : withoutShortcut(scratch);
      useInstallation(installation);
      window = await openForSession();
    });
    afterEach(() => scratch.remove());

    function useInstallation(only: typeof INSTALLATION): void {
      rmSync(launcherFile(scratch.home));
      writeLauncher(scratch.home, only);
    }

    /** As after a session's first event. The shortcut serves no session before that. */
    async function openForSession(options?: WindowOptions): Promise<TestWindow> {
      const opened = await scratch.openWindow(options);
      bind(scratch.state, 'session', { window: opened.id, cwd: scratch.folder });
      return opened;
    }

    /** Hooks that start after this run their timers a thousand times as fast. */
    function speedUpHooks(): void {
      const [clock, runtime] = ['clock.js', 'fast-node'].map((name) => join(scratch.root, name));
      writeFileSync(clock, 'const real = setTimeout; globalThis.setTimeout = (run, ms) => real(run, ms / 1000);');
      writeFileSync(runtime, `#!/bin/sh\nexec "${process.execPath}" --require "${clock}" "$@"`, { mode: 0o700 });
      useInstallation({ ...installation, runtime });
    }

    it('denies a payload that never ends', async () => {
      speedUpHooks();
      assertRefused(await scratch.hook(undefined).ended, /never finished/);
    });

    describe('a payload that cannot be read is denied, with no card', () => {
      const payloads: [string, string | Buffer, RegExp][] = [
        ['empty', '', /an empty payload/],
        ['cut off', '{"tool_name":"Bash","tool_input":{"command":"l', /cut-off or garbled/],
        ['not text', Buffer.from([0xff, 0xfe, 0, 1]), /cut-off or garbled/],
        ['not an object', '[]', /cut-off or garbled/],
        ['two in a row', '{}{}', /cut-off or garbled/],
        ['one byte too large', `{}${' '.repeat(MAX_PAYLOAD_BYTES - 1)}`, /16 MiB/],
        ['without a tool', '{}', /Countersign/],
      ];
      for (const [name, payload, cause] of payloads) {
        it(name, async () => {
          assertRefused(await scratch.hook(payload, { env: window.env }).ended, cause);
          assert.deepEqual(window.gate.cards(), []);
        });
      }
    });

    it('carries a payload of exactly 16 MiB, and a reply larger than a pipe holds', async () => {
      const hook = scratch.hook(JSON.stringify(scratch.bash('ls é')).padEnd(MAX_PAYLOAD_BYTES - 1));
      const command = `echo ${'é'.repeat(120_000)}`;
      await window.answer({ decision: 'allow', amendment: { command } });
      assert.equal(JSON.parse((await hook.ended).stdout).hookSpecificOutput.updatedInput.command, command);
    });

    describe('a card goes when its hook does', () => {
      for (const [which, find] of Object.entries({ 'first process': childOf, 'last process': lastChildOf })) {
        it(`its ${which} killed, which the launcher turns into a denial`, async () => {
          const hook = scratch.hook(scratch.bash('make'));
          await window.card();
          await until('the hook to wait', () =>
            readFileSync(`/proc/${lastChildOf(hook.process.pid)}/cmdline`, 'utf8').startsWith(process.execPath),
          );
          process.kill(find(hook.process.pid), 'SIGKILL');
          assertRefused(await hook.ended, /hook failed with status 137.*countersign disconnect/);
          await noCard(window);
          assert.deepEqual(
            window.records.map(({ decision, by }) => [decision, by]),
            [['deny', 'nobody']],
          );
        });
      }

      it('orphaned by Stop, which kills only the shell around it', async () => {
        const hook = scratch.hook(scratch.bash('make'));
        await window.card();
        hook.process.kill('SIGKILL');
        await noCard(window);
        assert.equal((await hook.ended).stdout, '');
      });

      it('left behind by an agent that was killed', async () => {
        const agent = ['/bin/sh', '-c', '/bin/sh -c "$1"; exit', 'agent', hookCommand('sh', 'claude', 'PreToolUse')];
        const hook = scratch.hook(scratch.bash('make'), { command: agent });
        await window.card();
        hook.process.kill('SIGKILL');
        await noCard(window);
        assert.equal((await hook.ended).stdout, '');
      });
    });

    it('asks again after a reload, and the call counts once', async () => {
      const hook = scratch.hook(scratch.bash('make'));
      const before = await window.card();
      const other = await scratch.openWindow();
      const reloaded = await window.reload();
      assert.equal((await reloaded.answer()).call.id, before.call.id);
      assert.equal(decisionOf(await hook.ended), 'allow');
      assert.deepEqual([reloaded.gate.sessions().map(({ steps }) => steps), other.gate.sessions()], [[1], []]);
      await noCard(window);
    });

    it('denies when the window errs, and says why', async () => {
      const faulty = await openForSession({ handleHook: () => Promise.reject(new Error('the disk is full')) });
      assertRefused(await scratch.hook(scratch.bash('ls'), { env: faulty.env }).ended, /the disk is full/);
      assert.equal(faulty.errors.length, 1);
    });

    it("says so when it denies inside Gemini's own sandbox", async () => {
      const options = { agent: 'gemini', event: 'BeforeTool' } as const;
      const inside = await scratch.hook('{', { ...options, env: { SANDBOX: 'sandbox-exec' } }).ended;
      assertRefused(inside, /Gemini CLI is in its own sandbox/);
      assert.doesNotMatch((await scratch.hook('{', options).ended).stderr, /sandbox/);
    });

    it('denies when the reply is garbled', async () => {
      const socket = newSocketPath(scratch.root);
      const server = createServer((each) => each.resume().end('{"stdout":"","stderr":"","status":1}\n')).listen(socket);
      register(scratch.state, {
        id: 'garbler',
        pid: process.pid,
        socket,
        folders: [scratch.folder],
        focusedAt: 9e15,
        shortcut: 1,
      });
      bind(scratch.state, 'session', { window: 'garbler', cwd: scratch.folder });
      assertRefused(await scratch.hook(scratch.bash('ls')).ended.finally(() => server.close()), /reply is garbled/);
    });

    describe('any other event ends in status 0', () => {
      const stop = () => ({ hook_event_name: 'Stop', session_id: 'session', cwd: scratch.folder });
      const event = 'Stop';

      it('with a garbled, oversized or endless payload', async () => {
        const payloads = ['{"a', ' '.repeat(MAX_PAYLOAD_BYTES + 1)];
        for (const payload of payloads) assert.deepEqual(await scratch.hook(payload, { event }).ended, SILENT);
        speedUpHooks();
        assert.deepEqual(await scratch.hook(undefined, { event }).ended, SILENT);
      });

      it('with a window that errs, never replies or is gone', async () => {
        const erring = await scratch.openWindow({ handleHook: () => Promise.reject(new Error('no')) });
        const mute = await openForSession({ handleHook: () => new Promise<never>(() => undefined) });
        window.close();
        const ended = [erring, mute, window].map(({ env }) => scratch.hook(stop(), { event, env }).ended);
        assert.deepEqual(await Promise.all(ended), [SILENT, SILENT, SILENT]);
      });

      it("and the payload's own event name beats the argument, both ways", async () => {
        const env = { COUNTERSIGN_WINDOW: 'gone' };
        const elsewhere = { cwd: scratch.home, session_id: 'new' };
        assert.deepEqual(await scratch.hook({ ...stop(), ...elsewhere }, { env }).ended, SILENT);
        assertRefused(await scratch.hook(scratch.bash('ls', elsewhere), { event, env }).ended, /reopen/);
      });
    });

    describe('the wire', () => {
      const dial = async (): Promise<Socket> => {
        const socket = connect(readRegistration(scratch.state, window.id)!.socket).setNoDelay();
        await once(socket, 'connect');
        return socket;
      };
      const replyTo = async (request: string) => {
        const socket = await dial();
        socket.write(request);
        return JSON.parse(await text(socket));
      };

      it("answers a hook of version 1 in version 1's form, however its bytes arrive", async () => {
        const socket = await dial();
        const request = readFileSync(join(__dirname, '../../fixtures/bridge/request-1.txt'));
        for (let at = 0; at < request.length; at += 7) await sleep(1, socket.write(request.subarray(at, at + 7)));
        await window.answer();
        const { stdout, ...rest } = JSON.parse(await text(socket));
        assert.deepEqual(rest, { version: 1, stderr: '', status: 0 });
        assert.match(stdout, /"allow"/);
      });

      it('refuses a newer hook, an oversized request and anything that is no request', async () => {
        const head = { version: 1, id: 'a', agent: 'claude', event: 'PreToolUse', bytes: 2 };
        assertRefused(await replyTo(`${JSON.stringify({ ...head, version: 3 })}\n{}`), /older Countersign/);
        assertRefused(await replyTo(`${JSON.stringify({ ...head, bytes: MAX_PAYLOAD_BYTES + 1 })}\n`), /16 MiB/);
        assertRefused(await replyTo(`${JSON.stringify(head)}\n[]`), /not a JSON object/);
        assertRefused(await replyTo('x'.repeat(5000)), /garbled/);
      });

      it('takes no answer to a card', async () => {
        scratch.hook(scratch.bash('make'));
        const { id, revision } = await window.card();
        assertRefused(await replyTo(`${JSON.stringify({ version: 1, type: 'allow', id, revision })}\n`), /garbled/);
        assert.equal(window.gate.cards().length, 1);
      });
    });
  });
