// What the editor and the command line both say when they connect agents.
import type { AgentId } from '../agents/constants';
import type { Machine } from '../agents/descriptor';
import { stateFolder } from '../common/state';
import { AGENTS, hookFiles } from './agents';
import { shortPath } from './health';

export const ADDS_HOOK = 'Countersign adds its hook to:';
export const NEEDS_RESTART = 'A CLI that is already running needs a restart.';
export const STARTING_POLICY = 'A starting policy lets routine commands run without a card.';
export const NONE_CONNECTED = 'No agent is connected, so nothing is gated.';

export function shortHookFiles(agent: AgentId, machine: Machine): string[] {
  return hookFiles(agent, machine).map((file) => shortPath(file, machine));
}

/** `disconnect` is the command that undoes it. */
export function whatStays(machine: Machine, disconnect: string): string {
  const state = shortPath(stateFolder(machine.home), machine);
  return `The rest of each file stays as it is. Countersign keeps its own files in ${state}, and "${disconnect}" takes the hooks out again.`;
}

export function nextSteps(agents: readonly AgentId[]): string[] {
  return agents.flatMap((agent) =>
    [AGENTS[agent].hooks.nextStep, AGENTS[agent].caveat].filter((each) => each !== undefined),
  );
}
