import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { quoteSh } from '../../src/common/text';
import { LinuxBackend } from '../../src/sandbox/linux/backend';
import { CHECKOUT } from '../rig/files';
import { useSandbox } from './harness';

const HELPER = join(CHECKOUT, 'dist/sandbox-helper.js');

describe('a path that goes after it was listed and before it is mounted', () => {
  const box = useSandbox({ sandbox: false });
  const servers: Server[] = [];
  afterEach(() => servers.splice(0).forEach((server) => server.close()));

  // A bubblewrap that first runs what the test has left for it, once.
  beforeEach(async () => {
    const before = quoteSh(box.path('../home/before.sh'));
    const script = `#!/bin/bash
export PATH=/usr/bin:/bin
[ -f ${before} ] && { (cd ${quoteSh(box.path('.'))} && . ${before}); rm ${before}; }
exec bwrap "$@"`;
    box.outside('mkdir ~/bin && ln -s $(command -v nsenter bash env) ~/bin');
    writeFileSync(box.path('../home/bin/bwrap'), script, { mode: 0o755 });
    box.window.host.sandboxBackend = async () => new LinuxBackend(HELPER, box.scratch.state, [box.path('../home/bin')]);
    box.set({});
    await box.script('true');
    await box.settle();
  });

  async function listen(name: string): Promise<void> {
    box.outside(`mkdir -p "$(dirname ${name})"`);
    servers.push(createServer((socket) => socket.end()).listen(box.path(name)));
    await once(servers.at(-1)!, 'listening');
  }
  const atStart = (command: string) => box.write({ '../home/before.sh': command });

  for (const alone of [true, false]) {
    for (const gone of ['../home/run/a.sock', '../temp/a.sock', '../temp', '../home/.ssh', 'sub/.env', '.mcp.json']) {
      it(`lets the command run once, with the rest hidden: ${gone}${alone ? '' : ', beside a process'}`, async () => {
        box.write({ '.env': 'A=1', 'sub/.env': 'A=1', '.mcp.json': '{}', '../home/.ssh/key': 'x' });
        for (const name of ['../home/run/a.sock', '../temp/a.sock', '../home/stays.sock']) await listen(name);
        if (!alone) await box.script('sleep 600 >/dev/null 2>&1 &');
        atStart(`rm -r ${gone}`);
        box.write({
          'try.sh': `cat; echo ran >>runs; cat .env 2>/dev/null
            node -e "net.connect('../home/stays.sock').on('connect', () => console.log('reached'))" 2>/dev/null; exit 3`,
        });
        const { status, stdout, stderr } = await box.run('bash try.sh', { input: 'in' });
        assert.deepEqual([status, stdout, stderr, box.read('runs')], [3, 'in', '', 'ran\n']);
        assert.deepEqual([box.read('../home/before.sh'), box.read(gone)], [undefined, undefined]);
      });
    }
  }

  it('does not let the command write a protected file in its place', async () => {
    box.write({ '.mcp.json': '{}' });
    atStart('rm .mcp.json');
    const { stderr } = await box.script('echo changed >.mcp.json');
    assert.match(stderr, /set aside .*\.mcp\.json/);
    assert.equal(box.read('.mcp.json'), undefined);
  });

  it('does not run a command again that itself exits as one that did not start', async () => {
    const { status, stderr } = await box.script('echo ran >>runs; exit 125');
    assert.deepEqual([status, stderr, box.read('runs')], [125, '', 'ran\n']);
  });

  it("does not run a command again when bubblewrap's report of it is lost", async () => {
    atStart('report=$(readlink /proc/self/fd/222) && rm "$report" && touch "$report"');
    const { status, stderr } = await box.script('echo ran >>runs; exit 1');
    assert.deepEqual([status, box.read('runs')], [1, 'ran\n']);
    assert.match(stderr, /did not report whether the command ran/);
  });
});

describe('a command whose mounts cannot be checked', () => {
  const box = useSandbox({ sandbox: false });

  it('does not run, and says why', async () => {
    const backend = new LinuxBackend(HELPER, box.scratch.state);
    const open = backend.open.bind(backend);
    backend.open = async (listeners) => {
      const session = await open(listeners);
      // Nothing listens on port 1 of the session's own network.
      const script = async (launch) => (await session.script(launch)).replace(/127\.0\.0\.1\/\d+/, '127.0.0.1/1');
      return { ...session, script };
    };
    box.window.host.sandboxBackend = async () => backend;
    box.set({});
    await box.script('sleep 600 >/dev/null 2>&1 &');
    const { status, stderr } = await box.script('echo ran >>runs');
    assert.deepEqual([status, box.read('runs')], [125, undefined]);
    assert.match(stderr, /^Countersign: the sandbox's helper did not answer\. Nothing ran\.\n$/);
  });
});
