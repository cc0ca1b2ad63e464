import { isDeepStrictEqual } from 'node:util';
import type { Action } from '../policy/action';
import { patternList } from '../policy/patterns/pattern';
import type { Policy } from '../policy/policy';

const FOR_COMMANDS: readonly string[] = ['allowedCommands', 'commandMatching', 'allowReadOnlyCommands'];

export const unquoted = (text: string): string => text.replace(/['"\\]/g, '');

/** Matches the actions that a change of policy could allow. It is far quicker than deciding them. */
export function affectedBy(before: Policy, after: Policy): (action: Action) => boolean {
  const names = Object.keys(after) as (keyof Policy)[];
  const changed = names.filter((name) => !isDeepStrictEqual(before[name], after[name]));
  if (!changed.every((name) => FOR_COMMANDS.includes(name))) return () => true;
  if (changed.some((name) => name !== 'allowedCommands')) return ({ kind }) => kind === 'command';

  const old = new Set(before.allowedCommands.flatMap(({ value }) => value));
  const added = after.allowedCommands.flatMap(({ value }) => value).filter((pattern) => !old.has(pattern));
  const programs = [...new Set(patternList(added).all.map(({ words, prefix }) => unquoted(words[0] ?? prefix ?? '')))];
  return (action) => {
    if (action.kind !== 'command') return false;
    const command = unquoted(action.command);
    return programs.some((program) => command.includes(program));
  };
}
