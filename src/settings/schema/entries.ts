import type { SettingName } from '../../policy/policy';
import { strictest, type Decision } from '../../policy/verdict';
import { SETTINGS, type Values } from './declarations';

/** One item of a list, one key of an object with its value, or one folder of a named agent. */
export interface SettingEntry {
  readonly key?: string;
  readonly value: string;
}

/** None for a setting that has a single value. */
export function entriesOf(values: Values, name: SettingName): SettingEntry[] {
  const whole = values[name];
  if (typeof whole !== 'object' || whole === null) return [];
  return Object.entries<string | readonly string[]>(whole as Record<string, string>).flatMap(([key, inner]) =>
    [inner].flat().map((value) => (Array.isArray(whole) ? { value } : { key, value })),
  );
}

/** Of two decisions for one key, the strictest stays. */
export function fromEntries(name: SettingName, entries: readonly SettingEntry[]): Values[SettingName] {
  if (Array.isArray(SETTINGS[name].default)) return entries.map(({ value }) => value);
  const byKey = new Map<string, string[]>();
  for (const { key = '', value } of entries) byKey.set(key, [...(byKey.get(key) ?? []), value]);
  if (name === 'agentFolders') return Object.fromEntries(byKey);
  return Object.fromEntries([...byKey].map(([key, all]) => [key, (all as Decision[]).reduce(strictest)]));
}
