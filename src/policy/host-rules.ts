// What `allowedHosts`, `deniedHosts` and grants say of a connection, or of the addresses that a fetch tool is given.
import { getOrSet } from '../common/collections';
import type { NetworkAction } from './action';
import type { Context } from './context';
import {
  canonicalHost,
  coversHost,
  type Endpoint,
  endpointOf,
  hostEntry,
  type HostPattern,
  parseHostEntry,
} from './hosts';
import type { PerLayer, Policy, Sourced } from './policy';
import { inLayer, reasonFor, shorten } from './reason';
import type { Reason } from './verdict';

const parsed = new WeakMap<readonly string[], readonly (HostPattern | undefined)[]>();

function entryFor(lists: PerLayer<readonly string[]>, endpoint: Endpoint): Sourced<string> | undefined {
  for (const { value: entries, layer } of lists) {
    const patterns = getOrSet(parsed, entries, () => entries.map(parseHostEntry));
    const value = entries[patterns.findIndex((pattern) => pattern && coversHost(pattern, endpoint))];
    if (value !== undefined) return { value, layer };
  }
  return undefined;
}

/** Where the action leads. Undefined for what cannot be read. */
function endpointsOf({ connection, urls = [] }: NetworkAction): (Endpoint | undefined)[] {
  if (!connection) return urls.map(endpointOf);
  const host = canonicalHost(connection.host);
  return [host === undefined ? undefined : { host, port: connection.port }];
}

/** The entries of `allowedHosts` that name where the action leads, as far as that can be read. */
export function hostsOf(action: NetworkAction): string[] {
  return [...new Set(endpointsOf(action).flatMap((to) => (to ? hostEntry(to.host, to.port) : [])))];
}

/** What a lenient tool makes of an address: without its user, and with a scheme if it has none. */
function likelyEndpointOf(url: string): Endpoint | undefined {
  const whole = /^\s*https?:|:\/\//i.test(url) ? url : `https://${url.trim()}`;
  if (!URL.canParse(whole)) return undefined;
  const { protocol, host } = new URL(whole);
  return endpointOf(`${protocol === 'http:' ? protocol : 'https:'}//${host}`);
}

export function hostLimits(action: NetworkAction, { deniedHosts }: Policy): Reason[] {
  const list = deniedHosts.find(({ value }) => value.length > 0);
  if (!list) return [];
  const setting = 'deniedHosts';
  return endpointsOf(action).flatMap((certain, at) => {
    const text = action.connection?.host ?? action.urls?.[at] ?? '';
    const endpoint = certain ?? likelyEndpointOf(text);
    const entry = endpoint && entryFor(deniedHosts, endpoint);
    if (entry) {
      const { value, layer } = entry;
      const message = `${hostEntry(endpoint.host, endpoint.port)} is a denied host: it matches "${value}".`;
      const exception = `Remove "${value}" from countersign.${setting}${inLayer(layer)}.`;
      return reasonFor('denied-host', message, { setting, layer, exception });
    }
    const message = `The host of "${shorten(text)}" is not clear, and may be a denied one.`;
    return certain ? [] : reasonFor('denied-host', message, { setting, layer: list.layer, decision: 'ask' });
  });
}

/** The reasons that allow each of the action's hosts. Undefined if it names none, or one that is not allowed. */
export function hostPermissions(
  action: NetworkAction,
  { allowedHosts }: Policy,
  context: Context,
): Reason[] | undefined {
  const granted = context.grants?.flatMap((grant) => (grant.type === 'host' && parseHostEntry(grant.host)) || []) ?? [];
  if (allowedHosts.length + granted.length === 0) return undefined;
  const reasons = endpointsOf(action).map((endpoint) => {
    if (!endpoint) return undefined;
    const name = hostEntry(endpoint.host, endpoint.port);
    const entry = entryFor(allowedHosts, endpoint);
    if (entry)
      return reasonFor('allowed-host', `${name} is an allowed host.`, { setting: 'allowedHosts', layer: entry.layer });
    const isGranted = granted.some((pattern) => coversHost(pattern, endpoint));
    return isGranted ? reasonFor('grant', `${name} is allowed for this session.`) : undefined;
  });
  return reasons.length > 0 && reasons.every((reason) => reason !== undefined) ? reasons : undefined;
}
