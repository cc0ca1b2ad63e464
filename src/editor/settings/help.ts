import * as vscode from 'vscode';
import type { Context } from '../../policy/context';
import type { PolicyState } from './state';

const SETTINGS_FILES = [{ pattern: '**/settings.json' }, { pattern: '**/*.code-workspace' }];
const PAUSE_MS = 300;

/** Diagnostics and completion in settings files. The code for both is loaded when it is first needed. */
export function registerHelp(state: PolicyState, context: () => Context, report: (error: unknown) => void): void {
  const collection = vscode.languages.createDiagnosticCollection('countersign');
  let timer: NodeJS.Timeout | undefined;

  async function update(): Promise<void> {
    const { diagnose } = await import('./diagnostics');
    const found = diagnose(state, context());
    collection.clear();
    collection.set(found);
  }
  function updateSoon(): void {
    clearTimeout(timer);
    timer = setTimeout(() => void update().catch(report), PAUSE_MS);
  }
  function touched(document: vscode.TextDocument): void {
    if (vscode.languages.match(SETTINGS_FILES, document) > 0) updateSoon();
  }

  state.extension.subscriptions.push(
    collection,
    { dispose: () => clearTimeout(timer) },
    state.onRefresh(updateSoon),
    vscode.workspace.onDidOpenTextDocument(touched),
    vscode.workspace.onDidCloseTextDocument(touched),
    vscode.workspace.onDidChangeTextDocument(({ document }) => touched(document)),
    vscode.languages.registerCompletionItemProvider(SETTINGS_FILES, {
      provideCompletionItems: async (document, position) => (await import('./completion')).complete(document, position),
    }),
  );
  updateSoon();
}
