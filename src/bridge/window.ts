import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { FileError, plainCause } from '../common/writing';
import { realPath } from '../common/paths';
import {
  ageOf,
  isAlive,
  isRunning,
  isStale,
  readAddress,
  readRegistration,
  readRegistrations,
  register,
  RENEW_MS,
  sessionsFolder,
  unregister,
  windowIds,
} from './registry';
import { serve, type Relay } from './serve';
import { newSocketPath, removeSocket } from './socket';

const BINDING_MS = 30 * 24 * 60 * 60 * 1000;

export interface BridgeOptions {
  readonly state: string;
  /** The same after a reload, and for no other open window. */
  readonly id: string;
  readonly folders: () => readonly string[];
  readonly relay: Relay;
  readonly onError: (error: unknown) => void;
}

/** A window's end of the bridge. */
export interface Bridge {
  /** The person is using this window, or its folders changed. */
  touch(): void;
  /** Another open window has one of this one's folders. */
  hasRival(): boolean;
  /** Waiting hooks get no reply, so they ask again if the window comes back. */
  close(): void;
}

/** Removes what dead windows and old sessions left behind. */
function sweep(state: string): void {
  for (const id of windowIds(state)) {
    const { pid, socket = readAddress(state, id) } = readRegistration(state, id) ?? {};
    // After the machine has slept, the registration of an open window is stale too.
    if (!isStale(state, id) || (pid !== undefined && isRunning(pid))) continue;
    unregister(state, id);
    if (socket !== undefined) removeSocket(socket);
  }
  const sessions = sessionsFolder(state);
  for (const name of existsSync(sessions) ? readdirSync(sessions) : []) {
    if (ageOf(join(sessions, name)) > BINDING_MS) rmSync(join(sessions, name), { force: true });
  }
}

/** Listens for hooks, and tells them where. */
export async function openBridge({ state, id, folders, relay, onError }: BridgeOptions): Promise<Bridge> {
  const connections = new Set<Socket>();
  let server: Server | undefined;
  let socket = '';
  let focusedAt = Date.now();
  let open = true;

  const announce = (): void =>
    register(state, { id, pid: open ? process.pid : undefined, socket, folders: folders().map(realPath), focusedAt });

  /** A disk that has filled up or turned read-only must not keep an open window from answering, or from closing. */
  function attempt(step: () => void): void {
    try {
      step();
    } catch (error) {
      onError(error);
    }
  }

  async function listen(): Promise<void> {
    server?.close();
    socket = newSocketPath(state);
    server = createServer((connection) => {
      connections.add(connection.on('close', () => connections.delete(connection)));
      serve(connection, relay, onError);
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
    announce();
  }

  const previous = readRegistration(state, id);
  await listen();
  announce();
  if (previous) removeSocket(previous.socket);
  const renewal = setInterval(() => void renew().catch(onError), RENEW_MS).unref();
  const sweeping = setTimeout(() => attempt(() => sweep(state)), 1000).unref();

  return {
    touch() {
      focusedAt = Date.now();
      if (open) attempt(announce);
    },
    hasRival() {
      const own = folders().map(realPath);
      return readRegistrations(state).some(
        (other) => other.id !== id && other.folders.some((folder) => own.includes(folder)) && isAlive(state, other),
      );
    },
    close() {
      open = false;
      clearInterval(renewal);
      clearTimeout(sweeping);
      // The registration stays, as its age tells a reload from a window that is long gone.
      if (readRegistration(state, id)?.socket === socket) attempt(announce);
      server?.close();
      for (const connection of connections) connection.destroy();
      attempt(() => removeSocket(socket));
    },
  };
}
