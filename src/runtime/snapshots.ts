import { join } from 'node:path';
import pLimit from 'p-limit';
import { messageOf } from '../common/errors';
import { realPath } from '../common/paths';
import { redacted } from '../history/redact';
import type { Action } from '../policy/action';
import type { Effects } from '../policy/commands/effects';
import { subjectOf, withFolders } from '../undo/restore/confirmation';
import type { SnapshotHost } from '../undo/host';
import { listUndoables, type Undoable } from '../undo/store/undoables';
import { planUndo, type UndoItem, type UndoPlan, type UndoTarget } from '../undo/restore/plan';
import { Recorder } from '../undo/record/recorder';
import { restore, type Progress, type Restored } from '../undo/restore/restore';
import { riskOf } from '../undo/risk/risk';
import { trim } from '../undo/store/trim';
import type { RiskView } from '../views/card';
import type { UndoView } from '../views/panel';
import type { Services } from './services';

const FAILURES = 'undo.failures.v1';
const KEPT_FAILURES = 100;
const SHOWN_ENTRIES = 500;
/** Trimming blocks snapshots for a moment, so it waits for a pause between actions, but at most `TRIM_LATEST_MS`. */
const TRIM_PAUSE_MS = 30_000;
const TRIM_LATEST_MS = 10 * 60_000;

export function snapshotHost({ host, policies }: Services): SnapshotHost {
  return {
    stores: join(policies.stateFolder, 'snapshots'),
    buffers: host.documents,
    redacted,
    folders: () => policies.workspace.folders.map(({ path }) => path),
    policyAt: (path) => policies.at(path),
    context: () => policies.context(),
    preferences: () => ({
      enabled: policies.preference('snapshots'),
      days: policies.preference('snapshotDays'),
      megabytes: policies.preference('snapshotMegabytes'),
    }),
  };
}

function viewsOf(undoables: readonly Undoable[], failures: ReadonlyMap<string, string>): Record<string, UndoView> {
  const recorded = undoables.filter(({ files }) => files).slice(0, SHOWN_ENTRIES);
  return Object.fromEntries<UndoView>([
    ...[...failures].map(([id, message]) => [id, { status: 'failed', message }] as const),
    ...recorded.map(({ id, undone }) => [id, { status: undone ? 'undone' : 'ready' }] as const),
  ]);
}

/** Takes the snapshots, trims old ones, and restores them. */
export class SnapshotService {
  readonly recorder: Recorder;
  private readonly host: SnapshotHost;
  /** Why an action has no snapshot, by its id. */
  private failures: Map<string, string>;
  private maintenanceProblems: string[] = [];
  private undoables = Promise.resolve<Undoable[]>([]);
  private readonly inTurn = pLimit(1);
  private trimTimer: NodeJS.Timeout | undefined;
  private trimmed = Date.now();

  constructor(private readonly services: Services) {
    const { host, subscriptions } = services;
    this.host = snapshotHost(services);
    this.failures = new Map(host.workspaceStorage.get<[string, string][]>(FAILURES, []));
    this.recorder = new Recorder(this.host, {
      onRecorded: () => {
        void this.refresh();
        this.trimSoon(Date.now() - this.trimmed > TRIM_LATEST_MS ? 0 : TRIM_PAUSE_MS);
      },
      onFailure: (id, message) => {
        host.output.warn(message);
        this.failures = new Map([...this.failures, [id, message] as const].slice(-KEPT_FAILURES));
        host.workspaceStorage.update(FAILURES, [...this.failures]);
        void this.refresh();
      },
    });
    // A command that takes no calls leaves the stores to the windows, which know the person's limits.
    if (host.windowId === undefined) return;
    subscriptions.push(
      { dispose: () => clearTimeout(this.trimTimer) },
      host.documents.onSave((path) => this.recorder.saved(realPath(path))),
      // Another window on the same folder may have undone something.
      host.onFocus(() => this.refresh()),
      services.policies.onRefresh(() => this.trimSoon()),
    );
    void this.recorder
      .recover()
      .catch((error: unknown) => this.maintenanceProblems.push(messageOf(error)))
      .then(() => this.refresh());
    this.trimSoon();
  }

  riskOf(
    action: Action,
    folder: string | undefined,
    signal: AbortSignal,
    effects?: Effects,
  ): Promise<RiskView | undefined> {
    return riskOf(this.host, action, folder, signal, effects);
  }

  async canUndo(id: string): Promise<boolean> {
    return (await this.undoables).some((each) => each.id === id && !each.undone);
  }

  /** The actions that have snapshots, newest first. */
  async list(): Promise<Undoable[]> {
    await this.recorder.idle();
    return this.refresh();
  }

  /** What undoing an action or a run would change. It changes nothing. */
  async plan(target: UndoTarget): Promise<UndoPlan> {
    await this.list();
    return planUndo(this.host, target);
  }

  restore(target: UndoTarget, plan: UndoPlan, chosen: readonly UndoItem[], progress?: Progress): Promise<Restored> {
    const subject = subjectOf(plan, target);
    return restore(this.host, plan, withFolders(plan, chosen), subject, progress).finally(() => this.refresh());
  }

  /** Reads take turns, so that an older result never replaces a newer one. */
  private refresh(): Promise<Undoable[]> {
    return (this.undoables = this.inTurn(async () => {
      const { undoables, problems } = await listUndoables(this.host);
      const all = [...new Set([...problems, ...this.maintenanceProblems])];
      this.services.panel.update({ undo: viewsOf(undoables, this.failures) });
      this.services.warn(
        'snapshots',
        all.map((problem, index) => ({ id: `undo.${index}`, message: `Snapshots: ${problem}` })),
      );
      return undoables;
    }));
  }

  private trimSoon(delay: number = TRIM_PAUSE_MS): void {
    clearTimeout(this.trimTimer);
    const run = async (): Promise<void> => {
      this.trimmed = Date.now();
      if (this.services.policies.knowsStorageLimits()) this.maintenanceProblems = await trim(this.host);
      await this.refresh();
    };
    this.trimTimer = setTimeout(() => void run(), delay);
  }
}
