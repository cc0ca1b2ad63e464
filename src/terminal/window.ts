// `countersign watch` as a window: a runtime, and the socket that leads its folder's hooks to it.
import { homedir } from 'node:os';
import { lock } from 'proper-lockfile';
import { isListening } from '../bridge/client';
import { readRegistration, registrationFile, WATCH_PREFIX, windowsFolder } from '../bridge/registry';
import { openBridge } from '../bridge/server';
import { messageOf } from '../common/errors';
import { stateFolder } from '../common/state';
import { makeFolder, withFile } from '../common/writing';
import { createRuntime, type Runtime } from '../runtime/runtime';
import { digestOf, terminalHost, type TerminalOptions } from './host';

export interface TerminalWindow {
  readonly runtime: Runtime;
  /** The person is using it, so of two windows on one folder it gets the next new session. */
  touch(): void;
  /** Hands its sessions on, and ends what they left running in the sandbox. */
  close(): void;
}

type WindowOptions = TerminalOptions & { readonly folder: string };

/** Rejects if another terminal already shows this folder's cards. */
export async function openWindow(options: WindowOptions): Promise<TerminalWindow> {
  const { folder, home = homedir() } = options;
  const state = stateFolder(home);
  const id = WATCH_PREFIX + digestOf(folder);
  const windows = windowsFolder(state);
  withFile(windows, 'written', () => makeFolder(windows, 0o700));
  // Of two that start at once, as restored terminals do, the second must find the first.
  const release = await lock(registrationFile(state, id), {
    realpath: false,
    stale: 5000,
    retries: { retries: 60, minTimeout: 10, maxTimeout: 200 },
    onCompromised: () => undefined,
  });
  try {
    return await openAs(id, state, options);
  } finally {
    await release().catch(() => undefined);
  }
}

async function openAs(id: string, state: string, options: WindowOptions): Promise<TerminalWindow> {
  const { folder } = options;
  const other = readRegistration(state, id);
  if (other?.pid !== undefined && (await isListening(other.socket)))
    throw new Error(`Another "countersign watch", process ${other.pid}, already shows the cards of ${folder}.`);

  const runtime = createRuntime(terminalHost({ ...options, windowId: id }));
  try {
    const [damage] = runtime.policies.consentStore.unreadable.values();
    if (damage !== undefined) throw new Error(`${damage} Move it away, or open the editor, which offers to.`);
    const bridge = await openBridge({
      state,
      id,
      folders: () => [folder],
      handleHook(request, signal) {
        runtime.policies.checkFiles();
        return runtime.handleHook(request, signal);
      },
      beforeReply: () => runtime.flush(),
      onError: (error) => runtime.host.output.error(messageOf(error)),
    });
    const close = (): void => {
      runtime.dispose();
      bridge.close();
    };
    return { runtime, touch: () => bridge.touch(), close };
  } catch (error) {
    runtime.dispose();
    throw error;
  }
}
