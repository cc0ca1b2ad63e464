import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { resolve } from 'node:path';
import { confinedCommand } from '../../agents/confined-command';
import { attempt, messageOf } from '../../common/errors';
import type { Disposable } from '../../common/events';
import { realPath } from '../../common/paths';
import { RecentValues } from '../../common/recent-values';
import type { Confiner, Rewritten } from '../../gate/confiner';
import type { Gate } from '../../gate/gate';
import type { Judgement, PendingCall } from '../../gate/pending-call';
import type { ActionInfo } from '../../gate/record';
import type { Session } from '../../gate/session';
import { isEdit } from '../../policy/action';
import { hostEntry } from '../../policy/hosts';
import { isDeniedPath, isReadOnlyPath } from '../../policy/paths/denied';
import { changesShell, writesGit } from '../../policy/confined/needs';
import type { Backend } from '../../sandbox/backend';
import type { Connection } from '../../sandbox/network/proxy';
import { Sandbox } from '../../sandbox/sandbox';
import { putBack, type SetAside } from '../../sandbox/set-aside';
import type { Ticket } from '../../sandbox/ticket';
import type { Services } from '../services';
import { filesSetAside, refusalIn, refusedHosts, SHELL_NOT_KEPT } from './messages';
import { MAX_FILES, putBackCall } from './put-back';

/** Confines the commands that the gate allows, and takes what comes up while they run back to the gate. */
export class SandboxService implements Confiner, Disposable {
  private readonly sandbox: Sandbox;
  /** By the id of the call. */
  private readonly tickets = new RecentValues<Ticket>();
  private readonly toldOfShell = new WeakSet<Session>();
  private readonly closing = new AbortController();
  private readonly listeners: Disposable[];

  constructor(
    private readonly services: Services,
    private readonly gate: Gate,
    backend: Backend,
  ) {
    const { host, panel, policies } = services;
    // Each waiting card for files that were set aside listens, and Node would take more than ten for a leak.
    setMaxListeners(0, this.closing.signal);
    this.sandbox = new Sandbox(
      {
        home: host.home,
        ownFiles: [host.extensionPath, process.execPath],
        askAboutHost: (...question) => this.askAboutHost(...question),
        describeRefusal: refusedHosts,
        onSetAside: (session, files) => {
          void this.onSetAside(session, files);
          return filesSetAside(files.map(({ path }) => host.shortPath(path)));
        },
        onError: (message) =>
          services.warn('sandbox', [{ id: 'sandbox', message: `Sandbox: ${message}`, fix: 'Dismiss' }]),
      },
      backend,
    );
    const { watch } = this.sandbox;
    this.listeners = [
      policies.onChange(() => this.sandbox.forgetHosts()),
      host.documents.onSave((path) => watch.isWatching() && watch.allowed.add(realPath(path))),
      policies.onWrite(({ path, text }) => watch.allowed.add(realPath(path), text)),
    ];
    panel.on('stop', ({ session }) => this.sandbox.close(session));
    panel.on('revoke', () => this.sandbox.forgetHosts());
    panel.on('fix', ({ id }) => id === 'sandbox' && services.warn('sandbox', []));
  }

  async confine({ id, session, call }: PendingCall, judgement: Judgement): Promise<Rewritten> {
    const { action, analysis, effects, policy, context } = judgement;
    if (action.kind !== 'command' || !analysis) throw new Error('only a command that was read can be confined.');
    // Other shells cannot read the script that makes a `cd` last.
    const cdLasts = call.cdPersists === true && !(call.inEditor && this.services.host.hasUnusualShell?.());
    const moves = cdLasts && effects?.cwdsAfter.some((folder) => folder !== action.cwd) === true;
    const foldersAfter = moves ? (judgement.shellFoldersAfter ?? effects.cwdsAfter) : undefined;
    const { command } = action;
    const ticket = await this.sandbox.issue(
      session.id,
      { command, policy, writesGit: writesGit(analysis), foldersAfter },
      context,
    );
    this.tickets.put(id, ticket);
    const tells = changesShell(analysis) && call.cdPersists === true && !this.toldOfShell.has(session);
    if (tells) this.toldOfShell.add(session);
    return { command: confinedCommand(ticket.id, command, moves), ...(tells && { message: SHELL_NOT_KEPT }) };
  }

  explain(id: string, output: string): string | undefined {
    const ticket = this.tickets.take(id);
    return ticket?.status && !ticket.isExplained ? refusalIn(output) : undefined;
  }

  close(session: string): void {
    this.sandbox.close(session);
  }

  hasProcesses(): boolean {
    return this.sandbox.watch.isWatching();
  }

  /** What an allowed edit writes is not set aside, though a confined command is running. */
  beforeAction({ id, action, folder }: ActionInfo): void {
    if (!isEdit(action)) return;
    const paths = action.paths.map((path) => realPath(resolve(action.cwd ?? folder ?? '/', path)));
    this.sandbox.watch.allowed.beginEdit(id, paths);
  }

  afterAction(id: string): void {
    this.sandbox.watch.allowed.endEdit(id);
  }

  dispose(): void {
    for (const listener of this.listeners) listener.dispose();
    this.closing.abort();
    this.sandbox.close();
  }

  private async askAboutHost(
    session: string,
    { host, port, via }: Connection,
    commands: readonly string[],
    signal: AbortSignal,
  ): Promise<boolean> {
    const id = randomUUID();
    const from = commands.length > 0 ? commands : ['A process that an earlier command left running'];
    const detail = [...(via === undefined ? [] : [`${via} leads to this private address.`]), ...from].join('\n');
    const call = { id, key: id, action: { kind: 'network', connection: { host, port } }, detail } as const;
    const outcome = await this.gate.callFromSandbox(session, call, signal);
    if (outcome.decision === 'deny') return false;
    // An answer for one connection would bring the card back for the next.
    if (outcome.by === 'person') this.gate.grant(session, [{ type: 'host', host: hostEntry(host, port) }]);
    return true;
  }

  /** A file in `readOnlyPaths` may never be written, so there is no card for it. */
  private async onSetAside(session: string, all: readonly SetAside[]): Promise<void> {
    const { host, policies } = this.services;
    const readOnly = all.filter(({ path }) => isReadOnlyPath(path, policies.at(path), policies.context()));
    if (readOnly[0]) {
      const more = readOnly.length > 1 ? ` and ${readOnly.length - 1} more` : '';
      host.inform(
        `Countersign: ${host.shortPath(readOnly[0].path)}${more} appeared in readOnlyPaths while a confined command ran. It is kept in ~/.countersign/set-aside.`,
      );
    }
    const files = all.filter((file) => !readOnly.includes(file));
    if (files.length > 0) await this.offerToPutBack(session, files);
  }

  private async offerToPutBack(session: string, files: readonly SetAside[]): Promise<void> {
    const { host, policies } = this.services;
    const asEdit = !files.some(({ path }) => isDeniedPath(path, policies.at(path), policies.context()));
    const call = attempt(() => putBackCall(files, asEdit));
    if (!call) {
      host.inform(
        `Countersign: over ${MAX_FILES} protected files appeared, too many for a card. They are kept in ~/.countersign/set-aside.`,
      );
      return;
    }
    if ((await this.gate.callFromSandbox(session, call, this.closing.signal)).decision === 'deny') return;
    for (const file of files) {
      try {
        putBack(file);
        this.sandbox.watch.allowed.add(file.path);
      } catch (error) {
        const cause = messageOf(error);
        host.inform(
          `Countersign: ${host.shortPath(file.path)} was not put back, because ${cause}. It is kept at ${file.keptAt}.`,
        );
      }
    }
    this.gate.report(session, call.key);
  }
}
