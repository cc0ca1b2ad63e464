import { getOrSet } from '../common/collections';
import { isKind, type Kind } from './action';
import { nameMatcher } from './paths/globs';
import type { Policy } from './policy';
import { inLayer, reasonFor } from './reason';
import { type Decision, DECISIONS, type Reason } from './verdict';

type Permissions = Readonly<Record<string, Decision>>;
type Entry = readonly [key: string, decision: Decision];

type Test = (tool: string) => boolean;

const compiled = new WeakMap<Permissions, readonly { entry: Entry; names: Test; mayName: Test }[]>();

/** A tool's name is not a path, so `*` crosses its slashes. Case is ignored. */
const normalize = (name: string): string => name.trim().toLowerCase().replaceAll('/', '\u2215');

/**
 * An MCP server by itself stands for its tools. Only `mcp__SERVER__TOOL` shows where the server's name ends, so the
 * other agents' `mcp_SERVER_TOOL` and `SERVER-TOOL` can be restricted that way, but not allowed.
 */
function testsOf([key, decision]: Entry): { names: Test; mayName: Test } {
  const glob = nameMatcher(normalize(key), { dot: true });
  const [, exact, short] = /^mcp__((?:(?!__)[^*?])+)(?:__)?$|^mcp_([^_*?]+)$/.exec(normalize(key)) ?? [];
  const server = decision === 'allow' ? undefined : (exact ?? short);
  // An agent may put `_` for the punctuation in a server's name.
  const servers = server === undefined ? [] : [server, server.replace(/\W/g, '_')];
  const starts = servers.flatMap((each) => [`mcp__${each}__`, `mcp_${each}_`, `${each}-`]);
  return {
    names: (tool) => glob(tool) || (exact !== undefined && tool.startsWith(`mcp__${exact}__`)),
    mayName: (tool) => starts.some((start) => tool.startsWith(start)),
  };
}

/** Within one layer, an entry for the tool's name overrides one for its kind. */
function entriesFor(permissions: Permissions, kind: Kind, tool: string | undefined): Entry[] {
  const rows = getOrSet(compiled, permissions, () =>
    Object.entries(permissions)
      .filter(([key]) => !isKind(key))
      .map((entry) => ({ entry, ...testsOf(entry) })),
  );
  const name = normalize(tool ?? '');
  const named = tool ? rows.filter(({ names }) => names(name)).map(({ entry }) => entry) : [];
  const byKind = permissions[kind];
  const servers = kind === 'mcp' ? rows.filter(({ mayName }) => mayName(name)).map(({ entry }) => entry) : [];
  return [...(named.length === 0 && byKind ? [[kind, byKind] as const] : named), ...servers];
}

/** What `toolPermissions` says. Of the entries that apply, the strictest wins. */
export function toolPermissionReason(policy: Policy, kind: Kind, tool: string | undefined): Reason | undefined {
  let found: Reason | undefined;
  for (const { value, layer } of policy.toolPermissions) {
    for (const [key, decision] of entriesFor(value, kind, tool)) {
      if (found && DECISIONS.indexOf(found.decision) >= DECISIONS.indexOf(decision)) continue;
      found = reasonFor('tool-permission', `The tool permission for "${key}" is ${decision}.`, {
        decision,
        setting: 'toolPermissions',
        layer,
        exception:
          decision === 'deny' ? `Set "${key}" to "ask" in countersign.toolPermissions${inLayer(layer)}.` : undefined,
      });
    }
  }
  return found;
}
