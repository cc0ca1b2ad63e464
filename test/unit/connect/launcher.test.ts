import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hookCommand } from '../../../src/connect/hook-command';
import { machineName } from '../../../src/connect/installations';
import {
  installationsOf,
  launcherFault,
  launcherFile,
  launcherWorks,
  writeLauncher,
} from '../../../src/connect/launcher';
import { writeFiles } from '../../rig/files';
import { until } from '../../rig/wait';
import { CONSTRAINED, powerShell, QUIET_POWERSHELL, withPlainErrors } from '../../support/powershell';
import { assertRefused, decisionOf, SILENT } from '../../support/replies';
import { INSTALLATION, Scratch } from '../../support/window';

const VARIANTS = [
  { dialect: 'sh', name: 'sh', prefix: '' },
  { dialect: 'ps1', name: 'Windows, under PowerShell 7', prefix: '' },
  { dialect: 'ps1', name: 'Windows, in Constrained Language Mode', prefix: CONSTRAINED },
] as const;

for (const { dialect, name, prefix } of VARIANTS) {
  describe(`the hook command for ${name}`, () => {
    let shell: string[];
    let scratch: Scratch;
    let runtime: string;
    let extension: string;

    before(async function () {
      this.timeout(600_000);
      shell = dialect === 'sh' ? ['/bin/sh', '-c'] : await powerShell();
    });
    beforeEach(() => {
      scratch = new Scratch(`Jo's ’home’ "[1]" $(x) \`y\` é`);
      runtime = join(scratch.home, 'the editor');
      extension = join(scratch.home, 'extensions', 'countersign.countersign-0.1.0');
      symlinkSync(process.execPath, runtime);
      mkdirSync(join(extension, 'dist'), { recursive: true });
      for (const name of ['dist/hook.js', 'dist/hook-alone.js']) {
        cpSync(join(INSTALLATION.extension, name), join(extension, name));
      }
      rmSync(launcherFile(scratch.home));
      writeLauncher(scratch.home, { runtime, extension }, dialect);
    });
    afterEach(() => scratch.remove());

    function start(payload: unknown, event = 'PreToolUse', env = {}) {
      const command = [...shell, prefix + hookCommand(dialect, 'claude', event)];
      const hook = scratch.hook(payload, { command, env: { ...QUIET_POWERSHELL, ...env } });
      return { ...hook, ended: hook.ended.then(withPlainErrors) };
    }
    const readSecret = (env = {}) =>
      start(scratch.bash('', { tool_name: 'Read', tool_input: { file_path: '.env' } }), undefined, env).ended;

    it('carries text unchanged to a card and back', async () => {
      const window = await scratch.openWindow();
      const hook = start(scratch.bash('echo "né 漢 🙂"'));
      const { action } = await window.answer({ decision: 'deny', note: 'Não 漢 🙂' });
      assert.equal(action.kind === 'command' && action.command, 'echo "né 漢 🙂"');
      assert.equal(decisionOf(await hook.ended), 'deny');
      assert.match((await hook.ended).stdout, /Não 漢 🙂/);
    });

    it("hands on the hook's own denial", async () => {
      assertRefused(await start('{').ended, /garbled payload\.\n$/);
    });

    it('takes the card away when the shell is killed', async () => {
      const window = await scratch.openWindow();
      const hook = start(scratch.bash('make'));
      await window.card();
      hook.process.kill('SIGKILL');
      await until('the card to go', () => window.gate.cards().length === 0);
    });

    it('denies when the runtime is missing, says how to disconnect, and that works', async () => {
      rmSync(runtime);
      const ended = await readSecret();
      assertRefused(ended, /has moved or is gone.*"countersign disconnect" or delete /);
      assert.deepEqual(await start({}, 'Stop').ended, SILENT);
      rmSync(ended.stderr.split(' or delete ')[1].trim());
      assert.deepEqual(await readSecret(), SILENT);
    });

    it('gives Copilot, which shows no stderr, the cause as a denial', async () => {
      const reason = async () => {
        const command = [...shell, prefix + hookCommand(dialect, 'copilot', 'preToolUse')];
        const ended = await scratch.hook('', { command, env: QUIET_POWERSHELL }).ended;
        const { permissionDecision, permissionDecisionReason } = JSON.parse(ended.stdout);
        assert.deepEqual([ended.status, permissionDecision], [2, 'deny']);
        return permissionDecisionReason;
      };
      assert.match(await reason(), /an empty payload/);
      rmSync(runtime);
      assert.ok((await reason()).endsWith(`or delete ${launcherFile(scratch.home, dialect)}`));
    });

    it('denies when the hook crashes', async () => {
      rmSync(join(extension, 'dist/hook-alone.js'));
      assertRefused(await readSecret(), /hook failed with status 1.*countersign disconnect/);
      assert.doesNotMatch((await readSecret()).stderr, /^\s+at /m);
    });

    it('denies when the hook is an empty file', async () => {
      writeFileSync(join(extension, 'dist/hook.js'), '');
      assertRefused(await readSecret(), /is an empty file/);
    });

    it('is known to be damaged wherever it is cut off or changed, and is then written again', () => {
      const file = launcherFile(scratch.home, dialect);
      const whole = readFileSync(file, 'utf8');
      const lines = whole.split(/(?<=\n)/);
      for (const index of lines.keys()) {
        const [before, after] = [lines.slice(0, index).join(''), lines.slice(index + 1).join('')];
        for (const text of [before, before + after, `${before}exit 0\n${lines[index]}${after}`]) {
          writeFileSync(file, text);
          assert.equal(launcherFault(scratch.home, dialect), text ? 'is damaged' : 'is empty', text);
        }
      }
      writeLauncher(scratch.home, { runtime, extension }, dialect);
      assert.equal(launcherFault(scratch.home, dialect), undefined);
    });

    /** The text that release 0.1.0 wrote, with this test's paths. */
    function writeOldLauncher() {
      const root = join(scratch.root, 'old');
      const old = { runtime: process.execPath, extension: join(root, 'countersign-0.1.0') };
      cpSync(extension, old.extension, { recursive: true });
      writeFiles(old.extension, { 'package.json': { version: '9.0.0' } });
      const text = readFileSync(join(__dirname, `../../fixtures/connect/launcher-1-${dialect}.txt`), 'utf8');
      const here = text.replaceAll('/extensions', root).replaceAll('/editor/node', old.runtime);
      writeFileSync(launcherFile(scratch.home, dialect), here);
      return old;
    }

    it("runs today's hook as release 0.1.0 wrote it, and counts as whole", async function () {
      // That launcher needs .NET, as does that release's entry.
      if (prefix) this.skip();
      writeOldLauncher();
      assert.equal(launcherFault(scratch.home, dialect), undefined);
      assert.equal(decisionOf(await readSecret()), 'deny');
    });

    describe('with several installations', () => {
      /** Its hook says which one it is. */
      function install(name: string, version: string, more = {}) {
        const folder = join(scratch.home, name);
        writeFiles(folder, { 'package.json': { version }, 'dist/hook.js': `console.log('${version}')` });
        const installation = { runtime: process.execPath, extension: folder, ...more };
        writeLauncher(scratch.home, installation, dialect);
        return installation;
      }
      const ran = async () => (await readSecret()).stdout.trim();
      const remove = ({ extension }: { extension: string }) => rmSync(extension, { recursive: true });
      beforeEach(() => remove({ extension }));

      it('runs the newest whichever wrote last, and the other once that is gone', async () => {
        const newer = install('package', '0.10.0', { isPackage: true });
        const older = install('extension', '0.9.0');
        assert.equal(await ran(), '0.10.0');
        remove(newer);
        assert.deepEqual([await ran(), launcherFault(scratch.home, dialect)], ['0.9.0', undefined]);
        writeLauncher(scratch.home, older, dialect);
        assert.doesNotMatch(readFileSync(launcherFile(scratch.home, dialect), 'utf8'), /0\.10\.0/);
      });

      it("runs the other when the newest one's runtime is gone, or its hook is empty", async () => {
        install('package', '0.2.0', { isPackage: true });
        const empty = install('empty', '0.3.0');
        install('extension', '0.4.0', { runtime });
        rmSync(runtime);
        writeFileSync(join(empty.extension, 'dist/hook.js'), '');
        assert.equal(await ran(), '0.2.0');
      });

      it('stays the same however often each writes it', () => {
        const all = [install('a', '0.2.0'), install('b', '0.2.0', { isPackage: true }), install('c', '0.1.5')];
        const text = () => readFileSync(launcherFile(scratch.home, dialect), 'utf8');
        const before = text();
        for (const each of [...all, ...all]) {
          writeLauncher(scratch.home, each, dialect);
          assert.equal(text(), before);
        }
      });

      it('names an installation in the way that release 0.1.0 looks for, so that it is left alone', () => {
        const { runtime, extension } = install('package', '0.2.0', { isPackage: true });
        const header = JSON.parse(readFileSync(launcherFile(scratch.home, dialect), 'utf8').split('\n')[1].slice(1));
        assert.deepEqual([header.runtime, header.extension], [runtime, extension]);
      });

      it('denies when a package was the last one and is gone, as from the cache of npx', async () => {
        remove(install('.npm/_npx/1f/node_modules/countersign', '0.2.0', { isPackage: true }));
        assertRefused(await readSecret(), /the package that holds its hook has moved or is gone.*countersign connect/);
        assert.deepEqual(await start({}, 'Stop').ended, SILENT);
        assert.match(launcherFault(scratch.home, dialect) ?? '', /have moved or are gone/);
      });

      it('follows Node and the package to the next folder of a version manager', async () => {
        const node = join(scratch.home, 'node/v20.19.0/bin/node');
        mkdirSync(dirname(node), { recursive: true });
        symlinkSync(process.execPath, node);
        install('node/v20.19.0/lib/node_modules/countersign', '0.2.0', { runtime: node, isPackage: true });
        renameSync(join(scratch.home, 'node/v20.19.0'), join(scratch.home, 'node/v22.1.0'));
        assert.equal(await ran(), '0.2.0');
        assert.equal(installationsOf(scratch.home, dialect)[0].runtime, node.replace('20.19.0', '22.1.0'));
      });

      it('keeps the installation of a launcher of 0.1.0, as the oldest', async () => {
        cpSync(join(INSTALLATION.extension, 'dist'), join(extension, 'dist'), { recursive: true });
        writeOldLauncher();
        const added = install('package', '0.1.0', { isPackage: true });
        assert.equal(await ran(), '0.1.0');
        remove(added);
        assert.equal(decisionOf(await readSecret()), 'deny');
      });
    });

    it("is not changed by the agent's NODE_OPTIONS", async () => {
      assert.equal(decisionOf(await readSecret({ NODE_OPTIONS: '--require ./missing.js' })), 'deny');
    });

    it('follows an update of the extension, and replies nothing once it is uninstalled', async () => {
      const updated = extension.replace('0.1.0', '0.2.0');
      renameSync(extension, updated);
      assert.equal(decisionOf(await readSecret()), 'deny');
      rmSync(updated, { recursive: true });
      assert.deepEqual(await readSecret(), SILENT);
    });

    if (dialect === 'ps1') {
      it('denies a call when it is empty or cut off, and lets other events pass', async () => {
        const file = launcherFile(scratch.home, dialect);
        const whole = readFileSync(file, 'utf8');
        // It ends in a comment, after a whole statement, and inside a block.
        for (const end of [0, 20, whole.lastIndexOf('try {'), whole.length - 2]) {
          writeFileSync(file, whole.slice(0, end));
          const [{ status, stderr }, atStop] = await Promise.all([readSecret(), start({}, 'Stop').ended]);
          assert.deepEqual([end, status, atStop], [end, 2, SILENT]);
          assert.match(stderr, /its launcher is damaged/);
        }
      });
      return;
    }

    it('goes on to the hook when the shortcut is damaged', async () => {
      const whole = readFileSync(join(INSTALLATION.extension, 'dist/shortcut.pl'));
      // A power cut can leave a file of null bytes.
      for (const damaged of [Buffer.alloc(whole.length), whole.subarray(0, -2)]) {
        writeFileSync(join(extension, 'dist/shortcut.pl'), damaged);
        assert.equal(decisionOf(await readSecret()), 'deny');
      }
    });

    it('denies a call when it is cut off past its first line, and lets other events pass', () => {
      const file = launcherFile(scratch.home);
      const whole = readFileSync(file, 'utf8');
      for (let end = whole.indexOf('\n'); end < whole.length - 1; end += 37) {
        writeFileSync(file, whole.slice(0, end));
        for (const sh of ['/bin/sh', '/bin/bash']) {
          const run = (event: string) => spawnSync(sh, [file, 'claude', event], { env: scratch.env, encoding: 'utf8' });
          const { status, stderr } = run('PreToolUse');
          assert.deepEqual([status, run('Stop').status], [2, 0], `${sh} at ${end}`);
          assert.match(stderr, /its launcher is damaged/);
        }
      }
    });

    it('does nothing under a HOME that has no launcher', async () => {
      assert.deepEqual(await readSecret({ HOME: scratch.folder }), SILENT);
    });

    it('works again when the updated editor has rewritten it', async () => {
      assert.equal(launcherWorks(scratch.home), true);
      renameSync(runtime, `${runtime} 2`);
      assert.equal(launcherWorks(scratch.home), false);
      writeLauncher(scratch.home, { runtime: `${runtime} 2`, extension });
      assert.equal(decisionOf(await readSecret()), 'deny');
    });

    it('does nothing in a home folder that is mounted on a machine without the editor', async () => {
      const file = launcherFile(scratch.home);
      writeFileSync(file, readFileSync(file, 'utf8').replace(`start '${machineName()}'`, `start 'another-machine'`));
      assert.equal(decisionOf(await readSecret()), 'deny');
      rmSync(runtime);
      assert.deepEqual(await readSecret(), SILENT);
    });

    it('still denies on a Mac whose host name has changed, when the runtime is gone', async () => {
      const platform = Object.getOwnPropertyDescriptor(process, 'platform')!;
      Object.defineProperty(process, 'platform', { value: 'darwin' });
      try {
        writeLauncher(scratch.home, { runtime, extension });
      } finally {
        Object.defineProperty(process, 'platform', platform);
      }
      rmSync(runtime);
      const bin = join(scratch.root, 'bin');
      mkdirSync(bin);
      const on = (system: string) => {
        const uname = `#!/bin/sh\nif [ "$1" = -s ]; then echo ${system}; else echo renamed.local; fi\n`;
        writeFileSync(join(bin, 'uname'), uname, { mode: 0o755 });
        return readSecret({ PATH: bin });
      };
      assertRefused(await on('Darwin'), /has moved or is gone/);
      assert.deepEqual(await on('Linux'), SILENT);
    });

    for (const [editor, unseen] of [
      ['a closed AppImage', '/tmp/.mount_codeAb12Cd/usr/share/code/code'],
      ['a Flatpak', '/app/extra/no-editor/code'],
    ]) {
      it(`runs on the system's Node in place of the runtime of ${editor}`, async function () {
        if (!['/usr/local/bin/node', '/usr/bin/node'].some(existsSync)) this.skip();
        writeLauncher(scratch.home, { runtime: unseen, extension });
        assert.equal(decisionOf(await readSecret()), 'deny');
        assert.equal(launcherFault(scratch.home), undefined);
      });
    }

    it('keeps an installation that an editor in a Flatpak cannot see', () => {
      renameSync(runtime, `${runtime} unseen`);
      writeLauncher(scratch.home, { runtime: '/app/extra/no-editor/code', extension: join(scratch.home, 'other') });
      renameSync(`${runtime} unseen`, runtime);
      assert.equal(installationsOf(scratch.home)[0]?.runtime, runtime);
    });

    it('runs nothing that a path holds, even after a line break', async () => {
      const odd = join(scratch.root, `a\ntouch ran\n'$(touch ran)'`);
      renameSync(extension, odd);
      writeLauncher(scratch.home, { runtime, extension: odd });
      assert.equal(decisionOf(await readSecret()), 'deny');
      assert.equal(existsSync(join(scratch.root, 'ran')), false);
    });
  });
}
