// Hook entries for agents' managed settings. They name a launcher of their own, since the one in a home folder is its
// user's to change.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify as toToml } from 'smol-toml';
import { AGENT_IDS, HOOKED_EVENTS, type AgentId } from '../agents/constants';
import { readText } from '../bridge/json';
import { GATED_EVENTS } from '../bridge/message';
import { ORGANISATION_FILE } from '../common/state';
import { quoteSh } from '../common/text';
import { AGENTS, hookEntry } from './agents';
import type { Installation } from './installations';
import { managedScript } from './launcher-scripts';

const LAUNCHER = join(dirname(ORGANISATION_FILE), 'hook.sh');
const MISSING = "Countersign denied this call: the organisation's launcher is missing. Tell the person.";

function commandFor(agent: AgentId, event: string): string {
  const file = quoteSh(LAUNCHER);
  const run = `test ! -s ${file} || exec /bin/sh ${file} ${agent} ${event}`;
  return GATED_EVENTS.includes(event) ? `${run}; echo ${quoteSh(MISSING)} >&2; exit 2` : run;
}

export const MANAGED_AGENTS = AGENT_IDS.filter((agent) => AGENTS[agent].managed);

/** Its path and its text. */
function settingsOf(agent: AgentId): [string, string] {
  const { name, managed } = AGENTS[agent];
  if (!managed) throw new Error(`Countersign has no managed hook for ${name}.`);
  const { file, settings } = managed;
  const entries = HOOKED_EVENTS[agent].map((event) => [
    event,
    [hookEntry(agent, event, 'plain', commandFor(agent, event))],
  ]);
  const all = { ...settings, hooks: Object.fromEntries(entries) as object };
  return [file, `${file.endsWith('.toml') ? toToml(all) : JSON.stringify(all, null, 2)}\n`];
}

/** The text of each file that an administrator installs, by its absolute path. */
export function managedFiles(agents: readonly AgentId[], installation: Installation): Map<string, string> {
  return new Map([[LAUNCHER, managedScript(installation)], ...agents.map(settingsOf)]);
}

/** Whether the agent's CLI runs an administrator's hook, whatever the settings of its user or a repository say. */
export function isEnforced(agent: AgentId): boolean {
  const { managed } = AGENTS[agent];
  if (!managed || managed.canBeSwitchedOff) return false;
  return existsSync(LAUNCHER) && readText(managed.file)?.includes(LAUNCHER) === true && !managed.isOverridden?.();
}
