// A session has a loopback of its own. This joins it to the machine's, port by port and in both directions.
import { readFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { createServer, type Server, type Socket } from 'node:net';
import pLimit from 'p-limit';
import { attempt } from '../../common/errors';
import type { Helper } from './helper';

/** In each direction. */
const MAX_PORTS = 200;
/** Lower ones take a privilege to listen on. */
const FIRST_PORT = 1024;
const LISTENING = '0A';

/** The kernel's spelling of loopback and of "any address", with the address that reaches each. */
const REACHED_AT: Partial<Record<string, string>> = {
  '00000000': '127.0.0.1',
  '0100007F': '127.0.0.1',
  '00000000000000000000000000000000': '::1',
  '00000000000000000000000001000000': '::1',
  '0000000000000000FFFF00000100007F': '127.0.0.1',
};

/** Listening sockets come first, and the kernel takes milliseconds to go through the rest. */
async function listeningRows(table: string): Promise<string[][]> {
  const rows: string[][] = [];
  const file = await open(table).catch(() => undefined);
  for await (const line of file?.readLines({ highWaterMark: 1024 }) ?? []) {
    const row = line.trim().split(/ +/);
    if (row[3] === LISTENING) rows.push(row);
    else if (row[0] !== 'sl') break;
  }
  await file?.close();
  return rows;
}

/** The ports that can be reached on a process's loopback, with the address of each. */
async function listeningPorts(pid: number): Promise<Map<number, string>> {
  const rows = await Promise.all(['tcp6', 'tcp'].map((table) => listeningRows(`/proc/${pid}/net/${table}`)));
  const ports = new Map<number, string>();
  for (const [, local = ''] of rows.flat()) {
    const [address = '', port = ''] = local.split(':');
    const host = REACHED_AT[address];
    if (host && parseInt(port, 16) >= FIRST_PORT) ports.set(parseInt(port, 16), host);
  }
  return ports;
}

/** How many TCP sockets the machine has. Unlike their list, this is quick to read. */
function socketCounts(): string {
  const countIn = (file: string): string | undefined => /^TCP6?: inuse (\d+)/m.exec(readFileSync(file, 'utf8'))?.[1];
  return ['/proc/net/sockstat', '/proc/net/sockstat6'].map((file) => attempt(() => countIn(file))).join();
}

export class Ports {
  /** Inside, for each port of the machine. A connection to one is decided like any host. */
  private readonly toMachine = new Map<number, Server[]>();
  /** On the machine's loopback, for each server inside, so that the person's browser reaches it. */
  private readonly toSession = new Map<number, Server[]>();
  private readonly inTurn = pLimit(1);
  private isClosed = false;
  private countsAtSync: string | undefined;

  constructor(
    private readonly helper: Helper,
    private readonly pid: number,
    private readonly reserved: readonly number[],
    private readonly onMachinePort: (socket: Socket, port: number) => void,
  ) {}

  /** Misses a server that has taken the place of another socket, until the next `sync`. */
  syncIfChanged(hasServers: () => boolean): Promise<void> {
    return socketCounts() === this.countsAtSync ? Promise.resolve() : this.sync(hasServers());
  }

  /** Without `hasServers`, nothing inside can be listening. */
  sync(hasServers: boolean): Promise<void> {
    return this.inTurn(async () => {
      const counts = socketCounts();
      const [machine, session] = await Promise.all([
        listeningPorts(process.pid),
        hasServers ? listeningPorts(this.pid) : new Map<number, string>(),
      ]);
      for (const port of [...this.reserved, ...this.toSession.keys()]) machine.delete(port);
      for (const port of [...this.reserved, ...this.toMachine.keys()]) session.delete(port);
      await Promise.all([
        this.keep(this.toMachine, machine, (port) => this.listenInside(port)),
        this.keep(this.toSession, session, (port, host) => this.listenOutside(port, host)),
      ]);
      this.countsAtSync = counts;
      if (this.isClosed) this.close();
    });
  }

  close(): void {
    this.isClosed = true;
    for (const server of [...this.toMachine.values(), ...this.toSession.values()].flat()) server.close();
  }

  private async keep(
    servers: Map<number, Server[]>,
    wanted: ReadonlyMap<number, string>,
    listen: (port: number, host: string) => Promise<Server[]>,
  ): Promise<void> {
    for (const [port, all] of servers) {
      if (wanted.has(port)) continue;
      for (const server of all) server.close();
      servers.delete(port);
    }
    const missing = [...wanted].filter(([port]) => !servers.has(port)).slice(0, MAX_PORTS - servers.size);
    await Promise.all(
      missing.map(async ([port, host]) => {
        const opened = await listen(port, host);
        if (opened.length > 0) servers.set(port, opened);
      }),
    );
  }

  private async listenInside(port: number): Promise<Server[]> {
    const first = await this.helper.listen({ host: '127.0.0.1', port });
    const all = [first, first && (await this.helper.listen({ host: '::1', port }))];
    return all.flatMap((server) => server?.on('connection', (socket) => this.onMachinePort(socket, port)) ?? []);
  }

  private async listenOutside(port: number, host: string): Promise<Server[]> {
    const listenAt = (address: string): Promise<Server[]> => {
      const server = createServer({ pauseOnConnect: true }, (socket) => this.helper.connect(socket, { host, port }));
      return new Promise((resolve) =>
        server.on('error', () => resolve([])).listen(port, address, () => resolve([server])),
      );
    };
    const first = await listenAt('127.0.0.1');
    return first.length > 0 ? [...first, ...(await listenAt('::1'))] : [];
  }
}
