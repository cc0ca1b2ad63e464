// Finds the rules of Claude Code and of VS Code. An allow rule comes only with all the restrictions that narrowed it.
import { join } from 'node:path';
import { getNodeValue } from 'jsonc-parser';
import { objectAt } from '../../../common/collections';
import { memberOf, readJson } from '../../../jsonc/read';
import type { CommandEntry } from '../../../policy/patterns/entry';
import { warningFor } from '../../checks/wide-permissions';
import { SETTING_NAMES } from '../../schema/declarations';
import { entriesOf } from '../../schema/entries';
import { readValues } from '../../schema/values';
import type { SetupInput } from '../proposal';
import { AUTO_APPROVE, RISKY_HERE } from './auto-approve';
import { claudeRules } from './claude-rules';
import { asCommands, type ImportedRule, overlap } from './rule';
import { vscodeRules } from './vscode-rules';

/** A rule with where it was found, and whom it applied to there. `local` is one person in one project. */
export interface FoundRule extends ImportedRule {
  readonly origin: string;
  readonly tool: 'vscode' | 'claude';
  readonly scope: SetupInput['target'] | 'local';
  /** For an allow rule that a restriction keeps out: what it would have been. */
  readonly keptOut?: ImportedRule['values'];
}

/** Comparing each rule with each other must stay quick. */
const MAX_RULES = 2000;

const WHOM = { user: 'you alone', workspace: 'this project only', local: 'you alone, in this project only' };

/** What builds, tests and installs write. */
const WRITTEN_BY_TOOLS =
  /\b(?:node_modules|vendor|venv|dist|build|out|target|bin|obj|coverage|generated|lockb?|sum|pyc|next)\b|cache/i;

/** It stands for restrictions that could not be read, and so may be about any call. */
const unread = (text: string, whyNot: string): ImportedRule[] => [{ text, permits: false, whyNot }];
const tooMany = (): ImportedRule[] => unread('all of it', `It has over ${MAX_RULES} rules.`);

function claudeFile(path: string, origin: string, scope: FoundRule['scope'], base: string): FoundRule[] {
  const { root, broken } = readJson(path);
  const node = memberOf(root, 'permissions');
  const permissions: unknown = node && getNodeValue(node);
  const rules = broken
    ? unread(`line ${broken.line}`, `The file is broken: ${broken.message}.`)
    : Object.values(objectAt(permissions)).flat().length > MAX_RULES
      ? tooMany()
      : claudeRules(permissions, base);
  return rules.map((rule) => ({ ...rule, origin, scope, tool: 'claude' }));
}

function find({ folder, autoApprove, claudeHome }: SetupInput): FoundRule[] {
  const fromEditor = (['user', 'workspace'] as const).flatMap((scope) => {
    const origin = `${AUTO_APPROVE} (${scope})`;
    const rules =
      Object.keys(objectAt(autoApprove[scope])).length > MAX_RULES ? tooMany() : vscodeRules(autoApprove[scope]);
    return rules.map((rule): FoundRule => ({ ...rule, scope, tool: 'vscode', origin }));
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

/** One wrong value would keep the whole policy from being saved. */
function checked(rule: FoundRule): FoundRule {
  const [problem] = rule.values ? readValues(rule.values).problems : [];
  return problem ? { ...rule, values: undefined, whyNot: problem.message } : rule;
}

/** What VS Code also asks about: its own defaults that still apply, and `docker-compose` after `"docker": false`. */
function impliedRestrictions({ autoApprove }: SetupInput, found: readonly FoundRule[]): ImportedRule[] {
  if (!found.some(({ tool, permits }) => tool === 'vscode' && permits)) return [];
  const replaced = new Set([autoApprove.user, autoApprove.workspace].flatMap((each) => Object.keys(objectAt(each))));
  const kept = Object.entries(objectAt(autoApprove.default)).filter(
    ([key, value]) => !replaced.has(key) && !RISKY_HERE.includes(key) && value !== true,
  );
  const builtIn = vscodeRules(Object.fromEntries(kept))
    .filter(({ permits }) => !permits)
    .map((rule) => ({
      ...rule,
      text: `VS Code's own rule for ${rule.starts?.[0]?.text.split(' ')[0] || 'any command'}`,
    }));
  const longerNames = [...builtIn, ...found].flatMap(({ text, alsoAsks = [] }) =>
    alsoAsks.map((pattern) => ({ text, permits: false, ...asCommands('ask', pattern) })),
  );
  return [...builtIn, ...longerNames];
}

function withRestrictions(rule: FoundRule, own: readonly ImportedRule[], implied: readonly ImportedRule[]): FoundRule {
  const { values } = rule;
  if (!rule.permits || !values) return rule;
  const needed = implied.filter((other) => overlap(rule, other));
  const blocker = [...own, ...needed].find((other) => !other.values && overlap(rule, other));
  if (blocker) {
    const whyNot = `It is narrowed by ${blocker.text}, which cannot be imported.`;
    return { ...rule, values: undefined, keptOut: values, whyNot };
  }
  const askCommands = needed.flatMap((other): readonly CommandEntry[] => other.values?.askCommands ?? []);
  return askCommands.length > 0 ? { ...rule, values: { ...values, askCommands } } : rule;
}

function cautionFor(
  rule: FoundRule,
  all: readonly FoundRule[],
  { target, canConfine }: SetupInput,
): string | undefined {
  const { values = {} } = rule;
  const elsewhere = rule.scope === target ? undefined : `Until now it applied to ${WHOM[rule.scope]}.`;
  if (!rule.permits) {
    // A restriction on a tool's name can be about any kind of call.
    const narrows = (other: FoundRule): boolean => rule.about === 'tool' || overlap(rule, other);
    if (all.some((other) => other.permits && other.values && other.tool === rule.tool && narrows(other)))
      return undefined;
    const stopsTools =
      canConfine && (values.readOnlyPaths ?? values.alwaysAskPaths)?.some((glob) => WRITTEN_BY_TOOLS.test(glob));
    return elsewhere ?? (stopsTools ? 'In the sandbox, builds and installs could not write there either.' : undefined);
  }
  const warnings = SETTING_NAMES.flatMap((name) =>
    entriesOf(values, name).map(({ key, value }) => warningFor(name, value, key)),
  );
  return [warnings.find(Boolean) ?? rule.caution, elsewhere].filter(Boolean).join(' ') || undefined;
}

export function importedRules(input: SetupInput): FoundRule[] {
  const found = find(input).map(checked);
  const implied = impliedRestrictions(input, found);
  const lost = found.filter(({ permits, values }) => !permits && !values);
  const rules = found.map((rule) => {
    const own = lost.filter(({ tool }) => tool === rule.tool);
    return withRestrictions(rule, own, rule.tool === 'vscode' ? implied : []);
  });
  return rules.map((rule) => (rule.values ? { ...rule, caution: cautionFor(rule, rules, input) } : rule));
}
