// Runs in a session's namespaces and keeps them alive. When it ends, the kernel kills all that runs in them.
import { readdirSync, readFileSync } from 'node:fs';
import { connect, createServer, Socket } from 'node:net';
import { attempt } from './common/errors';
import type { HelperRequest, Listening } from './sandbox/linux/helper-messages';
import { splice } from './sandbox/network/splice';

/** A command may have been sent SIGTERM along with the programs around it, and be cleaning up. */
const GRACE_MS = 2000;
const AGAIN_MS = 50;

/** All of a command's processes end with its first. One of these may just have forked, so it looks again. */
function killAllWith(argument: string): void {
  const hasIt = (pid: string): boolean | undefined =>
    attempt(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0').includes(argument));
  const found = readdirSync('/proc').filter((name) => /^\d+$/.test(name) && hasIt(name));
  for (const pid of found) attempt(() => process.kill(Number(pid), 'SIGKILL'));
  if (found.length > 0) setTimeout(killAllWith, AGAIN_MS, argument);
}

process.on('message', (request: HelperRequest, socket?: unknown) => {
  if (request.type === 'kill') return setTimeout(killAllWith, GRACE_MS, request.argument);
  if (request.type === 'killOne') return attempt(() => process.kill(request.pid, 'SIGKILL'));
  const { host, port } = request;
  if (request.type === 'connect') return socket instanceof Socket && splice(socket, connect({ host, port }));
  const reply: Listening = { id: request.id };
  const server = createServer().on('error', () => process.send?.(reply));
  return server.listen({ host, port }, () => process.send?.(reply, server, undefined, () => server.close()));
});
process.on('disconnect', () => process.exit());
