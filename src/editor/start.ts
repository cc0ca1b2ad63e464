import type * as vscode from 'vscode';
import { stateFolder } from '../bridge/home';
import type { Relay } from '../bridge/serve';
import { registerAgents } from './agents';
import { registerCards } from './cards';
import { registerHistory } from './history';
import { PanelHost } from './panel';
import { registerPatterns } from './patterns';
import type { Estimator } from './services';
import { registerSessions, savedSessions } from './sessions';
import { registerPolicies } from './settings';
import { registerSwitch } from './switch';
import { registerUndo } from './undo';
import { Gate } from '../gate/gate';
import { neighbourLimits } from '../settings/neighbours';
import type { Warning } from '../views/panel';

/** Wires the features together, and gives what answers a hook. */
export function start(
  extension: vscode.ExtensionContext,
  output: vscode.LogOutputChannel,
  listening: Promise<void>,
): Relay {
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
  return registerAgents(services, gate, listening);
}
