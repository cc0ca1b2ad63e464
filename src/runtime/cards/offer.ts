import { basename, dirname, relative, resolve } from 'node:path';
import { containsPath } from '../../common/paths';
import type { Card } from '../../gate/pending-call';
import { isEdit, type Action } from '../../policy/action';
import type { Grant } from '../../policy/context';
import { decide } from '../../policy/decide';
import { endpointOf, hostEntry } from '../../policy/hosts';
import { offerPatterns } from '../../policy/patterns/offer';
import type { Offer } from '../../views/card';

/** The patterns, hosts and grants that a card offers, each checked to allow this call. None if a limit caused it. */
export function offerOf(card: Card): Offer | undefined {
  const { action, verdict, policy, context, analysis } = card;
  if (verdict.reasons.some(({ limit }) => limit)) return undefined;
  const patterns = action.kind === 'command' ? offerPatterns(action, verdict, policy, context, analysis) : [];
  const covers = (...more: Grant[]): boolean =>
    decide(action, policy, { ...context, grants: [...(context.grants ?? []), ...more] }).decision === 'allow';
  const grants = candidates(card).filter(({ grant }) => covers(grant));
  const hosts = hostsOf(action);
  if (hosts.length > 0 && covers(...hostGrants(hosts))) return { patterns, hosts, grants };
  return patterns.length + grants.length > 0 ? { patterns, grants } : undefined;
}

export function hostGrants(hosts: readonly string[]): Grant[] {
  return hosts.map((host) => ({ type: 'host', host }));
}

function hostsOf(action: Action): string[] {
  if (action.kind !== 'network') return [];
  const endpoints = action.connection ? [action.connection] : (action.urls ?? []).map(endpointOf);
  return [...new Set(endpoints.flatMap((endpoint) => (endpoint ? hostEntry(endpoint.host, endpoint.port) : [])))];
}

function candidates({ action, policy: { folder } }: Card): Offer['grants'] {
  if (!isEdit(action)) {
    const { kind, tool } = action;
    const byTool = tool !== undefined && (kind === 'network' || kind === 'mcp' || kind === 'other');
    return byTool ? [{ label: 'this tool', grant: { type: 'tool', tool } }] : [];
  }
  const paths = action.paths.map((path) => resolve(action.cwd ?? folder ?? '', path));
  const [first] = paths;
  if (first === undefined) return [];
  const file = { label: 'this file', grant: { type: 'path', path: first } } as const;

  let parent = dirname(first);
  while (parent !== dirname(parent) && !paths.every((path) => containsPath(parent, path))) parent = dirname(parent);
  // A folder outside the workspace could be the whole home folder.
  if (folder === undefined || !containsPath(folder, parent)) return [file];
  const label = `edits in ${relative(folder, parent) || basename(folder)}/`;
  return [file, { label, grant: { type: 'path', path: parent } }];
}
