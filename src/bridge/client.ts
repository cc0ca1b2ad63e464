import { connect } from 'node:net';
import { refusal, type HookReply } from './message';
import { DECIDED, decodeReply, ENDED_AS_IT_ANSWERED, HEARTBEAT_MS } from './wire';

const NEWLINE = 10;
const SILENCE_MS = 6 * HEARTBEAT_MS;
const WINDOW_SILENT = "the editor's window does not answer. Ask the person to reload it.";

/** `unreachable`: nothing took the connection. `dropped`: the window took it, and went away without a reply. */
export type Exchange = HookReply | 'unreachable' | 'dropped';

export function isListening(path: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(path, () => {
      socket.destroy();
      resolve(true);
    });
    // EAGAIN: it listens, but its backlog is full.
    socket.on('error', (error: NodeJS.ErrnoException) => resolve(error.code === 'EAGAIN'));
  });
}

/** Sends one request to one window. If `onReached` throws, the window gets no request. */
export function exchange(
  path: string,
  request: Buffer,
  onReached: () => void,
  silent = WINDOW_SILENT,
): Promise<Exchange> {
  return new Promise((resolve) => {
    let reached = false;
    const chunks: Buffer[] = [];
    const buffer = Buffer.allocUnsafe(64 * 1024);
    const giveUp = (): void => {
      resolve(refusal(silent));
      socket.destroy();
    };
    let silence = setTimeout(giveUp, SILENCE_MS);
    const callback = (count: number): boolean => {
      clearTimeout(silence);
      silence = setTimeout(giveUp, SILENCE_MS);
      chunks.push(Buffer.from(buffer.subarray(0, count)));
      const line = buffer[count - 1] === NEWLINE && Buffer.concat(chunks.splice(0)).toString().trim();
      if (line) resolve(decodeReply(line) ?? refusal("the window's reply is garbled."));
      return true;
    };
    // `onread` spares the hook the start-up cost of a readable stream.
    const socket = connect({ path, onread: { buffer, callback } }, () => {
      reached = true;
      onReached();
      socket.write(request);
    });
    // The 'close' event follows, and gives the result.
    socket.on('error', () => undefined);
    socket.on('close', () => {
      clearTimeout(silence);
      if (Buffer.concat(chunks).toString().endsWith(DECIDED)) resolve(refusal(ENDED_AS_IT_ANSWERED));
      resolve(reached ? 'dropped' : 'unreachable');
    });
  });
}
