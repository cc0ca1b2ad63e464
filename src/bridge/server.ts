// A window's end of the bridge: its socket, and the registration that leads hooks to it.
import { attempt } from '../common/errors';
import { realPath } from '../common/paths';
import { Listener, type ListenerOptions } from './listener';
import { isOpenElsewhere, readRegistration, register, removeStaleFiles, RENEW_MS, windowsFolder } from './registry';
import { removeSocket } from './socket-path';

export interface BridgeOptions extends ListenerOptions {
  readonly state: string;
  /** The same after a reload, and for no other open window. */
  readonly id: string;
  readonly folders: () => readonly string[];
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
export async function openBridge({ state, id, folders, ...options }: BridgeOptions): Promise<Bridge> {
  const listener = new Listener(windowsFolder(state), { stateFolder: state, window: id }, options);
  let focusedAt = Date.now();
  let open = true;

  const writeRegistration = (): void => {
    const pid = open ? process.pid : undefined;
    register(state, { id, pid, socket: listener.socket, folders: folders().map(realPath), focusedAt, shortcut: 1 });
  };

  /** A disk that has filled up or turned read-only must not keep an open window from answering, or from closing. */
  const reportingErrors = (step: () => void): void => attempt(step, options.onError);

  const previous = readRegistration(state, id);
  await listener.listen();
  writeRegistration();
  if (previous) removeSocket(previous.socket);
  const renew = (): void => void listener.listen().then(writeRegistration).catch(options.onError);
  const renewal = setInterval(renew, RENEW_MS).unref();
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
      if (readRegistration(state, id)?.socket === listener.socket) reportingErrors(writeRegistration);
      listener.close();
    },
  };
}
