// Which calls can be confined, and calls that imitate the rewritten command.
import type { Adapter, HookEvent, ToolCall } from './adapter';
import { commandInside } from './confined-command';
import type { ParsedCall } from './tools/tool';

export const FORGED_LINE_MESSAGE =
  'Countersign denied this call. Only Countersign writes commands for ~/.countersign/confine. Send the command itself.';

/** A sentence that says why a command cannot be confined, if it cannot. */
export function cannotConfine(
  adapter: Adapter,
  event: HookEvent,
  call: ToolCall,
  parsed: ParsedCall,
): string | undefined {
  const { action } = parsed;
  if (action.kind !== 'command') return undefined;
  if (parsed.cannotConfine !== undefined && call.repeats === undefined) return parsed.cannotConfine;
  if (!canRewrite(call, parsed))
    return `${adapter.agent} cannot take a rewritten command here, so it cannot be confined.`;
  if ((action.shell ?? 'bash') !== 'bash' || action.otherShells)
    return 'A PowerShell or cmd command cannot be confined.';
  return event.hasOwnSandbox?.() ? `${adapter.agent} has its own sandbox on, and that stays in charge.` : undefined;
}

export function canRewrite(call: ToolCall, parsed: ParsedCall): boolean {
  return parsed.amend !== undefined && call.repeats === undefined;
}

/** For a command of the rewritten form: the command in its quotes. Its ticket must never reach a shell. */
export function unwrappedCommand({ action }: Pick<ParsedCall, 'action'>): string | undefined {
  if (action.kind !== 'command') return undefined;
  let command: string | undefined;
  for (let inside = commandInside(action.command); inside !== undefined; inside = commandInside(inside))
    command = inside;
  return command;
}
