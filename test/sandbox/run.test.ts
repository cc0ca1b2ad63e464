import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quoteSh } from '../../src/common/text';
import { LinuxBackend } from '../../src/sandbox/linux/backend';
import { CHECKOUT } from '../rig/files';
import { useSandbox } from './harness';
import { noneLeft, processesNaming } from './processes';

const RUN = `exec ${quoteSh(process.execPath)} ${quoteSh(join(CHECKOUT, 'dist/cli.js'))} run`;
const WORKING = '#!/bin/bash\nPATH=/usr/bin:/bin exec bwrap "$@"\n';
const REFUSING = "#!/bin/sh\necho 'bwrap: No permissions to create new namespace.' >&2\nexit 1\n";

describe('countersign run', () => {
  const box = useSandbox();
  const run = (words: string, input?: string) => box.shell(`${RUN} ${words}`, input);
  const settings = (values: object) =>
    box.write({
      '../settings.json': Object.fromEntries(
        Object.entries(values).map(([name, each]) => [`countersign.${name}`, each]),
      ),
    });

  it("passes on a line's input, output and status", async () => {
    assert.deepEqual(await run(`-- 'tr a-z A-Z; echo oh >&2; exit 3'`, 'in'), {
      status: 3,
      stdout: 'IN',
      stderr: 'oh\n',
    });
  });

  it('takes several words as a program and its arguments', async () => {
    assert.equal(
      (await run(`-- printf '[%s]' 'a b' '$HOME;' '' "it's" --help`)).stdout,
      "[a b][$HOME;][][it's][--help]",
    );
  });

  it('confines, though the settings do not switch the sandbox on', async () => {
    box.write({
      '.env': 'A=1',
      'try.sh': 'cat .env; touch ~/made; touch made; mkdir .vscode; echo {} >.vscode/settings.json',
    });
    const { stdout, stderr } = await run('-- sh try.sh');
    assert.deepEqual(
      [stdout, box.read('../home/made'), box.read('made'), box.read('.vscode/settings.json')],
      ['', undefined, '', undefined],
    );
    assert.match(stderr, /Permission denied\n.*Read-only file system\n.*\.vscode.* is protected, and was moved to /);
  });

  it('reaches an allowed host, and names one that it refused', async () => {
    const [allowed, other] = [await box.serve(), await box.serve(() => assert.fail('It was reached.'))];
    settings({ allowedHosts: [`localhost:${allowed}`] });
    const get = (port: number) => `curl -sf localhost:${port}`;
    const { status, stdout, stderr } = await run(`--settings ../settings.json -- '${get(allowed)} && ${get(other)}'`);
    assert.notEqual(status, 0);
    assert.deepEqual(
      [stdout, stderr],
      ['served', `countersign: refused localhost:${other}. countersign.allowedHosts lists what may pass.\n`],
    );
  });

  const REFUSED: Record<string, [words: string, values: object, said: RegExp]> = {
    'a denied command': ['-- touch made', { deniedCommands: ['touch'] }, /Denied\. .*touch/],
    'a wrong setting': ['-- touch made', { allowedHosts: 3 }, /allowedHosts.*nothing ran/s],
    'a missing settings file': ['--settings absent.json -- touch made', {}, /absent\.json/],
    'an unknown option': ['--loud -- touch made', {}, /--loud/],
    'no command': ['--', {}, /Give a command after --/],
  };
  it('exits with 125 and the cause when it does not run the command', async () => {
    for (const [what, [words, values, said]] of Object.entries(REFUSED)) {
      settings(values);
      const { status, stdout, stderr } = await run(`--settings ../settings.json ${words}`);
      assert.deepEqual([what, status, stdout, box.read('made')], [what, 125, '', undefined]);
      assert.match(stderr, said);
    }
  });

  it('exits with 125, the cause and the fix on a machine that refuses namespaces', async () => {
    // The limit belongs to this new user namespace alone.
    const refusing = `echo 0 >/proc/sys/user/max_user_namespaces && ${RUN} -- touch made`;
    const { status, stderr } = await box.shell(`unshare --user --map-root-user sh -c ${quoteSh(refusing)}`);
    assert.deepEqual([status, box.read('made')], [125, undefined]);
    assert.match(
      stderr,
      /^countersign: This machine does not let bubblewrap start \(bwrap: .*Run `sudo sysctl -w .*\n$/,
    );
  });

  it('ends what the command leaves running', async () => {
    box.write({ 'waits.sh': 'sleep 600' });
    assert.equal((await run(`-- 'sh ${box.path('waits.sh')} &'`)).status, 0);
    await noneLeft(box.scratch.root);
  });

  it('leaves Ctrl+C to the command', async () => {
    const child = box.spawn(`${RUN} -- 'trap "exit 7" INT; echo up; while :; do sleep 0.1; done'`);
    await once(child.stdout, 'data');
    process.kill(-child.pid!, 'SIGINT');
    assert.deepEqual(await once(child, 'close'), [7, null]);
  });

  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    it(`leaves no process after ${signal}`, async () => {
      const child = box.spawn(`${RUN} -- 'echo up; sleep 600'`);
      await once(child.stdout, 'data');
      const before = processesNaming(box.scratch.root);
      child.kill(signal);
      await noneLeft(box.scratch.root, before);
    });
  }
});

describe('a window on a machine that cannot confine', () => {
  const box = useSandbox({ sandbox: false });

  const MACHINES: Record<string, [bwrap: string | undefined, problem: RegExp, fix: RegExp]> = {
    'has no bubblewrap': [undefined, /needs bubblewrap, which is not installed/, /`sudo apt install bubblewrap`/],
    'refuses namespaces': [REFUSING, /does not let bubblewrap start \(bwrap: No permissions/, /user namespaces|sysctl/],
  };
  const folder = () => box.path('../home/bin');

  function installBubblewrap(script: string | undefined, helper = join(CHECKOUT, 'dist/sandbox-helper.js')): void {
    box.outside('mkdir -p ~/bin && rm -f ~/bin/bwrap && ln -sf $(command -v nsenter bash env) ~/bin');
    if (script) writeFileSync(join(folder(), 'bwrap'), script, { mode: 0o755 });
    box.window.host.sandboxBackend = async () => new LinuxBackend(helper, box.scratch.state, [folder()]);
  }

  async function decide(command: string, fields?: object) {
    const { hookSpecificOutput } = await box.window.call(box.scratch.bash(command, fields) as never);
    return [hookSpecificOutput.permissionDecision, hookSpecificOutput.updatedInput];
  }

  it('runs nothing unconfined if bubblewrap stops working after its trial', async () => {
    installBubblewrap(WORKING);
    box.set({});
    assert.equal((await box.script('true')).status, 0);
    installBubblewrap(REFUSING);
    const { status, stderr } = await box.script('touch made');
    assert.deepEqual([status, box.read('made')], [125, undefined]);
    assert.match(stderr, /No permissions/);
    assert.deepEqual(await decide('./build.sh', { session_id: 'other' }), ['deny', undefined]);
  });

  for (const [state, files, problem] of [
    ['missing', {}, /^The sandbox's helper, .*helper\.js, is missing\.$/],
    ['cut off', { '../helper.js': 'process.on(' }, /^The sandbox's helper failed \(Unexpected end of input\)\.$/],
  ] as const) {
    it(`does not blame the machine for a helper that is ${state}`, async () => {
      box.write(files);
      installBubblewrap(WORKING, box.path('../helper.js'));
      box.set({});
      await box.window.shows('the problem', ({ sandbox }) => sandbox.status === 'unavailable');
      const view = box.window.runtime.panel.state.sandbox;
      assert.match(view.problem ?? '', problem);
      assert.equal(view.fix, 'Install Countersign again.');
    });
  }

  for (const [machine, [bwrap, problem, fix]] of Object.entries(MACHINES)) {
    it(`shows the fix and decides as with the sandbox off, until that is mended: it ${machine}`, async () => {
      installBubblewrap(bwrap);
      box.set({ allowedCommands: ['make'] });
      assert.deepEqual(await decide('make'), ['allow', undefined]);
      await box.window.shows('the problem', ({ sandbox }) => sandbox.status === 'unavailable');
      const view = box.window.runtime.panel.state.sandbox;
      assert.match(view.problem ?? '', problem);
      assert.match(view.fix ?? '', fix);
      const unlisted = decide('./build.sh');
      const { verdict } = await box.window.answer();
      assert.equal(verdict.sandboxed, undefined);
      assert.match(verdict.reasons.map(({ message }) => message).join(' '), /will not run in the sandbox/);
      assert.deepEqual(await unlisted, ['allow', undefined]);

      installBubblewrap(WORKING);
      await box.window.send({ type: 'checkSandbox' });
      await box.window.shows('the sandbox', ({ sandbox }) => sandbox.status === 'on');
      assert.deepEqual(await box.succeeding(['touch made', 'touch ~/made']), ['touch made']);
    });
  }
});
