import type * as vscode from 'vscode';
import type { Gate } from '../../gate/gate';
import type { Services } from '../services';
import { registerControls } from './controls';
import { registerPlanTool } from './plan-tool';
import { pauseView, sessionView } from './view';

const KEY = 'sessions';
const SHOWN = 12;
/** A burst of calls makes one update, and a stream of them only a few a second. */
const BATCH_MS = 30;
const APART_MS = 400;
/** A session that falls silent turns idle without an event. */
const TICK_MS = 60_000;

export function savedSessions(extension: vscode.ExtensionContext): unknown {
  return extension.workspaceState.get(KEY);
}

/** Shows the sessions in the panel, and keeps them across a reload. */
export function registerSessions(services: Services, gate: Gate): void {
  const { extension, panel, policies } = services;

  const show = (): void => {
    const sessions = gate.sessions().sort((a, b) => b.runStarted - a.runStarted);
    const latest = new Set(sessions.toSorted((a, b) => b.lastSeen - a.lastSeen).slice(0, SHOWN));
    panel.update({
      pauses: gate.sessions().flatMap((session) => pauseView(session, gate) ?? []),
      sessions: sessions
        .filter((session) => latest.has(session) || gate.status(session) !== 'idle' || session.grants.length > 0)
        .map((session) => sessionView(session, gate, policies)),
    });
  };

  let batch: NodeJS.Timeout | undefined;
  let updated = 0;
  gate.onChange(() => {
    batch ??= setTimeout(
      () => {
        batch = undefined;
        updated = Date.now();
        show();
        void extension.workspaceState.update(KEY, gate.save());
      },
      Math.max(BATCH_MS, updated + APART_MS - Date.now()),
    );
  });
  const tick = setInterval(show, TICK_MS);
  panel.on('ready', show);
  registerControls(services, gate);
  extension.subscriptions.push(registerPlanTool(gate), { dispose: () => [tick, batch].forEach(clearTimeout) });
}
