// What the hook loads when no window has the agent's folder: the limits apply, and nothing is permitted.
import type { HookEvent } from './agents/adapter';
import { adapterFor, jsonReply, parseRequest, unreadableReply } from './agents/request';
import { parseToolCall } from './agents/tool-call';
import { EMPTY_REPLY, type HookReply, type HookRequest } from './bridge/message';
import { messageOf } from './common/errors';
import { stateFolder } from './common/state';
import { withCall } from './policy/context';
import { evaluate } from './policy/evaluate';
import { machineContext } from './policy/machine';
import { policiesWithoutWindow } from './settings/layers/stored';

export function answerAlone(request: HookRequest): HookReply {
  const adapter = adapterFor(request);
  let heard: HookEvent;
  try {
    heard = parseRequest(adapter, request);
  } catch (error) {
    return unreadableReply(request, error);
  }
  const { source, call } = heard;
  if (!call || call.repeats === 'permission') return EMPTY_REPLY;
  try {
    const { action } = parseToolCall(adapter, heard, call, process.platform === 'win32' ? 'powershell' : 'bash');
    // A command that runs in another folder is still bound by its project's limits.
    const folders = [source.cwd ?? process.cwd(), adapter.projectFolder?.() ?? []].flat();
    const context = withCall(machineContext(), { moves: request.moves, isOwnOutput: heard.isOwnOutput });
    const { decision, reasons } = evaluate(action, policiesWithoutWindow(folders, stateFolder()), context).verdict;
    if (decision === 'allow') return EMPTY_REPLY;
    const why = [...new Set(reasons.map(({ message }) => message))].join(' ');
    if (decision === 'ask' && adapter.ask) return jsonReply(adapter.ask(`Countersign: ${why}`));
    const advice =
      decision === 'ask'
        ? 'It needs an answer from the person, who must open this folder in VS Code to give one.'
        : 'This is a limit that the person set.';
    return jsonReply(adapter.deny(`Countersign denied this call. ${why} ${advice} Do not work around it.`, call));
  } catch (error) {
    return jsonReply(adapter.deny(messageOf(error), call));
  }
}
