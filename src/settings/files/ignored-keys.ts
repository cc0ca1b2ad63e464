// Keys that were meant for Countersign, and that the editor silently ignores.
import type { Node } from 'jsonc-parser';
import { membersOf } from '../../jsonc/read';
import { SECTION } from '../schema/declarations';
import { closestName, KNOWN_NAMES, similarity, MAX_PROBLEMS, quote, type Problem } from '../schema/values';

function warning(node: Node, path: readonly string[], message: string): Problem {
  return { severity: 'warning', path, message, node };
}

/** The setting that a key outside the section stands for: one with no section, or with a misspelt one. */
function intendedSetting(name: string): string | undefined {
  if (name !== 'examples' && KNOWN_NAMES.includes(name)) return name;
  const end = name.includes('.') ? name.indexOf('.') : SECTION.length;
  return similarity(name.slice(0, end), SECTION) >= 0.6 ? closestName(name.slice(end)) : undefined;
}

function nestedIn(outer: string, value: Node): Problem[] {
  return membersOf(value).flatMap(({ name, key }) => {
    const [first, ...path] = name.split('.');
    if (first !== SECTION) return [];
    if (outer.startsWith('[')) return warning(key, path, 'A policy cannot be set for one language.');
    // Some of the editor's settings are keyed by an extension's id, which starts the same way.
    if (!KNOWN_NAMES.includes(path[0] ?? '')) return [];
    return warning(key, path, `${name} has no effect inside ${quote(outer)}.`);
  });
}

/** `isEffective` says whether a value in the section is the one that is read for its path. */
export function ignoredKeys(
  holder: Node | undefined,
  isEffective: (path: string[], value: Node) => boolean,
): Problem[] {
  const problems = membersOf(holder).flatMap(({ name, key, value }) => {
    const [first, ...path] = name.split('.');
    if (name === SECTION && value.type !== 'object') return warning(key, [], `${SECTION} must be an object in braces.`);
    if (first === SECTION) {
      if (isEffective(path, value)) return [];
      return warning(key, path, `A later key replaces ${name}, so this one has no effect.`);
    }
    const intended = intendedSetting(name);
    if (intended)
      return warning(key, [intended], `${quote(name)} is not a setting. Did you mean ${SECTION}.${intended}?`);
    const isSection = value.type === 'object' && similarity(name, SECTION) >= 0.6;
    return isSection && membersOf(value).some((member) => KNOWN_NAMES.includes(member.name))
      ? warning(key, [], `${quote(name)} is not a setting. Did you mean ${SECTION}?`)
      : nestedIn(name, value);
  });
  return problems.slice(0, MAX_PROBLEMS);
}
