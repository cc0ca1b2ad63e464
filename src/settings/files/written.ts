import { getNodeValue, type Node } from 'jsonc-parser';
import { isObject, objectAt } from '../../common/collections';
import { lineAt, memberOf, membersOf, readJson, type Json } from '../../jsonc/read';
import { SECTION, type Values } from '../schema/declarations';
import { ignoredKeys } from './ignored-keys';
import type { ValuePath } from '../schema/shapes';
import { readValues, type Problem } from '../schema/values';

/** One layer's settings as they are written, whether or not they were accepted. */
export interface Written {
  /** Keyed without the section, wrong values included. */
  readonly raw: Readonly<Record<string, unknown>>;
  readonly values: Values;
  readonly problems: readonly Problem[];
  /** Absent when the editor gave the values. */
  readonly file?: SettingsFile;
  /** When the editor gave the values: a file that has the same problems, so that their lines can be shown. */
  readonly problemsIn?: SettingsFile;
}

export interface SettingsFile extends Json {
  readonly path: string;
  /** The object that contains the settings: the root, or a workspace file's `settings`. */
  readonly holder?: Node;
  /** Each value in the section, with the path it has there. A later one replaces an earlier one. */
  readonly places: readonly { readonly path: readonly string[]; readonly node: Node }[];
}

export function isWorkspaceFile(path: string): boolean {
  return path.toLowerCase().endsWith('.code-workspace');
}

/**
 * VS Code keeps the last value of a repeated key in the place of the first, and then splits each key at its dots.
 * So `"countersign": {...}` is the same as dotted keys, and replaces those that come before it.
 */
function sectionOf(holder: Node | undefined): Pick<SettingsFile, 'places'> & Pick<Written, 'raw'> {
  const top: Record<string, unknown> = {};
  const places = [];
  for (const [name, node] of new Map(membersOf(holder).map(({ name, value }) => [name, value]))) {
    const steps = name.split('.');
    if (steps[0] !== SECTION) continue;
    let parent: unknown = top;
    for (const step of steps.slice(0, -1)) parent = isObject(parent) ? (parent[step] ??= Object.create(null)) : null;
    if (!isObject(parent)) continue;
    parent[name.slice(name.lastIndexOf('.') + 1)] = getNodeValue(node);
    places.push({ path: steps.slice(1), node });
  }
  return { raw: objectAt(top, SECTION), places };
}

export function writtenFrom(raw: Written['raw']): Written {
  return { raw, ...readValues(raw) };
}

export function writtenIn(path: string, json: Json = readJson(path)): Written & { readonly file: SettingsFile } {
  const holder = isWorkspaceFile(path) ? memberOf(json.root, 'settings') : json.root;
  const { raw, places } = sectionOf(holder);
  const file = { ...json, path, holder, places };
  const isEffective = (keys: ValuePath, value: Node): boolean =>
    keys.length === 0 ? places.some(({ node }) => node === value) : nodeAt(file, keys) === value;
  const { values, problems } = readValues(raw);
  return { raw, values, problems: [...problems, ...ignoredKeys(holder, isEffective)], file };
}

/** The node of a value in the section, or else of the nearest value that contains it. */
export function nodeAt(file: SettingsFile, path: ValuePath): Node | undefined {
  const place = file.places.findLast((each) => each.path.every((step, at) => at >= path.length || step === path[at]));
  let node = place?.node;
  for (const step of path.slice(place?.path.length)) {
    const inner = typeof step === 'number' ? node?.children?.[step] : memberOf(node, step);
    if (!inner) break;
    node = inner;
  }
  return node;
}

export function lineOf(file: SettingsFile, path: ValuePath, node = nodeAt(file, path)): number {
  return lineAt(file.text, node?.offset ?? 0);
}
