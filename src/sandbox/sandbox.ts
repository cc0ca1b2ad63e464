import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { getOrSet } from '../common/collections';
import { attempt, messageOf } from '../common/errors';
import { stateFolder } from '../common/state';
import type { Context, PathOverride } from '../policy/context';
import type { Policy } from '../policy/policy';
import type { Backend } from './backend';
import type { AskAboutHost } from './network/host-answers';
import { FolderIndex } from './paths/folder-index';
import { ProtectedWatch } from './protected-watch';
import { ticketsFolder, writeLaunchers } from './scripts';
import { SandboxSession, sessionsFolder } from './session';
import type { SetAside } from './set-aside';
import { removeFolder, type ConfinedCommand, type Ticket } from './ticket';

/** What the sandbox needs from the program that uses it. */
export interface SandboxHost {
  readonly home: string;
  /** Countersign's own files outside its state folder. */
  readonly ownFiles: readonly string[];
  askAboutHost(session: string, ...question: Parameters<AskAboutHost>): Promise<boolean>;
  /** What to print after a command that failed and was refused these hosts. */
  describeRefusal(hosts: readonly string[]): string;
  /** Returns what to print after the command. */
  onSetAside(session: string, files: readonly SetAside[]): string | undefined;
  onError(message: string): void;
}

/** A window that was killed leaves its tickets and its sessions' folders. */
const STALE_TICKET_MS = 7 * 24 * 60 * 60_000;

/** Confines the commands of any number of sessions. */
export class Sandbox {
  readonly watch: ProtectedWatch;
  private readonly state: string;
  private readonly sessions = new Map<string, SandboxSession>();
  /** Those of every agent so far, so that all share one index. */
  private readonly overrides = new Map<string, PathOverride>();
  private index: FolderIndex | undefined;

  constructor(
    private readonly host: SandboxHost,
    private readonly backend: Backend,
  ) {
    this.state = stateFolder(host.home);
    this.watch = new ProtectedWatch(this.state, {
      onSetAside: (session, files) => {
        const notice = host.onSetAside(session, files);
        if (notice !== undefined) this.sessions.get(session)?.notices.push(notice);
      },
      onFailure: (path, error) =>
        host.onError(`${path} is protected and has appeared, but cannot be set aside: ${messageOf(error)}.`),
    });
    for (const folder of [ticketsFolder(this.state), sessionsFolder(host.home)]) attempt(() => removeStale(folder));
  }

  /** Rejects if the command cannot be confined. */
  async issue(session: string, command: Omit<ConfinedCommand, 'index'>, context: Context): Promise<Ticket> {
    const index = this.indexFor(command.policy, context);
    writeLaunchers(this.state, this.backend);
    return getOrSet(this.sessions, session, () => this.open(session)).issue({ ...command, index });
  }

  /** The policy or a session's grants have changed. */
  forgetHosts(): void {
    for (const { hosts } of this.sessions.values()) hosts.forgetAnswers();
  }

  /** Kills the processes of one session, or of all. */
  close(session?: string): void {
    for (const [id, each] of this.sessions) if ((session ?? id) === id) each.close();
  }

  private open(id: string): SandboxSession {
    const { host, state, backend, watch } = this;
    return new SandboxSession({
      id,
      state,
      backend,
      watch,
      ownFiles: host.ownFiles,
      askAboutHost: (...question) => host.askAboutHost(id, ...question),
      describeRefusal: (hosts) => host.describeRefusal(hosts),
      onError: (error) => host.onError(messageOf(error)),
      onClosed: () => this.sessions.delete(id),
    });
  }

  private indexFor(
    own: Policy,
    { files, home, platform, protectedPaths, pathOverrides, policies = [own] }: Context,
  ): FolderIndex {
    const known = this.overrides.size;
    for (const override of pathOverrides ?? []) this.overrides.set(override.join('='), override);
    const before = this.index?.context.policies;
    const isSame = before?.length === policies.length && policies.every((each, at) => each === before[at]);
    if (this.index && isSame && this.overrides.size === known) return this.index;
    const context = { files, home, platform, protectedPaths, policies, pathOverrides: [...this.overrides.values()] };
    return (this.index = new FolderIndex(policies[0] ?? own, context));
  }
}

function removeStale(folder: string): void {
  for (const path of readdirSync(folder).map((name) => join(folder, name))) {
    if (Date.now() - statSync(path).mtimeMs > STALE_TICKET_MS) removeFolder(path);
  }
}
