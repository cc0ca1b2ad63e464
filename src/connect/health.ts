// Whether an agent is installed and connected, and whether it will really run its hook.
import { existsSync, statSync } from 'node:fs';
import { basename, delimiter, isAbsolute, join, posix } from 'node:path';
import type { AgentId } from '../agents/constants';
import type { Machine, SwitchContext } from '../agents/descriptor';
import { containsPath, relativePath, withTilde } from '../common/paths';
import { plainCause } from '../common/writing';
import { agentFolder, AGENTS, BUILT_IN, hookFiles, LOCAL_AGENT_NAME, namesOf, programOf } from './agents';
import { readSettings } from './connect';
import type { Connections } from './connections';
import { entriesState } from './entries';
import { installationsOf, launcherFault, launcherFile } from './launcher';
import { isEnforced } from './managed';
import { agentContext, filesOf, switchRulesOf, switchesOf } from './switches';

interface Cause {
  readonly message: string;
  /** The settings file to change. Without one, it is fixed inside the agent. */
  readonly file?: string;
  /** A setting of the CLI, which does not stop VS Code's Local agent from running the hook that they share. */
  readonly cliOnly?: true;
  /** An administrator's hook gates the CLI, so only VS Code's Local agent depends on the person's. */
  readonly editorOnly?: true;
  /** It is in an organisation's file. VS Code reads Copilot's too. */
  readonly isManaged?: true;
}

export type Health =
  | { readonly status: 'disconnected' }
  /** `advice`: why to connect again all the same. */
  | { readonly status: 'connected'; readonly advice?: string }
  /** `reconnect`: connecting again fixes it. */
  | ({ readonly status: 'broken'; readonly reconnect?: true } & Cause);

/** The agent's CLI on the PATH. A relative entry is skipped, as it would find a program in the workspace. */
export function findOnPath(agent: AgentId, { env }: Machine): string | undefined {
  const endings = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  return (env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .flatMap((folder) => endings.map((ending) => join(folder, programOf(agent) + ending)))
    .find((file) => existsSync(file) && statSync(file).isFile());
}

/** An agent may come with an extension, and then only its folder shows it. */
function isFound(agent: AgentId, machine: Machine): boolean {
  return existsSync(agentFolder(agent, machine)) || findOnPath(agent, machine) !== undefined;
}

/** For the editor, whose own agent is always there. */
export function isInstalled(agent: AgentId, machine: Machine): boolean {
  return agent === BUILT_IN || isFound(agent, machine);
}

/** The same for the command line, where there may be no editor. */
export function isInstalledWithoutEditor(agent: AgentId, machine: Machine): boolean {
  const hasEditor = (): boolean => installationsOf(machine.home).some(({ isPackage }) => !isPackage);
  return isFound(agent, machine) || (agent === BUILT_IN && hasEditor());
}

function adviceFor(agent: AgentId): { advice?: string } {
  const onWindows =
    process.platform === 'win32' ? "Its hook fails in PowerShell's Constrained Language Mode." : undefined;
  const lack = AGENTS[agent].hooks.firstFormLacks ?? onWindows;
  return lack === undefined ? {} : { advice: `${lack} Connect it again to mend that.` };
}

function fileHealth(agent: AgentId, file: string, context: SwitchContext, expected: boolean): Health {
  try {
    const text = readSettings(file);
    const state = text?.trim() ? entriesState(text, agent) : 'none';
    if (state === 'current') return { status: 'connected' };
    if (state === 'earlier') return { status: 'connected', ...adviceFor(agent) };
    if (state === 'none' && !expected) return { status: 'disconnected' };
    const how = state === 'none' ? 'gone' : 'changed or out of date';
    const message = `Countersign's hooks in ${shortPath(file, context)} are ${how}.`;
    return { status: 'broken', reconnect: true, message };
  } catch (error) {
    if (!expected) return { status: 'disconnected' };
    return { status: 'broken', message: `${shortPath(file, context)} cannot be read: ${plainCause(error)}.`, file };
  }
}

export function healthOf(agent: AgentId, context: SwitchContext, known: Connections['files']): Health {
  if (!isEnforced(agent)) return ownHookHealth(agent, context, known);
  if (agent !== BUILT_IN) return { status: 'connected' };
  const own = ownHookHealth(agent, context, known);
  if (own.status !== 'broken') return own;
  return own.cliOnly ? { status: 'connected' } : { ...own, editorOnly: true };
}

function ownHookHealth(agent: AgentId, context: SwitchContext, known: Connections['files']): Health {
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
  if (cause) return { status: 'broken', ...cause, ...(agent === BUILT_IN && !cause.isManaged && { cliOnly: true }) };
  return files[0] ?? { status: 'connected' };
}

/** Says which agents a broken hook leaves ungated, and why. */
export function describeBroken(agent: AgentId, { message, cliOnly, editorOnly }: Cause): string {
  if (editorOnly) return `${LOCAL_AGENT_NAME} is not gated. ${message}`;
  if (!cliOnly) return `${namesOf(agent)} ${agent === BUILT_IN ? 'are' : 'is'} not gated. ${message}`;
  const others = "VS Code's Copilot harness runs the same program, but its Local agent is not affected.";
  return `${AGENTS[agent].name} is not gated. ${message} ${others}`;
}

/** A file as people name it: from its workspace folder, or else from the home folder. */
export function shortPath(file: string, { home, folders = [] }: Machine & Partial<SwitchContext>): string {
  const folder = folders.find((each) => containsPath(each, file));
  if (folder !== undefined) return posix.join(basename(folder), relativePath(folder, file));
  return withTilde(home, file);
}

/** Why an agent would silently skip a hook that is in its settings. */
export function causeOf(agent: AgentId, context: SwitchContext): Cause | undefined {
  // The editor's own settings do not stop a CLI, and only the editor knows which of them is in force.
  const found = switchesOf(agent, context).find(({ rule }) => !rule.editorOnly);
  if (!found) {
    const descriptor = AGENTS[agent];
    const message =
      descriptor.environmentFault?.(context.env) ?? descriptor.trust?.missing(agentContext(agent, context));
    return message === undefined ? undefined : { message };
  }
  const { rule, file, unread } = found;
  const path = shortPath(file, context);
  if (unread) return { message: `${path} could switch its hook off, and cannot be checked: ${unread}.`, file };
  const message = `"${rule.key}" in ${path} ${rule.uncertain ? 'can switch' : 'switches'} its hook off.`;
  if (rule.managed?.includes(file)) return { message: `${message} Ask your administrator.`, file, isManaged: true };
  return { message: rule.advice ? `${message} ${rule.advice}` : message, file };
}

/** The files that an agent's health depends on. */
export function filesToWatch(agent: AgentId, context: SwitchContext): string[] {
  const withSwitches = switchRulesOf(agent, context).flatMap(filesOf);
  return hookFiles(agent, context).concat(withSwitches, AGENTS[agent].trust?.file(agentContext(agent, context)) ?? []);
}
