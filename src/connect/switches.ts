// Finds the settings that switch an agent's hook off, describes them, and takes them out.
import { basename, dirname, join } from 'node:path';
import type { AgentId } from '../agents/constants';
import type { AgentContext, Match, SwitchContext, SwitchRule } from '../agents/descriptor';
import { unreadFile } from '../agents/switches';
import { getOrSet } from '../common/collections';
import { memberOf, parseJson, readJson, type Json } from '../jsonc/read';
import { agentFolder, AGENTS, BUILT_IN, BUILT_IN_NAME, hookFiles, joinNames } from './agents';
import { builtInAgentRules, terminalRules } from './editor-switches';
import { changedEntryIn, ourEntries } from './entries';

export interface AgentRule extends SwitchRule {
  readonly agent: AgentId;
  /** It affects VS Code's own agent, and not the CLI that shares its hook file. */
  readonly editorOnly?: boolean;
}

/** A setting that switches an agent's hook off, at its place in a file. */
export interface Switch extends Match {
  readonly rule: AgentRule;
  readonly file: string;
  readonly text: string;
}

export function agentContext(agent: AgentId, context: SwitchContext): AgentContext {
  return {
    ...context,
    ownFile: (name) => join(agentFolder(agent, context), name),
    hookFiles: hookFiles(agent, context),
    ourEntries,
    changedEntry: (list, event) => changedEntryIn(list, agent, event),
  };
}

export function switchRulesOf(agent: AgentId, context: SwitchContext): AgentRule[] {
  return [
    ...(agent === BUILT_IN ? builtInAgentRules(context).map((rule) => ({ ...rule, editorOnly: true })) : []),
    ...AGENTS[agent].switches(agentContext(agent, context)),
    ...terminalRules(AGENTS[agent], context),
  ].map((rule) => ({ ...rule, agent }));
}

export const filesOf = ({ managed = [], elsewhere = [], inRepository }: SwitchRule): string[] => [
  ...new Set([...managed, ...elsewhere, ...inRepository]),
];

export function switchesOf(agent: AgentId, context: SwitchContext): Switch[] {
  const parsed = new Map<string, Json>();
  const read = (file: string): Json => getOrSet(parsed, file, () => readJson(file));
  // A person's settings.local.json overrides the settings.json beside it.
  const isOverridden = (file: string, { key, inRepository }: SwitchRule): boolean => {
    const local = join(dirname(file), 'settings.local.json');
    if (basename(file) !== 'settings.json' || !inRepository.includes(local)) return false;
    return memberOf(read(local).root, key)?.value === false;
  };
  return switchRulesOf(agent, context).flatMap((rule) =>
    filesOf(rule).flatMap((file) => {
      const json = read(file);
      const match = json.broken?.overLimit ? unreadFile(json.broken.message) : rule.find(json, file);
      return match && !isOverridden(file, rule) ? { ...match, rule, file, text: json.text } : [];
    }),
  );
}

/** What a repository's files switch off, once for each place, with every agent that it affects. */
export interface RepositorySwitch extends Switch {
  readonly names: readonly string[];
}

/** `counts` leaves out those that have no effect here. */
export function repositorySwitches(
  agents: readonly AgentId[],
  context: SwitchContext,
  counts: (found: Switch) => boolean = () => true,
): RepositorySwitch[] {
  const byPlace = new Map<string, RepositorySwitch>();
  for (const found of agents.flatMap((agent) => switchesOf(agent, context)).filter(counts)) {
    const { agent, editorOnly, elsewhere, managed } = found.rule;
    if (elsewhere?.includes(found.file) || managed?.includes(found.file)) continue;
    const place = `${found.offset} ${found.file}`;
    const name = editorOnly ? BUILT_IN_NAME : AGENTS[agent].name;
    byPlace.set(place, { ...found, names: [...new Set(byPlace.get(place)?.names).add(name)] });
  }
  return [...byPlace.values()];
}

/** `where` is the file, for a message that is not shown beside it. */
export function describeSwitch({ rule, names, unread }: RepositorySwitch, where?: string): string {
  const { key, uncertain, advice } = rule;
  const setting = `"${key}"${where === undefined ? '' : ` in ${where}`}`;
  const who = joinNames(names);
  if (unread) return `${who} may not be gated: ${where ?? 'this file'} cannot be checked, as ${unread}.`;
  if (uncertain) return `${who} may not be gated: ${setting} can switch hooks off.${advice ? ` ${advice}` : ''}`;
  return `${who} ${names.length > 1 ? 'are' : 'is'} not gated: ${setting} switches hooks off.`;
}

/** The text without the setting, however often it is there. */
export function withoutSwitch(text: string, { rule, file }: Switch): string {
  for (let rest = text; ;) {
    const fixed = rule.find(parseJson(rest), file)?.fixed;
    if (fixed === undefined) return rest;
    rest = fixed;
  }
}
