// The known ways in which an agent skips a hook that is in its settings, without a word.
import { basename, dirname, join, relative } from 'node:path';
import { parse } from 'jsonc-parser';
import { readText } from '../bridge/json';
import type { AgentId } from '../bridge/message';
import { containsPath, realPath } from '../common/paths';
import { hookFiles, type Machine } from './agents';
import { LAUNCHER_MARK } from './launcher';
import { ownFile, rulesOf, type SwitchContext } from './switches/rules';
import { switchesOf } from './switches/search';

export type { SwitchContext };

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
