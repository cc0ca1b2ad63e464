import { mkdirSync, mkdtempSync, readdirSync } from 'node:fs';
import type { Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { getOrSet } from '../common/collections';
import { attempt, messageOf } from '../common/errors';
import { realPath } from '../common/paths';
import { escapeControls } from '../common/text';
import { NOT_STARTED, type Backend, type BackendSession, type Launch } from './backend';
import { readRequest, readStatus, type StartRequest } from './control';
import { confinedEnvironment } from './environment';
import { HostAnswers, type AskAboutHost } from './network/host-answers';
import { Proxy } from './network/proxy';
import { cacheFolders, type CacheFolders } from './paths/caches';
import { settingsForHiddenFiles } from './paths/git-view';
import { planConfinement } from './paths/plan';
import type { ProtectedWatch } from './protected-watch';
import { READY, startScript } from './scripts';
import { removeFolder, Ticket, type ConfinedCommand } from './ticket';

export interface SessionOptions {
  readonly id: string;
  readonly state: string;
  readonly backend: Backend;
  readonly watch: ProtectedWatch;
  readonly ownFiles: readonly string[];
  readonly askAboutHost: AskAboutHost;
  /** What to print after a command that failed and was refused these hosts. */
  readonly describeRefusal: (hosts: readonly string[]) => string;
  readonly onError: (error: unknown) => void;
  readonly onClosed: () => void;
}

/** While processes run, ports and protected paths are checked this often, or less if that takes long. */
const POLL_MS = 250;
const POLL_SHARE = 20;
const IDLE_MS = 30 * 60_000;
/** The agent's shell reads a ticket's last folder just after the command. */
const TICKET_KEPT_MS = 5000;
const MAX_UNUSED_TICKETS = 200;
const START_TRIES = 5;

export const sessionsFolder = (home: string): string => join(home, '.cache', 'countersign-sessions');

/** The sandbox of one agent's session. It starts each command that presents a ticket, and sees it to its end. */
export class SandboxSession {
  readonly hosts: HostAnswers;
  /** Lines to print after the next command that ends. */
  readonly notices: string[] = [];
  private readonly opening: Promise<BackendSession>;
  private readonly proxy: Proxy;
  private readonly unused = new Map<string, Ticket>();
  private readonly running = new Set<Ticket>();
  /** Removed when the session closes. */
  private readonly folders = new Set<string>();
  private readonly caches = new Map<string, CacheFolders>();
  private readableFolder: string | undefined;
  private portsSynced: Promise<void> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  private isPolling = false;
  private isClosed = false;

  constructor(private readonly options: SessionOptions) {
    this.hosts = new HostAnswers(options.askAboutHost, this.running);
    this.proxy = new Proxy((connection) => this.hosts.mayConnect(connection));
    this.opening = options.backend.open({
      control: (socket) => void this.serve(socket).catch(options.onError),
      proxy: (socket) => this.proxy.accept(socket),
      machinePort: (socket, port) => void this.proxy.acceptForMachine(socket, port),
      closed: () => this.close(),
    });
    this.opening.catch(() => this.close());
  }

  async issue(command: ConfinedCommand): Promise<Ticket> {
    const opened = await this.opening;
    if (this.isClosed) throw new Error('The sandbox has just been closed. Send the command again.');
    const ticket = new Ticket(command, this.options.state);
    this.folders.add(ticket.folder);
    ticket.write('start', startScript(ticket.folder, this.options.backend, opened));
    this.unused.set(ticket.id, ticket);
    for (const old of [...this.unused.values()].slice(0, -MAX_UNUSED_TICKETS)) this.discard(old);
    this.portsSynced = opened.syncPorts('before a command').catch(this.options.onError);
    if (!this.isPolling) this.closeWhenIdle();
    return ticket;
  }

  /** Kills its processes. */
  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.options.onClosed();
    this.opening.then(
      (opened) => opened.close(),
      () => undefined,
    );
    this.proxy.close();
    this.running.clear();
    this.hosts.tidy(false);
    for (const folder of this.folders) attempt(() => removeFolder(folder));
    if (!this.isPolling) clearTimeout(this.timer);
  }

  private async serve(socket: Socket): Promise<void> {
    const request = await readRequest(socket);
    const ticket = request && this.unused.get(request.ticket);
    if (!ticket) return void socket.end("Countersign: this command's ticket is used up. Nothing ran.\n");
    this.unused.delete(ticket.id);
    this.running.add(ticket);
    this.hosts.forgetAnswers();
    try {
      await this.run(ticket, request, socket);
    } catch (error) {
      this.running.delete(ticket);
      this.discard(ticket);
      return void socket.end(
        `Countersign could not confine this, so nothing ran: ${escapeControls(messageOf(error))}\n`,
      );
    }
    (await this.opening).afterScript?.(ticket.folder);
    socket.end((await this.finish(ticket)).map((line) => `${escapeControls(line)}\n`).join(''));
  }

  /** A path can go between being listed and being mounted. Nothing has run then, so the paths are listed again. */
  private async run(ticket: Ticket, request: StartRequest, socket: Socket, tries = START_TRIES): Promise<void> {
    const opened = await this.opening;
    const [launch] = await Promise.all([this.launchOf(ticket, request, opened), this.portsSynced]);
    ticket.write('run', await opened.script(launch));
    socket.write(`${READY}\n`);
    ticket.status = await readStatus(socket);
    const cause = ticket.status === NOT_STARTED ? opened.whyNotStarted?.(ticket.folder) : undefined;
    if (cause === undefined) return;
    if (tries > 1) return this.run(ticket, request, socket, tries - 1);
    socket.write(`${escapeControls(cause)}\n`);
  }

  private async launchOf(ticket: Ticket, { cwd, env }: StartRequest, opened: BackendSession): Promise<Launch> {
    const { id, watch, ownFiles } = this.options;
    const { index, policy, writesGit } = ticket.allowed;
    const caches = getOrSet(this.caches, env.PATH ?? '', () => cacheFolders(index.context.home, env.PATH ?? ''));
    const readable = this.makeReadableFolder(index.context.home);
    const { before, confinement } = await watch.begin(id, index, (contents) =>
      planConfinement(index, contents, { policy, writesGit, caches, ownFiles: [...ownFiles, dirname(readable)] }),
    );
    if (!this.isPolling) this.pollAfter(POLL_MS);
    const gitSettings = settingsForHiddenFiles(before.repositories, confinement, readable);
    return {
      bashArguments: ticket.bashArguments(),
      cwd,
      env: confinedEnvironment({ ...env, PWD: cwd }, policy, gitSettings),
      confinement,
      scratch: ticket.folder,
      hasNeighbours: this.running.size > 1 || opened.hasProcesses() || readdirSync(dirname(readable)).length > 1,
    };
  }

  /** Each session of any window has one. It is not in the temp folder, which the others' commands can write. */
  private makeReadableFolder(home: string): string {
    const parent = sessionsFolder(home);
    // Cleaners of caches may have removed it.
    mkdirSync(this.readableFolder ?? parent, { recursive: true, mode: 0o700 });
    this.readableFolder ??= realPath(mkdtempSync(join(parent, 'git-')));
    this.folders.add(this.readableFolder);
    return this.readableFolder;
  }

  /** Returns the lines to print. */
  private async finish(ticket: Ticket): Promise<string[]> {
    const { id, watch, describeRefusal, onError } = this.options;
    this.running.delete(ticket);
    this.hosts.tidy(true);
    attempt(() => ticket.passFolderOn(), onError);
    await watch.check(id).catch(onError);
    setTimeout(() => this.discard(ticket), TICKET_KEPT_MS).unref();
    const lines = this.notices.splice(0);
    if (ticket.status !== 0 && ticket.refused.size > 0) lines.push(describeRefusal([...ticket.refused]));
    ticket.isExplained = lines.length > 0;
    return lines;
  }

  private discard(ticket: Ticket): void {
    this.unused.delete(ticket.id);
    this.folders.delete(ticket.folder);
    void ticket.remove();
  }

  private pollAfter(milliseconds: number): void {
    clearTimeout(this.timer);
    this.isPolling = true;
    this.timer = setTimeout(() => void this.poll(), milliseconds);
  }

  /** Goes on until the last process has ended, and the workspace has been checked once more. */
  private async poll(): Promise<void> {
    const { id, watch, onError } = this.options;
    const opened = await this.opening.catch(() => undefined);
    const hasProcesses = (): boolean => this.running.size > 0 || (opened?.hasProcesses() ?? false);
    const started = performance.now();
    await Promise.all([watch.check(id, hasProcesses), !this.isClosed && opened?.syncPorts('regularly')]).catch(onError);
    this.hosts.tidy(hasProcesses());
    this.isPolling = false;
    if (watch.isWatching(id)) this.pollAfter(Math.max(POLL_MS, POLL_SHARE * (performance.now() - started)));
    else if (!this.isClosed) this.closeWhenIdle();
  }

  private closeWhenIdle(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.close(), IDLE_MS).unref();
  }
}
