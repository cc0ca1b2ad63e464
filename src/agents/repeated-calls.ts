import type { EventSource } from '../gate/event';
import type { Allowance, ToolCall } from './adapter';
import { digest } from './payload';
import { LEAVES_SANDBOX, type ToolUse } from './tools/tool';

const KEPT = 512;

/** What the relay remembers from one request for a later one, which may never come. The oldest is forgotten first. */
export class Recent<T> {
  private readonly entries: { key: string; value: T }[] = [];

  put(key: string, value: T): void {
    if (this.entries.push({ key, value }) > KEPT) this.entries.shift();
  }

  /** Gives each value once, the newest first. */
  take(key: string): T | undefined {
    const index = this.entries.findLastIndex((entry) => entry.key === key);
    return index < 0 ? undefined : this.entries.splice(index, 1)[0]?.value;
  }
}

const MAY_LEAVE_SANDBOX = "The agent asks for its own approval, which can let this run outside the agent's sandbox.";

/** What the gate still has to be asked about a call. */
export type Standing = { readonly answered: true } | { readonly repeated?: boolean; readonly needsPerson?: string };

/** How far the first answer reaches into a second question: out of the sandbox, inside it only, or not at all. */
type Reach = 'outside' | 'inside' | 'none';

/** Pairs a host's second question about a call with the answer to the first, so that one click does for both. */
export class Repeats {
  private readonly allowed = new Recent<Reach>();

  remember(source: EventSource, call: ToolCall, use: ToolUse, { by }: Allowance): void {
    if (call.turn === undefined || call.repeats === 'permission') return;
    this.allowed.put(keyOf('permission', source, call, use), reachOf(use, by));
    if (use.repeatsAsOtherTool) this.allowed.put(keyOf('call', source, call, use), 'inside');
  }

  standing(source: EventSource, call: ToolCall, use: ToolUse): Standing {
    if (call.repeats === undefined) return {};
    const reach = this.allowed.take(keyOf(call.repeats, source, call, use));
    if (reach === 'outside' || (reach === 'inside' && use.needsPerson === undefined)) return { answered: true };
    if (call.repeats === 'call') return {};
    return { repeated: reach !== undefined, needsPerson: use.needsPerson ?? MAY_LEAVE_SANDBOX };
  }
}

function reachOf({ action, edits, needsPerson, staysInSandbox }: ToolUse, by: Allowance['by']): Reach {
  // An edit's card shows all that it can do, wherever it runs. A command's must have said so.
  if (by === 'person' && (edits ?? needsPerson?.includes(LEAVES_SANDBOX))) return 'outside';
  return !edits && (action.kind !== 'command' || staysInSandbox) ? 'inside' : 'none';
}

/** The second question has no call id, and spells the input in its own way. */
function keyOf(
  question: string,
  { session }: EventSource,
  { turn, tool, input }: ToolCall,
  { action, edits }: ToolUse,
): string {
  return digest(question, session, turn, edits ?? (action.kind === 'command' ? action.command : [tool, input]));
}
