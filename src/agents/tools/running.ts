// Tools that run commands.
import { isObject } from '../../common/collections';
import type { Shell } from '../../policy/action';
import { mergeFields, text, withField, type Tool, type ParsedCall } from './tool';

/** A command that the input holds as `command`, so that a corrected one can take its place. */
export function runsCommand(command: string, where: { shell?: Shell; cwd?: string | null } = {}): ParsedCall {
  return {
    action: { kind: 'command', command, ...where },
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
export function typesText(command: string, shell?: Shell): ParsedCall {
  return {
    action: { kind: 'command', command, cwd: null, ...(shell && { shell }) },
    cannotConfine: 'Text that is typed into a running terminal cannot be confined.',
  };
}
