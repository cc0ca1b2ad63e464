// The editor's settings that switch the hook off: for its own agent, and for a CLI in one of its terminals.
import { getNodeValue, type Node } from 'jsonc-parser';
import type { Agent, SettingFinder, SwitchContext, SwitchRule, ValueFinder } from '../agents/descriptor';
import { isNotObject, matchOf, valueWhere } from '../agents/switches';
import { isObject } from '../common/collections';
import { memberOf, membersOf } from '../jsonc/read';

export interface EditorSwitch {
  readonly key: string;
  readonly isOff: (value: unknown) => boolean;
  /** Absent if VS Code does not take the setting from a workspace. */
  readonly findValue?: ValueFinder;
  /** What it does, as the end of a sentence. */
  readonly effect: string;
}

const TERMINAL_PLATFORMS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'osx', win32: 'windows' };
const HOOK_FOLDER = '~/.copilot/hooks';

/** VS Code trims each key, takes the text "false" too, and reads no folder at all if the setting is not an object. */
function leavesOutHookFolder(locations: unknown): boolean {
  if (!isObject(locations)) return true;
  const value = Object.entries(locations).findLast(([name]) => name.trim() === HOOK_FOLDER)?.[1];
  return /^\s*false\s*$/i.test(String(value));
}

/** By the default of `chat.hookFilesLocations`. VS Code ran hooks for some releases before it read this folder. */
export const readsHookFolder = (defaults: unknown): boolean => isObject(defaults) && HOOK_FOLDER in defaults;

function hookFolderIn(locations: Node): Node | undefined {
  if (!leavesOutHookFolder(getNodeValue(locations))) return undefined;
  return membersOf(locations).findLast(({ name }) => name.trim() === HOOK_FOLDER)?.value ?? locations;
}

const MANAGED = { isOff: (value: unknown) => value === true, effect: "switches the user's hooks off" };
const isFalsy = (value: unknown): boolean => !value;

export const EDITOR_SWITCHES: readonly EditorSwitch[] = [
  {
    key: 'chat',
    isOff: (value) => !isObject(value),
    findValue: isNotObject,
    effect: 'is not an object, which switches hooks off',
  },
  { key: 'chat.useHooks', isOff: isFalsy, findValue: valueWhere(isFalsy), effect: 'switches hooks off' },
  {
    key: 'chat.hookFilesLocations',
    isOff: leavesOutHookFolder,
    findValue: hookFolderIn,
    effect: `leaves out ${HOOK_FOLDER}`,
  },
  { key: 'chat.hooks.allowManagedOnly', ...MANAGED },
  { key: 'chat.customizations.strictPluginOnlyCustomization', ...MANAGED },
];

/** VS Code splits each key at its dots, so `"chat": { "useHooks": false }` counts too. */
function inEditorSettings(key: string, findValue: ValueFinder): SettingFinder {
  return (json, file) => {
    const holder = /\.code-workspace$/i.test(file) ? memberOf(json.root, 'settings') : json.root;
    const lastOfEach = new Map(membersOf(holder).map(({ name, value }) => [name, value]));
    const values = [...lastOfEach].flatMap(([name, outer]) => {
      if (!`${key}.`.startsWith(`${name}.`)) return [];
      return memberOf(outer, ...key.split('.').slice(name.split('.').length)) ?? [];
    });
    return matchOf(json, values.findLast(findValue), findValue);
  };
}

export function builtInAgentRules({ editorSettings: inRepository = [] }: SwitchContext): SwitchRule[] {
  return EDITOR_SWITCHES.flatMap(({ key, findValue }) =>
    findValue ? { key, find: inEditorSettings(key, findValue), inRepository } : [],
  );
}

/** The editor's settings give variables to every CLI that starts in one of its terminals. */
export function terminalRules(agent: Agent, { env, editorSettings: inRepository = [] }: SwitchContext): SwitchRule[] {
  // With another home folder, a CLI finds neither its hook nor the launcher.
  const homes = ['HOME', 'USERPROFILE', ...(agent.home.variable ? [agent.home.variable] : [])].map(
    (variable) => [variable, valueWhere((value) => (value ?? undefined) !== env[variable])] as const,
  );
  return [...homes, ...Object.entries(agent.variableSwitches ?? {})].map(([variable, findValue]) => {
    const key = `terminal.integrated.env.${TERMINAL_PLATFORMS[process.platform] ?? 'linux'}.${variable}`;
    return { key, uncertain: true, find: inEditorSettings(key, findValue), inRepository };
  });
}
