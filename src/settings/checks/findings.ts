import type { Node } from 'jsonc-parser';
import type { Context } from '../../policy/context';
import type { Policy } from '../../policy/policy';
import type { SettingsSource } from '../layers/resolve';
import { lint } from './lint';
import { KNOWN_NAMES, type Problem } from '../schema/values';
import { nodeAt, type SettingsFile } from '../files/written';

/** A problem at its place in a file. */
export interface Finding extends Pick<Problem, 'severity' | 'message'> {
  readonly offset: number;
  readonly length: number;
}

/** What to mark for a value: itself, or its key if the value runs over lines or is not what is wrong. */
export function markOf(file: SettingsFile, path: Problem['path']): Node | undefined {
  const node = nodeAt(file, path);
  const byKey = node?.children !== undefined || !KNOWN_NAMES.includes(String(path[0]));
  return byKey && node?.parent?.type === 'property' ? node.parent.children?.[0] : node;
}

/** All that is to be mended in a source's file, but for its examples. `policy` is the one that it is part of. */
export function findingsIn({ written, layer }: SettingsSource, policy: Policy, context: Context): Finding[] {
  const { file } = written;
  if (!file) return [];
  if (file.broken) {
    const message = `Countersign takes no permission from this file until it is mended: ${file.broken.message}.`;
    return [{ offset: file.broken.offset, length: 1, severity: 'error', message }];
  }
  return locate(file, [...written.problems, ...lint(written, { layer, policy, context })]);
}

export function locate(file: SettingsFile, problems: readonly Problem[]): Finding[] {
  return problems.flatMap(({ path, severity, message, node = markOf(file, path) }) =>
    node ? [{ offset: node.offset, length: node.length, severity, message }] : [],
  );
}
