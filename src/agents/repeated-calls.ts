import type { HookReply } from '../bridge/message';
import { RecentValues } from '../common/recent-values';
import type { Allowed, EventSource } from '../gate/event';
import type { Allowance, ToolCall } from './adapter';
import type { AgentId } from './constants';
import { digest } from './payload';
import { LEAVES_SANDBOX } from './tools/running';
import type { ParsedCall } from './tools/tool';

const MAY_LEAVE_SANDBOX = "The agent asks for its own approval, which can let this run outside the agent's sandbox.";

/** What the gate still has to be asked about a call. */
export type RepeatCheck = { readonly answered: true } | { readonly repeated?: boolean; readonly needsPerson?: string };

/** What the first answer covers: a run outside the agent's sandbox, only one inside it, or neither. */
type Coverage = 'outside' | 'inside' | 'none';

/** Recognizes an agent's second request about a call, so that the person answers only once. */
export class RepeatedCalls {
  private readonly allowed = new RecentValues<Coverage>();
  private readonly firstEntries = new RecentValues<{ entry: AgentId; reply: Promise<HookReply>; isUsed?: true }>();

  /**
   * For an agent that runs two of our entries for one call. Only the first of them has it decided. `alsoAs` is as for
   * `TwinRequests`.
   */
  decideOnce(
    entry: AgentId,
    key: string,
    decide: (alsoAs: (key: string) => void) => Promise<HookReply>,
  ): { reply: Promise<HookReply>; isSecond: boolean } {
    const earlier = this.firstEntries.take(key);
    if (earlier && earlier.entry !== entry && !earlier.isUsed) {
      earlier.isUsed = true;
      return { reply: earlier.reply, isSecond: true };
    }
    const expect = (each: string): void => this.firstEntries.put(each, first);
    const first = { entry, reply: decide(expect) };
    expect(key);
    return { reply: first.reply, isSecond: false };
  }

  remember(source: EventSource, call: ToolCall, parsed: ParsedCall, { by, confinedCommand }: Allowed): void {
    if (call.turn === undefined || call.repeats === 'permission') return;
    // A command is confined only while the agent's own sandbox is off, so its approval cannot take it out of anything.
    const coverage = by === 'agent' ? 'none' : confinedCommand === undefined ? coverageOf(parsed, by) : 'outside';
    this.allowed.put(keyOf('permission', source, call, parsed), coverage);
    if (parsed.repeatsAsOtherTool) this.allowed.put(keyOf('call', source, call, parsed), 'inside');
  }

  check(source: EventSource, call: ToolCall, parsed: ParsedCall): RepeatCheck {
    if (call.repeats === undefined) return {};
    const coverage = this.allowed.take(keyOf(call.repeats, source, call, parsed));
    if (coverage === 'outside' || (coverage === 'inside' && parsed.needsPerson === undefined))
      return { answered: true };
    if (call.repeats === 'call') return {};
    return { repeated: coverage !== undefined, needsPerson: parsed.needsPerson ?? MAY_LEAVE_SANDBOX };
  }
}

function coverageOf({ action, edits, needsPerson, staysInSandbox }: ParsedCall, by: Allowance['by']): Coverage {
  // An edit's card shows all that it can do, wherever it runs. A command's card must have warned of the sandbox.
  if (by === 'person' && (edits ?? needsPerson?.includes(LEAVES_SANDBOX))) return 'outside';
  return !edits && (action.kind !== 'command' || staysInSandbox) ? 'inside' : 'none';
}

/** The second request has no call id, and writes the input differently. */
function keyOf(kind: ToolCall['repeats'], source: EventSource, call: ToolCall, { action, edits }: ParsedCall): string {
  const subject = edits ?? (action.kind === 'command' ? action.command : [call.tool, call.input]);
  return digest(kind, source.session, call.turn, subject);
}
