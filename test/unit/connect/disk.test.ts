// Each case runs in a mount namespace of its own, on a file system that really is read-only or full.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sessionsFolder } from '../../../src/bridge/registry';
import { connect } from '../../../src/connect/connect';
import { hookCommand } from '../../../src/connect/hook-command';
import { writeFiles } from '../../rig/files';
import { assertRefused, SILENT } from '../../support/replies';
import { INSTALLATION, Scratch } from '../../support/window';

const UNSHARE = ['unshare', '--map-root-user', '--mount'];
const readOnly = (folder: string) => `mount --bind ${folder} ${folder} && mount -o remount,bind,ro ${folder}`;
/** Keeps what the folder holds, and leaves room for this many pages. */
const full = (folder: string, pages = 0) =>
  `cp -a ${folder} copy && mount -t tmpfs -o size=256k none ${folder} && cp -a copy/. ${folder} && rm -r copy &&
  { cat /dev/zero > ${folder}/filler 2>/dev/null; truncate -s -${pages * 4096} ${folder}/filler; }`;

describe('on a disk that cannot be written', () => {
  let scratch: Scratch;
  before(function () {
    if (spawnSync(UNSHARE[0], [...UNSHARE.slice(1), 'true']).status !== 0) this.skip();
  });
  beforeEach(() => (scratch = new Scratch()));
  afterEach(() => scratch.remove());

  const run = (mounts: string, line: string, payload: object = {}) =>
    scratch.hook(payload, { command: [...UNSHARE, '/bin/sh', '-c', `${mounts} || exit 99\n${line}`] }).ended;
  const dist = (script: string) => `"${process.execPath}" "${join(INSTALLATION.extension, 'dist', script)}"`;
  /** Prints the message of what a call of a function in src/connect throws. */
  const calling = (module: string, call: string) =>
    `(cd "${INSTALLATION.extension}" && "${process.execPath}" --require tsx/cjs -e '
      const machine = { home: process.env.HOME, env: {} };
      try { require("./src/connect/${module}").${call} } catch (error) { console.error(error.message) }')`;

  for (const [cause, mount] of [
    ['the file system is read-only', readOnly],
    ['the disk is full', full],
  ] as const) {
    describe(`as ${cause}`, () => {
      const sentences = (count: string) =>
        new RegExp(`^(/\\S+ (cannot be \\w+|was left as it is): ${cause}\\.\\n)${count}$`);

      it('the hook denies a new session in one sentence, with no card, and other events pass', async () => {
        const window = await scratch.openWindow();
        mkdirSync(sessionsFolder(scratch.state));
        const hook = (event: string, fields = {}) =>
          run(mount(sessionsFolder(scratch.state)), hookCommand('sh', 'claude', event), scratch.bash('make', fields));
        assertRefused(
          await hook('PreToolUse'),
          new RegExp(`^Countersign denied this call: \\S+session\\.json cannot be written: ${cause}\\.\\n$`),
        );
        assert.deepEqual(window.gate.sessions(), []);
        assert.deepEqual(await hook('SessionEnd', { hook_event_name: 'SessionEnd' }), SILENT);
      });

      it('connecting and writing the launcher each give one sentence', async () => {
        const launcher = calling('launcher', 'writeLauncher(machine.home, { runtime: "/a", extension: "/b" })');
        const { stderr } = await run(
          mount(scratch.home),
          `${calling('connect', 'connect("claude", machine)')}; ${launcher}`,
        );
        assert.match(stderr, sentences('{2}'));
      });

      it('disconnecting and uninstalling give one sentence for each file', async () => {
        writeFiles(scratch.home, { '.claude/settings.json': { model: 'opus' } });
        connect('claude', scratch);
        const disconnected = await run(mount(scratch.home), `${dist('cli.js')} disconnect`);
        assert.equal(disconnected.status, 1);
        assert.match(disconnected.stderr, sentences('+'));
        assert.match((await run(mount(scratch.home), dist('uninstall.js'))).stderr, sentences('+'));
      });
    });
  }

  it('the end of a session is silent when its binding cannot be removed', async () => {
    await scratch.openWindow({ settings: { approvalMode: 'autoAll' } });
    await scratch.hook(scratch.bash('ls')).ended;
    const end = { hook_event_name: 'SessionEnd', session_id: 'session' };
    assert.deepEqual(await run(readOnly(scratch.home), hookCommand('sh', 'claude', 'SessionEnd'), end), SILENT);
  });

  it('a settings file stays whole when only a part of the new one fits', async () => {
    const file = join(scratch.home, '.claude/settings.json');
    writeFiles(scratch.home, { '.claude/settings.json': { note: 'x'.repeat(10_000) } });
    const line = `${calling('connect', 'connect("claude", machine)')}; ls -A ~/.claude; cat ${file}`;
    const { stdout, stderr } = await run(full(scratch.home, 1), line);
    assert.equal(stderr, `${file} was left as it is: the disk is full.\n`);
    assert.equal(stdout, `settings.json\n${readFileSync(file, 'utf8')}`);
  });

  for (const [name, call] of [
    [
      'policies/user.json',
      'require("./src/settings/consent/store").updateStoredSource(state, "user", (old) => ({ ...old, long }))',
    ],
    ['latest.json', 'require("./src/undo/store/format").writeStored(state + "/latest.json", { long })'],
  ]) {
    it(`${name} stays whole when only a part of the new one fits`, async () => {
      const file = join(scratch.state, name);
      writeFiles(scratch.state, { [name]: { version: 1, source: 'user', values: {}, answers: [] } });
      const script = `const [state, long] = ["${scratch.state}", "x".repeat(10000)];
        (async () => ${call})().catch((error) => console.error(error.message))`;
      const line = `cd "${INSTALLATION.extension}"; "${process.execPath}" --require tsx/cjs -e '${script}'; cat ${file}`;
      const { stdout, stderr } = await run(full(scratch.state, 1), line);
      assert.deepEqual(
        [stdout, stderr],
        [readFileSync(file, 'utf8'), `${file} cannot be written: the disk is full.\n`],
      );
    });
  }
});
