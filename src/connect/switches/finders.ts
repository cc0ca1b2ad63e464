// Ways to find a setting in a file's text, and to take it out.
import { getNodeValue, type Node } from 'jsonc-parser';
import { remove } from '../../jsonc/edit';
import { memberOf, membersOf, type Json } from '../../jsonc/read';

export interface Match {
  readonly offset: number;
  readonly length: number;
  /** The text without the setting. */
  readonly mended: string;
}

export type SettingFinder = (json: Json, file: string) => Match | undefined;

/** Gives the value, or the entry in it, that switches hooks off. */
export type ValueFinder = (value: Node) => Node | undefined;

export const valueWhere =
  (isOff: (value: unknown) => boolean): ValueFinder =>
  (node) =>
    isOff(getNodeValue(node)) ? node : undefined;

/** A list's entry, or a lone text in a list's place. */
export const listItem =
  (pattern: RegExp): ValueFinder =>
  (node) =>
    (node.type === 'array' ? node.children : [node])?.find(({ value }) => pattern.test(String(value)));

function matchOf({ text }: Json, node: Node | undefined): Match | undefined {
  if (!node) return undefined;
  const { offset, length } = node.parent?.type === 'property' ? node.parent : node;
  return { offset, length, mended: remove(text, node) };
}

export function inJson(key: string, culprit: ValueFinder): SettingFinder {
  return (json) => {
    const value = memberOf(json.root, ...key.split('.'));
    return matchOf(json, value && culprit(value));
  };
}

/** VS Code splits each key at its dots, so `"chat": { "useHooks": false }` counts too. */
export function inEditorSettings(key: string, culprit: ValueFinder): SettingFinder {
  return (json, file) => {
    const holder = /\.code-workspace$/i.test(file) ? memberOf(json.root, 'settings') : json.root;
    const lastOfEach = new Map(membersOf(holder).map(({ name, value }) => [name, value]));
    const found = [...lastOfEach].flatMap(([name, outer]) => {
      if (!`${key}.`.startsWith(`${name}.`)) return [];
      const value = memberOf(outer, ...key.split('.').slice(name.split('.').length));
      return (value && culprit(value)) ?? [];
    });
    return matchOf(json, found.at(-1));
  };
}

/** For TOML and `.env`. The pattern's first group is the setting, and `mend` gives what replaces it. */
export function inLines(pattern: RegExp, mend: (setting: string) => string): SettingFinder {
  return ({ text }) => {
    const [start, end] = new RegExp(pattern, 'dm').exec(text)?.indices?.[1] ?? [];
    if (start === undefined || end === undefined) return undefined;
    return {
      offset: start,
      length: end - start,
      mended: text.slice(0, start) + mend(text.slice(start, end)) + text.slice(end),
    };
  };
}
