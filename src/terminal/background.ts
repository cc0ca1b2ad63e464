// The process that serves every session with no window. It has a runtime for each project that is in use.
import { setTimeout as sleep } from 'node:timers/promises';
import { BACKGROUND, backgroundFolder, newestClaim, removeOlderClaims, writeClaim } from '../bridge/background';
import { Listener } from '../bridge/listener';
import { refusal, type HookReply, type HookRequest } from '../bridge/message';
import { removeStaleFiles } from '../bridge/registry';
import { getOrSet } from '../common/collections';
import { attempt, messageOf } from '../common/errors';
import { stateFolder } from '../common/state';
import { createRuntime, type Runtime } from '../runtime/runtime';
import { preferenceWithoutWindow, projectFolder } from '../settings/layers/without-editor';
import { dropMissingTemp, dropPathsIn } from './environment';
import { digestOf, terminalHost } from './host';

const CHECK_MS = 500;
export const IDLE_MS = 15 * 60_000;
/** While a command has not ended, or the agent's own prompt about it has no answer. */
const BUSY_IDLE_MS = 12 * 60 * 60_000;
/** How long the last replies and snapshots may take. */
const CLOSING_MS = 30_000;

export interface BackgroundOptions {
  readonly home: string;
  readonly installation: string;
  /** The file that the hook which started it has made. */
  readonly claim: string;
  /** Where the session began whose hook started it, and whose environment it has. */
  readonly startedIn?: string;
  /** Whether the installed files are no longer those that it was started from. */
  readonly isOutdated: () => boolean;
  readonly onError: (message: string) => void;
}

interface Project {
  readonly runtime: Runtime;
  lastUsed: number;
}

export class Background {
  private readonly state: string;
  private readonly listener: Listener;
  private readonly projects = new Map<string | undefined, Project>();
  private lastUsed = Date.now();
  private isWanted = true;

  constructor(private readonly options: BackgroundOptions) {
    this.state = stateFolder(options.home);
    if (options.startedIn !== undefined) this.dropPathsIn(projectFolder(options.startedIn, this.state, options.home));
    const receiver = { stateFolder: this.state, window: BACKGROUND };
    this.listener = new Listener(backgroundFolder(this.state), receiver, {
      handleHook: (request, signal) => this.handleHook(request, signal),
      beforeReply: async () => {
        await Promise.all(this.runtimes().map((runtime) => runtime.flush()));
      },
      onError: (error) => options.onError(messageOf(error)),
    });
  }

  /** Resolves when it has ended. Rejects if it cannot listen. */
  async run(): Promise<void> {
    const { claim, isOutdated } = this.options;
    try {
      while (this.isWanted && this.isNewest() && !isOutdated() && !(await this.isIdle())) {
        if (await this.listener.listen()) {
          writeClaim(claim, { pid: process.pid, socket: this.listener.socket });
          attempt(() => {
            removeOlderClaims(this.state);
            removeStaleFiles(this.state);
          });
        }
        for (const runtime of this.runtimes()) runtime.sessions.letGo();
        await sleep(CHECK_MS);
      }
    } finally {
      await Promise.race([this.close(), sleep(CLOSING_MS, undefined, { ref: false })]);
    }
  }

  stop(): void {
    this.isWanted = false;
  }

  private async handleHook(request: HookRequest, signal: AbortSignal): Promise<HookReply> {
    if (!request.background) return refusal('the request names no folder.');
    dropMissingTemp(process.env);
    const project = this.projectAt(request.background.folder);
    this.lastUsed = project.lastUsed = Date.now();
    const { runtime } = project;
    await runtime.log();
    runtime.policies.checkFiles();
    const [damage] = runtime.policies.consentStore.unreadable.values();
    if (damage !== undefined) return refusal(`${damage} Tell the person.`);
    if (runtime.policies.preference('withoutWindow') === 'policy') return runtime.handleHook(request, signal);
    // With no reply, the hook looks at the setting itself.
    this.stop();
    this.listener.close();
    return new Promise(() => undefined);
  }

  private isNewest(): boolean {
    const newest = newestClaim(this.state);
    // After a disconnect the numbers start again.
    return newest?.file === this.options.claim && (newest.pid ?? process.pid) === process.pid;
  }

  private projectAt(cwd: string): Project {
    const { home, installation, onError } = this.options;
    const folder = projectFolder(cwd, this.state, home);
    return getOrSet(this.projects, folder, () => {
      this.dropPathsIn(folder);
      const windowId = `${BACKGROUND}-${digestOf(folder ?? '')}`;
      const output = { warn: onError, error: onError };
      const host = terminalHost({ folder, home, installation, windowId, output, unattended: true });
      return { runtime: createRuntime(host), lastUsed: Date.now() };
    });
  }

  private dropPathsIn(project: string | undefined): void {
    if (project !== undefined) dropPathsIn(project, process.env);
  }

  private runtimes(): Runtime[] {
    return [...this.projects.values()].map(({ runtime }) => runtime);
  }

  /** Closes the projects that are no longer in use. */
  private async isIdle(): Promise<boolean> {
    if (this.listener.isBusy) return false;
    const idle = [...this.projects].filter(
      ([, { runtime, lastUsed }]) => Date.now() - lastUsed > (runtime.isBusy() ? BUSY_IDLE_MS : IDLE_MS),
    );
    for (const [folder] of idle) this.projects.delete(folder);
    await Promise.all(idle.map(([, { runtime }]) => finish(runtime)));
    if (this.projects.size === 0 && Date.now() - this.lastUsed > IDLE_MS) return true;
    return attempt(() => preferenceWithoutWindow('withoutWindow', this.state)) === 'limits';
  }

  private async close(): Promise<void> {
    this.listener.stop();
    while (this.listener.isBusy) await sleep(20);
    await Promise.all(this.runtimes().map(finish));
  }
}

/** Ends its confined processes, and records what its last actions changed. */
async function finish(runtime: Runtime): Promise<void> {
  for (const { id } of runtime.gate.sessions()) runtime.gate.abandon(id);
  runtime.dispose();
  await Promise.all([runtime.policies.consentStore.saved(), (await runtime.snapshots()).recorder.idle()]);
}
