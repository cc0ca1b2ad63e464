import type { Gate } from '../gate/gate';
import type { PastRecord } from '../gate/record';
import type { CardService } from './cards/service';
import type { SandboxSwitch } from './sandbox/switch';
import type { Services } from './services';
import type { SessionFiles } from './session-files';
import { pauseView, sessionView } from './session-views';

const MAX_SHOWN = 12;
/** A burst of calls causes one update, and a steady stream only a few a second. */
const BATCH_MS = 30;
const MIN_INTERVAL_MS = 400;
/** A session becomes idle through time alone, so the list is also refreshed on a timer. */
const TICK_MS = 60_000;

/** Shows the sessions, saves them, and handles Resume, Stop, Approve Plan and Revoke. */
export class SessionService {
  private batch: NodeJS.Timeout | undefined;
  private updated = 0;

  constructor(
    private readonly services: Services,
    private readonly gate: Gate,
    private readonly cards: CardService,
    private readonly files: SessionFiles,
    private readonly sandbox: SandboxSwitch,
  ) {
    const { panel, subscriptions } = services;
    const tick = setInterval(() => this.show(), TICK_MS);
    subscriptions.push(
      gate.onChange(() => this.updateSoon()),
      { dispose: () => clearInterval(tick) },
      { dispose: () => this.batch && this.update() },
    );
    panel.on('ready', () => this.show());
    panel.on('resume', ({ session }) => this.resume(session));
    panel.on('stop', ({ session }) => gate.stop(session));
    panel.on('approvePlan', ({ session }) => this.approvePlan(session));
    panel.on('revokePlan', ({ session }) => gate.revokePlan(session));
    panel.on('revoke', ({ session, grant }) => gate.revoke(session, grant));
  }

  /** The record of the person's Allow for a plan with this text. */
  approvalOf(plan: string): PastRecord | undefined {
    return this.gate
      .sessions()
      .flatMap(({ recent }) => recent)
      .find(({ action, decision }) => action.kind === 'plan' && action.plan === plan && decision === 'allow');
  }

  /** For sessions that a window has taken over: ends here what has ended there, since their events no longer come. */
  letGo(): void {
    for (const { id, run } of this.gate.sessions()) {
      const there = this.files.elsewhere(id);
      if (there?.hold === 'stopped') this.sandbox.close(id);
      if (there && (!there.active || there.run !== run)) this.gate.abandon(id);
    }
  }

  private resume(id: string): void {
    const session = this.gate.sessions().find((each) => each.id === id);
    if (session?.hold && !this.gate.resume(id)) {
      this.services.host.inform(`No call is waiting any more. Send ${session.agent} a prompt to go on.`);
    }
  }

  private async approvePlan(id: string): Promise<void> {
    const card = this.gate.cards().find(({ session, action }) => session.id === id && action.kind === 'plan');
    if (card) {
      await this.cards.allow(card);
      return;
    }
    this.gate.approvePlan(id);
    this.services.host.inform('The plan is approved. Tell the agent to go ahead; its changes will now come as cards.');
  }

  private updateSoon(): void {
    this.batch ??= setTimeout(() => this.update(), Math.max(BATCH_MS, this.updated + MIN_INTERVAL_MS - Date.now()));
  }

  private update(): void {
    clearTimeout(this.batch);
    this.batch = undefined;
    this.updated = Date.now();
    this.show();
    this.files.save(this.gate.sessions());
  }

  private show(): void {
    const { gate, services } = this;
    const sessions = gate.sessions().sort((a, b) => b.runStarted - a.runStarted);
    const latest = new Set(sessions.toSorted((a, b) => b.lastSeen - a.lastSeen).slice(0, MAX_SHOWN));
    services.panel.update({
      pauses: gate.sessions().flatMap((session) => pauseView(session, gate, services.host) ?? []),
      sessions: sessions
        .filter((session) => latest.has(session) || gate.status(session) !== 'idle' || session.grants.length > 0)
        .map((session) => sessionView(session, gate, services)),
    });
  }
}
