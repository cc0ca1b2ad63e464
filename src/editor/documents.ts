import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';
import { realPath } from '../common/paths';
import type { Documents } from '../runtime/host';
import { statOf } from '../undo/store/name';

/** How long to wait for a reported edit to reach its buffer. A failed edit never does. */
const EDIT_MS = 3000;
/** How long to wait for the buffer to be saved. */
const SAVE_MS = 20_000;
const POLL_MS = 25;

function unsavedWhere(matches: (path: string) => boolean): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(
    ({ isDirty, uri }) => isDirty && uri.scheme === 'file' && matches(uri.fsPath),
  );
}

/** The unsaved document that was opened by exactly this path. */
export function unsavedDocument(path: string): vscode.TextDocument | undefined {
  const { fsPath } = vscode.Uri.file(path);
  return unsavedWhere((opened) => opened === fsPath);
}

/** The unsaved document of this file, even if it was opened through a symbolic link. */
export function unsavedAtRealPath(path: string): vscode.TextDocument | undefined {
  return unsavedWhere((opened) => realPath(opened) === path);
}

/**
 * VS Code's agent reports an edit done before it has changed the buffer, let alone saved it. It also saves the
 * person's unsaved text first, and creates a file empty, so only a save that follows a change marks the end.
 */
function follow(paths: readonly string[]): () => Promise<void> {
  const stages = new Map(paths.map((path) => [path, 'untouched']));
  const advance = ({ uri }: vscode.TextDocument, from: string, to: string): void => {
    const path = uri.scheme === 'file' ? realPath(uri.fsPath) : '';
    if (stages.get(path) === from) stages.set(path, to);
  };
  const listeners = vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length) advance(document, 'untouched', 'changed');
    }),
    vscode.workspace.onDidSaveTextDocument((document) => advance(document, 'changed', 'saved')),
  );
  return async () => {
    const start = Date.now();
    // A buffer that was only read again from the disk has changed too, and will not be saved.
    const isAwaited = (path: string): boolean =>
      stages.get(path) !== 'saved' &&
      ((Date.now() - start < EDIT_MS && !statOf(path)?.isDirectory()) ||
        (stages.get(path) === 'changed' && unsavedAtRealPath(path) !== undefined));
    try {
      while (paths.some(isAwaited)) {
        if (Date.now() - start > SAVE_MS) throw new Error(`The editor did not save the edit in ${SAVE_MS / 1000} s.`);
        await setTimeout(POLL_MS);
      }
    } finally {
      listeners.dispose();
    }
  };
}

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
  follow,
  save: async (path) => (await unsavedAtRealPath(path)?.save()) ?? true,
};
