// Countersign's hook entries in the text of an agent's settings file.
import { isDeepStrictEqual } from 'node:util';
import { getNodeValue, type Node } from 'jsonc-parser';
import { HOOKED_EVENTS, type AgentId } from '../agents/constants';
import type { EntryForm } from '../agents/descriptor';
import { withLineEnd, withoutBom } from '../common/text';
import { append, remove, replaceSource, sourceOf } from '../jsonc/edit';
import { memberOf, membersOf, parseJson } from '../jsonc/read';
import { hookEntry, pluginOf } from './agents';
import { LAUNCHER_MARK, OWN_FORM, WORKING_FORMS } from './hook-command';

/** The text of each list or object that was there, but empty, before an entry went into it; by its dotted path. */
export type Empties = Readonly<Record<string, string>>;

const isEmpty = (node: Node): boolean => node.children?.length === 0;
const withoutSpace = (text: string): string => text.replace(/\s/g, '');
export const sameIgnoringSpace = (a: string, b: string): boolean => withoutSpace(a) === withoutSpace(b);

/** Throws an error that names the line. */
function parseObject(text: string): Node {
  const { root, broken } = parseJson(text);
  if (broken) throw new Error(`line ${broken.line} is broken (${broken.message})`);
  if (!root) throw new Error('it does not hold a JSON object');
  return root;
}

function isOurs(node: Node): boolean {
  return ['command', 'bash'].some((key) => String(memberOf(node, key)?.value).includes(LAUNCHER_MARK));
}

/** Where the person has added a hook to our group, this gives only our hook, and not the group. */
export function ourEntries(list: Node | undefined): Node[] {
  return (list?.type === 'array' ? (list.children ?? []) : []).flatMap((item) => {
    const hooks = memberOf(item, 'hooks')?.children ?? [];
    return isOurs(item) || (hooks.length > 0 && hooks.every(isOurs)) ? [item] : hooks.filter(isOurs);
  });
}

function eventsIn(root: Node): string[] {
  return membersOf(memberOf(root, 'hooks'))
    .map(({ name }) => name)
    .filter((event) => ourEntries(memberOf(root, 'hooks', event)).length > 0);
}

/** An entry in an event's list that runs the launcher, but has none of these forms. */
export function changedEntryIn(
  list: Node | undefined,
  agent: AgentId,
  event: string,
  forms = WORKING_FORMS,
): Node | undefined {
  return ourEntries(list).find((node) => {
    // The clone gives the parser's objects a prototype.
    const entry: unknown = structuredClone(getNodeValue(node));
    return !forms.some((form) => isDeepStrictEqual(entry, hookEntry(agent, event, form)));
  });
}

/** `earlier`: they work, but connecting would write better ones. `changed`: some are missing, or in no form that works. */
export function entriesState(text: string, agent: AgentId): 'current' | 'earlier' | 'changed' | 'none' {
  const plugin = pluginOf(agent);
  if (plugin !== undefined) {
    if (withLineEnd(withoutBom(text), '\n') === plugin) return 'current';
    return text.includes(LAUNCHER_MARK) ? 'changed' : 'none';
  }
  const root = parseObject(text);
  const events = HOOKED_EVENTS[agent];
  const found = eventsIn(root);
  if (found.length === 0) return 'none';
  const allAre = (forms: readonly EntryForm[]): boolean =>
    events.every((event) => {
      const list = memberOf(root, 'hooks', event);
      return ourEntries(list).length === 1 && !changedEntryIn(list, agent, event, forms);
    });
  if (found.length !== events.length || !allAre(WORKING_FORMS)) return 'changed';
  // Windows may have written the portable form, and would not run another.
  return allAre([OWN_FORM, 'portable']) ? 'current' : 'earlier';
}

/** Entries go last, because Codex trusts the person's other hooks by their position. */
export function addEntries(original: string, agent: AgentId): { text: string; empties: Empties } {
  const plugin = pluginOf(agent);
  if (plugin !== undefined) {
    if (original.trim()) throw new Error('it holds a plugin that Countersign did not write');
    return { text: plugin, empties: {} };
  }
  const events = HOOKED_EVENTS[agent];
  const empties: Record<string, string> = {};
  const before = parseObject(original);
  for (const path of [[], ['hooks'], ...events.map((event) => ['hooks', event])]) {
    const node = memberOf(before, ...path);
    const [type, word] = path.length < 2 ? ['object', 'an object'] : ['array', 'a list'];
    if (node && node.type !== type) throw new Error(`"${path.join('.')}" is not ${word}`);
    if (node && isEmpty(node)) empties[path.join('.')] = sourceOf(original, node);
  }

  const text = events.reduce((current, event) => {
    const root = parseObject(current);
    const hooks = memberOf(root, 'hooks');
    const list = memberOf(hooks, event);
    const entry = hookEntry(agent, event);
    if (list) return append(current, list, entry);
    if (hooks) return append(current, hooks, [entry], event);
    return append(current, root, { [event]: [entry] }, 'hooks');
  }, original);
  return { text, empties };
}

/** Removes a list or object that only held our entries, or restores its original text. */
function restoreIfEmpty(text: string, path: readonly string[], empties: Empties): string {
  const node = memberOf(parseObject(text), ...path);
  if (!node || !isEmpty(node)) return text;
  const was = empties[path.join('.')];
  if (was === undefined)
    return node.parent && withoutSpace(sourceOf(text, node)).length === 2 ? remove(text, node) : text;
  return sameIgnoringSpace(was, sourceOf(text, node)) ? replaceSource(text, node, was) : text;
}

export function removeEntries(original: string, empties: Empties): string {
  let text = original;
  for (const event of eventsIn(parseObject(original))) {
    const next = (): Node | undefined => ourEntries(memberOf(parseObject(text), 'hooks', event))[0];
    for (let node = next(); node; node = next()) text = remove(text, node);
    text = restoreIfEmpty(text, ['hooks', event], empties);
  }
  return text === original ? text : restoreIfEmpty(restoreIfEmpty(text, ['hooks'], empties), [], empties);
}
