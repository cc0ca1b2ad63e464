// Splits a setting that is a list or an object into its entries, and puts them together again.
import { getOrSet } from '../../common/collections';
import { type CommandEntry, entryFrom, fieldsOf, FORMS } from '../../policy/patterns/entry';
import type { SettingName } from '../../policy/policy';
import { strictest, type Decision } from '../../policy/verdict';
import { SETTINGS, type Values } from './declarations';

/** One item of a list, one key of an object with its value, or one folder of a named agent. */
export interface SettingEntry {
  /** In a list of commands: the entry's form, unless it is a pattern. */
  readonly key?: string;
  readonly value: string;
  readonly why?: string;
}

export function settingEntryOf(item: CommandEntry): SettingEntry {
  const { form, text, why } = fieldsOf(item);
  return { ...(form !== 'pattern' && { key: form }), value: text, ...(why && { why }) };
}

/** An item of a list, as it is written in settings. */
export function listItemOf({ key, value, why }: SettingEntry): CommandEntry {
  return entryFrom({ form: FORMS.find((form) => form === key) ?? 'pattern', text: value, why });
}

export function isList(name: SettingName): boolean {
  return Array.isArray(SETTINGS[name].default);
}

/** Empty for a setting that has a single value. */
export function entriesOf(values: Values, name: SettingName): SettingEntry[] {
  const whole = values[name];
  if (typeof whole !== 'object' || whole === null) return [];
  if (isList(name)) return (whole as readonly CommandEntry[]).map(settingEntryOf);
  return Object.entries<string | readonly string[]>(whole as Record<string, string>).flatMap(([key, inner]) =>
    [inner].flat().map((value) => ({ key, value })),
  );
}

/** Of two decisions for one key, the strictest stays. */
export function fromEntries(name: SettingName, entries: readonly SettingEntry[]): Values[SettingName] {
  if (isList(name)) return entries.map(listItemOf);
  const byKey = new Map<string, string[]>();
  for (const { key = '', value } of entries) getOrSet(byKey, key, () => []).push(value);
  if (name === 'agentFolders') return Object.fromEntries(byKey);
  return Object.fromEntries([...byKey].map(([key, all]) => [key, (all as Decision[]).reduce(strictest)]));
}
