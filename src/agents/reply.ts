import type { HookReply, HookRequest } from '../bridge/message';
import { isRecord, messageOf } from './shape';

export const SILENCE: HookReply = { stdout: '', stderr: '', status: 0 };

export function printing(reply: object | undefined): HookReply {
  return reply ? { ...SILENCE, stdout: JSON.stringify(reply) } : SILENCE;
}

/** Exit 2 blocks a tool in every dialect. After any other event it could keep the agent going, so those stay silent. */
export function unreadable({ event, payload }: HookRequest, error: unknown): HookReply {
  const named = isRecord(payload) && payload.hook_event_name;
  if (!/^(PreToolUse|BeforeTool|PermissionRequest)$/i.test(typeof named === 'string' ? named : event)) return SILENCE;
  const stderr = `Countersign denied this call because it cannot read the hook's payload: ${messageOf(error)}.\n`;
  return { stdout: '', stderr, status: 2 };
}
