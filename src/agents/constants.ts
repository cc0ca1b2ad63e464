// What the hook and the policy need from the descriptors. esbuild.js runs this file and bundles only the values, so
// that importing it loads no adapter. Each export must therefore be plain data.
import { posix } from 'node:path';
import type { Variables } from '../policy/paths/credentials';
import type { EventType } from './adapter';
import type { Agent } from './descriptor';
import * as supported from './supported';

export type AgentId = keyof typeof supported;

export const AGENT_IDS = (Object.keys(supported) as AgentId[]).sort(
  (a, b) => supported[a].position - supported[b].position,
);

/** The only ids that release 0.1.0 takes, in a request or a stored file. */
export const AGENTS_OF_0_1_0: readonly AgentId[] = ['copilot', 'claude', 'gemini', 'codex'];

const agents = AGENT_IDS.map((id) => supported[id]);
const byId = <T>(get: (agent: Agent) => T): Record<AgentId, T> =>
  Object.fromEntries(AGENT_IDS.map((id) => [id, get(supported[id])])) as Record<AgentId, T>;
const hookedEvents = ({ hooks, adapter }: Agent): readonly string[] => hooks.events ?? Object.keys(adapter.events);
const eventsOfType = (...types: EventType[]): Record<AgentId, string[]> =>
  byId((agent) => hookedEvents(agent).filter((event) => types.some((type) => agent.adapter.events[event] === type)));

export const HOOKED_EVENTS = byId(hookedEvents);
export const CALL_EVENTS = eventsOfType('call');
export const STOP_EVENTS = eventsOfType('stop', 'childStop');

/** Each agent's variable, and the path from the folder that it names to the hook file. */
export const AGENT_HOMES = byId(({ home, hooks }) => ({
  variable: home.variable,
  hookFile: home.movesParent ? `${posix.basename(home.folder)}/${hooks.file}` : hooks.file,
}));

/** The places that agents' variables move, their homes first. `.agents` is a folder that several agents read. */
export const AGENT_VARIABLES: Variables = Object.fromEntries([
  ...agents.flatMap(({ home: { variable, folder, movesParent } }): [string, Variables[string]][] => {
    const { dir: place, base } = posix.parse(`~/${folder}`);
    return variable ? [[variable, movesParent ? { place, only: [base, '.agents'] } : `~/${folder}`]] : [];
  }),
  ...agents.flatMap(({ protects }) => Object.entries(protects.variables ?? {})),
]);

export const AGENT_PATHS = {
  folders: agents.map(({ home }) => home.inProjects ?? home.folder),
  settings: agents.flatMap(({ home, hooks, protects }) => [`${home.folder}/${hooks.file}`, ...protects.settings]),
  commands: agents.flatMap(({ protects }) => protects.commands ?? []),
  machine: agents.flatMap(({ protects }) => protects.machine ?? []),
};

export const AGENT_CREDENTIALS = Object.fromEntries(agents.map(({ name, credentials }) => [name, credentials]));
