import { awaitsDecision, NOTHING, type HookReply, type HookRequest } from '../bridge/message';
import { messageOf } from '../common/errors';

export function printing(reply: object | undefined): HookReply {
  return reply ? { ...NOTHING, stdout: JSON.stringify(reply) } : NOTHING;
}

/** Exit 2 blocks a tool in every dialect. After any other event it could keep the agent going, so those stay silent. */
export function unreadable(request: HookRequest, error: unknown): HookReply {
  if (!awaitsDecision(request)) return NOTHING;
  const stderr = `Countersign denied this call because it cannot read the hook's payload: ${messageOf(error)}.\n`;
  return { stdout: '', stderr, status: 2 };
}
