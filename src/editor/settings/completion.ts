import { getLocation } from 'jsonc-parser';
import * as vscode from 'vscode';
import { SECTION } from '../../settings/schema/declarations';
import { projectCommands } from '../../settings/setup/project-commands';

/** The manifest's schema completes keys and choices. This adds the project's own commands to `allowedCommands`. */
export function complete(document: vscode.TextDocument, position: vscode.Position): vscode.CompletionItem[] {
  const text = document.getText();
  const { path, previousNode: node } = getLocation(text, document.offsetAt(position));
  const folder = vscode.workspace.getWorkspaceFolder(document.uri) ?? vscode.workspace.workspaceFolders?.[0];
  if (!folder || !new RegExp(`(^|\\.)${SECTION}\\.allowedCommands\\.\\d+$`).test(path.join('.'))) return [];
  const range =
    node && new vscode.Range(document.positionAt(node.offset), document.positionAt(node.offset + node.length));
  return projectCommands(folder.uri.fsPath)
    .map(({ pattern, origin }) => ({ label: JSON.stringify(pattern), detail: `From ${origin}` }))
    .filter(({ label }) => !text.includes(label))
    .map(({ label, detail }) =>
      Object.assign(new vscode.CompletionItem(label, vscode.CompletionItemKind.Value), { detail, range }),
    );
}
