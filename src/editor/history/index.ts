import * as vscode from 'vscode';
import type { ActionRecord } from '../../gate/record';
import type { Warning } from '../../views/panel';
import type { Estimator, Services } from '../services';
import type { History } from './history';
import type { Undoer } from './view';

/** Long enough for the window to have started. */
const FIRST_LOOK_MS = 2000;

/** Runs once the promises that carry a reply have settled, and before the next request is read. */
function afterReply(work: () => void): void {
  queueMicrotask(() => process.nextTick(work));
}

export function registerHistory(
  services: Services,
  undo: Undoer,
  warn: (warnings: Warning[]) => void,
): { record(record: ActionRecord): void; estimate: Estimator } {
  let loading: Promise<History> | undefined;
  const history = (): Promise<History> =>
    (loading ??= import('./history').then(({ History }) => new History(services, warn)));
  const view = (): Promise<typeof import('./view')> => import('./view');

  const firstLook = setTimeout(() => void history(), FIRST_LOOK_MS);
  services.extension.subscriptions.push(
    { dispose: () => clearTimeout(firstLook) },
    vscode.commands.registerCommand('countersign.showHistory', async () => (await view()).showHistory(services, undo)),
  );
  return {
    record: (record) => afterReply(() => void history().then((loaded) => loaded.record(record))),
    estimate: async (change, signal) => (await history()).estimate(change, signal),
  };
}
