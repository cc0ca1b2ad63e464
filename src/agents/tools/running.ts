// Tools that run commands.
import { isObject } from '../../common/collections';
import type { CommandAction, Shell, ShellChoice } from '../../policy/action';
import { mergeFields, text, withField, type Tool, type ParsedCall } from './tool';

/** The shell of a terminal that Countersign cannot see. */
export function unknownShell(): ShellChoice {
  return process.platform === 'win32' ? ['powershell', 'bash', 'cmd'] : 'bash';
}

export function inShell(choice: ShellChoice): Pick<CommandAction, 'shell' | 'otherShells'> {
  const [shell, ...otherShells] = typeof choice === 'string' ? [choice] : new Set(choice);
  return otherShells.length > 0 ? { shell, otherShells } : { shell };
}

/** A command that the input holds as `command`, so that a corrected one can take its place. */
export function runsCommand(
  command: string,
  { shell, ...where }: { shell?: ShellChoice; cwd?: string | null } = {},
): ParsedCall {
  return {
    action: { kind: 'command', command, ...(shell && inShell(shell)), ...where },
    amend: (amendment, input) =>
      'command' in amendment ? mergeFields(input, { command: amendment.command }) : undefined,
  };
}

export const LEAVES_SANDBOX = "It asks to run outside the agent's sandbox.";

/** An `allow` also answers the agent's question about its sandbox, so a call that sets one of these needs a person. */
export function mayLeaveSandbox(read: Tool, ...flags: string[]): Tool {
  return (input, context) => {
    const parsed = read(input, context);
    const leaves = isObject(input) && flags.some((flag) => Boolean(input[flag]));
    return leaves ? { ...leavingSandbox(parsed), needsPerson: LEAVES_SANDBOX } : parsed;
  };
}

/** An agent that asks to leave its own sandbox means Countersign's too. */
export function leavingSandbox(parsed: ParsedCall): ParsedCall {
  return parsed.action.kind === 'command' ? { ...parsed, action: { ...parsed.action, outside: true } } : parsed;
}

export function runsInShell(shell: Shell, sandboxFlag: string): Tool {
  const runs = withField('command', text, (command) => runsCommand(command, { shell }));
  return mayLeaveSandbox(runs, sandboxFlag);
}

/** Text typed into a program that is already running, in a folder that the payload does not show. */
export function typesText(command: string, shell?: ShellChoice): ParsedCall {
  return {
    action: { kind: 'command', command, cwd: null, ...(shell && inShell(shell)) },
    cannotConfine: 'Text that is typed into a running terminal cannot be confined.',
  };
}
