import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { Agent } from 'node:http';
import { connect, isIP, type LookupFunction, type Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import { RequestError, Server, type PrepareRequestFunctionResult } from 'proxy-chain';
import { canonicalHost, hostEntry, isPrivateHost } from '../../policy/hosts';
import { splice } from './splice';

export interface Connection {
  readonly host: string;
  readonly port: number;
  /** The allowed name that led to this private address. */
  readonly via?: string;
}

/** Resolves when there is an answer, which may take a card. */
export type MayConnect = (connection: Connection) => Promise<boolean>;
export type Resolve = (name: string) => Promise<LookupAddress[]>;

const LOOPBACK = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
];

const resolveName: Resolve = (name) => lookup(name, { all: true });

/** Gives a connection the addresses that were checked, so that no second lookup can lead elsewhere. */
function fixedLookup(addresses: readonly LookupAddress[]): LookupFunction {
  const [first] = addresses;
  return (_name, { all }, done) =>
    all || !first ? done(null, [...addresses]) : done(null, first.address, first.family);
}

/** proxy-chain knows its error by the name of its class, which minifying changes. */
function httpError(message: string, status: number): RequestError {
  return Object.assign(new RequestError(message, status), { name: 'RequestError' });
}

function isOwnAddress(address: string): boolean {
  return Object.values(networkInterfaces()).some((all) => all?.some((each) => each.address === address));
}

/** The only way out for confined commands: an HTTP proxy, and the machine's own ports. */
export class Proxy {
  private readonly server = new Server({
    authRealm: 'Countersign',
    prepareRequestFunction: ({ hostname, port }) => this.prepare(hostname, port),
  });
  private readonly direct = new Set<Socket>();

  constructor(
    private readonly mayConnect: MayConnect,
    private readonly resolve: Resolve = resolveName,
  ) {}

  accept(socket: Socket): void {
    this.server.server.emit('connection', socket);
  }

  /** For programs that know no proxy, such as a database's client. */
  async acceptForMachine(socket: Socket, port: number): Promise<void> {
    this.direct.add(socket.on('close', () => this.direct.delete(socket)).on('error', () => undefined));
    if (!(await this.mayConnect({ host: 'localhost', port })) || socket.destroyed) socket.destroy();
    else splice(socket, connect({ host: 'localhost', port, lookup: fixedLookup(LOOPBACK), autoSelectFamily: true }));
  }

  close(): void {
    this.server.closeConnections();
    for (const socket of this.direct) socket.destroy();
  }

  private async prepare(written: string, port: number): Promise<PrepareRequestFunctionResult> {
    const host = canonicalHost(written);
    if (host === undefined) throw httpError('This is not the name of a host.\n', 400);
    const refuse = (): RequestError =>
      httpError(`Countersign's sandbox refused the connection to ${hostEntry(host, port)}.\n`, 403);
    // Even looking a name up would send it out, so the answer comes first.
    if (!(await this.mayConnect({ host, port }))) throw refuse();
    const addresses = await this.addressesOf(host, port);
    if (addresses.length === 0) throw refuse();
    // A pool of connections would go by name.
    return { dnsLookup: fixedLookup(addresses) as PrepareRequestFunctionResult['dnsLookup'], httpAgent: new Agent() };
  }

  /** A name's public addresses. Without any, its first private one, if that is allowed as well. */
  private async addressesOf(host: string, port: number): Promise<LookupAddress[]> {
    if (host === 'localhost') return LOOPBACK;
    const address = host.replace(/^\[|\]$/g, '');
    const found = isIP(address) ? [{ address, family: isIP(address) }] : await this.resolve(host).catch(() => []);
    const [first] = found;
    if (!first) throw httpError(`${host} was not found.\n`, 502);
    if (isPrivateHost(host)) return found;
    const outside = found.filter(({ address }) => !isPrivateHost(address) && !isOwnAddress(address));
    if (outside.length > 0) return outside;
    const target = isOwnAddress(first.address) ? 'localhost' : (canonicalHost(first.address) ?? first.address);
    return (await this.mayConnect({ host: target, port, via: host })) ? [first] : [];
  }
}
