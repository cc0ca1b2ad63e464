// The built command line and hook, with a scratch folder mounted at the real path of the organisation's policy.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { EMPTY_REPLY } from '../../src/bridge/message';
import { register } from '../../src/bridge/registry';
import { encodeReply } from '../../src/bridge/wire';
import { hookCommand } from '../../src/connect/hook-command';
import { CHECKOUT, writeFiles } from '../rig/files';
import { endBackground, logEntries } from '../support/background';
import { withEtc } from '../support/etc';
import { Scratch } from '../support/window';

describe('/etc/countersign/policy.json', () => {
  let scratch: Scratch;
  let etc: string;
  const LOOSE = { approvalMode: 'autoAll', pathDeny: ['!**'], withoutWindow: 'limits' };
  const impose = (countersign: object) =>
    writeFiles(etc, { 'countersign/policy.json': JSON.stringify({ countersign }) });
  beforeEach(() => {
    scratch = new Scratch();
    etc = join(scratch.root, 'etc');
    mkdirSync(etc);
    const examples = [{ kind: 'command', command: 'make', expect: 'allow' }];
    writeFiles(scratch.state, { 'settings.json': JSON.stringify({ countersign: LOOSE }) });
    writeFiles(scratch.folder, {
      '.vscode/settings.json': JSON.stringify({ countersign: { approvalMode: 'autoAll', examples } }),
      'lib/data/a.txt': 'private words',
      'show.sh': 'echo started; cat lib/data/a.txt',
    });
  });
  afterEach(async () => {
    await endBackground(scratch.state);
    await scratch.remove();
  });

  function cli(...args: string[]) {
    const [program, ...rest] = [...withEtc(etc), process.execPath, join(CHECKOUT, 'dist/cli.js'), ...args];
    return spawnSync(program, rest, { cwd: scratch.folder, env: scratch.env, encoding: 'utf8' });
  }
  async function hook(line: string) {
    const command = [...withEtc(etc), '/bin/sh', '-c', hookCommand('sh', 'claude', 'PreToolUse')];
    const { stdout, stderr } = await scratch.hook(scratch.bash(line), { command }).ended;
    return stdout + stderr;
  }

  it('applies in check, run, status and the hook alone, and not in test', async () => {
    impose({ deniedCommands: ['make'], pathDeny: ['data/'] });
    const checked = cli('check', '--', 'make');
    assert.equal(checked.status, 1);
    assert.match(checked.stdout, /\/etc\/countersign\/policy.json, says so.*organisation\)/);
    assert.equal(cli('check', '--settings=.vscode/settings.json', '--read=lib/data/a.txt').status, 1);
    assert.equal(cli('run', '--', 'make').status, 125);
    const hidden = cli('run', '--', 'sh show.sh');
    assert.equal(hidden.stdout, 'started\n', hidden.stderr);
    assert.match(cli('status').stdout, /\/etc\/countersign\/policy.json \(organisation\): 2 settings in force/);
    assert.match(await hook('make'), /"deny".*organisation's policy/);
    assert.equal(await hook('ls'), '');
    assert.equal(cli('test').stdout, '1 passed, 0 failed\n');
  });

  it('confines with no window, although the user chose only the limits', async () => {
    impose({ sandbox: true });
    assert.match(await hook('touch a'), /"allow".*countersign\/confine/);
    assert.match(await hook('COUNTERSIGN_OUTSIDE=1 touch a'), /"deny".*only in the sandbox/);
    impose({ sandbox: true, deniedCommands: ['touch'] });
    assert.match(await hook('touch a'), /"deny".*denied command/);
    assert.equal((await logEntries(scratch.state)).length, 3);
  });

  it('denies everywhere but in test when it is broken', async () => {
    writeFiles(etc, { 'countersign/policy.json': '{\n\n"countersign.sandbox": yes }' });
    const line = /Line 3 of your organisation's policy/;
    assert.match(cli('check', '--read=README.md').stdout, new RegExp(`^deny.*\\n.*${line.source}`));
    assert.match(cli('run', '--', 'touch a').stderr, line);
    assert.equal(existsSync(join(scratch.folder, 'a')), false);
    assert.match(JSON.parse(cli('status', '--json').stdout).problems[0], line);
    assert.match(await hook('ls'), new RegExp(`"deny".*${line.source}`));
    assert.equal(cli('test').status, 0);
  });

  it('has a window of release 0.1.0 refuse its calls, which it does for any version but 1', async () => {
    const versions: number[] = [];
    const socket = join(scratch.root, 'old.sock');
    const server = createServer((connection) =>
      connection.once('data', (data) => {
        versions.push(JSON.parse(String(data).split('\n')[0]).version);
        connection.end(encodeReply(EMPTY_REPLY));
      }),
    ).listen(socket);
    register(scratch.state, { id: 'old', pid: process.pid, socket, folders: [scratch.folder], focusedAt: 0 });
    await hook('ls');
    impose({});
    await hook('ls');
    server.close();
    assert.deepEqual(versions, [1, 2]);
  });

  it('gets managed files only in a new folder, and connects nobody', () => {
    assert.match(cli('connect', '--managed', '.').stderr, /is not empty/);
    assert.match(cli('connect', '--managed', 'staged', 'codex').stdout, /hook.sh\n.*requirements.toml\n/);
    assert.deepEqual(readdirSync(join(scratch.folder, 'staged/etc')), ['codex', 'countersign']);
    assert.deepEqual(readdirSync(scratch.home), ['.countersign']);
  });

  it('denies when its folder cannot be opened', async function () {
    if (process.getuid!() === 0) this.skip();
    impose({});
    chmodSync(join(etc, 'countersign'), 0);
    const reply = await hook('ls').finally(() => chmodSync(join(etc, 'countersign'), 0o700));
    assert.match(reply, /"deny".*cannot be read \(EACCES\)/);
  });
});
