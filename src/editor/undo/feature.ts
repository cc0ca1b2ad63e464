import { join } from 'node:path';
import * as vscode from 'vscode';
import { stateFolder } from '../../bridge/home';
import { messageOf } from '../../common/errors';
import { realPath } from '../../common/paths';
import { redacted } from '../../history/redact';
import type { Host } from '../../undo/host';
import { ledgerOf, type Undoable } from '../../undo/ledger';
import type { Target } from '../../undo/plan';
import { Recorder } from '../../undo/recorder';
import { riskOf } from '../../undo/risk';
import { trim } from '../../undo/trim';
import type { UndoView, Warning } from '../../views/panel';
import type { Services } from '../services';
import { preference } from '../settings/preferences';
import { buffers } from './buffers';
import { undoTarget } from './flow';
import type { Undo } from './index';
import { pickTarget } from './recent';
import { registerPreview } from './preview';

const FAILURES = 'undo.failures.v1';
const KEPT_FAILURES = 100;
const SHOWN_ENTRIES = 500;
/** Trimming holds the lock for a moment, so it waits for a lull, but not for ever. */
const TRIM_LULL_MS = 30_000;
const TRIM_LATEST_MS = 10 * 60_000;

const TAKING_SNAPSHOT = { location: vscode.ProgressLocation.Window, title: 'Countersign: taking a snapshot' };

export interface Feature extends Omit<Undo, 'undo'> {
  undo(target: Target): Promise<void>;
  pickAndUndo(): Promise<void>;
}

function hostOf({ policies }: Services): Host {
  return {
    stores: join(stateFolder(), 'snapshots'),
    buffers,
    redacted,
    folders: () => (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath),
    policyAt: (path) => policies.at(path),
    context: () => policies.context(),
    bounds: () => ({
      enabled: preference('snapshots'),
      days: preference('snapshotDays'),
      megabytes: preference('snapshotMegabytes'),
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

export function start(services: Services, warn: (warnings: Warning[]) => void): Feature {
  const { extension, panel, output } = services;
  const host = hostOf(services);
  const preview = registerPreview(extension);
  let failures = new Map(extension.workspaceState.get<[string, string][]>(FAILURES, []));
  let upkeepProblems: string[] = [];
  let ledger = Promise.resolve<Undoable[]>([]);
  let trimTimer: NodeJS.Timeout | undefined;
  let trimmed = Date.now();

  /** One at a time, so that an older reading never replaces a newer one. */
  function refresh(): Promise<Undoable[]> {
    return (ledger = ledger.then(async () => {
      const { undoables, problems } = await ledgerOf(host);
      panel.update({ undo: viewsOf(undoables, failures) });
      const all = [...new Set([...problems, ...upkeepProblems])];
      warn(all.map((problem, index) => ({ id: `undo.${index}`, message: `Snapshots: ${problem}` })));
      return undoables;
    }));
  }

  function trimSoon(delay: number = TRIM_LULL_MS): void {
    clearTimeout(trimTimer);
    const run = async (): Promise<void> => {
      trimmed = Date.now();
      upkeepProblems = await trim(host);
      await refresh();
    };
    trimTimer = setTimeout(() => void run(), delay);
  }

  const recorder = new Recorder(host, {
    onRecorded() {
      void refresh();
      trimSoon(Date.now() - trimmed > TRIM_LATEST_MS ? 0 : TRIM_LULL_MS);
    },
    onFailure(id, message) {
      output.warn(message);
      failures = new Map([...failures, [id, message] as const].slice(-KEPT_FAILURES));
      void extension.workspaceState.update(FAILURES, [...failures]);
      void refresh();
    },
  });

  extension.subscriptions.push(
    { dispose: () => clearTimeout(trimTimer) },
    vscode.workspace.onDidSaveTextDocument(({ uri }) => recorder.saved(realPath(uri.fsPath))),
    // Another window on the same folder may have undone something.
    vscode.window.onDidChangeWindowState(({ focused }) => focused && refresh()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      const bounds = ['countersign.snapshotDays', 'countersign.snapshotMegabytes'];
      if (bounds.some((setting) => change.affectsConfiguration(setting))) trimSoon();
    }),
  );
  void recorder
    .recover()
    .catch((error: unknown) => upkeepProblems.push(messageOf(error)))
    .then(refresh);
  trimSoon();

  async function undo(target: Target): Promise<void> {
    await recorder.idle();
    await undoTarget(host, preview, target, { refresh, undo });
  }

  return {
    witness: recorder,
    riskOf: (action, folder, signal) => riskOf(host, action, folder, signal),
    rehearse: async (action, folder) =>
      vscode.window.withProgress(TAKING_SNAPSHOT, () => recorder.rehearse(action, folder)),
    canUndo: async (id) => (await ledger).some((each) => each.id === id && !each.undone),
    undo,
    async pickAndUndo() {
      await recorder.idle();
      const target = await pickTarget(await refresh(), host.bounds().enabled);
      if (target) await undo(target);
    },
  };
}
