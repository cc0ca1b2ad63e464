// Whether an agent is installed and connected, and whether it will really run its hook.
import { existsSync, statSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, relative } from 'node:path';
import { parse } from 'jsonc-parser';
import { readText } from '../bridge/json';
import type { AgentId } from '../bridge/message';
import { containsPath, realPath } from '../common/paths';
import { plainCause } from '../common/writing';
import { AGENTS, hookFiles, type Machine } from './agents';
import { readSettings } from './connect';
import type { Connections } from './connections';
import { entriesState } from './entries';
import { LAUNCHER_MARK, launcherFault, launcherFile } from './launcher';
import { ownFile, rulesOf, type SwitchContext } from './switches/rules';
import { switchesOf } from './switches/search';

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

export interface Cause {
  readonly message: string;
  /** The settings file to change. Without one, it is mended inside the agent. */
  readonly file?: string;
}

/** A file as people name it: from its workspace folder, or else from the home folder. */
export function shortPath(file: string, { home, folders = [] }: Machine & Partial<SwitchContext>): string {
  const folder = folders.find((each) => containsPath(each, file));
  if (folder !== undefined) return join(basename(folder), relative(folder, file));
  return containsPath(home, file) ? join('~', relative(home, file)) : file;
}

interface Check {
  readonly agent: AgentId;
  /** All that it reads. */
  readonly files: (context: SwitchContext) => string[];
  readonly find: (context: SwitchContext) => Cause | undefined;
}

function setting(file: string, ...keys: string[]): unknown {
  const root: unknown = parse(readText(file) ?? '');
  return keys.reduce((value, key) => (value as Record<string, unknown> | null | undefined)?.[key], root);
}

const geminiTrust = (context: SwitchContext): string =>
  context.env.GEMINI_CLI_TRUSTED_FOLDERS_PATH ?? ownFile('gemini', context, 'trustedFolders.json');

/** Gemini runs no hook, not even the user's own, in a folder that it does not trust. Its longest rule counts. */
function geminiTrusts(folder: string, context: SwitchContext): boolean {
  const { GEMINI_RESTRICTED_MODE: restricted, GEMINI_CLI_TRUST_WORKSPACE: forced } = context.env;
  if (restricted === 'true' || forced === 'false') return false;
  if (forced === 'true') return true;
  if (setting(ownFile('gemini', context, 'settings.json'), 'security', 'folderTrust', 'enabled') === false) return true;
  const rules = Object.entries<unknown>({ ...(setting(geminiTrust(context)) as object | undefined) })
    .filter(([path, level]) => {
      return containsPath(realPath(level === 'TRUST_PARENT' ? dirname(path) : path), realPath(folder));
    })
    .sort(([a], [b]) => b.length - a.length);
  return rules[0]?.[1] === 'TRUST_FOLDER' || rules[0]?.[1] === 'TRUST_PARENT';
}

const CODEX_TRUST = "It skips a hook until you trust it. Start Codex, type /hooks and trust Countersign's.";
const codexConfig = (context: SwitchContext): string => ownFile('codex', context, 'config.toml');

/** Codex keeps its trust under the hook's file, event and position. Whether the hash is current, only Codex knows. */
function codexTrusts(context: SwitchContext): boolean {
  const groups = setting(ownFile('codex', context, 'hooks.json'), 'hooks', 'PreToolUse');
  const position = Array.isArray(groups) ? groups.findIndex((each) => JSON.stringify(each).includes(LAUNCHER_MARK)) : 0;
  return (readText(codexConfig(context)) ?? '')
    .split(/^(?=\s*\[)/m)
    .filter((table) => table.includes(`hooks.json:pre_tool_use:${position}:`))
    .some((table) => table.includes('trusted_hash') && !/\benabled\s*=\s*false/.test(table));
}

const CHECKS: readonly Check[] = [
  {
    agent: 'gemini',
    files: (context) => [geminiTrust(context)],
    find(context) {
      const folder = context.folders.find((each) => !geminiTrusts(each, context));
      if (folder === undefined) return undefined;
      return {
        message: `It runs no hooks in ${basename(folder)} until you trust that folder. It asks when it starts.`,
      };
    },
  },
  {
    agent: 'codex',
    files: (context) => [codexConfig(context)],
    find: (context) => (codexTrusts(context) ? undefined : { message: CODEX_TRUST }),
  },
];

export function causeOf(agent: AgentId, context: SwitchContext): Cause | undefined {
  // The editor's own settings do not stop a CLI, and only the editor knows which of them is in force.
  const found = switchesOf(agent, context).find(({ rule }) => rule.only !== 'editor');
  if (found) {
    const { rule, file, unread } = found;
    if (unread)
      return {
        message: `${shortPath(file, context)} could switch its hook off, and cannot be checked: ${unread}.`,
        file,
      };
    const verb = rule.uncertain ? 'can switch' : 'switches';
    return { message: `"${rule.key}" in ${shortPath(file, context)} ${verb} its hook off.`, file };
  }
  return CHECKS.filter((check) => check.agent === agent)
    .map((check) => check.find(context))
    .find(Boolean);
}

/** The files in which a change can change an agent's health. */
export function filesToWatch(agent: AgentId, context: SwitchContext): string[] {
  const withSwitches = rulesOf(agent, context).flatMap(({ inRepository, elsewhere = [] }) => [
    ...inRepository,
    ...elsewhere,
  ]);
  return [
    ...hookFiles(agent, context),
    ...withSwitches,
    ...CHECKS.flatMap((check) => (check.agent === agent ? check.files(context) : [])),
  ];
}
