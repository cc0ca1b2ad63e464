// The editor's settings that keep its own agent from running Countersign's hook.
import { getNodeValue, type Node } from 'jsonc-parser';
import { isObject } from '../../common/objects';
import { membersOf } from '../../jsonc/read';
import { valueWhere, type ValueFinder } from './finders';

export interface EditorSwitch {
  readonly key: string;
  readonly isOff: (value: unknown) => boolean;
  /** Absent if VS Code does not take the setting from a workspace. */
  readonly culprit?: ValueFinder;
  /** What it does, as the end of a sentence. */
  readonly effect: string;
}

const HOOK_FOLDER = '~/.copilot/hooks';

/** VS Code trims each key, takes the text "false" too, and reads no folder at all if the setting is no object. */
function leavesOutHookFolder(locations: unknown): boolean {
  if (!isObject(locations)) return true;
  const value = Object.entries(locations).findLast(([name]) => name.trim() === HOOK_FOLDER)?.[1];
  return /^\s*false\s*$/i.test(String(value));
}

function hookFolderIn(locations: Node): Node | undefined {
  if (!leavesOutHookFolder(getNodeValue(locations))) return undefined;
  return membersOf(locations).findLast(({ name }) => name.trim() === HOOK_FOLDER)?.value ?? locations;
}

const managed = (key: string): EditorSwitch => ({
  key,
  isOff: (value) => value === true,
  effect: "switches the user's hooks off",
});
const isNoObject = (value: unknown): boolean => !isObject(value);
const isFalsy = (value: unknown): boolean => !value;

export const EDITOR_SWITCHES: readonly EditorSwitch[] = [
  { key: 'chat', isOff: isNoObject, culprit: valueWhere(isNoObject), effect: 'is no object, which switches hooks off' },
  { key: 'chat.useHooks', isOff: isFalsy, culprit: valueWhere(isFalsy), effect: 'switches hooks off' },
  {
    key: 'chat.hookFilesLocations',
    isOff: leavesOutHookFolder,
    culprit: hookFolderIn,
    effect: `leaves out ${HOOK_FOLDER}`,
  },
  managed('chat.hooks.allowManagedOnly'),
  managed('chat.customizations.strictPluginOnlyCustomization'),
];
