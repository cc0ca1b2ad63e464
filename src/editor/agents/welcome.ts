import * as vscode from 'vscode';
import { thisMachine } from '../../connect/agents';
import { hasConnectionsFile } from '../../connect/connections';
import { connectAll } from './connect';
import { readConsent } from './consent';
import { namesOf, showProblems } from './words';
import type { AgentStatus } from './status';

const WELCOMED_KEY = 'agents.welcomed';

/**
 * On a machine where nothing was ever connected or disconnected: connects again what the person agreed to before it
 * was rebuilt, or else opens the walkthrough, once.
 */
export async function welcome(extension: vscode.ExtensionContext, status: AgentStatus): Promise<void> {
  if (hasConnectionsFile(thisMachine().home)) return;
  const consent = readConsent(extension);
  if (consent?.agents.length) {
    const { connected, problems } = connectAll(consent);
    status.refresh();
    if (connected.length > 0) {
      void vscode.window.showInformationMessage(
        `Countersign connected ${namesOf(connected)} again, as you had before.`,
      );
    }
    await showProblems('Countersign could not connect every agent again.', problems);
  } else if (!extension.globalState.get(WELCOMED_KEY)) {
    await extension.globalState.update(WELCOMED_KEY, true);
    await vscode.commands.executeCommand('workbench.action.openWalkthrough', `${extension.extension.id}#start`);
  }
}
