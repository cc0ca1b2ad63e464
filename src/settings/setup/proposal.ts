import { join } from 'node:path';
import { getNodeValue } from 'jsonc-parser';
import { memberOf, readJson } from '../../jsonc/read';
import type { Policy } from '../../policy/policy';
import { mergeLayers } from '../layers/merge';
import { fieldsOf } from '../../policy/patterns/entry';
import { entryWarning } from '../../policy/patterns/entry-width';
import { isSingle, SETTING_NAMES, type Values } from '../schema/declarations';
import { entriesOf, fromEntries } from '../schema/values';
import { claudeRules, vscodeRules, type ImportedRule } from './imported-rules';
import { ownSuggestions } from './own-suggestions';
import { NO_PROJECT, readProject } from './project/project';
import { startingPoints, type StartId, type StartingPoint } from './starting-points';

export interface ProposedValues {
  readonly origin: string;
  readonly label: string;
  readonly values: Values;
  /** The strictest starting point that includes it. */
  readonly start: StartId;
  /** A reason to think twice. With one, no starting point includes it. */
  readonly caution?: string;
}

export interface Proposal {
  readonly suggestions: readonly ProposedValues[];
  readonly starts: readonly [recommended: StartingPoint, ...StartingPoint[]];
  /** What was not read of the project. */
  readonly skipped: readonly string[];
  readonly notCarried: readonly { readonly origin: string; readonly text: string; readonly why: string }[];
}

export interface SetupInput {
  readonly target: 'user' | 'workspace';
  readonly folder: string | undefined;
  /** The values already in the target's settings. */
  readonly present: Values;
  /** The policy in force. Absent: only those values. */
  readonly policy?: Policy;
  /** `chat.tools.terminal.autoApprove` in each of the editor's layers. */
  readonly autoApprove: { readonly default?: unknown; readonly user?: unknown; readonly workspace?: unknown };
  /** Claude Code's folder in the user's home. */
  readonly claudeHome: string;
  /** Whether this machine can run the sandbox. */
  readonly canConfine?: boolean;
}

/** A rule with where it was found, and whom it applied to there. `local` is one person in one project. */
interface FoundRule extends ImportedRule {
  readonly origin: string;
  readonly tool: 'vscode' | 'claude';
  readonly scope: SetupInput['target'] | 'local';
}

function claudeFile(path: string, origin: string, scope: FoundRule['scope'], home: string): FoundRule[] {
  const { root, broken } = readJson(path);
  const node = memberOf(root, 'permissions');
  const whyNot = `The file is broken: ${broken?.message ?? ''}.`;
  const rules = broken
    ? [{ text: `line ${broken.line}`, permits: false, whyNot, restrictedStart: '' }]
    : claudeRules(node && getNodeValue(node), home);
  return rules.map((rule) => ({ ...rule, origin, scope, tool: 'claude' }));
}

function importedRules({ folder, autoApprove, claudeHome }: SetupInput): FoundRule[] {
  const fromEditor = (['user', 'workspace'] as const).flatMap((scope) => {
    const origin = `chat.tools.terminal.autoApprove (${scope})`;
    return vscodeRules(autoApprove[scope]).map((rule): FoundRule => ({ ...rule, scope, tool: 'vscode', origin }));
  });
  const inProject = (name: string, scope: FoundRule['scope']): FoundRule[] =>
    folder === undefined ? [] : claudeFile(join(folder, '.claude', name), `.claude/${name}`, scope, '');
  return [
    ...fromEditor,
    ...claudeFile(join(claudeHome, 'settings.json'), "Claude Code's user settings", 'user', `${claudeHome}/`),
    ...inProject('settings.json', 'workspace'),
    ...inProject('settings.local.json', 'local'),
  ];
}

/** The starts of the commands that a rule matches. */
function startsOf({ values = {}, restrictedStart }: ImportedRule): string[] {
  const { allowedCommands = [], askCommands = [], deniedCommands = [] } = values;
  const patterns = [...allowedCommands, ...askCommands, ...deniedCommands].map((entry) => fieldsOf(entry).text);
  return restrictedStart === undefined
    ? patterns.map((each) => (each.endsWith('*') ? each.slice(0, -1) : `${each} `))
    : [restrictedStart];
}

function overlap(a: ImportedRule, b: ImportedRule): boolean {
  return startsOf(a).some((one) => startsOf(b).some((other) => one.startsWith(other) || other.startsWith(one)));
}

/** The editor's own restrictions that still apply. They are not imported, but can keep an allow rule out. */
function builtInRestrictions({ autoApprove }: SetupInput): ImportedRule[] {
  const keys = (setting: unknown): string[] => Object.keys(setting ?? {});
  const replaced = new Set([...keys(autoApprove.user), ...keys(autoApprove.workspace)]);
  const kept = Object.entries(autoApprove.default ?? {}).filter(([key]) => !replaced.has(key));
  return vscodeRules(Object.fromEntries(kept)).filter((rule) => !rule.permits && rule.restrictedStart !== '');
}

function cautionFor(rule: FoundRule, all: readonly FoundRule[], target: SetupInput['target']): string | undefined {
  const whom = { user: 'you alone', workspace: 'this project only', local: 'you alone, in this project only' };
  const elsewhere = rule.scope === target ? undefined : `Until now it applied to ${whom[rule.scope]}.`;
  if (!rule.permits) {
    const isNeeded = (other: FoundRule): boolean =>
      other.permits && other.tool === rule.tool && (overlap(rule, other) || rule.values?.toolPermissions !== undefined);
    return all.some(isNeeded) ? undefined : elsewhere;
  }
  const warnings = rule.values?.allowedCommands?.map(entryWarning) ?? [];
  return [warnings.find(Boolean), elsewhere].filter(Boolean).join(' ') || undefined;
}

/** Merges several sets of values into one. */
export function combine(all: readonly Values[]): Values {
  const combined = SETTING_NAMES.filter((name) => all.some((values) => name in values)).map((name) => {
    if (isSingle(name)) return [name, all.findLast((values) => name in values)?.[name]];
    const entries = all.flatMap((values) => entriesOf(values, name));
    return [name, fromEntries(name, [...new Map(entries.map((entry) => [JSON.stringify(entry), entry])).values()])];
  });
  return Object.fromEntries(combined) as Values;
}

/** A starting policy. An allow rule is not imported if it would allow more than it did. */
export function propose(input: SetupInput): Proposal {
  const { folder, target, present } = input;
  const found = importedRules(input);
  const builtIn = builtInRestrictions(input);
  const rules = found.map((rule): FoundRule => {
    const restrictions = found.filter((other) => other.tool === rule.tool && other.restrictedStart !== undefined);
    const blocker = [...restrictions, ...(rule.tool === 'vscode' ? builtIn : [])].find((other) => overlap(rule, other));
    if (!rule.permits || !blocker) return rule;
    return { ...rule, values: undefined, whyNot: `It is safe only with ${blocker.text}, which cannot be imported.` };
  });

  const imported = rules.flatMap((rule): ProposedValues[] => {
    const { origin, text: label, values } = rule;
    const start = rule.permits ? 'careful' : 'ask';
    return values ? [{ origin, label, values, start, caution: cautionFor(rule, rules, target) }] : [];
  });

  const { canConfine = false, policy = mergeLayers([{ layer: target, value: present }], folder) } = input;
  const project = folder === undefined ? NO_PROJECT : readProject(folder);
  const restricted = imported.flatMap(({ start, values: { toolPermissions: value } }) =>
    start === 'ask' && value ? { layer: target, value } : [],
  );
  const toolPermissions = [...policy.toolPermissions, ...restricted];
  const own = ownSuggestions({ project, canConfine, policy: { ...policy, toolPermissions } });
  const asIs = JSON.stringify(combine([present]));
  const suggestions = [...own, ...imported].filter(({ values }) => JSON.stringify(combine([present, values])) !== asIs);
  return {
    suggestions,
    starts: startingPoints(suggestions, policy, canConfine),
    skipped: project.skipped,
    notCarried: rules.flatMap(({ origin, text, whyNot }) => (whyNot ? [{ origin, text, why: whyNot }] : [])),
  };
}
