import { existsSync, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { AgentId } from '../bridge/message';
import { plainCause } from '../common/writing';
import { AGENTS, hookFiles, type Machine } from './agents';
import { causeOf, shortPath, type Cause, type SwitchContext } from './causes';
import { readSettings } from './connect';
import type { Connections } from './connections';
import { entriesState } from './entries';
import { launcherFault, launcherFile } from './launcher';

export type Health =
  | { readonly status: 'connected' | 'disconnected' }
  /** `reconnect`: connecting again mends it. */
  | ({ readonly status: 'broken'; readonly reconnect?: true } & Cause);

/** The agent's CLI on the PATH. A relative entry is skipped, as it would find a program in the workspace. */
export function findProgram(agent: AgentId, { env }: Machine): string | undefined {
  const endings = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  return (env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .flatMap((folder) => endings.map((ending) => join(folder, AGENTS[agent].program + ending)))
    .find((file) => existsSync(file) && statSync(file).isFile());
}

/** VS Code's own agent is always there. Another may come with an extension, and then shows only by its folder. */
export function isInstalled(agent: AgentId, machine: Machine): boolean {
  return agent === 'copilot' || existsSync(AGENTS[agent].folder(machine)) || findProgram(agent, machine) !== undefined;
}

function fileHealth(agent: AgentId, file: string, context: SwitchContext, expected: boolean): Health {
  try {
    const text = readSettings(file);
    const state = text?.trim() ? entriesState(text, agent) : 'none';
    if (state === 'whole') return { status: 'connected' };
    if (state === 'none' && !expected) return { status: 'disconnected' };
    const how = state === 'none' ? 'gone' : 'changed or out of date';
    return {
      status: 'broken',
      reconnect: true,
      message: `Countersign's hooks in ${shortPath(file, context)} are ${how}.`,
    };
  } catch (error) {
    if (!expected) return { status: 'disconnected' };
    return { status: 'broken', message: `${shortPath(file, context)} cannot be read: ${plainCause(error)}.`, file };
  }
}

export function healthOf(agent: AgentId, context: SwitchContext, known: Connections['files']): Health {
  const expected = Object.values(known).some((connection) => connection.agent === agent);
  const files = hookFiles(agent, context).map((file) => fileHealth(agent, file, context, expected));
  const fault = files.find((health) => health.status !== 'connected');
  if (fault) return fault;
  const launcher = launcherFault(context.home);
  if (launcher) {
    const message = `The launcher ${shortPath(launcherFile(context.home), context)} ${launcher}.`;
    return { status: 'broken', reconnect: true, message };
  }
  const cause = causeOf(agent, context);
  return cause ? { status: 'broken', ...cause } : { status: 'connected' };
}
