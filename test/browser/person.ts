import assert from 'node:assert/strict';
import type { Locator } from 'playwright-core';
import { eventually, type Window } from '../rig';

/** Waits until one of the elements holds this text. */
export const says = (elements: Locator, hasText: RegExp) => elements.filter({ hasText }).first().waitFor();

/** Types at the start of a file, and does not save it. */
export function typeInto(window: Window, name: string, text: string): Promise<void> {
  return window.evaluate(
    async (vscode, { path, text }) => {
      const editor = await vscode.window.showTextDocument(vscode.Uri.file(path));
      await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), text));
    },
    { path: window.path(name), text },
  );
}

/** Waits until the cursor is on such a line. */
export function cursorIsAt(window: Window, line: RegExp): Promise<void> {
  const current = () =>
    window.evaluate(({ window: { activeTextEditor: editor } }) => editor?.document.lineAt(editor.selection.start).text);
  return eventually(async () => assert.match((await current()) ?? '', line));
}
