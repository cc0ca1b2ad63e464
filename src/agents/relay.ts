import type { AgentId, HookReply, HookRequest } from '../bridge/message';
import type { Entrance } from '../gate/event';
import type { Shell } from '../policy/action';
import type { Heard } from './adapter';
import { adapterFor } from './adapters';
import { printing, SILENCE, unreadable } from './reply';
import { messageOf } from './shape';
import { amendedInput, useOf } from './use';

export interface Host {
  /** The shell of the editor's terminal. */
  shell(): Shell;
  onSeen(agent: AgentId): void;
}

/** Carries each hook's request to the gate, and the outcome back in the agent's dialect. */
export function createRelay(
  gate: Entrance,
  host: Host,
): (request: HookRequest, signal: AbortSignal) => Promise<HookReply> {
  return async (request, signal) => {
    const adapter = adapterFor(request);
    let heard: Heard;
    try {
      heard = adapter.hear(request.payload, request.event);
    } catch (error) {
      return unreadable(request, error);
    }
    host.onSeen(adapter.inEditor ? 'copilot' : request.agent);
    const { source, call, notice } = heard;
    if (notice) gate.notice(source, notice);
    if (!call) return SILENCE;
    try {
      const use = useOf(adapter, heard, call, host.shell());
      const { amend, ...facts } = use;
      const outcome = await gate.call(
        source,
        { id: request.id, key: call.key, ...facts, amendable: amend !== undefined, inEditor: adapter.inEditor },
        signal,
      );
      if (outcome.decision === 'deny') return printing(adapter.deny(outcome.message, call));
      const input =
        outcome.amendment &&
        amendedInput(use, call.input, outcome.amendment, (changed) =>
          useOf(adapter, heard, { ...call, input: changed }, host.shell()),
        );
      return printing(adapter.allow({ ...outcome, input }, call));
    } catch (error) {
      return printing(adapter.deny(messageOf(error), call));
    }
  };
}
