// The settings that keep an agent from running Countersign's hook, and the files that can hold each.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { AgentId } from '../../bridge/message';
import { isObject } from '../../common/objects';
import { selfAndParents } from '../../common/paths';
import { AGENTS, hookFiles, type Machine } from '../agents';
import { changedEntryIn } from '../entries';
import { EDITOR_SWITCHES } from './editor';
import {
  inEditorSettings,
  inJson,
  inLines,
  listItem,
  valueWhere,
  type SettingFinder,
  type ValueFinder,
} from './finders';

/** A machine, and the folders that are open on it. */
export interface SwitchContext extends Machine {
  readonly folders: readonly string[];
  /** The editor's settings files that a repository can write. */
  readonly editorSettings?: readonly string[];
}

export interface SwitchRule {
  readonly agent: AgentId;
  /** Set when it affects only one of VS Code's agent and Copilot CLI. */
  readonly only?: 'editor' | 'cli';
  readonly key: string;
  /** Whether the hook still runs depends on more than this setting. */
  readonly uncertain?: boolean;
  readonly find: SettingFinder;
  readonly inRepository: readonly string[];
  /** The user's files, and their organization's. */
  readonly elsewhere?: readonly string[];
}

const MANAGED_CLAUDE: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};
const TERMINAL_PLATFORMS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'osx', win32: 'windows' };

/** The variables that make a CLI look for its hook, or for the launcher, in another place. */
const HOMES: Readonly<Record<AgentId, readonly string[]>> = {
  copilot: ['HOME', 'USERPROFILE', 'COPILOT_HOME'],
  claude: ['HOME', 'USERPROFILE', 'CLAUDE_CONFIG_DIR'],
  gemini: ['HOME', 'USERPROFILE', 'GEMINI_CLI_HOME'],
  codex: ['HOME', 'USERPROFILE', 'CODEX_HOME'],
};

const isTrue = valueWhere((value) => value === true);
const isNoObject = valueWhere((value) => !isObject(value));
const isSet = valueWhere((value) => Boolean(value) && !/^(0|false)$/i.test(String(value)));

export const ownFile = (agent: AgentId, context: SwitchContext, name: string): string =>
  join(AGENTS[agent].folder(context), name);

const inFolders = (folders: readonly string[], ...names: string[]): string[] =>
  folders.flatMap((folder) => names.map((name) => join(folder, name)));

/** The open folders, and those above them in their repositories. */
function upToRepository({ folders }: SwitchContext): string[] {
  return folders.flatMap((folder) => {
    const above = selfAndParents(resolve(folder));
    const top = above.findIndex((each) => existsSync(join(each, '.git')));
    return above.slice(0, Math.max(top, 0) + 1);
  });
}

function editorRules({ editorSettings: inRepository = [] }: SwitchContext): SwitchRule[] {
  return EDITOR_SWITCHES.flatMap(({ key, culprit }) =>
    culprit ? { agent: 'copilot', only: 'editor', key, find: inEditorSettings(key, culprit), inRepository } : [],
  );
}

/** The editor's settings give variables to every CLI that starts in one of its terminals. */
function terminalRules(agent: AgentId, { env, editorSettings: inRepository = [] }: SwitchContext): SwitchRule[] {
  const rule = (variable: string, culprit: ValueFinder): SwitchRule => {
    const key = `terminal.integrated.env.${TERMINAL_PLATFORMS[process.platform] ?? 'linux'}.${variable}`;
    return { agent, only: 'cli', key, uncertain: true, find: inEditorSettings(key, culprit), inRepository };
  };
  const modes = agent === 'claude' ? ['CLAUDE_CODE_SIMPLE', 'CLAUDE_CODE_SAFE_MODE', 'CLAUDE_CODE_SHELL_PREFIX'] : [];
  return [
    ...HOMES[agent].map((variable) =>
      rule(
        variable,
        valueWhere((value) => (value ?? undefined) !== env[variable]),
      ),
    ),
    ...modes.map((variable) => rule(variable, isSet)),
    ...(agent === 'gemini'
      ? [rule('GEMINI_RESTRICTED_MODE', isSet), rule('GEMINI_CLI_TRUST_WORKSPACE', listItem(/^false$/))]
      : []),
  ];
}

type OwnRule = Omit<SwitchRule, 'agent'>;

const json = (key: string, culprit: ValueFinder): Pick<SwitchRule, 'key' | 'find'> => ({
  key,
  find: inJson(key, culprit),
});
const CLAUDE_FILES = ['.claude/settings.json', '.claude/settings.local.json'];

const OWN_RULES: Readonly<Record<AgentId, (context: SwitchContext) => OwnRule[]>> = {
  copilot: (context) => [
    {
      ...json('disableAllHooks', isTrue),
      inRepository: inFolders(
        upToRepository(context),
        '.github/copilot/settings.json',
        '.github/copilot/settings.local.json',
        ...CLAUDE_FILES,
      ),
      elsewhere: [
        ownFile('copilot', context, 'settings.json'),
        ownFile('copilot', context, 'config.json'),
        ...hookFiles('copilot', context),
      ],
    },
  ],
  claude(context) {
    const managed = join(MANAGED_CLAUDE[process.platform] ?? '/etc/claude-code', 'managed-settings.json');
    const inRepository = [
      ...inFolders(context.folders, '.claude/settings.json'),
      ...inFolders(upToRepository(context), '.claude/settings.local.json'),
    ];
    const own = ownFile('claude', context, 'settings.json');
    return [
      { ...json('disableAllHooks', isTrue), inRepository, elsewhere: [own, managed] },
      // Of two hooks with one command, Claude Code runs only the project's, which may be one that it does not wait for.
      {
        ...json('hooks.PreToolUse', (list) => changedEntryIn(list, 'claude', 'PreToolUse')),
        uncertain: true,
        inRepository,
        elsewhere: [own],
      },
      { ...json('allowManagedHooksOnly', isTrue), inRepository: [], elsewhere: [managed] },
      // That program is run in place of each hook.
      { ...json('env.CLAUDE_CODE_SHELL_PREFIX', isSet), uncertain: true, inRepository },
    ];
  },
  gemini(context) {
    const files = {
      inRepository: inFolders(context.folders, '.gemini/settings.json'),
      elsewhere: [ownFile('gemini', context, 'settings.json')],
    };
    const distrust = (key: string, value: string): OwnRule => ({
      key,
      uncertain: true,
      find: inLines(
        new RegExp(`^[ \\t]*((?:export[ \\t]+)?${key}[ \\t]*[=:][ \\t]*["'\`]?${value}\\b)`),
        (setting) => `# ${setting}`,
      ),
      inRepository: inFolders(upToRepository(context), '.gemini/.env', '.env'),
    });
    // Gemini fills in variables, so any text with a `$` could be the one that counts.
    return [
      {
        ...json(
          'hooksConfig.enabled',
          valueWhere((value) => value !== null && value !== true && value !== 'true'),
        ),
        ...files,
      },
      // An object is merged with the user's hooks, and anything else replaces them.
      { ...json('hooks', isNoObject), ...files },
      { ...json('hooksConfig.disabled', listItem(/Countersign|\$/)), ...files },
      { ...json('security.environmentVariableRedaction.blocked', listItem(/^HOME$|\$/i)), uncertain: true, ...files },
      distrust('GEMINI_RESTRICTED_MODE', 'true'),
      distrust('GEMINI_CLI_TRUST_WORKSPACE', 'false'),
    ];
  },
  codex: (context) => [
    {
      key: 'features.hooks',
      find: inLines(/^(?:[^#\n]*[{,.])?[ \t]*(["']?(?:codex_)?hooks["']?[ \t]*=[ \t]*false)/, (setting) =>
        setting.replace(/false$/, 'true'),
      ),
      inRepository: inFolders(upToRepository(context), '.codex/config.toml'),
      elsewhere: [ownFile('codex', context, 'config.toml')],
    },
  ],
};

export function rulesOf(agent: AgentId, context: SwitchContext): SwitchRule[] {
  const own = OWN_RULES[agent](context).map((rule) => ({ ...rule, agent }));
  return [...(agent === 'copilot' ? editorRules(context) : []), ...own, ...terminalRules(agent, context)];
}
