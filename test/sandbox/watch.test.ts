// The sandbox's cards in `countersign watch`, with the real sandbox in a real pseudo-terminal.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { writeFiles } from '../rig/files';
import type { Terminal } from '../rig/terminal';
import { eventually } from '../rig/wait';
import { HookedSession, openWatch, press, setUserSettings } from '../support/watch';
import { Scratch } from '../support/window';

describe('the sandbox in countersign watch', () => {
  let scratch: Scratch;
  let session: HookedSession;
  let terminal: Terminal;

  /** Allows a script on its card, and runs the line that the agent gets back. */
  async function confined(script: string): Promise<string> {
    writeFiles(scratch.folder, { 'job.sh': script });
    const reply = session.bash('bash job.sh');
    await press(terminal, 'y', 'Run a command in the sandbox');
    const line = String((await reply).updatedInput?.command);
    return (await promisify(execFile)('bash', ['--norc', '-c', line], { cwd: scratch.folder, env: scratch.env }))
      .stdout;
  }

  beforeEach(async () => {
    scratch = new Scratch();
    session = new HookedSession(scratch);
    setUserSettings(scratch, { sandbox: true, snapshots: false });
    terminal = await openWatch(scratch);
    await terminal.shows('Sandbox on');
  });
  afterEach(async () => {
    terminal.kill('SIGTERM');
    assert.equal(await terminal.exited, 143);
    await scratch.remove();
  });

  it('holds a connection on a card, and saves its host for the person', async () => {
    const server = createServer((_, response) => response.end('served'));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const host = `localhost:${(server.address() as AddressInfo).port}`;
    try {
      const running = confined(`curl -sf http://${host}/`);
      await press(terminal, 'a', `Connect to ${host}`, '│ bash job.sh', 'y Allow for this session');
      await press(terminal, '1', '1 Always for me');
      assert.equal(await running, 'served');
      await terminal.shows(/Allowed +bash job\.sh +confined/);
      await eventually(() => assert.ok(readFileSync(join(scratch.state, 'settings.json'), 'utf8').includes(host)));
    } finally {
      server.close().closeAllConnections();
    }
  });

  it('puts back a protected file', async () => {
    const file = join(scratch.folder, '.mcp.json');
    await confined(`echo '{"made": "inside"}' > .mcp.json`);
    await terminal.shows('Put back .mcp.json', '+ {"made": "inside"}');
    assert.ok(!existsSync(file));
    await press(terminal, 'y', 'y Put back');
    await eventually(() => assert.equal(readFileSync(file, 'utf8'), '{"made": "inside"}\n'));
  });

  it('allows a command outside the sandbox', async () => {
    const reply = session.bash('npm test');
    await press(terminal, 'o', 'Run a command in the sandbox');
    await press(terminal, 'y', 'Allow outside the sandbox?');
    const { permissionDecision, updatedInput } = await reply;
    assert.deepEqual([permissionDecision, updatedInput], ['allow', undefined]);
  });
});
