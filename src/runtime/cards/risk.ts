import type { Disposable } from '../../common/events';
import type { Card } from '../../gate/pending-call';
import type { Action } from '../../policy/action';
import type { Effects } from '../../policy/commands/effects';
import type { RiskView } from '../../views/card';
import type { RuntimeHost } from '../host';
import type { SnapshotService } from '../snapshots';

/** The first scan starts after the card has been sent, so that it cannot delay the card. */
const FIRST_SCAN_MS = 10;
const RESCAN_MS = 250;
const UNKNOWN: RiskView = {
  files: [],
  more: 0,
  notes: ['Countersign could not find out what work this puts at risk.'],
};

/** Finds the work that one card puts at risk, and scans again when its command is corrected or a file is saved. */
export class WorkAtRisk implements Disposable {
  view: RiskView | undefined;
  private action: Action;
  private scanning = new AbortController();
  private timer: NodeJS.Timeout | undefined;
  private readonly saveListener: Disposable;

  constructor(
    private readonly card: Card,
    private readonly snapshots: () => Promise<SnapshotService>,
    private readonly host: RuntimeHost,
    private readonly onChange: () => void,
  ) {
    this.action = card.action;
    this.saveListener = host.documents.onSave(() => this.scanAfter(RESCAN_MS));
    // Only the first scan can use the card's effects: later, the command or what its globs match has changed.
    this.scanAfter(FIRST_SCAN_MS, card.effects);
  }

  /** Sets the person's corrected command. `undefined` goes back to the agent's. */
  correct(command: string | undefined): void {
    const { action } = this.card;
    if (action.kind !== 'command' || this.action.kind !== 'command') return;
    const wanted = command ?? action.command;
    if (wanted === this.action.command) return;
    this.action = { ...action, command: wanted };
    this.scanAfter(RESCAN_MS);
  }

  /** If the card promises Undo, takes the snapshot now. Returns true if that failed; the card then no longer promises it. */
  async cannotBeUndone(): Promise<boolean> {
    if (!this.view?.files.some(({ undoable }) => undoable)) return false;
    const { recorder } = await this.snapshots();
    const take = (): Promise<string | undefined> => recorder.trySnapshots(this.action, this.card.policy.folder);
    const failed = (await this.host.withProgress('Countersign: taking a snapshot', take)) !== undefined;
    if (failed) await this.scan(this.scanning.signal);
    return failed;
  }

  dispose(): void {
    this.cancel();
    this.saveListener.dispose();
  }

  private cancel(): void {
    clearTimeout(this.timer);
    this.scanning.abort();
  }

  private scanAfter(milliseconds: number, effects?: Effects): void {
    this.cancel();
    const { signal } = (this.scanning = new AbortController());
    this.timer = setTimeout(() => void this.scan(signal, effects), milliseconds);
  }

  private async scan(signal: AbortSignal, effects?: Effects): Promise<void> {
    const snapshots = await this.snapshots();
    const found = await snapshots
      .riskOf(this.action, this.card.policy.folder, signal, effects)
      .catch((error: unknown) => {
        if (!signal.aborted) this.host.output.error(`Work at risk: ${String(error)}`);
        return UNKNOWN;
      });
    if (signal.aborted || found === this.view) return;
    this.view = found;
    this.onChange();
  }
}
