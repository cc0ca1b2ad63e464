import * as vscode from 'vscode';
import { messageOf } from '../../common/errors';
import type { Editor } from '../editor';

const SETTINGS_FILES = [{ pattern: '**/settings.json' }, { pattern: '**/*.code-workspace' }];
const PAUSE_MS = 300;

/** Diagnostics and completion in settings files. The code for both is loaded when it is first needed. */
export function registerHelp(editor: Editor): void {
  const { extension, host, policies } = editor;
  const report = (error: unknown): void => host.output.error(`Diagnostics: ${messageOf(error)}`);
  const collection = vscode.languages.createDiagnosticCollection('countersign');
  let timer: NodeJS.Timeout | undefined;

  async function update(): Promise<void> {
    const { diagnose } = await import('./diagnostics');
    const found = diagnose(editor);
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

  extension.subscriptions.push(
    collection,
    { dispose: () => clearTimeout(timer) },
    policies.onRefresh(updateSoon),
    vscode.workspace.onDidOpenTextDocument(touched),
    vscode.workspace.onDidCloseTextDocument(touched),
    vscode.workspace.onDidChangeTextDocument(({ document }) => touched(document)),
    vscode.languages.registerCompletionItemProvider(SETTINGS_FILES, {
      provideCompletionItems: async (document, position) => (await import('./completion')).complete(document, position),
    }),
  );
  updateSoon();
}
