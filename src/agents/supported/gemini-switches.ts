// What keeps Gemini CLI from running Countersign's hook.
import { basename, dirname, join } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { readText, type Fields } from '../../bridge/json';
import { isObject, objectAt } from '../../common/collections';
import { containsPath, realPath } from '../../common/paths';
import { memberOf, readJson } from '../../jsonc/read';
import type { Agent, AgentContext, SettingFinder, SwitchRule, ValueFinder } from '../descriptor';
import { inFolders, isNotObject, isOn, isOnText, jsonSwitch, listItem, managedFolder } from '../switches';
import { upToRepository, valueWhere } from '../switches';

/** In a container it has no hooks. Under macOS's sandbox-exec the hook cannot write its files, and denies. */
const SANDBOX_ADVICE =
  "It starts Gemini's own sandbox, where calls are either not checked or all denied. Countersign's sandbox or Gemini's security.toolSandboxing can take its place.";

const startsSandbox = valueWhere((value) =>
  typeof value === 'string' ? isOnText(value) : Boolean(isObject(value) ? value.enabled : value),
);

export const SYSTEM_SETTINGS = join(
  managedFolder('/etc/gemini-cli', {
    darwin: '/Library/Application Support/GeminiCli',
    win32: 'C:\\ProgramData\\gemini-cli',
  }),
  'settings.json',
);

/** The system's settings beat all others, and all others beat its defaults. */
function systemFiles({ env }: AgentContext): { system: string; defaults: string } {
  const system = env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || SYSTEM_SETTINGS;
  return { system, defaults: env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(dirname(system), 'system-defaults.json') };
}

/** Finds a variable whose value starts with this pattern in a `.env` file. The fix makes its line a comment. */
function dotenvSwitch(key: string, value: string, folders: readonly string[]): SwitchRule {
  const pattern = new RegExp(`^[ \\t]*((?:export[ \\t]+)?${key}[ \\t]*[=:][ \\t]*["'\`]?${value}\\b)`, 'dm');
  const find: SettingFinder = ({ text }) => {
    const [offset, end] = pattern.exec(text)?.indices?.[1] ?? [];
    if (offset === undefined || end === undefined) return undefined;
    return { offset, length: end - offset, fixed: `${text.slice(0, offset)}# ${text.slice(offset)}` };
  };
  return { key, uncertain: true, find, inRepository: inFolders(upToRepository(folders), '.gemini/.env', '.env') };
}

function switches(context: AgentContext): SwitchRule[] {
  const { folders, ownFile, home, env } = context;
  const { system, defaults } = systemFiles(context);
  const own = ownFile('settings.json');
  const ownSettings = readJson(own).root;
  const setting = (key: string, findValue: ValueFinder, more: Partial<SwitchRule> = {}): SwitchRule => {
    const ownValue = memberOf(ownSettings, ...key.split('.'));
    // Lists are joined.
    const managed = ownValue && ownValue.type !== 'array' ? [system] : [system, defaults];
    const inRepository = inFolders(folders, '.gemini/settings.json');
    return jsonSwitch(key, findValue, { inRepository, elsewhere: [own], managed, ...more });
  };
  const isNotOn = valueWhere((value) => value !== null && value !== true && value !== 'true');
  const sandboxRules = [
    setting('tools.sandbox', startsSandbox, { uncertain: true, advice: SANDBOX_ADVICE }),
    {
      ...dotenvSwitch('GEMINI_SANDBOX', '(?!(?:0|[Ff]alse|FALSE)\\b)\\w+', folders),
      elsewhere: [ownFile('.env'), join(home, '.env')],
      advice: SANDBOX_ADVICE,
    },
  ];
  // Gemini expands variables in its settings, so a string with a `$` could become any value.
  return [
    setting('hooksConfig.enabled', isNotOn),
    // An object is merged with the user's hooks, and anything else replaces them.
    setting('hooks', isNotObject),
    setting('hooksConfig.disabled', listItem(/Countersign|\$/)),
    setting('security.environmentVariableRedaction.blocked', listItem(/^HOME$|\$/i), { uncertain: true }),
    dotenvSwitch('GEMINI_RESTRICTED_MODE', 'true', folders),
    dotenvSwitch('GEMINI_CLI_TRUST_WORKSPACE', 'false', folders),
    // The variable beats them.
    ...(env.GEMINI_SANDBOX?.trim() ? [] : sandboxRules),
  ];
}

const trustFile = ({ env, ownFile }: AgentContext): string =>
  env.GEMINI_CLI_TRUSTED_FOLDERS_PATH ?? ownFile('trustedFolders.json');

/** Gemini runs no hook, not even the user's own, in a folder that it does not trust. The longest matching path decides. */
function trusts(folder: string, context: AgentContext): boolean {
  const { GEMINI_RESTRICTED_MODE: restricted, GEMINI_CLI_TRUST_WORKSPACE: forced } = context.env;
  if (restricted === 'true' || forced === 'false') return false;
  const read = (file: string, ...keys: string[]): Fields => objectAt(parseJsonc(readText(file) ?? ''), ...keys);
  const { system, defaults } = systemFiles(context);
  const enabled = [system, context.ownFile('settings.json'), defaults]
    .map((file) => read(file, 'security', 'folderTrust').enabled)
    .find((value) => value !== undefined);
  if (forced === 'true' || enabled === false) return true;
  const real = realPath(folder);
  const [longest] = Object.entries(read(trustFile(context)))
    .filter(([path, level]) => containsPath(realPath(level === 'TRUST_PARENT' ? dirname(path) : path), real))
    .sort(([a], [b]) => b.length - a.length);
  return longest?.[1] === 'TRUST_FOLDER' || longest?.[1] === 'TRUST_PARENT';
}

export const geminiSwitches: Pick<Agent, 'switches' | 'variableSwitches' | 'environmentFault' | 'trust'> = {
  switches,
  variableSwitches: {
    GEMINI_RESTRICTED_MODE: isOn,
    GEMINI_CLI_TRUST_WORKSPACE: listItem(/^false$/),
    GEMINI_SANDBOX: isOn,
  },
  environmentFault: (env) => (isOnText(env.GEMINI_SANDBOX) ? `GEMINI_SANDBOX is set. ${SANDBOX_ADVICE}` : undefined),
  trust: {
    file: trustFile,
    missing(context) {
      const folder = context.folders.find((each) => !trusts(each, context));
      return folder && `It runs no hooks in ${basename(folder)} until you trust that folder. It asks when it starts.`;
    },
  },
};
