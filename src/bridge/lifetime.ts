// What ends a hook process before it has a reply.
import { PARENTS_VARIABLE } from './home';
import { isRunning } from './registry';

/** The agent's own timeout, after which it would let the call go on. */
export const HOST_TIMEOUT_SECONDS = 24 * 60 * 60;
export const DEADLINE_MS = (HOST_TIMEOUT_SECONDS - 60 * 60) * 1000;

/** What is left of the second that an event other than a tool call may take. A slow start still gets to report it. */
export function noticeTimeLeft(): number {
  return Math.max(250, 800 - process.uptime() * 1000);
}

/** Stop in a chat kills the shell around the hook and sends the hook no signal, so it has to look. */
export function whenOrphaned(listener: () => void): void {
  const parent = process.ppid;
  const parents = (process.env[PARENTS_VARIABLE] ?? '').split(' ').map(Number);
  setInterval(() => {
    if (process.ppid !== parent || parents.some((pid) => pid > 0 && !isRunning(pid))) listener();
  }, 250);
}
