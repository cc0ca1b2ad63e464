// A window's end of the bridge: its socket, and the registration that leads hooks to it.
import { once } from 'node:events';
import { chmodSync, existsSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { attempt, messageOf } from '../common/errors';
import { realPath } from '../common/paths';
import { FileError, plainCause } from '../common/writing';
import { refusal, type HookHandler, type HookReply } from './message';
import { isOpenElsewhere, readRegistration, register, removeStaleFiles, RENEW_MS, windowsFolder } from './registry';
import { newSocketPath, removeSocket } from './socket-path';
import { encodeReply, HEARTBEAT_MS, requestDecoder } from './wire';

export interface BridgeOptions {
  readonly state: string;
  /** The same after a reload, and for no other open window. */
  readonly id: string;
  readonly folders: () => readonly string[];
  readonly handleHook: HookHandler;
  readonly onError: (error: unknown) => void;
}

export interface Bridge {
  /** The person is using this window, or its folders changed. */
  touch(): void;
  /** Another open window has one of this one's folders. */
  sharesFolder(): boolean;
  /** Waiting hooks get no reply, so they ask again if the window comes back. */
  close(): void;
}

/** Listens for hooks, and tells them where. */
export async function openBridge({ state, id, folders, handleHook, onError }: BridgeOptions): Promise<Bridge> {
  const connections = new Set<Socket>();
  let server: Server | undefined;
  let socket = '';
  let focusedAt = Date.now();
  let open = true;

  const writeRegistration = (): void =>
    register(state, { id, pid: open ? process.pid : undefined, socket, folders: folders().map(realPath), focusedAt });

  /** A disk that has filled up or turned read-only must not keep an open window from answering, or from closing. */
  const reportingErrors = (step: () => void): void => attempt(step, onError);

  async function listen(): Promise<void> {
    server?.close();
    socket = newSocketPath(windowsFolder(state));
    server = createServer((connection) => {
      connections.add(connection.on('close', () => connections.delete(connection)));
      serve(connection, handleHook, onError);
    });
    await once(server.listen(socket), 'listening').catch((cause: unknown) => {
      throw new FileError(`${socket} cannot be made: ${plainCause(cause)}.`, { cause });
    });
    server.on('error', onError);
    if (process.platform !== 'win32') chmodSync(socket, 0o600);
  }

  async function renew(): Promise<void> {
    // Cleaners of temporary folders remove sockets.
    if (process.platform !== 'win32' && !existsSync(socket)) await listen();
    writeRegistration();
  }

  const previous = readRegistration(state, id);
  await listen();
  writeRegistration();
  if (previous) removeSocket(previous.socket);
  const renewal = setInterval(() => void renew().catch(onError), RENEW_MS).unref();
  const cleanUp = setTimeout(() => reportingErrors(() => removeStaleFiles(state)), 1000).unref();

  return {
    touch() {
      focusedAt = Date.now();
      if (open) reportingErrors(writeRegistration);
    },
    sharesFolder: () => isOpenElsewhere(state, id, folders().map(realPath)),
    close() {
      open = false;
      clearInterval(renewal);
      clearTimeout(cleanUp);
      // The registration stays, as its age tells a reload from a window that is long gone.
      if (readRegistration(state, id)?.socket === socket) reportingErrors(writeRegistration);
      server?.close();
      for (const connection of connections) connection.destroy();
      reportingErrors(() => removeSocket(socket));
    },
  };
}

/** Answers the one request of a connection. If the connection ends first, the request is withdrawn. */
function serve(socket: Socket, handleHook: HookHandler, onError: (error: unknown) => void): void {
  const decode = requestDecoder();
  const withdrawal = new AbortController();
  const heartbeat = setInterval(() => socket.write('\n'), HEARTBEAT_MS);
  let replied = false;

  const reply = (hookReply: HookReply): void => {
    replied = true;
    clearInterval(heartbeat);
    if (socket.writable) socket.end(encodeReply(hookReply));
  };
  const fail = (error: unknown): void => {
    onError(error);
    reply(refusal(messageOf(error)));
  };
  const read = (chunk: Buffer): void => {
    try {
      const request = decode(chunk);
      if (!request) return;
      handleHook(request, withdrawal.signal).then(reply, fail);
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
    if (!replied) withdrawal.abort();
  });
}
