import { getLocation } from 'jsonc-parser';
import * as vscode from 'vscode';
import { SECTION } from '../../settings/schema/declarations';

/** The manifest's schema completes keys and choices. This adds the project's own commands to `allowedCommands`. */
export async function complete(
  document: vscode.TextDocument,
  position: vscode.Position,
): Promise<vscode.CompletionItem[]> {
  const text = document.getText();
  const { path, previousNode: node } = getLocation(text, document.offsetAt(position));
  const folder = vscode.workspace.getWorkspaceFolder(document.uri) ?? vscode.workspace.workspaceFolders?.[0];
  if (!folder || !new RegExp(`(^|\\.)${SECTION}\\.allowedCommands\\.\\d+$`).test(path.join('.'))) return [];
  const range =
    node && new vscode.Range(document.positionAt(node.offset), document.positionAt(node.offset + node.length));
  const { readProject } = await import('../../settings/setup/project/project');
  return readProject(folder.uri.fsPath)
    .tasks.map(({ entry, origin }) => ({ label: JSON.stringify(entry), detail: `From ${origin}` }))
    .filter(({ label }) => !text.includes(label))
    .map(({ label, detail }) =>
      Object.assign(new vscode.CompletionItem(label, vscode.CompletionItemKind.Value), { detail, range }),
    );
}
