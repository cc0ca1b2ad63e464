import type { Node } from 'jsonc-parser';
import { membersOf } from '../jsonc/read';
import type { Context } from '../policy/context';
import type { Policy } from '../policy/policy';
import { SECTION } from './declarations';
import type { Source } from './layers';
import { lint } from './lint';
import { KNOWN_NAMES, type Problem } from './values';
import { nodeAt, type SettingsFile } from './written';

/** A problem at its place in a file. */
export interface Finding extends Pick<Problem, 'severity' | 'message'> {
  readonly offset: number;
  readonly length: number;
}

function at({ offset, length }: Node, severity: Problem['severity'], message: string): Finding {
  return { offset, length, severity, message };
}

/** What to mark for a value: itself, or its key if the value runs over lines or is not what is wrong. */
export function markOf(file: SettingsFile, path: Problem['path']): Node | undefined {
  const node = nodeAt(file, path);
  const byKey = node?.children !== undefined || !KNOWN_NAMES.includes(String(path[0]));
  return byKey && node?.parent?.type === 'property' ? node.parent.children?.[0] : node;
}

/** Keys that the editor passes over without a word. */
function ignoredKeys(file: SettingsFile): Finding[] {
  return membersOf(file.holder).flatMap(({ name, key, value }): Finding[] => {
    const [first = '', ...rest] = name.split('.');
    if (first === SECTION) {
      const counts = rest.length === 0 ? file.places.some(({ node }) => node === value) : nodeAt(file, rest) === value;
      return counts ? [] : [at(key, 'warning', `A later key replaces ${name}, so this one has no effect.`)];
    }
    if (name.startsWith('[')) {
      const inner = membersOf(value).filter((member) => member.name.startsWith(SECTION));
      return inner.map((member) => at(member.key, 'warning', 'A policy cannot be set for one language.'));
    }
    const meant = rest.length === 0 ? first : rest.join('.');
    const isSlip = rest.length === 0 || /^co.{3,6}si.{1,3}$/i.test(first);
    const known = isSlip && meant !== 'examples' && KNOWN_NAMES.includes(meant);
    return known ? [at(key, 'warning', `"${name}" is not a setting. Did you mean ${SECTION}.${meant}?`)] : [];
  });
}

/** All that is to be mended in a source's file, but for its examples. `policy` is the one that it is part of. */
export function findingsIn({ written, layer }: Source, policy: Policy, context: Context): Finding[] {
  const { file } = written;
  if (!file) return [];
  if (file.broken) {
    const message = `Countersign takes no permission from this file until it is mended: ${file.broken.message}.`;
    return [{ offset: file.broken.offset, length: 1, severity: 'error', message }];
  }
  return [...placed(file, [...written.problems, ...lint(written, { layer, policy, context })]), ...ignoredKeys(file)];
}

export function placed(file: SettingsFile, problems: readonly Problem[]): Finding[] {
  return problems.flatMap(({ path, severity, message }) => {
    const node = markOf(file, path);
    return node ? [at(node, severity, message)] : [];
  });
}
