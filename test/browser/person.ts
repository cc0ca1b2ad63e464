import type { Locator } from 'playwright-core';
import type { Window } from '../rig';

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
