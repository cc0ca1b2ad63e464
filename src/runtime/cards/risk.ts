import { isDeepStrictEqual } from 'node:util';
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

const MORE_AT_RISK = 'More work is at risk than this card showed. Check the list, and answer again.';

function hasMoreAtRisk(found: RiskView | undefined, shown: RiskView | undefined): boolean {
  const isShown = ({ path, undoable }: RiskView['files'][number]): boolean =>
    shown?.files.some((file) => file.path === path && (undoable || !file.undoable)) ?? false;
  return found !== undefined && (found.more > (shown?.more ?? 0) || !found.files.every(isShown));
}

/** Finds the work that one card puts at risk, and scans again when a file or the command changes, and on Allow. */
export class WorkAtRisk implements Disposable {
  view: RiskView | undefined;
  private action: Action;
  private scanning = new AbortController();
  private timer: NodeJS.Timeout | undefined;
  private readonly listeners: readonly Disposable[];
  /** The action that `view` is about. */
  private scanned: Action | undefined;

  /** `onChange` gets an alert when the card needs a new answer. */
  constructor(
    private readonly card: Card,
    private readonly snapshots: () => Promise<SnapshotService>,
    private readonly host: RuntimeHost,
    private readonly onChange: (alert?: string) => void,
  ) {
    this.action = card.action;
    const { onSave, onChange: onTyping } = host.documents;
    this.listeners = [onSave, onTyping].map((event) => event(() => this.scanAfter(RESCAN_MS)));
    // Only the first scan can use the card's effects: later, the command or what its globs match has changed.
    this.scanAfter(FIRST_SCAN_MS, card.effects);
  }

  /** Follows the folder that the card's command would run in now, and the person's correction if there is one. */
  update({ action }: Card = this.card, correction?: string): void {
    if (action.kind !== 'command') return;
    const wanted = { ...action, command: correction ?? action.command };
    if (isDeepStrictEqual(wanted, this.action)) return;
    this.action = wanted;
    this.scanAfter(RESCAN_MS);
  }

  /** Takes the snapshot that the card promises, and scans once more. Alerts if the card no longer holds. */
  async checkBeforeAllow(): Promise<void> {
    const shown = this.view;
    const failed = shown?.files.some(({ undoable }) => undoable) && (await this.snapshotFails());
    this.cancel();
    // A scan that a save could cancel would let the action run unchecked.
    const found = await this.scan(new AbortController().signal);
    if (failed) this.show(found, 'Nothing ran, because Undo would not have been possible. Answer again.');
    else if (hasMoreAtRisk(found, shown)) this.show(found, MORE_AT_RISK);
  }

  dispose(): void {
    this.cancel();
    for (const listener of this.listeners) listener.dispose();
  }

  private cancel(): void {
    clearTimeout(this.timer);
    this.scanning.abort();
  }

  private scanAfter(milliseconds: number, effects?: Effects): void {
    this.cancel();
    const { signal } = (this.scanning = new AbortController());
    const rescan = async (): Promise<void> => {
      const found = await this.scan(signal, effects);
      if (signal.aborted) return;
      const grew = this.scanned === this.action && hasMoreAtRisk(found, this.view);
      this.show(found, grew ? MORE_AT_RISK : undefined);
    };
    this.timer = setTimeout(() => void rescan(), milliseconds);
  }

  private async scan(signal: AbortSignal, effects?: Effects): Promise<RiskView | undefined> {
    const snapshots = await this.snapshots();
    return snapshots.riskOf(this.action, this.card.policy.folder, signal, effects).catch((error: unknown) => {
      if (!signal.aborted) this.host.output.error(`Work at risk: ${String(error)}`);
      return UNKNOWN;
    });
  }

  private async snapshotFails(): Promise<boolean> {
    const { recorder } = await this.snapshots();
    const take = (): Promise<string | undefined> => recorder.trySnapshots(this.action, this.card.policy.folder);
    return (await this.host.withProgress('Countersign: taking a snapshot', take)) !== undefined;
  }

  private show(found: RiskView | undefined, alert: string | undefined): void {
    this.scanned = this.action;
    if (alert === undefined && isDeepStrictEqual(found, this.view)) return;
    this.view = found;
    this.onChange(alert);
  }
}
