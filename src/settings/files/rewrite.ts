import { getNodeValue, type Node } from 'jsonc-parser';
import { lineEndOf } from '../../common/text';
import { append, remove, replaceValue } from '../../jsonc/edit';
import { lineAt, memberOf, parseJson, type Json } from '../../jsonc/read';
import { type CommandEntry, isSameEntry } from '../../policy/patterns/entry';
import { commandEntry } from '../schema/command-entry';
import { isSingle, SECTION, SETTING_NAMES, type Values } from '../schema/declarations';
import { entriesOf, isList, listItemOf } from '../schema/entries';
import type { Preference, PreferenceName } from '../schema/preferences';
import { isWorkspaceFile, writtenIn, type SettingsFile } from './written';

/** Parses the text, adding `{}` if it has no object. Throws if it is broken, since an edit could make it worse. */
function editable(path: string, text: string): Json & { root: Node } {
  const { root, broken } = parseJson(text);
  if (broken) throw new Error(`Line ${broken.line} of ${path} must be fixed first: ${broken.message}.`);
  const end = lineEndOf(text);
  return root ? { text, root } : editable(path, `${text.trimEnd()}${text.trim() && end}{}${end}`);
}

function settingNode({ places }: SettingsFile, name: string): Node | undefined {
  const place = places.findLast(({ path }) => path.length === 0 || (path.length === 1 && path[0] === name));
  return place?.path.length === 0 ? memberOf(place.node, name) : place?.node;
}

/** Adds one entry, or sets a single value. */
function withOne(path: string, text: string, name: string, single: boolean, value: unknown, key?: string): string {
  const json = editable(path, text);
  const { file } = writtenIn(path, json);
  const whole = single ? value : key === undefined ? [value] : { [key]: value };
  const node = settingNode(file, name);
  if (!node) {
    const nested = memberOf(file.holder, SECTION);
    if (nested?.type === 'object') return append(json.text, nested, whole, name);
    if (file.holder?.type === 'object') return append(json.text, file.holder, whole, `${SECTION}.${name}`);
    if (!file.holder && isWorkspaceFile(path)) {
      return append(json.text, json.root, { [`${SECTION}.${name}`]: whole }, 'settings');
    }
  } else if (single || node.type === 'null') {
    return replaceValue(text, node, whole);
  } else if (key === undefined) {
    if (node.type === 'array') return append(text, node, value);
    if (node.type === 'string') return replaceValue(text, node, [node.value, value]);
  } else if (node.type === 'object') {
    const old = memberOf(node, key);
    return old ? replaceValue(text, old, value) : append(text, node, value, key);
  }
  const line = lineAt(json.text, (node ?? file.holder)?.offset ?? 0);
  throw new Error(`Line ${line} of ${path} must be fixed first: it has no place for ${SECTION}.${name}.`);
}

/** The text of a settings file with these entries added and these single values set. All else stays as it is. */
export function withValues(path: string, text: string, additions: Values): string {
  const { values } = writtenIn(path, editable(path, text));
  let result = text;
  for (const name of SETTING_NAMES) {
    const single = isSingle(name) && additions[name] !== undefined && additions[name] !== values[name];
    if (single) result = withOne(path, result, name, true, additions[name]);
    const present = entriesOf(values, name);
    for (const added of entriesOf(additions, name)) {
      const { key, value } = added;
      if (present.some((entry) => entry.key === key && entry.value === value)) continue;
      result = isList(name)
        ? withOne(path, result, name, false, listItemOf(added))
        : withOne(path, result, name, false, value, key);
    }
  }
  return result;
}

export function withPreference<N extends PreferenceName>(
  path: string,
  text: string,
  name: N,
  value: Preference<N>,
): string {
  return withOne(path, text, name, true, value);
}

/** The text of a settings file without this entry of `allowedCommands`. */
export function withoutPattern(path: string, text: string, pattern: CommandEntry): string {
  const node = settingNode(writtenIn(path, editable(path, text)).file, 'allowedCommands');
  const isPattern = (each: Node): boolean => {
    const entry = commandEntry.read(getNodeValue(each), () => undefined);
    return entry !== undefined && isSameEntry(entry, pattern);
  };
  if (node && isPattern(node)) return replaceValue(text, node, []);
  const item = node?.children?.find(isPattern);
  return item ? withoutPattern(path, remove(text, item), pattern) : text;
}

/** The text of `extensions.json`, or of a workspace file, with an extension among its recommendations. */
export function withRecommendation(path: string, text: string, id: string): string {
  const json = editable(path, text);
  const holder = isWorkspaceFile(path) ? memberOf(json.root, 'extensions') : json.root;
  const list = memberOf(holder, 'recommendations');
  if (!holder) return append(json.text, json.root, { recommendations: [id] }, 'extensions');
  if (!list && holder.type === 'object') return append(json.text, holder, [id], 'recommendations');
  if (list?.type !== 'array') throw new Error(`${path} must be fixed first: "recommendations" is not a list.`);
  return list.children?.some(({ value }) => String(value).toLowerCase() === id) ? text : append(text, list, id);
}
