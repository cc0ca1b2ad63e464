// What "Stop asking…" or a suggestion allows, as grants for a session and as entries of a setting.
import { resolve, sep } from 'node:path';
import type { Grant } from './context';
import { serverKey } from './mcp-names';
import { literalGlob } from './paths/globs';
import type { Policy } from './policy';

export interface AllowRule {
  readonly kind: 'command' | 'host' | 'tool' | 'server' | 'file' | 'folder';
  /** Patterns, hosts, tools, what a server's tools start with, or paths. They are allowed together. */
  readonly names: readonly string[];
  /** The workspace folder where its paths start. Without it they are absolute. */
  readonly root?: string;
}

/** The same for equal rules, and for no others. */
export function idOfRule({ kind, names, root }: AllowRule): string {
  return JSON.stringify([kind, names, root]);
}

export function grantsOf({ kind, names, root = '' }: AllowRule): Grant[] {
  return names.map((name): Grant => {
    if (kind === 'command') return { type: kind, pattern: name };
    if (kind === 'host') return { type: kind, host: name };
    if (kind === 'tool') return { type: kind, tool: name };
    return kind === 'server' ? { type: kind, prefix: name } : { type: 'path', path: resolve(root, name) };
  });
}

type Addition =
  | { readonly setting: 'allowedCommands' | 'allowedHosts' | 'allowedEdits'; readonly value: string[] }
  | { readonly setting: 'toolPermissions'; readonly value: Record<string, 'allow'> };

/** User settings hold in every workspace, so there a path is absolute. One that no glob can name is left out. */
function editGlobs({ kind, names, root = '' }: AllowRule, layer: 'user' | 'workspace'): string[] {
  return names.flatMap((name) => {
    const glob = literalGlob((layer === 'user' ? resolve(root, name) : name).replaceAll(sep, '/'));
    if (glob === undefined) return [];
    return kind === 'file' ? glob : glob ? `${glob}/**` : '**';
  });
}

/** What saving the rule adds to the settings. */
export function additionOf(rule: AllowRule, layer: 'user' | 'workspace'): Addition {
  const { kind, names } = rule;
  if (kind === 'file' || kind === 'folder') return { setting: 'allowedEdits', value: editGlobs(rule, layer) };
  if (kind === 'command') return { setting: 'allowedCommands', value: [...names] };
  if (kind === 'host') return { setting: 'allowedHosts', value: [...names] };
  const keys = kind === 'server' ? names.map(serverKey) : names;
  return { setting: 'toolPermissions', value: Object.fromEntries(keys.map((key) => [key, 'allow'])) };
}

/** The policy as it would be with the rule in the user's settings. */
export function withRule(policy: Policy, rule: AllowRule): Policy {
  const { setting, value } = additionOf(rule, 'user');
  return { ...policy, [setting]: [...policy[setting], { value, layer: 'user' }] };
}
