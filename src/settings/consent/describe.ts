import { isKind } from '../../policy/action';
import type { SettingName, SingleName } from '../../policy/policy';
import { warningFor } from '../checks/wide-permissions';
import { mergeSingle, type Layers } from '../layers/merge';
import { isSingle } from '../schema/declarations';
import type { Loosening } from './loosening';

type Sentence = (value: string, key: string) => string;

const byValue =
  (sentences: Readonly<Record<string, string>>): Sentence =>
  (value) =>
    sentences[value] ?? value;

const tools = (key: string): string => (isKind(key) ? `every action of the kind “${key}”` : `tools named “${key}”`);

function commands(text: string, form: string): string {
  if (form === 'exact') return `exactly “${text}”`;
  if (form === 'glob') return `commands that match the glob “${text}”`;
  return form === 'regex' ? `commands that match the regular expression “${text}”` : `“${text}”`;
}

/** What each single value means when it is the looser one. */
const SET: Readonly<Record<SingleName, Sentence>> = {
  approvalMode: byValue({
    ask: 'Let agents start work without an approved plan',
    autoEdits: 'Let agents edit files in the workspace without asking',
    autoAll: 'Let agents do everything without asking',
  }),
  allowAutoApprove: () => 'Let the Auto-approve switch and the Auto-approve everything mode work again',
  commandMatching: () => 'Run pipelines and lists without asking when each part is allowed',
  allowReadOnlyCommands: () => 'Run read-only commands without asking',
  sandbox: () => 'No longer run commands in the sandbox',
  allowSandboxedCommands: () => 'Run commands in the sandbox without asking',
  stepLimit: (steps) => (steps === 'null' ? 'Remove the step limit' : `Raise the step limit to ${steps}`),
  shellPolicy: byValue({
    gated: 'No longer deny commands that change things',
    readonly: 'No longer deny read-only commands',
  }),
  networkPolicy: byValue({ gated: 'No longer deny the network', open: 'Use the network without asking' }),
  mcpPolicy: byValue({ gated: 'No longer deny MCP tools', open: 'Run MCP tools without asking' }),
  pathMode: byValue({
    interactive: 'Ask about files outside the allowed paths instead of denying them',
    permissive: 'Ignore the list of allowed paths',
  }),
  maxChildDepth: (depth) => `Let children nest ${depth} deep`,
  maxConcurrentChildren: (children) => `Let ${children} children run at once`,
};

const ENTRY: Readonly<Record<Exclude<SettingName, SingleName>, { add?: Sentence; drop?: Sentence }>> = {
  allowedCommands: { add: (...entry) => `Run ${commands(...entry)} without asking` },
  askCommands: { drop: (...entry) => `No longer always ask before ${commands(...entry)}` },
  deniedCommands: { drop: (...entry) => `No longer deny ${commands(...entry)}` },
  unsandboxedCommands: { add: (...entry) => `Run ${commands(...entry)} outside the sandbox` },
  sandboxWritable: { add: (folder) => `Let commands in the sandbox write the folder “${folder}”` },
  sandboxVariables: { add: (name) => `Let commands in the sandbox read the variable “${name}”` },
  allowedHosts: { add: (host) => `Connect to “${host}” without asking` },
  deniedHosts: { drop: (host) => `No longer deny the host “${host}”` },
  dangerousCommands: {
    add: (_, category) => `Ask about the dangerous category “${category}” instead of denying it`,
    drop: (_, category) => `No longer insist on denying the dangerous category “${category}”`,
  },
  allowedEdits: { add: (glob) => `Let agents edit “${glob}” without asking` },
  readOnlyPaths: { drop: (glob) => `No longer keep agents from writing “${glob}”` },
  writeScope: {
    add: (glob) => `Let agents also write “${glob}”`,
    drop: () => 'No longer limit where agents may write',
  },
  pathAllow: {
    add: (glob) => `Let agents also use “${glob}”`,
    drop: () => 'No longer limit which paths agents may use',
  },
  pathDeny: {
    add: (exception) => `Let agents read and write “${exception.slice(1)}”, even where it is denied`,
    drop: (glob) => `No longer keep agents out of “${glob}”`,
  },
  alwaysAskPaths: { drop: (glob) => `No longer always ask before a change to “${glob}”` },
  toolPermissions: {
    add: (_, key) => `Allow ${tools(key)} without asking`,
    drop: (decision, key) => `No longer ${decision === 'deny' ? 'deny' : 'always ask about'} ${tools(key)}`,
  },
  agentFolders: { add: (folder, agent) => `Let the agent “${agent}” use the folder “${folder}”` },
};

/** A change in plain words. `base` gives the value that would apply once a layer no longer sets its own. */
export function describeChange(change: Loosening, base: Layers): { text: string; warning?: string } {
  const { setting, type, key } = change;
  if (isSingle(setting)) {
    const value = change.value === undefined ? mergeSingle(setting, base).value : change.value;
    const was = change.from === undefined ? '' : ` (it was ${String(change.from)})`;
    const text = SET[setting](String(value), '') + (typeof change.from === 'boolean' ? '' : was);
    return value === 'autoAll' ? { text, warning: 'Any command that no limit stops would run unseen.' } : { text };
  }
  const text = ENTRY[setting][type === 'add' ? 'add' : 'drop']?.(String(change.value), key ?? '') ?? setting;
  const warning = type === 'add' ? warningFor(setting, change.value, key) : undefined;
  return warning ? { text, warning } : { text };
}
