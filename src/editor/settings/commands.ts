import * as vscode from 'vscode';
import { command } from '../report';
import type { Estimator } from '../services';
import type { PolicyState } from './state';

const EFFECTIVE = vscode.Uri.from({ scheme: 'countersign-policy', path: '/Effective Policy.md' });

export function registerCommands(state: PolicyState, estimate: Estimator): void {
  const { extension } = state;
  const changed = new vscode.EventEmitter<vscode.Uri>();
  extension.subscriptions.push(
    state.onRefresh(() => changed.fire(EFFECTIVE)),
    vscode.workspace.registerTextDocumentContentProvider(EFFECTIVE.scheme, {
      onDidChange: changed.event,
      provideTextDocumentContent: async () => (await import('./effective')).pageOf(state),
    }),
  );
  command(extension, 'showEffectivePolicy', async () => {
    await vscode.commands.executeCommand('markdown.showPreview', EFFECTIVE);
    void (await import('./effective')).offerToAskAgain(state);
  });
  command(extension, 'setUpPolicy', async () => (await import('./setup')).setUpPolicy(state, estimate));
  command(extension, 'applyPolicy', async () => (await import('./confirm-diff')).applyShown());
}
