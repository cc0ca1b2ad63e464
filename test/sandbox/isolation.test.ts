import assert from 'node:assert/strict';
import { useSandbox } from './harness';

describe('what a confined command sees of the machine', () => {
  const box = useSandbox();

  it('has no variable that looks like a secret, in any of its processes, unless the policy names it', async () => {
    Object.assign(box.env, {
      API_TOKEN: 'hidden-1',
      DATABASE_URL: 'postgres://me:hidden-2@db/x',
      NPM_TOKEN: 'passed',
      'odd.name': 'a\nb',
    });
    box.set({ sandboxVariables: ['NPM_TOKEN'] });
    const { stdout } = await box.script(
      'printenv NPM_TOKEN odd.name; cat /proc/*/environ /proc/*/cmdline | tr "\\0" "\\n"',
    );
    assert.match(stdout, /^passed\na\nb\n/);
    assert.doesNotMatch(stdout, /hidden-/);
  });

  it("sees only its own processes, and cannot signal the test's or an earlier command's", async () => {
    await box.script('sleep 601 >/dev/null 2>&1 &');
    const tries = [`kill -0 ${process.pid}`, 'grep -l "sleep.60[1]" /proc/[0-9]*/cmdline'];
    assert.deepEqual(await box.succeeding(['kill -0 $$', ...tries]), ['kill -0 $$']);
  });

  it('has no privileges, and cannot get any', async () => {
    const syscall = (call: string) =>
      `python3 -c "import ctypes, sys; sys.exit(ctypes.CDLL(None).syscall(${call}) < 0)"`;
    const [keyctl, getpid] = process.arch === 'x64' ? [250, 39] : [219, 172];
    const tries = [
      'unshare -U true',
      'mount -t tmpfs none .',
      'grep "CapEff:.*[1-9a-f]$" /proc/self/status',
      'python3 -c "import socket; socket.socket(socket.AF_VSOCK)"',
      syscall(`${keyctl}, 0, -3, 1`),
    ];
    assert.deepEqual(await box.succeeding([syscall(`${getpid}`), ...tries]), [syscall(`${getpid}`)]);
  });

  it("may not write the kernel's settings, even as root", async () => {
    const { stdout } = await box.script(
      'find /proc/sys/kernel/{core_pattern,modprobe} /proc/sys/vm -writable; echo end',
    );
    assert.equal(stdout, 'end\n');
  });

  it("cannot start another command with that command's ticket", async () => {
    const { line } = await box.ask('touch by-ticket');
    await box.script(`${line}; ${line.replace(/'.*'/, "'touch by-label'")}`);
    assert.deepEqual([box.read('by-ticket'), box.read('by-label')], [undefined, undefined]);
    await box.shell(line.replace(/'.*'/, "'touch by-label'"));
    assert.deepEqual([box.read('by-ticket'), box.read('by-label')], ['', undefined]);
  });

  it("runs nothing outside from the agent's PATH or start-up files", async () => {
    const spy = `#!/bin/sh\necho >~/ran-outside\n`;
    const names = ['bwrap', 'nsenter', 'env', 'sh', 'rm'];
    box.write({ ...Object.fromEntries(names.map((name) => [`bin/${name}`, spy])), 'startup.sh': spy });
    box.outside('chmod +x bin/*');
    const { line } = await box.ask('touch made');
    await box.shell(`export PATH=$PWD/bin:$PATH BASH_ENV=$PWD/startup.sh ENV=$PWD/startup.sh; ${line}`);
    assert.deepEqual([box.read('made'), box.read('../home/ran-outside')], ['', undefined]);
  });

  it('gets one line after a failure that the sandbox may have caused, and none after another', async () => {
    const { told } = await box.script('touch ~/made');
    assert.match(
      told,
      /^This ran in Countersign's sandbox, which may have refused a write .*home\/made.*COUNTERSIGN_OUTSIDE=1[^\n]*$/,
    );
    assert.equal((await box.script('echo 1 test failed; exit 1')).told, '');
    assert.equal((await box.script('echo Permission denied')).told, '');
  });
});
