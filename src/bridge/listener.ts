// A runtime's socket. Each connection brings one hook's request.
import { once } from 'node:events';
import { chmodSync, existsSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { attempt, messageOf } from '../common/errors';
import { FileError, plainCause } from '../common/writing';
import { refusal, type HookHandler, type HookReply } from './message';
import { ShortcutRequests, type Receiver } from './shortcut';
import { newSocketPath, removeSocket } from './socket-path';
import {
  DECIDED,
  encodeReply,
  encodeShortcutReply,
  ENDED_AS_IT_ANSWERED,
  HEARTBEAT_MS,
  requestDecoder,
  TAKEN,
} from './wire';

export interface ListenerOptions {
  readonly handleHook: HookHandler;
  /** With this, a reply is sent only once what it rests on is on the disk. */
  readonly beforeReply?: () => Promise<void>;
  readonly onError: (error: unknown) => void;
}

export class Listener {
  socket = '';
  private server: Server | undefined;
  private readonly connections = new Set<Socket>();
  private readonly shortcuts: ShortcutRequests;

  /** The socket goes in `folder`, if its path fits. */
  constructor(
    private readonly folder: string,
    receiver: Receiver,
    private readonly options: ListenerOptions,
  ) {
    this.shortcuts = new ShortcutRequests(receiver, (request, signal) =>
      // Two connections may get this reply, and the error is reported once.
      options.handleHook(request, signal).catch((error: unknown) => refusalFor(error, options)),
    );
  }

  get isBusy(): boolean {
    return this.connections.size > 0 || this.shortcuts.isBusy;
  }

  /** Call it again from time to time, since cleaners of temporary folders remove sockets. Says if the path is new. */
  async listen(): Promise<boolean> {
    if (this.server && (process.platform === 'win32' || existsSync(this.socket))) return false;
    this.server?.close();
    const socket = (this.socket = newSocketPath(this.folder));
    const server = (this.server = createServer((connection) => {
      this.connections.add(connection.on('close', () => this.connections.delete(connection)));
      serve(connection, this.shortcuts, this.options);
    }));
    await once(server.listen(socket), 'listening').catch((cause: unknown) => {
      throw new FileError(`${socket} cannot be made: ${plainCause(cause)}.`, { cause });
    });
    server.on('error', this.options.onError);
    if (process.platform !== 'win32') chmodSync(socket, 0o600);
    return true;
  }

  /** Takes no new request, and still answers those that it has. */
  stop(): void {
    this.server?.close();
    attempt(() => removeSocket(this.socket), this.options.onError);
  }

  /** Waiting hooks get no reply, so they ask again. */
  close(): void {
    this.stop();
    for (const connection of this.connections) connection.destroy();
    this.shortcuts.close();
  }
}

function refusalFor(error: unknown, { onError }: ListenerOptions): HookReply {
  onError(error);
  return refusal(messageOf(error));
}

/** Answers the one request of a connection. If the connection ends first, the request is withdrawn. */
function serve(socket: Socket, shortcuts: ShortcutRequests, options: ListenerOptions): void {
  const { handleHook, beforeReply, onError } = options;
  const decode = requestDecoder();
  const withdrawal = new AbortController();
  const heartbeat = setInterval(() => socket.write('\n'), HEARTBEAT_MS);
  let replied = false;
  let encode = encodeReply;

  const reply = async (hookReply: HookReply): Promise<void> => {
    replied = true;
    clearInterval(heartbeat);
    if (beforeReply && socket.writable) {
      socket.write(DECIDED);
      await beforeReply().catch(onError);
    }
    if (socket.writable) socket.end(encode(hookReply));
  };
  const fail = (error: unknown): void => void reply(refusalFor(error, options));
  const read = (chunk: Buffer): void => {
    try {
      const request = decode(chunk);
      if (!request) return;
      if (request.env) {
        encode = encodeShortcutReply;
        const confirm = (): Promise<boolean> => new Promise((done) => socket.write(TAKEN, (error) => done(!error)));
        shortcuts.start(request, confirm).then((answer) => (answer ? reply(answer) : void socket.end()), fail);
      } else {
        const { signal } = withdrawal;
        const resumed = shortcuts.resume(request.id, signal);
        if (request.resumes && !resumed) void reply(refusal(ENDED_AS_IT_ANSWERED));
        else (resumed ?? handleHook(request, signal)).then(reply, fail);
      }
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
