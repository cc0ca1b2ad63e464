import * as vscode from 'vscode';
import { realPath } from '../common/paths';
import type { Documents } from '../runtime/host';
import { followEdit } from '../undo/record/follow-edit';

function unsavedDocuments(): vscode.TextDocument[] {
  return vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && uri.scheme === 'file');
}

/** The unsaved document that was opened by exactly this path. */
export function unsavedDocument(path: string): vscode.TextDocument | undefined {
  const { fsPath } = vscode.Uri.file(path);
  return unsavedDocuments().find(({ uri }) => uri.fsPath === fsPath);
}

/** The unsaved document of this file, even if it was opened through a symbolic link. */
export function unsavedAtRealPath(path: string): vscode.TextDocument | undefined {
  return unsavedDocuments().find(({ uri }) => realPath(uri.fsPath) === path);
}

/** Leaves out the events that only say that a document became saved or unsaved. */
const onTextChange: Documents['onChange'] = (listener) =>
  vscode.workspace.onDidChangeTextDocument(
    ({ document: { uri }, contentChanges }) => uri.scheme === 'file' && contentChanges.length && listener(uri.fsPath),
  );

export const documents: Documents = {
  unsavedText: (path) => unsavedDocument(path)?.getText(),
  decode: async (bytes, path) => vscode.workspace.decode(bytes, { uri: vscode.Uri.file(path) }),
  onChange: (listener) =>
    vscode.workspace.onDidChangeTextDocument(({ document: { uri } }) => uri.scheme === 'file' && listener(uri.fsPath)),
  onSave: (listener) => vscode.workspace.onDidSaveTextDocument(({ uri }) => listener(uri.fsPath)),
  isUnsaved: (path) => unsavedAtRealPath(path) !== undefined,
  async unsaved(path) {
    const document = unsavedAtRealPath(path);
    return document && vscode.workspace.encode(document.getText(), { encoding: document.encoding });
  },
  unsavedPaths: () => unsavedDocuments().map(({ uri }) => realPath(uri.fsPath)),
  follow: (paths, edits) => followEdit({ ...documents, onChange: onTextChange }, paths, edits),
  save: async (path) => (await unsavedAtRealPath(path)?.save()) ?? true,
};
