// What the hook loads when no window has the agent's folder: the limits apply, and nothing is permitted.
import type { Heard } from './agents/adapter';
import { adapterFor } from './agents/adapters';
import { printing, SILENCE, unreadable } from './agents/reply';
import { messageOf } from './agents/shape';
import { useOf } from './agents/use';
import { stateFolder } from './bridge/home';
import type { HookReply, HookRequest } from './bridge/message';
import { decideLimits } from './policy/decide';
import { machineContext } from './policy/disk';
import { policyWithoutWindow } from './settings/stored';

export function answerAlone(request: HookRequest): HookReply {
  const adapter = adapterFor(request);
  let heard: Heard;
  try {
    heard = adapter.hear(request.payload, request.event);
  } catch (error) {
    return unreadable(request, error);
  }
  const { source, call } = heard;
  if (!call || call.second) return SILENCE;
  try {
    const { action } = useOf(adapter, heard, call, process.platform === 'win32' ? 'powershell' : 'bash');
    const policy = policyWithoutWindow(source.cwd ?? process.cwd(), stateFolder());
    const agentName = source.child?.name ?? action.agentName;
    const { decision, reasons } = decideLimits({ ...action, agentName }, policy, machineContext());
    if (decision === 'allow') return SILENCE;
    const why = reasons.map(({ message }) => message).join(' ');
    if (decision === 'ask' && adapter.ask) return printing(adapter.ask(`Countersign: ${why}`));
    const advice =
      decision === 'ask'
        ? 'It needs an answer from the person, who must open this folder in VS Code to give one.'
        : 'This is a limit that the person set.';
    return printing(adapter.deny(`Countersign denied this call. ${why} ${advice} Do not work around it.`, call));
  } catch (error) {
    return printing(adapter.deny(messageOf(error), call));
  }
}
