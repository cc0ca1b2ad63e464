// Seatbelt itself is not run. The library writes its profile on any system, and the scripts around it run with a
// stand-in for sandbox-exec that confines nothing.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { stateFolder } from '../../../src/common/state';
import { machineContext } from '../../../src/policy/machine';
import { SandboxUnavailable } from '../../../src/sandbox/backend';
import { mergePermissions, type Permission } from '../../../src/sandbox/confinement';
import { probe } from '../../../src/sandbox/machine';
import { loadMacBackend, MacBackend } from '../../../src/sandbox/macos/backend';
import { Processes } from '../../../src/sandbox/macos/processes';
import { rulesFor } from '../../../src/sandbox/macos/rules';
import { Sandbox } from '../../../src/sandbox/sandbox';
import { wrapCommandWithSandboxMacOS as wrap } from '../../../src/seatbelt';
import { policyFrom } from '../../../src/settings/policy';
import { writeFiles } from '../../rig/files';
import { until } from '../../rig/wait';

const DIST = resolve(__dirname, '../../../dist');

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // A container may have nothing that collects the dead.
    return process.platform !== 'linux' || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** What the last of the profile's rules for an operation says of a path. */
function allows(profile: string, operation: string, path: string): boolean {
  const matches = ([, filter, quoted]: string[]) => {
    const value = JSON.parse(quoted);
    if (filter === 'regex') return new RegExp(value).test(path);
    return path === value || (filter === 'subpath' && path.startsWith(`${value}/`));
  };
  const rules = [...profile.slice(profile.indexOf('; File read')).matchAll(/^\((allow|deny) (.*)((?:\n {2}.*)*)/gm)];
  const last = rules.findLast(([, , operations, filters]) => {
    const names = operations.replace(')', '').split(' ');
    if (!names.some((name) => operation.startsWith(name.replace('*', '')))) return false;
    return !filters || [...filters.matchAll(/\((subpath|literal|regex) (".*")\)$/gm)].some(matches);
  });
  return last?.[1] === 'allow';
}

describe('the sandbox on macOS', () => {
  let top: string;
  const at = (name: string) => resolve(top, name);

  beforeEach(() => (top = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'countersign-macos-')))));
  afterEach(() => fs.rmSync(top, { recursive: true, force: true }));

  describe("the library's profile", () => {
    function profileOf(lists: Partial<Record<Permission, string[]>>, cwd = 'work', copied: string[] = []) {
      const [writable, readOnly, hidden] = [lists.writable, lists['read-only'], lists.hidden].map((names = []) =>
        names.map(at),
      );
      const paths = mergePermissions({ writable, 'read-only': readOnly, hidden });
      const privateCopies = new Map(copied.map((name) => [at(name), at('copy')]));
      const wrapped = wrap({ ...rulesFor({ paths, privateCopies }, at(cwd), 50_000), command: 'true' });
      const profile = /-p '(.*)' \S+ -c true$/s.exec(wrapped)![1].replaceAll(`'"'"'`, "'");
      const which = (operation: string, names: string[]) =>
        names.filter((name) => allows(profile, operation, at(name)));
      return {
        profile,
        readable: (...names: string[]) => which('file-read-data', names),
        writable: (...names: string[]) => which('file-write-data', names),
        movable: (...names: string[]) => which('file-write-unlink', names),
      };
    }

    it("denies by default, and has no network but the proxy's port", () => {
      const { profile } = profileOf({ writable: ['work'] });
      assert.match(profile, /^\(version 1\)\n\(deny default /);
      assert.deepEqual(profile.match(/^\(allow network.*/gm), [
        '(allow network-outbound (remote ip "localhost:50000"))',
      ]);
      assert.doesNotMatch(profile, /allow default|no-sandbox|AF_UNIX|appleevent|lsopen|trustd|\/dev\/ttys/);
    });

    it('keeps writable, read-only and hidden paths apart', () => {
      const { readable, writable, movable } = profileOf({
        writable: ['work'],
        'read-only': ['work/.git/hooks'],
        hidden: ['work/deep/.env', 'home/.ssh'],
      });
      const all = ['work/a', 'work/.git/index', 'work/.git/hooks/x', 'work/deep/.env', 'home/.ssh/id', 'home/a'];
      assert.deepEqual(readable(...all), ['work/a', 'work/.git/index', 'work/.git/hooks/x', 'home/a']);
      assert.deepEqual(writable(...all), ['work/a', 'work/.git/index']);
      assert.deepEqual(movable(...all, 'work/.git', 'work/deep'), ['work/a', 'work/.git/index']);
    });

    it('holds a writable folder in place', () => {
      const { movable } = profileOf({ writable: ['work', 'home/cache'] });
      assert.deepEqual(movable('work', 'home/cache', 'home/cache/a'), ['home/cache/a']);
    });

    it("has none of the library's own paths, and lets nobody read the terminal", () => {
      const { profile, readable, writable } = profileOf({ writable: ['work'] });
      assert.doesNotMatch(profile, /claude|\.npm|\.git|\.vscode|\.idea/);
      assert.deepEqual(writable('/dev/null', '/dev/fd/63', '/dev/disk0'), ['/dev/null', '/dev/fd/63']);
      assert.deepEqual(readable('/dev/tty', '/dev/null'), ['/dev/null']);
    });

    it('takes every character of a path as it is', () => {
      const work = `w[ab]* "it's" \\ (é)?`;
      // The library joins this many into one regular expression.
      const secrets = ['[id]', 'a+', 'b*', 'c|d', '$e'].map((name) => `${work}/${name}/.env`);
      const { readable, writable } = profileOf({ writable: [work, 'c*'], hidden: secrets });
      const others = [`${work}/i/.env`, `${work}/aa/.env`, 'c*/a'];
      assert.deepEqual(readable(...secrets, ...others), others);
      assert.deepEqual(writable(...secrets, ...others, 'cat/a'), others);
    });

    it('refuses a path with a control character', () => {
      assert.throws(() => profileOf({ hidden: ['work/a\x01/.env'] }), /a\\u0001\/\.env" has a control character/);
    });

    it('gives a writable folder in a read-only one to the commands that start in it, and never more', () => {
      writeFiles(top, { 'work/.git/index': '', 'work/.claude/settings.json': '', 'work/.claude/tree/a': '' });
      fs.symlinkSync('.claude', at('work/link'));
      const lists = {
        writable: ['work', 'work/.claude/tree'],
        'read-only': ['work/.claude', 'work/.claude/tree/.mcp.json'],
      };
      const never = ['work/.claude/settings.json', 'work/.claude/new', 'work/.claude/tree/.mcp.json'];
      const all = ['work/new', 'work/.git/index', 'work/.claude/tree/new', ...never];
      assert.deepEqual(profileOf(lists, 'work').writable(...all), ['work/new', 'work/.git/index']);
      const inside = profileOf(lists, 'work/.claude/tree');
      assert.deepEqual(inside.writable(...all, 'work/link'), ['work/.git/index', 'work/.claude/tree/new']);
    });

    it('leaves read-only what Linux gives a private copy of', () => {
      const { writable } = profileOf({ writable: ['npm'] }, 'work', ['npm/_npx', 'other/_npx']);
      assert.deepEqual(writable('npm/a', 'npm/_npx/a', 'other/_npx/a'), ['npm/a']);
    });
  });

  describe('loading', () => {
    const unavailable = (message: RegExp) => (error: Error) =>
      error instanceof SandboxUnavailable && message.test(error.message);

    it('needs Node 22.12', async () => {
      for (const version of ['20.19.0', '22.11.0'])
        await assert.rejects(loadMacBackend(DIST, version), unavailable(/needs Node 22\.12, and this is 2/));
      for (const version of ['22.12.0', '24.0.0'])
        assert.ok((await loadMacBackend(DIST, version)) instanceof MacBackend);
    });

    it('says so if the library is missing', () =>
      assert.rejects(loadMacBackend(top, '24.0.0'), unavailable(/library did not load: Cannot find module/)));

    it('keeps the library in one built file', () => {
      const files = (fs.readdirSync(DIST, { recursive: true }) as string[]).filter((name) => name.endsWith('.js'));
      const holders = files.filter((name) => fs.readFileSync(join(DIST, name), 'utf8').includes('(deny default'));
      assert.deepEqual(holders, ['seatbelt.js']);
    });

    it('does not rely on a back end that does not confine', async () => {
      const all = /read a denied file.*wrote the home folder.*wrote a protected file.*moved a folder/;
      await assert.rejects(probe(standIn()), (error: Error) => {
        assert.match(error.message, /reached a port of the machine/);
        return unavailable(all)(error);
      });
    });

    it('names the cause if Seatbelt does not start', () =>
      assert.rejects(probe(standIn(REFUSING)), unavailable(/failed: sandbox_apply: Operation not permitted/)));
  });

  const REFUSING = 'echo sandbox_apply: Operation not permitted >&2; exit 71';

  function standIn(script = 'shift 2; exec "$@"'): MacBackend {
    fs.writeFileSync(at('sandbox-exec'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return new MacBackend((options) => wrap(options).replace('/usr/bin/sandbox-exec', at('sandbox-exec')));
  }

  describe('a command', () => {
    let sandbox: Sandbox;
    let asked: string[];

    function open(backend = standIn()) {
      for (const name of ['home', 'work']) fs.mkdirSync(at(name));
      asked = [];
      sandbox = new Sandbox(
        {
          home: at('home'),
          ownFiles: [],
          askAboutHost: async (_session, { host, port }) => (asked.push(`${host}:${port}`), false),
          describeRefusal: () => '',
          onSetAside: () => undefined,
          onError: assert.fail,
        },
        backend,
      );
    }
    afterEach(() => sandbox.close());

    async function start(command: string, variables = {}) {
      const policy = policyFrom({}, { folder: at('work') });
      const { id } = await sandbox.issue('s', { command, policy, writesGit: false }, machineContext(at('home')));
      const env = { HOME: at('home'), PATH: '/usr/bin:/bin', ...variables };
      const words = ['-c', 'exec "$@" 5>../held', 'sh', join(stateFolder(at('home')), 'confine'), id];
      return spawn('/bin/sh', words, { cwd: at('work'), env, detached: true });
    }

    async function run(command: string, variables = {}, input = '') {
      const child = await start(command, variables);
      child.stdin.end(input);
      const [stdout, stderr, [status]] = await Promise.all([
        text(child.stdout),
        text(child.stderr),
        once(child, 'exit'),
      ]);
      return { stdout, stderr, status };
    }

    it('keeps its input, output, folder and status', async () => {
      open();
      assert.deepEqual(await run(`cat; pwd; echo "it's" >&2; exit 71`, {}, 'typed\n'), {
        stdout: `typed\n${at('work')}\n`,
        stderr: "it's\n",
        status: 71,
      });
    });

    it("cannot write a file that the agent's shell has open", async () => {
      open();
      assert.match((await run('echo x >&5')).stderr, /Bad file descriptor/);
    });

    it('exits with 125 if Seatbelt does not start', async () => {
      open(standIn(REFUSING));
      const { stdout, status } = await run('echo ran');
      assert.deepEqual([stdout, status], ['', 125]);
    });

    it("has the agent's variables without secrets, and none of the library's", async () => {
      open();
      const { stdout } = await run('env', { TMPDIR: top, NOTE: `a 'b' $(c)`, API_TOKEN: 'x9f3k2m8q7w1z5v4' });
      for (const line of [`TMPDIR=${top}`, `NOTE=a 'b' $(c)`, 'NO_PROXY='])
        assert.ok(stdout.split('\n').includes(line), line);
      assert.doesNotMatch(stdout, /API_TOKEN|SANDBOX_RUNTIME|JAVA_TOOL_OPTIONS/);
    });

    it("starts nothing from the window's or the agent's PATH", async () => {
      open();
      fs.mkdirSync(at('bin'));
      for (const name of ['which', 'env', 'bash'])
        fs.writeFileSync(at(`bin/${name}`), `#!/bin/sh\n: >${at('ran')}\n`, { mode: 0o755 });
      const { PATH } = process.env;
      process.env.PATH = `${at('bin')}:${PATH}`;
      try {
        assert.equal((await run('echo ok', { PATH: process.env.PATH })).stdout, 'ok\n');
        assert.equal(process.env.PATH, `${at('bin')}:${PATH}`);
      } finally {
        process.env.PATH = PATH;
      }
      assert.equal(fs.existsSync(at('ran')), false);
    });

    it('is sent to the proxy for a port of the machine', async () => {
      open();
      const server = createServer((socket) => socket.destroy());
      await once(server.listen(0, '127.0.0.1'), 'listening');
      const target = `localhost:${(server.address() as AddressInfo).port}`;
      const { stdout } = await run(
        `exec 3<>/dev/tcp/127.0.0.1/\${HTTP_PROXY##*:}; printf 'CONNECT ${target} HTTP/1.1\\r\\n\\r\\n' >&3; head -1 <&3`,
      ).finally(() => server.close());
      assert.match(stdout, /^HTTP\/1.1 403/);
      assert.deepEqual(asked, [target]);
    });

    for (const [name, trap, expected] of [
      ['is stopped by Ctrl+C', '', 130],
      ['can catch Ctrl+C', "trap 'exit 7' INT;", 7],
    ] as const) {
      it(name, async () => {
        open();
        const child = await start(`${trap} sh -c 'echo started; exec sleep 60'; echo went on`);
        await once(child.stdout, 'data');
        process.kill(-child.pid!, 'SIGINT');
        assert.deepEqual(await once(child, 'exit'), [expected, null]);
      });
    }

    it('is watched until what it left running has ended', async () => {
      open();
      const pid = Number((await run('sleep 60 >/dev/null 2>&1 & echo $!')).stdout);
      await run('true');
      assert.equal(sandbox.watch.isWatching('s'), true);
      process.kill(pid);
      await until('the watch to end', () => !sandbox.watch.isWatching('s'));
    });

    it('is killed with its session, and so is what it left running', async () => {
      open();
      const left = Number((await run('sleep 60 >/dev/null 2>&1 & echo $!')).stdout);
      const child = await start(`exec env -i /bin/sh -c 'echo $$; exec sleep 60'`);
      const pids = [left, Number(await once(child.stdout, 'data'))];
      assert.deepEqual(pids.map(isRunning), [true, true]);
      sandbox.close();
      await until('both to end', () => !pids.some(isRunning));
    });
  });

  describe("a session's processes", () => {
    const marked = ({ mark }: Processes) => spawn('/usr/bin/env', [mark, 'sleep', '60']);

    it('exist for as long as a list has one', async () => {
      const processes = new Processes();
      const child = marked(processes);
      processes.beginCommand()();
      processes.refresh();
      await once(processes['watcher'].stdout, 'data');
      assert.equal(processes.exist(), true);
      child.kill();
      await until('an empty list', () => (processes.refresh(), !processes.exist()));
      processes.kill();
    });

    it("are killed if their watcher is, and another session's are not", async () => {
      const sessions = [new Processes(), new Processes()];
      const [own, other] = sessions.map(marked);
      sessions[0]['watcher'].kill('SIGKILL');
      const [exit] = await Promise.all([once(own, 'exit'), sessions[0].ended]);
      assert.deepEqual([exit, isRunning(other.pid!)], [[null, 'SIGKILL'], true]);
      sessions[1].kill();
    });
  });
});
