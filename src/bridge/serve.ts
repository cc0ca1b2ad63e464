import type { Socket } from 'node:net';
import { messageOf } from '../common/errors';
import { refusal, type HookReply, type HookRequest } from './message';
import { encodeReply, HEARTBEAT_MS, requestDecoder } from './wire';

export type Relay = (request: HookRequest, signal: AbortSignal) => Promise<HookReply>;

/** Answers the one request of a connection. If the connection ends first, the request is withdrawn. */
export function serve(socket: Socket, relay: Relay, onError: (error: unknown) => void): void {
  const decode = requestDecoder();
  const withdrawal = new AbortController();
  const heartbeat = setInterval(() => socket.write('\n'), HEARTBEAT_MS);
  let answered = false;

  const reply = (answer: HookReply): void => {
    answered = true;
    clearInterval(heartbeat);
    if (socket.writable) socket.end(encodeReply(answer));
  };
  const fail = (error: unknown): void => {
    onError(error);
    reply(refusal(messageOf(error)));
  };
  const read = (chunk: Buffer): void => {
    try {
      const request = decode(chunk);
      if (!request) return;
      relay(request, withdrawal.signal).then(reply, fail);
    } catch (error) {
      fail(error);
    }
    socket.off('data', read);
  };

  socket.on('data', read);
  // A hook that is killed resets the connection, and 'close' follows.
  socket.on('error', () => undefined);
  socket.on('close', () => {
    clearInterval(heartbeat);
    if (!answered) withdrawal.abort();
  });
}
