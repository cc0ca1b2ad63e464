// Runs in a session's namespaces and keeps them alive. When it ends, the kernel kills all that runs in them.
import { connect, createServer, Socket } from 'node:net';
import type { HelperRequest, Listening } from './sandbox/linux/helper-messages';
import { splice } from './sandbox/network/splice';

process.on('message', (request: HelperRequest, socket?: unknown) => {
  const { host, port } = request;
  if (request.type === 'connect') return socket instanceof Socket && splice(socket, connect({ host, port }));
  const reply: Listening = { id: request.id };
  const server = createServer().on('error', () => process.send?.(reply));
  return server.listen({ host, port }, () => process.send?.(reply, server, undefined, () => server.close()));
});
process.on('disconnect', () => process.exit());
