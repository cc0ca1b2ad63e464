import * as vscode from 'vscode';
import { stateFolder } from './bridge/home';
import { registerAgents } from './editor/agents';
import { registerCards } from './editor/cards';
import { registerHistory } from './editor/history';
import { PanelHost } from './editor/panel';
import { registerPatterns } from './editor/patterns';
import type { Estimator } from './editor/services';
import { registerSessions, savedSessions } from './editor/sessions';
import { registerPolicies } from './editor/settings';
import { registerSwitch } from './editor/switch';
import { registerUndo } from './editor/undo';
import { Gate } from './gate/gate';
import { neighbourLimits } from './settings/neighbours';
import type { Warning } from './views/panel';

/** Exports nothing: no other extension can answer a card. */
export function activate(extension: vscode.ExtensionContext): void {
  const output = vscode.window.createOutputChannel('Countersign', { log: true });
  extension.subscriptions.push(output);
  const panel = new PanelHost(extension, output);

  // The history needs the policies, and the policies' consent card needs the history a moment later.
  const estimate: Estimator = (change, signal) => Promise.resolve().then(() => history.estimate(change, signal));
  const policies = registerPolicies({ extension, panel, output, estimate });
  const services = { extension, panel, policies, output };

  const storage = { undo: [] as Warning[], history: [] as Warning[] };
  const warn =
    (owner: keyof typeof storage) =>
    (warnings: Warning[]): void => {
      storage[owner] = warnings;
      panel.update({ storageWarnings: Object.values(storage).flat() });
    };
  const undo = registerUndo(services, warn('undo'));
  const history = registerHistory(services, undo, warn('history'));

  const autoApprove = registerSwitch(services, () => gate.decideAgain());
  const gate: Gate = new Gate({
    policyAt: (path) => policies.at(path),
    context: () => ({ ...policies.context(), autoApprove: autoApprove() }),
    neighbourLimits: (...args) => neighbourLimits(...args, stateFolder()),
    witness: undo.witness,
    record: (record) => history.record(record),
    saved: savedSessions(extension),
  });

  const deck = registerCards(services, gate, undo);
  registerPatterns(services, gate, deck, estimate);
  registerSessions(services, gate);
  registerAgents(services, gate);
}
