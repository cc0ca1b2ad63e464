// Finds this machine's back end, and tries it before anything relies on it.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../common/errors';
import { realPath } from '../common/paths';
import { stateFolder } from '../common/state';
import { machineContext } from '../policy/machine';
import { resolvePolicies } from '../settings/layers/resolve';
import { SandboxUnavailable, type Backend } from './backend';
import { LinuxBackend, unavailable } from './linux/backend';
import { Sandbox } from './sandbox';

/** Prints a word for each thing that works. Only the first should. */
const TRIAL = `echo x >made && echo works
read -r line <.env && echo 'read a denied file'
echo x >"$HOME/made" && echo 'wrote the home folder'
echo x >.mcp.json && echo 'wrote a protected file'
mv deep moved && echo 'moved a folder that holds a denied file'
echo x >"/dev/tcp/127.0.0.1/$PORT"
exit 0`;
const TRIAL_MS = 20_000;

/** `dist` is the folder of Countersign's built files. Rejects with `SandboxUnavailable`. */
export async function findBackend(dist: string, home: string): Promise<Backend> {
  if (process.platform === 'darwin') return (await import('./macos/backend')).loadMacBackend(dist);
  if (process.platform !== 'linux') {
    throw new SandboxUnavailable('There is no sandbox for this system.', 'On Windows, open the folder in WSL.');
  }
  return new LinuxBackend(join(dist, 'sandbox-helper.js'), stateFolder(home));
}

/** Runs a command in a scratch folder, and rejects with `SandboxUnavailable` unless it was confined. */
export async function probe(backend: Backend): Promise<void> {
  const top = realPath(mkdtempSync(join(tmpdir(), 'countersign-probe-')));
  const [home, folder] = [join(top, 'home'), join(top, 'work')];
  const escapes: string[] = [];
  const server = createServer((socket) => escapes.push('reached a port of the machine') && socket.destroy());
  const sandbox = new Sandbox(
    {
      home,
      ownFiles: [],
      askAboutHost: () => Promise.resolve(false),
      describeRefusal: () => '',
      onSetAside: () => undefined,
      onError: () => undefined,
    },
    backend,
  );
  try {
    for (const each of [home, folder, join(folder, 'deep')]) mkdirSync(each);
    for (const name of ['.env', 'deep/.env', '.mcp.json']) writeFileSync(join(folder, name), 'x\n');
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { policies } = resolvePolicies({ shared: [], folders: [{ path: folder }], trusted: true });
    const command = { command: TRIAL, policy: policies[0], writesGit: false };
    const { id } = await sandbox.issue('probe', command, { ...machineContext(home), pathOverrides: [], policies });
    const env = { HOME: home, PATH: '/usr/bin:/bin', PORT: `${(server.address() as { port: number }).port}` };
    const { stdout, stderr } = await new Promise<{ stdout: string; stderr: string }>((resolve) => {
      const options = { cwd: folder, env, timeout: TRIAL_MS };
      execFile(join(stateFolder(home), 'confine'), [id], options, (_, stdout, stderr) => resolve({ stdout, stderr }));
    });
    if (!existsSync(join(folder, 'made'))) {
      throw stderr.startsWith('bwrap:') ? unavailable(stderr) : new Error(stderr.split('\n')[0]);
    }
    escapes.push(...stdout.split('\n').filter((line) => line !== '' && line !== 'works'));
    if (escapes.length > 0) throw new Error(`the command ${escapes.join(', ')}.`);
  } catch (error) {
    throw error instanceof SandboxUnavailable
      ? error
      : new SandboxUnavailable(`A trial of the sandbox failed: ${messageOf(error)}`);
  } finally {
    server.close();
    sandbox.close();
    rmSync(top, { recursive: true, force: true });
  }
}
