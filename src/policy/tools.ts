import { type Kind, KINDS } from './action';
import { nameMatcher } from './globs';
import type { Policy } from './policy';
import { allow, inLayer, limit } from './reason';
import { type Decision, DECISIONS, type Reason } from './verdict';

type Permissions = Readonly<Record<string, Decision>>;
type Entry = readonly [key: string, decision: Decision];

const compiled = new WeakMap<Permissions, readonly { entry: Entry; test: (name: string) => boolean }[]>();

/** A tool's name is not a path, so `*` crosses its slashes. Case is ignored. */
const flat = (name: string): string => name.trim().toLowerCase().replaceAll('/', '\u2215');

function entriesNaming(permissions: Permissions, tool: string): Entry[] {
  let names = compiled.get(permissions);
  if (!names) {
    names = Object.entries(permissions)
      .filter(([key]) => !KINDS.some((kind) => kind === key))
      .map((entry) => ({ entry, test: nameMatcher(flat(entry[0]), { dot: true }) }));
    compiled.set(permissions, names);
  }
  return names.filter(({ test }) => test(flat(tool))).map(({ entry }) => entry);
}

/** What `toolPermissions` says: within a layer names beat kinds, and otherwise the strictest wins. */
export function toolRule(policy: Policy, kind: Kind, tool: string | undefined): Reason | undefined {
  let found: Reason | undefined;
  for (const { value, layer } of policy.toolPermissions) {
    const named = tool ? entriesNaming(value, tool) : [];
    const byKind = value[kind];
    for (const [key, decision] of named.length === 0 && byKind ? [[kind, byKind] as const] : named) {
      if (found && DECISIONS.indexOf(found.decision) >= DECISIONS.indexOf(decision)) continue;
      const details = { setting: 'toolPermissions', layer } as const;
      const message = `The tool permission for "${key}" is ${decision}.`;
      const exception = `Set "${key}" to "ask" in countersign.toolPermissions${inLayer(layer)}.`;
      found =
        decision === 'allow'
          ? allow('tool-permission', message, details)
          : limit('tool-permission', decision, message, decision === 'deny' ? { ...details, exception } : details);
    }
  }
  return found;
}
