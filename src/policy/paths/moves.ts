// Environment variables move protected and denied places. The hook loads this file, so it imports very little.
import { delimiter, isAbsolute, resolve } from 'node:path';
import { CREDENTIALS, type Variables } from './credentials';

/** What is protected or denied in a usual place is also so where its variable points. Agents' homes come first. */
export const VARIABLES: Variables = {
  CLAUDE_CONFIG_DIR: '~/.claude',
  CODEX_HOME: '~/.codex',
  COPILOT_HOME: '~/.copilot',
  GEMINI_CLI_HOME: { place: '~', only: ['.gemini', '.agents'] },
  GEMINI_CLI_SYSTEM_SETTINGS_PATH: '/etc/gemini-cli/settings.json',
  GEMINI_CLI_SYSTEM_DEFAULTS_PATH: '/etc/gemini-cli/system-defaults.json',
  GEMINI_CLI_TRUSTED_FOLDERS_PATH: '~/.gemini/trustedFolders.json',
  CLAUDE_CODE_PLUGIN_CACHE_DIR: '~/.claude/plugins',
  XDG_CONFIG_HOME: '~/.config',
  XDG_DATA_HOME: '~/.local/share',
  XDG_CACHE_HOME: '~/.cache',
  APPDATA: '~/AppData/Roaming',
  LOCALAPPDATA: '~/AppData/Local',
  ZDOTDIR: { place: '~', only: ['.zshrc', '.zshenv', '.zprofile', '.zlogin', '.zlogout'] },
  GIT_CONFIG_GLOBAL: '~/.gitconfig',
  GIT_CONFIG_SYSTEM: '/etc/gitconfig',
  ...Object.fromEntries(Object.values(CREDENTIALS).flatMap(({ variables = {} }) => Object.entries(variables))),
};

/** A variable of the table, and a path that it points to. The path may be relative, or start with `~`. */
export type Move = readonly [variable: string, path: string];

/** The moves that an environment makes. `folders` are where its process may have started. */
export function movesIn(env: Readonly<Record<string, string | undefined>>, folders: readonly string[]): Move[] {
  return Object.keys(VARIABLES).flatMap((variable) => {
    // npm takes its variables in either case.
    const value = env[variable] ?? env[variable.toLowerCase()] ?? '';
    const paths = (variable === 'KUBECONFIG' ? value.split(delimiter) : [value])
      .filter((path) => path !== '' && path !== '/dev/null')
      // Tools differ on whether `~` is the home folder or a name like any other, so both count.
      .flatMap((path) => (isAbsolute(path) ? path : [path, ...folders.map((folder) => resolve(folder, path))]));
    return [...new Set(paths)].map((path): Move => [variable, path]);
  });
}
