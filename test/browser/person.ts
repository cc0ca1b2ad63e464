import assert from 'node:assert/strict';
import type { Locator } from 'playwright-core';
import { eventually, type Window } from '../rig';

/** Waits until one of the elements holds this text. */
export const says = (elements: Locator, hasText: RegExp) => elements.filter({ hasText }).first().waitFor();

/** Types into a file: at its start and without saving, unless the options say otherwise. Lines count from 1. */
export function typeInto(window: Window, name: string, text: string, { line = 1, column = 0, save = false } = {}) {
  return window.evaluate(
    async (vscode, { path, text, line, column, save }) => {
      const editor = await vscode.window.showTextDocument(vscode.Uri.file(path));
      await editor.edit((edit) => edit.insert(new vscode.Position(line - 1, column), text));
      if (save) await editor.document.save();
    },
    { path: window.path(name), text, line, column, save },
  );
}

/** Waits until the cursor is on such a line. */
export function cursorIsAt(window: Window, line: RegExp): Promise<void> {
  const current = () =>
    window.evaluate(({ window: { activeTextEditor: editor } }) => editor?.document.lineAt(editor.selection.start).text);
  return eventually(async () => assert.match((await current()) ?? '', line));
}
