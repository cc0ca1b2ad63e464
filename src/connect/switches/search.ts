import { basename, dirname, join } from 'node:path';
import type { AgentId } from '../../bridge/message';
import { memberOf, parseJson, readJson, type Json } from '../../jsonc/read';
import { AGENTS } from '../agents';
import type { Match } from './finders';
import { rulesOf, type SwitchContext, type SwitchRule } from './rules';

/** A setting that switches an agent's hook off, at its place in a file. */
export interface Switch extends Omit<Match, 'mended'> {
  readonly rule: SwitchRule;
  readonly file: string;
  readonly text: string;
  readonly inRepository: boolean;
  /** Why the file could not be searched. It counts all the same, since the agent may well read it. */
  readonly unread?: string;
}

function matchIn(
  json: Json,
  file: string,
  { find }: SwitchRule,
): Pick<Switch, 'offset' | 'length' | 'unread'> | undefined {
  return json.broken?.overLimit ? { offset: 0, length: 0, unread: json.broken.message } : find(json, file);
}

export function switchesOf(agent: AgentId, context: SwitchContext): Switch[] {
  const parsed = new Map<string, Json>();
  const read = (file: string): Json => {
    const json = parsed.get(file) ?? readJson(file);
    parsed.set(file, json);
    return json;
  };
  // A person's settings.local.json beats the settings.json beside it.
  const isOverridden = (file: string, { key, inRepository }: SwitchRule): boolean => {
    const local = join(dirname(file), 'settings.local.json');
    return (
      basename(file) === 'settings.json' &&
      inRepository.includes(local) &&
      memberOf(read(local).root, key)?.value === false
    );
  };
  return rulesOf(agent, context).flatMap((rule) =>
    [...new Set([...(rule.elsewhere ?? []), ...rule.inRepository])].flatMap((file) => {
      const match = matchIn(read(file), file, rule);
      if (!match || isOverridden(file, rule)) return [];
      const { offset, length, unread } = match;
      return {
        rule,
        file,
        text: read(file).text,
        offset,
        length,
        unread,
        inRepository: !rule.elsewhere?.includes(file),
      };
    }),
  );
}

/** What a repository's files switch off, once for each place, with every agent that it affects. */
export interface RepositorySwitch extends Switch {
  readonly names: readonly string[];
}

export function repositorySwitches(agents: readonly AgentId[], context: SwitchContext): RepositorySwitch[] {
  const byPlace = new Map<string, RepositorySwitch>();
  for (const found of agents.flatMap((agent) => switchesOf(agent, context)).filter((each) => each.inRepository)) {
    const { agent, only } = found.rule;
    const place = `${found.offset} ${found.file}`;
    const name = only === 'editor' ? "VS Code's agent" : AGENTS[agent].cli;
    byPlace.set(place, { ...found, names: [...new Set(byPlace.get(place)?.names).add(name)] });
  }
  return [...byPlace.values()];
}

/** `where` is the file, for a message that is not shown beside it. */
export function describeSwitch({ rule: { key, uncertain }, names, unread }: RepositorySwitch, where?: string): string {
  const setting = `"${key}"${where === undefined ? '' : ` in ${where}`}`;
  const who = new Intl.ListFormat('en-GB').format(names);
  if (unread) return `${who} may not be gated: ${where ?? 'this file'} cannot be checked, as ${unread}.`;
  if (uncertain) return `${who} may not be gated: ${setting} can switch hooks off.`;
  return `${who} ${names.length > 1 ? 'are' : 'is'} not gated: ${setting} switches hooks off.`;
}

/** The text without the setting, however often it is there. */
export function withoutSwitch(text: string, { rule, file }: Switch): string {
  for (let rest = text; ;) {
    const match = rule.find(parseJson(rest), file);
    if (!match) return rest;
    rest = match.mended;
  }
}
