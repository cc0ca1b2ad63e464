// macOS: Seatbelt, with the profile that @anthropic-ai/sandbox-runtime writes. A session has no loopback of its own, so
// its commands may connect to one port of the machine's, which is their proxy's, and may listen on none.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../../common/errors';
import { quoteSh } from '../../common/text';
import type * as Library from '../../seatbelt';
import { NOT_STARTED, SandboxUnavailable } from '../backend';
import type { Backend, BackendSession, Launch, Listeners } from '../backend';
import { proxyVariables } from '../environment';
import { Processes } from './processes';
import { rulesFor } from './rules';

export type Wrap = typeof Library.wrapCommandWithSandboxMacOS;

const [BASH, ENV] = ['/bin/bash', '/usr/bin/env'];
/** The library finds `which` and `env` on PATH, and a person's may have a folder that confined commands can write. */
const SYSTEM_PATH = '/usr/bin:/bin';
const PORT_TRIES = 5;

/** `dist` is the folder of Countersign's built files. Rejects with `SandboxUnavailable`. */
export async function loadMacBackend(dist: string, nodeVersion = process.versions.node): Promise<MacBackend> {
  const [major = 0, minor = 0] = nodeVersion.split('.').map(Number);
  if (major < 22 || (major === 22 && minor < 12)) {
    throw new SandboxUnavailable(
      `On macOS the sandbox needs Node 22.12, and this is ${nodeVersion}.`,
      'Update the editor, or for `countersign run` update Node.',
    );
  }
  await promisify(execFile)(ENV, ['-0'], { env: {} }).catch(() => {
    throw new SandboxUnavailable(`The sandbox needs \`${ENV} -0\`, which fails here.`, 'Update macOS.');
  });
  const file = join(dist, 'seatbelt.js');
  try {
    return new MacBackend((createRequire(file)(file) as typeof Library).wrapCommandWithSandboxMacOS);
  } catch (error) {
    const cause = messageOf(error).split('\n')[0] ?? '';
    throw new SandboxUnavailable(`The sandbox's library did not load: ${cause}.`, 'Install Countersign again.');
  }
}

export class MacBackend implements Backend {
  readonly bash = BASH;
  readonly env = ENV;
  readonly restoresSignals = false;

  constructor(private readonly wrap: Wrap) {}

  async open(listeners: Listeners): Promise<BackendSession> {
    let isClosed = false;
    // The proxy's port is never given up. A process that outlives its session could reach the port's next owner.
    const proxyPort = await holdPort((socket) => (isClosed ? socket.destroy() : listeners.proxy(socket)));
    const control = await listen('127.0.0.1', 0);
    const processes = new Processes();
    control.on('connection', (socket) => listeners.control(socket.on('close', processes.beginCommand())));
    const close = (): void => {
      isClosed = true;
      control.close();
      processes.kill();
    };
    void processes.ended.then(() => {
      close();
      listeners.closed();
    });
    return {
      enter: [],
      controlPort: portOf(control),
      proxyPort,
      script: (launch) => new Promise((resolve) => resolve(this.script(launch, proxyPort, processes.mark))),
      syncPorts: () => Promise.resolve().then(() => processes.refresh()),
      hasProcesses: () => processes.exist(),
      close,
    };
  }

  private script({ bashArguments, cwd, env, confinement, scratch }: Launch, proxyPort: number, mark: string): string {
    // The machine's own ports can be reached only through the proxy.
    const variables = Object.entries({ ...env, ...proxyVariables(proxyPort, env), NO_PROXY: '', no_proxy: '' });
    // The environment is set inside, so it replaces the library's variables and has no effect on programs outside.
    const words = [ENV, '-i', '--', ...variables.map((pair) => pair.join('=')), mark, BASH, ...bashArguments];
    const command = `echo >&222 && exec ${words.map(quoteSh).join(' ')} 222>&-`;
    const rules = rulesFor(confinement, cwd, proxyPort);
    const wrapped = withSystemPath(() => this.wrap({ ...rules, command, binShell: BASH }));
    const started = quoteSh(join(scratch, 'started'));
    const around = `trap : INT QUIT
PATH=${SYSTEM_PATH}
cd -- ${quoteSh(cwd)} && ${wrapped} 222>${started} 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-
status=$?
[ -s ${started} ] || status=${NOT_STARTED}
exit $status`;
    return `exec -c ${BASH} --norc -p -c ${quoteSh(around)} countersign ${mark}\n`;
  }
}

function withSystemPath<T>(work: () => T): T {
  const { PATH } = process.env;
  process.env.PATH = SYSTEM_PATH;
  try {
    return work();
  } finally {
    if (PATH === undefined) delete process.env.PATH;
    else process.env.PATH = PATH;
  }
}

const portOf = (server: Server): number => (server.address() as AddressInfo).port;

async function listen(host: string, port: number): Promise<Server> {
  const server = createServer().unref();
  await once(server.listen(port, host), 'listening');
  return server.on('error', () => undefined);
}

/** Seatbelt's `localhost` is both addresses of the loopback, so no other server may have the port on either. */
async function holdPort(accept: (socket: Socket) => void, tries = PORT_TRIES): Promise<number> {
  const first = (await listen('127.0.0.1', 0)).on('connection', accept);
  try {
    (await listen('::1', portOf(first))).on('connection', accept);
  } catch (error) {
    // Any other error means that the machine has no IPv6.
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') {
      first.close();
      if (tries <= 1) throw error;
      return holdPort(accept, tries - 1);
    }
  }
  return portOf(first);
}
