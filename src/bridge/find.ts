import { exchange } from './exchange';
import { windowsHolding } from './folders';
import { connectionsFile } from './home';
import { readFields } from './json';
import { refusal, type HookReply } from './message';
import {
  ageOf,
  bind,
  isAlive,
  readBinding,
  readRegistration,
  readRegistrations,
  registrationFile,
  type Registration,
} from './registry';

export interface Caller {
  readonly state: string;
  readonly cwd: string;
  readonly session: string | undefined;
  /** The id of the window that started the agent. */
  readonly starter: string | undefined;
  /** An editor started it, though perhaps without saying which window. */
  readonly inEditor: boolean;
}

/** In milliseconds. */
export interface Patience {
  /** For any sign of life from a window that has the request. */
  readonly silence: number;
  /** For a window that runs but takes no connection, as when very many arrive at once. */
  readonly busy: number;
  /** For a session's own window to reload, before another may take the session without its counts. */
  readonly takeover: number;
  /** For any window, after the session's own went away. */
  readonly comeback: number;
}

export const PATIENCE: Patience = { silence: 30_000, busy: 5000, takeover: 10_000, comeback: 30_000 };
const RETRY_MS = 200;

/** The windows to try, best first. Lazy, because the first nearly always answers. */
function* candidates(
  { state, cwd }: Caller,
  own: readonly string[],
  firstCwd: string | undefined,
  othersMay: () => boolean,
): Generator<Registration> {
  for (const id of own) {
    const window = readRegistration(state, id);
    if (window) yield window;
    if (!othersMay()) return;
  }
  const others = readRegistrations(state).filter((window) => !own.includes(window.id));
  yield* windowsHolding(cwd, others);
  if (firstCwd) yield* windowsHolding(firstCwd, others);
}

/** Finds the caller's window and gets its reply. Nothing means that no window applies, so only the limits do. */
export async function askWindow(caller: Caller, request: Buffer, patience: Patience): Promise<HookReply | undefined> {
  const { state, cwd, session, starter } = caller;
  let binding = session === undefined ? undefined : readBinding(state, session);
  let own = [...new Set([starter, binding?.window])].filter((id) => id !== undefined);
  const outside = own.length === 0 && !caller.inEditor;
  if (outside && readFields(connectionsFile(state))?.outside === 'limits') return undefined;

  let droppedAt: number | undefined;
  let droppedBy: string | undefined;
  let busySince: number | undefined;
  const goneFor = (): number =>
    droppedAt === undefined ? ageOf(registrationFile(state, own[0] ?? '')) : Date.now() - droppedAt;
  const stayWith = (window: Registration): void => {
    if (session === undefined || binding?.window === window.id) return;
    binding = { window: window.id, cwd };
    bind(state, session, binding);
  };

  for (;;) {
    let busy = false;
    for (const window of candidates(caller, own, binding?.cwd, () => goneFor() >= patience.takeover)) {
      const result = await exchange(window.socket, request, patience.silence, () => stayWith(window));
      if (typeof result === 'object') return result;
      if (result === 'dropped') {
        // A window that drops every request must not keep the wait alive for ever.
        if (window.socket !== droppedBy) droppedAt = Date.now();
        droppedBy = window.socket;
        own = [window.id];
        break;
      }
      busy = droppedAt === undefined && isAlive(state, window);
      if (busy) break;
    }
    if (busy) {
      busySince ??= Date.now();
      if (Date.now() - busySince >= patience.busy) {
        return refusal("the editor's window is running but cannot be reached. Ask the person to reload it.");
      }
    } else if (own.length === 0) {
      return undefined;
    } else if (goneFor() >= patience.comeback) {
      return refusal("this session's editor window is gone. Ask the person to reopen the folder in the editor.");
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
