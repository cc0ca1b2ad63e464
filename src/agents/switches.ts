// What descriptors use to find a switch: a setting that keeps the agent from running Countersign's hook.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { getNodeValue, type Node } from 'jsonc-parser';
import { isObject } from '../common/collections';
import { selfAndParents } from '../common/paths';
import { remove } from '../jsonc/edit';
import { memberOf, type Json } from '../jsonc/read';
import type { Machine, Match, SwitchRule, ValueFinder } from './descriptor';

export const unreadFile = (unread: string): Match => ({ offset: 0, length: 0, unread });

export const valueWhere =
  (isOff: (value: unknown) => boolean): ValueFinder =>
  (node) =>
    isOff(getNodeValue(node)) ? node : undefined;

/** Finds an item of a list, or a single string where a list is expected. */
export const listItem =
  (pattern: RegExp): ValueFinder =>
  (node) =>
    (node.type === 'array' ? node.children : [node])?.find(({ value }) => pattern.test(String(value)));

export const isTrue = valueWhere((value) => value === true);
export const isNotObject = valueWhere((value) => !isObject(value));
export const isOnText = (text = ''): boolean => !/^(0|false|)$/i.test(text.trim());
export const isOn = valueWhere((value) => Boolean(value) && isOnText(String(value)));
/** For `strictPluginOnlyCustomization`, which locks every kind of customization or those that it lists. */
export const locksHooks: ValueFinder = (node) => isTrue(node) ?? listItem(/^hooks$/)(node);

/** An `environmentFault` for an agent that runs no hook while one of these variables is on. */
export const offByVariable =
  (...names: string[]) =>
  (env: Machine['env']): string | undefined => {
    const name = names.find((each) => isOnText(env[each]));
    return name && `${name} is set, which switches its hook off.`;
  };

/** The folder of an organisation's settings on this system. */
export const managedFolder = (linux: string, others: Partial<Record<NodeJS.Platform, string>>): string =>
  others[process.platform] ?? linux;

export function matchOf({ text }: Json, value: Node | undefined, findValue: ValueFinder): Match | undefined {
  const node = value && findValue(value);
  if (!node) return undefined;
  const { offset, length } = node.parent?.type === 'property' ? node.parent : node;
  return { offset, length, fixed: remove(text, node) };
}

export function jsonSwitch(key: string, findValue: ValueFinder, rest: Omit<SwitchRule, 'key' | 'find'>): SwitchRule {
  return { key, find: (json) => matchOf(json, memberOf(json.root, ...key.split('.')), findValue), ...rest };
}

export const inFolders = (folders: readonly string[], ...names: string[]): string[] =>
  folders.flatMap((folder) => names.map((name) => join(folder, name)));

/** The open folders, and those above them in their repositories. */
export function upToRepository(folders: readonly string[]): string[] {
  return folders.flatMap((folder) => {
    const above = selfAndParents(resolve(folder));
    const top = above.findIndex((each) => existsSync(join(each, '.git')));
    return above.slice(0, Math.max(top, 0) + 1);
  });
}
