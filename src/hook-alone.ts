// The hook loads this when no window has the agent's folder. Unless the person has chosen the background
// runtime, it applies the limits and leaves the rest to the agent.
import type { HookEvent } from './agents/adapter';
import { FORGED_LINE_MESSAGE, unwrappedCommand } from './agents/confining';
import { adapterFor, jsonReply, parseRequest, unreadableReply } from './agents/request';
import { parseToolCall } from './agents/tool-call';
import { EMPTY_REPLY, type HookReply, type HookRequest } from './bridge/message';
import { attempt, messageOf } from './common/errors';
import { realPath } from './common/paths';
import { stateFolder } from './common/state';
import { NEEDS_WINDOW } from './gate/unattended';
import { withCall } from './policy/context';
import { evaluate } from './policy/evaluate';
import { contextWithoutWindow, policiesWithoutWindow, preferenceWithoutWindow } from './settings/layers/without-editor';

/** False too if the settings cannot be read, for which `answerAlone` denies the call. */
export function wantsBackground(): boolean {
  return attempt(() => preferenceWithoutWindow('withoutWindow', stateFolder())) === 'policy';
}

/** Where the session began. A call's own folder may be one that the agent chose. */
export function startFolder(request: HookRequest): string {
  const adapter = adapterFor(request);
  const cwd = attempt(() => parseRequest(adapter, request).source.cwd);
  return realPath(adapter.projectFolder?.() ?? cwd ?? process.cwd());
}

export function answerAlone(request: HookRequest): HookReply {
  const adapter = adapterFor(request);
  let event: HookEvent;
  try {
    event = parseRequest(adapter, request);
  } catch (error) {
    return unreadableReply(request, error);
  }
  const { source, call } = event;
  if (!call || call.repeats === 'permission') return EMPTY_REPLY;
  try {
    const { action } = parseToolCall(adapter, event, call);
    // Replacing it would take an `allow`, which only a window gives.
    if (unwrappedCommand({ action }) !== undefined) return jsonReply(adapter.deny(FORGED_LINE_MESSAGE, call));
    // A command that runs in another folder is still bound by its project's limits.
    const cwd = source.cwd ?? process.cwd();
    const folders = [cwd, adapter.projectFolder?.() ?? cwd] as const;
    const state = stateFolder();
    const context = withCall(contextWithoutWindow(state), {
      pathOverrides: request.pathOverrides,
      isOwnOutput: event.isOwnOutput,
      cannotConfine: 'Nothing can be confined while no window is open.',
    });
    const { decision, reasons } = evaluate(action, policiesWithoutWindow(folders, state), context).verdict;
    if (decision === 'allow') return EMPTY_REPLY;
    const why = [...new Set(reasons.map(({ message }) => message))].join(' ');
    if (decision === 'ask' && adapter.ask) return jsonReply(adapter.ask(`Countersign: ${why}`));
    const isImposed = reasons.some(({ layer, rule }) => layer === 'organisation' || rule === 'broken-policy');
    const limit = isImposed ? 'Tell the person.' : 'This is a limit that the person set.';
    const advice = decision === 'ask' ? NEEDS_WINDOW : limit;
    return jsonReply(adapter.deny(`Countersign denied this call. ${why} ${advice} Do not work around it.`, call));
  } catch (error) {
    return jsonReply(adapter.deny(messageOf(error), call));
  }
}
