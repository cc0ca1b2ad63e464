// VS Code looks for hooks again only when one of their settings changes under its full name. After
// `"chat": { "useHooks": false }` is taken out, the setting reads as on and the hooks stay off.
import * as vscode from 'vscode';
import { EDITOR_SWITCHES } from '../../connect/switches/editor';
import { showingErrors } from '../ui';
import { editorSwitches, ownFault, type Fault } from './faults';

export const STALE_HOOKS = ownFault('stale-hooks', "VS Code's agent may not be gated until you reload the window.");

const FULL_NAMES = EDITOR_SWITCHES.map(({ key }) => key).filter((key) => key.includes('.'));

async function notify({ message, fix = 'Reload Window', command }: Fault): Promise<void> {
  if (await vscode.window.showErrorMessage(message, fix)) await vscode.commands.executeCommand(...command);
}

/** Notifies when that happens, and gives a function that tells whether it is still so. */
export function watchStaleHooks(extension: vscode.ExtensionContext, isConnected: () => boolean): () => boolean {
  const isOff = (): boolean => editorSwitches().length > 0;
  let wasOff = isOff();
  let isStale = false;
  extension.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration((change) => {
      const wasStale = isStale;
      const noticed = FULL_NAMES.some((key) => change.affectsConfiguration(key));
      wasOff = isOff() || (wasOff && !noticed);
      isStale = wasOff && !isOff();
      if (isStale && !wasStale && isConnected()) void showingErrors(() => notify(STALE_HOOKS));
    }),
  );
  return () => isStale;
}
