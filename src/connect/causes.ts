// The known ways in which an agent skips a hook that is in its settings, without a word.
import { basename, dirname, join, relative } from 'node:path';
import { parse } from 'jsonc-parser';
import { readText } from '../bridge/json';
import type { AgentId } from '../bridge/message';
import { holds, realPath } from '../common/paths';
import { AGENTS, hookFiles, type Machine } from './agents';
import { LAUNCHER_MARK } from './launcher';

export interface Cause {
  readonly message: string;
  /** The settings file to change. Without one, it is mended inside the agent. */
  readonly file?: string;
}

/** A machine, and the folders that are open on it. */
export interface Site extends Machine {
  readonly folders: readonly string[];
}

/** A file as people name it: from its workspace folder, or else from the home folder. */
export function shortPath(file: string, { home, folders = [] }: Machine & Partial<Site>): string {
  const folder = folders.find((each) => holds(each, file));
  if (folder !== undefined) return join(basename(folder), relative(folder, file));
  return holds(home, file) ? join('~', relative(home, file)) : file;
}

interface Check {
  readonly agent: AgentId;
  /** All that it reads. */
  readonly files: (site: Site) => string[];
  readonly find: (site: Site) => Cause | undefined;
}

const MANAGED_CLAUDE: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};
const managedClaude = join(MANAGED_CLAUDE[process.platform] ?? '/etc/claude-code', 'managed-settings.json');

const own = (agent: AgentId, site: Site, name: string): string => join(AGENTS[agent].folder(site), name);
const inFolders = (site: Site, ...names: string[]): string[] =>
  site.folders.flatMap((folder) => names.map((name) => join(folder, name)));

function setting(file: string, ...keys: string[]): unknown {
  const root: unknown = parse(readText(file) ?? '');
  return keys.reduce((value, key) => (value as Record<string, unknown> | null | undefined)?.[key], root);
}

function switchedOff(agent: AgentId, key: string, isOff: (value: unknown) => boolean, files: Check['files']): Check {
  const find = (site: Site): Cause | undefined => {
    const file = files(site).find((each) => isOff(setting(each, ...key.split('.'))));
    return file === undefined
      ? undefined
      : { message: `"${key}" in ${shortPath(file, site)} switches its hook off.`, file };
  };
  return { agent, files, find };
}

const geminiSettings = (site: Site): string[] => [
  own('gemini', site, 'settings.json'),
  ...inFolders(site, '.gemini/settings.json'),
];
const geminiTrust = (site: Site): string =>
  site.env.GEMINI_CLI_TRUSTED_FOLDERS_PATH ?? own('gemini', site, 'trustedFolders.json');

/** Gemini runs no hook, not even the user's own, in a folder that it does not trust. Its longest rule counts. */
function geminiTrusts(folder: string, site: Site): boolean {
  const { GEMINI_RESTRICTED_MODE: restricted, GEMINI_CLI_TRUST_WORKSPACE: forced } = site.env;
  if (restricted === 'true' || forced === 'false') return false;
  if (forced === 'true') return true;
  if (setting(own('gemini', site, 'settings.json'), 'security', 'folderTrust', 'enabled') === false) return true;
  const rules = Object.entries<unknown>({ ...(setting(geminiTrust(site)) as object | undefined) })
    .filter(([path, level]) => {
      return holds(realPath(level === 'TRUST_PARENT' ? dirname(path) : path), realPath(folder));
    })
    .sort(([a], [b]) => b.length - a.length);
  return rules[0]?.[1] === 'TRUST_FOLDER' || rules[0]?.[1] === 'TRUST_PARENT';
}

const CODEX_TRUST = "It skips a hook until you trust it. Start Codex, type /hooks and trust Countersign's.";
const codexConfig = (site: Site): string => own('codex', site, 'config.toml');
const codexConfigs = (site: Site): string[] => [codexConfig(site), ...inFolders(site, '.codex/config.toml')];

/** Codex keeps its trust under the hook's file, event and position. Whether the hash is current, only Codex knows. */
function codexTrusts(site: Site): boolean {
  const groups = setting(own('codex', site, 'hooks.json'), 'hooks', 'PreToolUse');
  const position = Array.isArray(groups) ? groups.findIndex((each) => JSON.stringify(each).includes(LAUNCHER_MARK)) : 0;
  return (readText(codexConfig(site)) ?? '')
    .split(/^(?=\s*\[)/m)
    .filter((table) => table.includes(`hooks.json:pre_tool_use:${position}:`))
    .some((table) => table.includes('trusted_hash') && !/\benabled\s*=\s*false/.test(table));
}

const isTrue = (value: unknown): boolean => value === true;

const CHECKS: readonly Check[] = [
  switchedOff('copilot', 'disableAllHooks', isTrue, (site) => [
    own('copilot', site, 'settings.json'),
    own('copilot', site, 'config.json'),
    ...inFolders(site, '.github/copilot/settings.json', '.github/copilot/settings.local.json'),
    ...hookFiles('copilot', site),
  ]),
  switchedOff('claude', 'disableAllHooks', isTrue, (site) => [
    own('claude', site, 'settings.json'),
    ...inFolders(site, '.claude/settings.json', '.claude/settings.local.json'),
    managedClaude,
  ]),
  switchedOff('claude', 'allowManagedHooksOnly', isTrue, () => [managedClaude]),
  switchedOff('gemini', 'hooksConfig.enabled', (value) => value === false, geminiSettings),
  switchedOff(
    'gemini',
    'hooksConfig.disabled',
    (names) => Array.isArray(names) && names.includes('Countersign'),
    geminiSettings,
  ),
  {
    agent: 'gemini',
    files: (site) => [geminiTrust(site)],
    find(site) {
      const folder = site.folders.find((each) => !geminiTrusts(each, site));
      if (folder === undefined) return undefined;
      return {
        message: `It runs no hooks in ${basename(folder)} until you trust that folder. It asks when it starts.`,
      };
    },
  },
  {
    agent: 'codex',
    files: codexConfigs,
    find(site) {
      const off = /^\s*(features\.)?(codex_)?hooks\s*=\s*false/m;
      const file = codexConfigs(site).find((each) => off.test(readText(each) ?? ''));
      return file === undefined
        ? undefined
        : { message: `The "hooks" feature is off in ${shortPath(file, site)}.`, file };
    },
  },
  {
    agent: 'codex',
    files: (site) => [codexConfig(site)],
    find: (site) => (codexTrusts(site) ? undefined : { message: CODEX_TRUST }),
  },
];

export function causeOf(agent: AgentId, site: Site): Cause | undefined {
  return CHECKS.filter((check) => check.agent === agent)
    .map((check) => check.find(site))
    .find(Boolean);
}

/** The files in which a change can change an agent's health. */
export function filesToWatch(agent: AgentId, site: Site): string[] {
  return [...hookFiles(agent, site), ...CHECKS.flatMap((check) => (check.agent === agent ? check.files(site) : []))];
}
