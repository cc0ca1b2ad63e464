// Hosts as `allowedHosts`, `deniedHosts` and grants name them. Everything is compared in one canonical spelling.
import { BlockList, isIP } from 'node:net';

const LOCALHOST = 'localhost';

/** An entry of a list of hosts. */
export interface HostPattern {
  /** Canonical. */
  readonly host: string;
  /** It stands for every name below `host`, and not for `host` itself. */
  readonly subdomains: boolean;
  /** Absent: any port. */
  readonly port?: number;
}

export interface Endpoint {
  readonly host: string;
  readonly port: number;
}

/** The IPv4 address in the last two groups of an IPv6 one. */
function ipv4Of(high: string, low: string): string {
  return [high, low].flatMap((group) => [parseInt(group, 16) >> 8, parseInt(group, 16) & 255]).join('.');
}

/** Lower case, punycode, no final dot, an address in its usual form, IPv6 in brackets. Undefined if it is no host. */
export function canonicalHost(text: string): string | undefined {
  const bracketed = isIP(text) === 6 ? `[${text}]` : text;
  // Anything else would let the URL parser find a user, a port or a path in it.
  if (text.length > 255 || !/^(?:\[[\da-f:.]+\]|[^\s\p{C}:/\\?#@%[\]]+)$/iu.test(bracketed)) return undefined;
  if (!URL.canParse(`http://${bracketed}`)) return undefined;
  const name = new URL(`http://${bracketed}`).hostname.replace(/\.$/, '');
  const [, high, low] = /^\[::ffff:(\w+):(\w+)\]$/.exec(name) ?? [];
  const host = high && low ? ipv4Of(high, low) : name;
  if (/^(?:127\.\d+\.\d+\.\d+|0\.0\.0\.0|\[::1?\]|.+\.localhost)$/.test(host)) return LOCALHOST;
  return /^(?:\[.+\]|[\w-]+(?:\.[\w-]+)*)$/.test(host) ? host : undefined;
}

const NOT_PUBLIC_IPV4 = `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
  192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3`;
/** All but 2000::/3, and the tunnels and examples in that. */
const NOT_PUBLIC_IPV6 = '::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 2002::/16 3fff::/20';

function blockList(subnets: string, family: 'ipv4' | 'ipv6'): BlockList {
  const list = new BlockList();
  for (const subnet of subnets.split(/\s+/)) {
    const [address = '', prefix] = subnet.split('/');
    list.addSubnet(address, Number(prefix), family);
  }
  return list;
}

/** One list for each family, because an IPv6 subnet would also match the IPv4 addresses that map into it. */
let notPublic: Record<'ipv4' | 'ipv6', BlockList> | undefined;

/** The machine itself, an address that is not public, or text that is no host. No name is resolved. */
export function isPrivateHost(host: string): boolean {
  const canonical = canonicalHost(host);
  if (canonical === undefined || canonical === LOCALHOST) return true;
  // NAT64 gives every IPv4 address an IPv6 one.
  const [, high, low] = /^\[64:ff9b::(\w+):(\w+)\]$/.exec(canonical) ?? [];
  const address = high && low ? ipv4Of(high, low) : canonical.replace(/^\[|\]$/g, '');
  if (isIP(address) === 0) return false;
  const family = isIP(address) === 4 ? 'ipv4' : 'ipv6';
  notPublic ??= { ipv4: blockList(NOT_PUBLIC_IPV4, 'ipv4'), ipv6: blockList(NOT_PUBLIC_IPV6, 'ipv6') };
  return notPublic[family].check(address, family);
}

/** The entry that a card offers for a connection. */
export function hostEntry(host: string, port: number): string {
  const name = canonicalHost(host) ?? host;
  return (port === 80 || port === 443) && !isPrivateHost(host) ? name : `${name}:${port}`;
}

/** Undefined if the text is not an entry. */
export function parseHostEntry(entry: string): HostPattern | undefined {
  const [, star, name = '', digits] = /^(\*\.)?(\[.*\]|[^:]*)(?::(\d{1,5}))?$/.exec(entry) ?? [];
  const host = canonicalHost(name);
  const port = digits === undefined ? undefined : Number(digits);
  if (host === undefined || port === 0 || (port ?? 0) > 65_535) return undefined;
  if (star && (isIP(host) !== 0 || host.startsWith('['))) return undefined;
  return { host, subdomains: star !== undefined && host !== LOCALHOST, port };
}

/** The endpoint's host must be canonical. */
export function coversHost(pattern: HostPattern, { host, port }: Endpoint): boolean {
  if (pattern.port !== undefined && pattern.port !== port) return false;
  return pattern.subdomains ? host.endsWith(`.${pattern.host}`) : host === pattern.host;
}

/** Where a web address leads. Undefined for any other, and for one in which parsers may find different hosts. */
export function endpointOf(url: string): Endpoint | undefined {
  if (!/^https?:\/\/[^\s\\@/?#]+(?:[/?#]|$)/i.test(url) || !URL.canParse(url)) return undefined;
  const { hostname, port, protocol } = new URL(url);
  const host = canonicalHost(hostname);
  return host === undefined ? undefined : { host, port: port ? Number(port) : protocol === 'http:' ? 80 : 443 };
}
