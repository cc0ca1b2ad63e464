// What a command needs that the sandbox does not give it by itself.
import type { Analysis, Invocation, Part } from '../../shell/part';
import { GIT_QUERIES } from '../../shell/programs/git/queries';
import { lookUp } from '../../shell/table/program';
import { setOf } from '../../shell/word';

/** An agent sets it before a command to ask for the outside. */
export const OUTSIDE_VARIABLE = 'COUNTERSIGN_OUTSIDE';

const SETS_OUTSIDE = new RegExp(`^${OUTSIDE_VARIABLE}=(?!0?$)`);
const TAKES_ASSIGNMENTS = setOf('env export declare typeset');
const CHANGES_SHELL = setOf(`export source . eval unset alias unalias declare typeset readonly umask ulimit shopt nvm
  deactivate`);

/** Whether the part sets the variable. Naming it, as `grep` or `echo` may, does not count. */
export function asksToLeave({ words, invocations }: Part): boolean {
  const assignments = words.slice(0, words.length - (invocations[0]?.words.length ?? 0));
  const given = invocations.flatMap(({ name, operands }) => (TAKES_ASSIGNMENTS.has(name) ? operands : []));
  return [...assignments, ...given].some((word) => SETS_OUTSIDE.test(word));
}

/** The part's calls of git that may write the repository. */
export function gitWritesOf({ readOnly, invocations }: Part): Invocation[] {
  const writes = ({ name, operands: [subcommand] }: Invocation): boolean =>
    name === 'git' && subcommand !== undefined && !lookUp(GIT_QUERIES, subcommand);
  return readOnly ? [] : invocations.filter(writes);
}

/** Whether a git part of the command may write the repository. */
export function writesGit({ parts }: Analysis): boolean {
  return parts.some((part) => gitWritesOf(part).length > 0);
}

/** Whether the command sets something in its shell that later commands would see, were it not confined. */
export function changesShell({ parts }: Analysis): boolean {
  const changes = ({ parent, readOnly, invocations: [call] }: Part): boolean =>
    !parent &&
    !readOnly &&
    !!call &&
    (CHANGES_SHELL.has(call.name) || /^(?:de)?activate$/.test(call.operands[0] ?? ''));
  const onlyAssigns = ({ words, invocations }: Part): boolean => words.length > 0 && invocations.length === 0;
  return parts.some(changes) || (parts.length > 0 && parts.every(onlyAssigns));
}
