// The window's end of the connection from the script that starts a command. scripts.ts has the other end.
import type { Socket } from 'node:net';

export interface StartRequest {
  readonly ticket: string;
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
}

/** Linux's usual limit on a program's arguments and environment together. */
const MAX_BYTES = 2 * 1024 * 1024;
const TIMEOUT_MS = 10_000;

/** Undefined if the connection ends, stalls or sends too much: any confined command can connect. */
export function readRequest(socket: Socket): Promise<StartRequest | undefined> {
  let text = '';
  return new Promise((resolve) => {
    const read = (chunk: string): void => {
      text += chunk;
      if (text.length > MAX_BYTES) socket.destroy();
      if (!text.endsWith('\0\0')) return;
      socket.off('data', read).setTimeout(0);
      const [ticket = '', cwd = '', ...variables] = text.slice(0, -2).split('\0');
      const pairs = variables.map((each) => /^([^=]+)=(.*)$/s.exec(each)).filter((found) => found !== null);
      resolve({ ticket, cwd, env: Object.fromEntries(pairs.map(([, name = '', value = '']) => [name, value])) });
    };
    socket
      .setNoDelay()
      .setEncoding('utf8')
      .setTimeout(TIMEOUT_MS, () => socket.destroy());
    socket
      .on('data', read)
      .on('error', () => undefined)
      .on('close', () => resolve(undefined));
  });
}

/** Undefined if the script was killed first. */
export function readStatus(socket: Socket): Promise<number | undefined> {
  if (socket.destroyed) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    socket.once('data', (line: string) => resolve(parseInt(line, 10))).once('close', () => resolve(undefined));
  });
}
