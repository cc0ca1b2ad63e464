import { connect } from 'node:net';
import { refusal, type HookReply } from './message';
import { decodeReply } from './wire';

/** `unreachable`: nothing took the connection. `dropped`: the window took it, and went away without a reply. */
export type Exchange = HookReply | 'unreachable' | 'dropped';

/** Sends one request to one window. `onReached` is called while the window works on it. */
export function exchange(path: string, request: Buffer, silenceMs: number, onReached: () => void): Promise<Exchange> {
  return new Promise((resolve) => {
    let reached = false;
    let text = '';
    const socket = connect(path, () => {
      reached = true;
      socket.write(request);
      onReached();
    });
    const silence = setTimeout(() => {
      resolve(refusal("the editor's window does not answer. Ask the person to reload it."));
      socket.destroy();
    }, silenceMs);
    socket.setEncoding('utf8');
    socket.on('data', (chunk: string) => {
      silence.refresh();
      text = (text + chunk).trimStart();
      if (text.endsWith('\n')) resolve(decodeReply(text) ?? refusal("the window's reply is garbled."));
    });
    // 'close' follows, and what had happened by then says more than the error does.
    socket.on('error', () => undefined);
    socket.on('close', () => {
      clearTimeout(silence);
      resolve(reached ? 'dropped' : 'unreachable');
    });
  });
}
