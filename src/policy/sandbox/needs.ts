// What a command needs that the sandbox does not give it by itself.
import type { Analysis } from '../../shell/part';

/** An agent sets it before a command to ask for the outside. */
export const OUTSIDE_VARIABLE = 'COUNTERSIGN_OUTSIDE';

/** Whether a git part of the command may write the repository. */
export function writesGit({ parts }: Analysis): boolean {
  return parts.some((part) => !part.readOnly && part.calls.some(({ name }) => name === 'git'));
}

const SHELL_CHANGERS =
  /^(?:export|source|\.|unset|alias|unalias|declare|typeset|readonly|umask|ulimit|shopt|nvm|deactivate)$/;

/** Whether the command sets something in its shell that later commands would see, were it not confined. */
export function changesShell({ parts }: Analysis): boolean {
  return parts.some(({ parent, calls: [call] }) => !parent && call !== undefined && SHELL_CHANGERS.test(call.name));
}
