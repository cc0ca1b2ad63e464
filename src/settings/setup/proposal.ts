import { join } from 'node:path';
import { getNodeValue } from 'jsonc-parser';
import { lineAt, memberOf, readJson } from '../../jsonc/read';
import { isSingle, SETTING_NAMES, type Values } from '../schema/declarations';
import { entriesOf, fromEntries } from '../schema/entries';
import { warningFor } from '../consent/wording';
import { claudeRules } from './claude-rules';
import type { ForeignRule } from './foreign';
import { projectCommands } from './project';
import { vscodeRules } from './vscode-rules';

export interface Suggestion {
  readonly origin: string;
  readonly label: string;
  readonly values: Values;
  /** Why the person must choose it themselves. Without one it is chosen to begin with. */
  readonly caution?: string;
}

export interface Proposal {
  readonly suggestions: readonly Suggestion[];
  readonly notCarried: readonly { readonly origin: string; readonly text: string; readonly why: string }[];
}

export interface Situation {
  readonly target: 'user' | 'workspace';
  readonly folder: string | undefined;
  /** What the target's settings hold already. */
  readonly present: Values;
  /** `chat.tools.terminal.autoApprove` in each of the editor's layers. */
  readonly autoApprove: { readonly default?: unknown; readonly user?: unknown; readonly workspace?: unknown };
  /** Claude Code's folder in the user's home. */
  readonly claudeHome: string;
}

/** A rule with where it was found, and for whom it held there. `local` is one person in one project. */
interface Found extends ForeignRule {
  readonly origin: string;
  readonly tool: 'vscode' | 'claude';
  readonly scope: Situation['target'] | 'local';
}

const BASICS: readonly Suggestion[] = [
  { origin: 'Basics', label: 'Judge each part of a pipeline or list', values: { commandMatching: 'parsed' } },
  { origin: 'Basics', label: 'Run read-only commands without asking', values: { allowReadOnlyCommands: true } },
];

function claudeFile(path: string, origin: string, scope: Found['scope'], home: string): Found[] {
  const { root, text, broken } = readJson(path);
  const node = memberOf(root, 'permissions');
  const rules = broken
    ? [
        {
          text: `line ${lineAt(text, broken.offset)}`,
          permits: false,
          whyNot: `The file is broken: ${broken.message}.`,
          guards: '',
        },
      ]
    : claudeRules(node && getNodeValue(node), home);
  return rules.map((rule) => ({ ...rule, origin, scope, tool: 'claude' }));
}

function foreignRules({ folder, autoApprove, claudeHome }: Situation): Found[] {
  const fromEditor = (['user', 'workspace'] as const).flatMap((scope) =>
    vscodeRules(autoApprove[scope]).map((rule): Found => {
      return { ...rule, scope, tool: 'vscode', origin: `chat.tools.terminal.autoApprove (${scope})` };
    }),
  );
  const inProject = (name: string, scope: Found['scope']): Found[] =>
    folder === undefined ? [] : claudeFile(join(folder, '.claude', name), `.claude/${name}`, scope, '');
  return [
    ...fromEditor,
    ...claudeFile(join(claudeHome, 'settings.json'), "Claude Code's user settings", 'user', `${claudeHome}/`),
    ...inProject('settings.json', 'workspace'),
    ...inProject('settings.local.json', 'local'),
  ];
}

/** How the commands start that a rule is about. */
function startsOf({ values = {}, guards }: ForeignRule): string[] {
  const { allowedCommands = [], askCommands = [], deniedCommands = [] } = values;
  const patterns = [...allowedCommands, ...askCommands, ...deniedCommands];
  return guards === undefined
    ? patterns.map((each) => (each.endsWith('*') ? each.slice(0, -1) : `${each} `))
    : [guards];
}

function overlap(a: ForeignRule, b: ForeignRule): boolean {
  return startsOf(a).some((one) => startsOf(b).some((other) => one.startsWith(other) || other.startsWith(one)));
}

/** The editor's own restrictions that no key of the person's replaces. They are respected, not copied. */
function builtInGuards({ autoApprove }: Situation): ForeignRule[] {
  const keys = (setting: unknown): string[] => Object.keys(setting ?? {});
  const replaced = new Set([...keys(autoApprove.user), ...keys(autoApprove.workspace)]);
  const kept = Object.entries(autoApprove.default ?? {}).filter(([key]) => !replaced.has(key));
  return vscodeRules(Object.fromEntries(kept)).filter((rule) => !rule.permits && rule.guards !== '');
}

function cautionFor(rule: Found, all: readonly Found[], target: Situation['target']): string | undefined {
  const held = { user: 'you alone', workspace: 'this project only', local: 'you alone, in this project only' };
  const elsewhere = rule.scope === target ? undefined : `Until now it held for ${held[rule.scope]}.`;
  if (!rule.permits) {
    const isNeeded = (other: Found): boolean =>
      other.permits && other.tool === rule.tool && (overlap(rule, other) || rule.values?.toolPermissions !== undefined);
    return all.some(isNeeded) ? undefined : elsewhere;
  }
  const warnings = rule.values?.allowedCommands?.map((pattern) => warningFor('allowedCommands', pattern)) ?? [];
  return [warnings.find(Boolean), elsewhere].filter(Boolean).join(' ') || undefined;
}

/** All of them together, as one layer's values. */
export function combine(all: readonly Values[]): Values {
  const combined = SETTING_NAMES.filter((name) => all.some((values) => name in values)).map((name) => {
    if (isSingle(name)) return [name, all.findLast((values) => name in values)?.[name]];
    const entries = all.flatMap((values) => entriesOf(values, name));
    return [name, fromEntries(name, [...new Map(entries.map((entry) => [JSON.stringify(entry), entry])).values()])];
  });
  return Object.fromEntries(combined) as Values;
}

/** A starting policy. What is carried over from other tools never permits more than it did there. */
export function propose(situation: Situation): Proposal {
  const { folder, target, present } = situation;
  const found = foreignRules(situation);
  const builtIn = builtInGuards(situation);
  const rules = found.map((rule): Found => {
    const guards = found.filter((other) => other.tool === rule.tool && other.guards !== undefined);
    const blocker = [...guards, ...(rule.tool === 'vscode' ? builtIn : [])].find((other) => overlap(rule, other));
    if (!rule.permits || !blocker) return rule;
    return { ...rule, values: undefined, whyNot: `It is safe only with ${blocker.text}, which cannot come with it.` };
  });

  const suggestions = [
    ...BASICS,
    ...(folder === undefined ? [] : projectCommands(folder)).map(({ pattern, origin }) => ({
      origin,
      label: pattern,
      values: { allowedCommands: [pattern] },
    })),
    ...rules.flatMap((rule) => {
      const { origin, text: label, values } = rule;
      return values ? [{ origin, label, values, caution: cautionFor(rule, rules, target) }] : [];
    }),
  ];
  const asIs = JSON.stringify(combine([present]));
  return {
    suggestions: suggestions.filter(({ values }) => JSON.stringify(combine([present, values])) !== asIs),
    notCarried: rules.flatMap(({ origin, text, whyNot }) => (whyNot ? [{ origin, text, why: whyNot }] : [])),
  };
}
