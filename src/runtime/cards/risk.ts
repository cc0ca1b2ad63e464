import type { Disposable } from '../../common/events';
import type { Card } from '../../gate/request';
import type { Action } from '../../policy/action';
import type { RiskView } from '../../views/card';
import type { RuntimeHost } from '../host';
import type { SnapshotService } from '../snapshots';

/** The first look starts after the card has been sent, so that it cannot delay the card. */
const FIRST_MS = 10;
const AGAIN_MS = 250;
const UNKNOWN: RiskView = {
  files: [],
  more: 0,
  notes: ['Countersign could not find out what work this puts at risk.'],
};

/** The work that one card puts at risk, looked for again when its command is corrected or a file is saved. */
export class WorkAtRisk implements Disposable {
  view: RiskView | undefined;
  private action: Action;
  private looking = new AbortController();
  private timer: NodeJS.Timeout | undefined;
  private readonly saving: Disposable;

  constructor(
    private readonly card: Card,
    private readonly snapshots: () => Promise<SnapshotService>,
    private readonly host: RuntimeHost,
    private readonly onChange: () => void,
  ) {
    this.action = card.action;
    this.saving = host.documents.onSave(() => this.lookIn(AGAIN_MS));
    this.lookIn(FIRST_MS);
  }

  /** Without a command, the agent's own is back. */
  correct(command: string | undefined): void {
    const { action } = this.card;
    if (action.kind !== 'command' || this.action.kind !== 'command') return;
    const wanted = command ?? action.command;
    if (wanted === this.action.command) return;
    this.action = { ...action, command: wanted };
    this.lookIn(AGAIN_MS);
  }

  /** If the card promises Undo, takes the snapshot ahead of time. When that fails, the card drops its promise. */
  async cannotBeUndone(): Promise<boolean> {
    if (!this.view?.files.some(({ undoable }) => undoable)) return false;
    const { recorder } = await this.snapshots();
    const take = (): Promise<string | undefined> => recorder.rehearse(this.action, this.card.policy.folder);
    const failed = (await this.host.withProgress('Countersign: taking a snapshot', take)) !== undefined;
    if (failed) await this.look(this.looking.signal);
    return failed;
  }

  dispose(): void {
    this.cancel();
    this.saving.dispose();
  }

  private cancel(): void {
    clearTimeout(this.timer);
    this.looking.abort();
  }

  private lookIn(milliseconds: number): void {
    this.cancel();
    const { signal } = (this.looking = new AbortController());
    this.timer = setTimeout(() => void this.look(signal), milliseconds);
  }

  private async look(signal: AbortSignal): Promise<void> {
    const snapshots = await this.snapshots();
    const found = await snapshots.riskOf(this.action, this.card.policy.folder, signal).catch((error: unknown) => {
      if (!signal.aborted) this.host.output.error(`Work at risk: ${String(error)}`);
      return UNKNOWN;
    });
    if (signal.aborted || found === this.view) return;
    this.view = found;
    this.onChange();
  }
}
