import * as vscode from 'vscode';
import { registerAgents } from './editor/agents';
import { registerCards } from './editor/cards';
import { PanelHost } from './editor/panel';
import { registerPatterns } from './editor/patterns';
import type { Estimator } from './editor/services';
import { registerSessions, savedSessions } from './editor/sessions';
import { registerPolicies } from './editor/settings';
import { registerSwitch } from './editor/switch';
import { Gate } from './gate/gate';

/** Exports nothing: no other extension can answer a card. */
export function activate(extension: vscode.ExtensionContext): void {
  const output = vscode.window.createOutputChannel('Countersign', { log: true });
  extension.subscriptions.push(output);
  const panel = new PanelHost(extension, output);

  // No decisions are logged, so a replay has none to count.
  const estimate: Estimator = () =>
    Promise.resolve({ entries: 0, cardsSaved: 0, deniedCount: 0, denied: [], unsure: 0 });
  const policies = registerPolicies({ extension, panel, output, estimate });
  const services = { extension, panel, policies, output };

  const autoApprove = registerSwitch(services, () => gate.decideAgain());
  const gate: Gate = new Gate({
    policyAt: (path) => policies.at(path),
    context: () => ({ ...policies.context(), autoApprove: autoApprove() }),
    saved: savedSessions(extension),
  });

  const deck = registerCards(services, gate, () => Promise.resolve(undefined));
  registerPatterns(services, gate, deck, estimate);
  registerSessions(services, gate);
  registerAgents(services, gate);
}
