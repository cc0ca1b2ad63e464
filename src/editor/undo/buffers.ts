import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Buffers } from '../../undo/host';
import { realPath } from '../../undo/name';

const SETTLE_MS = 3000;
const POLL_MS = 25;

export function unsavedDocument(path: string): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(
    ({ isDirty, uri }) => isDirty && uri.scheme === 'file' && realPath(uri.fsPath) === path,
  );
}

export const buffers: Buffers = {
  isUnsaved: (path) => unsavedDocument(path) !== undefined,
  async unsaved(path) {
    const document = unsavedDocument(path);
    return document && vscode.workspace.encode(document.getText(), { encoding: document.encoding });
  },
  async settled(paths) {
    const deadline = Date.now() + SETTLE_MS;
    while (Date.now() < deadline && paths.some(unsavedDocument)) await setTimeout(POLL_MS);
  },
  save: async (path) => (await unsavedDocument(path)?.save()) ?? true,
};
