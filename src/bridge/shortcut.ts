// A runtime's end of src/shortcut.pl, which sends a request without starting the hook.
import { pathOverridesIn } from '../policy/paths/overrides';
import { BACKGROUND } from './background';
import { callerOf, windowsHolding, type Caller } from './find-window';
import { awaitsDecision, endsSession, type HookHandler, type HookReply, type HookRequest } from './message';
import { readRegistration, readSessionWindow, windowIds } from './registry';
import type { ReceivedRequest } from './wire';

/** How long the hook may take to start and send a request again. */
const KEPT_MS = 20_000;

/** The runtime that a request has reached. */
export interface Receiver {
  readonly stateFolder: string;
  /** A window's id, or `BACKGROUND`. */
  readonly window: string;
}

function mayLeaveBackground({ stateFolder, starter, builtIn, neverPrompts }: Caller, folders: string[]): boolean {
  if (starter !== undefined || builtIn || neverPrompts) return true;
  return windowIds(stateFolder).some((id) => {
    const window = readRegistration(stateFolder, id);
    return !window || (window.pid !== undefined && folders.some((each) => windowsHolding(each, [window]).length > 0));
  });
}

/** The request as the hook would send it. Nothing unless the hook would surely send it here, and do no more. */
function asFromHook(
  { env = {}, ...sent }: ReceivedRequest,
  { stateFolder, window }: Receiver,
): HookRequest | undefined {
  const caller = callerOf(sent.agent, sent.payload, { env, cwd: env.PWD ?? '.', stateFolder });
  if (caller.session === undefined || env.PWD === undefined || endsSession(sent)) return undefined;
  const known = readSessionWindow(stateFolder, caller.session);
  if (typeof known !== 'object' || known.window !== window) return undefined;
  const request = { ...sent, pathOverrides: pathOverridesIn(env, caller.folders) };
  if (window !== BACKGROUND)
    return (caller.starter ?? window) === window && readRegistration(stateFolder, window) ? request : undefined;
  if (awaitsDecision(sent) && mayLeaveBackground(caller, [known.cwd, ...caller.folders])) return undefined;
  return { ...request, background: { folder: known.cwd, interrupted: false } };
}

interface Kept {
  readonly reply: Promise<HookReply>;
  readonly withdrawal: AbortController;
  readonly timer: NodeJS.Timeout;
}

/** The shortcut does not wait. So a request goes on without its connection, until the hook sends it again. */
export class ShortcutRequests {
  private readonly kept = new Map<string, Kept>();
  private readonly unanswered = new Set<AbortController>();

  constructor(
    private readonly receiver: Receiver,
    private readonly handleHook: HookHandler,
  ) {}

  get isBusy(): boolean {
    return this.unanswered.size > 0;
  }

  /** Nothing if the request is not for this runtime, or if `confirm` finds that the shortcut has stopped waiting. */
  async start(received: ReceivedRequest, confirm: () => Promise<boolean>): Promise<HookReply | undefined> {
    const request = asFromHook(received, this.receiver);
    if (!request || !(await confirm())) return undefined;
    const withdrawal = new AbortController();
    const reply = this.handleHook(request, withdrawal.signal).finally(() => this.unanswered.delete(withdrawal));
    const timer = setTimeout(() => this.withdraw(this.take(request.id)), KEPT_MS).unref();
    this.unanswered.add(withdrawal);
    this.kept.set(request.id, { reply, withdrawal, timer });
    return reply;
  }

  /** The reply to a request that was started here, which `signal` now withdraws. */
  resume(id: string, signal: AbortSignal): Promise<HookReply> | undefined {
    const kept = this.take(id);
    if (kept) signal.addEventListener('abort', () => this.withdraw(kept));
    return kept?.reply;
  }

  close(): void {
    for (const id of this.kept.keys()) this.withdraw(this.take(id));
  }

  private take(id: string): Kept | undefined {
    const kept = this.kept.get(id);
    this.kept.delete(id);
    clearTimeout(kept?.timer);
    return kept;
  }

  private withdraw(kept: Kept | undefined): void {
    if (kept && this.unanswered.delete(kept.withdrawal)) kept.withdrawal.abort();
  }
}
