// The agents' descriptors, applied to one machine.
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { HOOKED_EVENTS, type AgentId } from '../agents/constants';
import type { Agent, Hook, Machine } from '../agents/descriptor';
import * as supported from '../agents/supported';
import { AGENT_TIMEOUT_SECONDS, GATED_EVENTS } from '../bridge/message';
import { stateFolder } from '../common/state';
import { writePrivateFile } from '../common/writing';
import { commandInForm, hookCommand, OWN_FORM } from './hook-command';

export const AGENTS: Readonly<Record<AgentId, Agent>> = supported;

/** VS Code's own agent runs this agent's hook entries. */
export const BUILT_IN: AgentId = 'copilot';
export const BUILT_IN_NAME = "VS Code's agent";
/** The one of its harnesses that is not Copilot CLI's runtime. */
export const LOCAL_AGENT_NAME = "VS Code's Local agent";

export const programOf = (agent: AgentId): string => AGENTS[agent].program ?? agent;

export const thisMachine = (): Machine => ({ home: homedir(), env: process.env });

export const joinNames = (names: readonly string[]): string => new Intl.ListFormat('en-GB').format(names);

/** The agents' names as a list in words, with VS Code's agent where it shares a hook file. */
export function namesOf(...agents: AgentId[]): string {
  return joinNames(agents.flatMap((agent) => [...(agent === BUILT_IN ? [BUILT_IN_NAME] : []), AGENTS[agent].name]));
}

export function agentFolder(agent: AgentId, { home, env }: Machine): string {
  const { folder, variable, movesParent } = AGENTS[agent].home;
  const moved = variable && env[variable];
  return movesParent ? resolve(home, moved || dirname(folder), basename(folder)) : resolve(home, moved || folder);
}

/** The files that take an agent's hook entries. VS Code reads ~/.copilot even where the CLI's folder is moved. */
export function hookFiles(agent: AgentId, machine: Machine): string[] {
  const machines = agent === BUILT_IN ? [{ ...machine, env: {} }, machine] : [machine];
  return [...new Set(machines.map((each) => join(agentFolder(agent, each), AGENTS[agent].hooks.file)))];
}

/** The whole hook file, for an agent that takes a plugin. */
export function pluginOf(agent: AgentId): string | undefined {
  const commands = (event: string): { sh: string; ps1: string } => ({
    sh: hookCommand('sh', agent, event),
    ps1: hookCommand('ps1', agent, event),
  });
  return AGENTS[agent].hooks.plugin?.(Object.fromEntries(HOOKED_EVENTS[agent].map((each) => [each, commands(each)])));
}

/** Nothing for an agent that takes a plugin. `managedCommand` takes the place of the command that runs the person's launcher. */
export function hookEntry(agent: AgentId, event: string, form = OWN_FORM, managedCommand?: string): object | undefined {
  const isGated = GATED_EVENTS.includes(event);
  const command: Hook['command'] = (script) => managedCommand ?? commandInForm(form, agent, event, script);
  const group: Hook['group'] = (fields) => ({ hooks: [{ type: 'command', command: command(), ...fields }] });
  const timeoutSeconds = isGated ? AGENT_TIMEOUT_SECONDS : 10;
  const statusMessage = `Waiting for Countersign${form === 'first' ? ' in the editor' : ''}`;
  return AGENTS[agent].hooks.entry?.({ form, event, isGated, timeoutSeconds, statusMessage, command, group });
}

/**
 * The flags that stop an agent from asking again after a card. They are safe only if it is bound to a window and its
 * hook is sure to run, so their file is never put where the agent would find it by itself.
 */
export function noPromptFlags(agent: AgentId, machine: Machine): string[] {
  const { noPrompts } = AGENTS[agent];
  if (!noPrompts) return [];
  const file = join(stateFolder(machine.home), noPrompts.file);
  writePrivateFile(file, noPrompts.text);
  return noPrompts.flags(file, agentFolder(agent, machine));
}
