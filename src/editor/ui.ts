import * as vscode from 'vscode';
import { messageOf } from '../common/errors';

/** Escapes text for a notification, where VS Code would turn `[label](command:…)` into a link. */
export function escapeLinks(text: string): string {
  return text.replaceAll('](', ']\u200B(');
}

/** Escapes untrusted text for VS Code's own UI: one line, with no link, `$(icon)`, control or direction character. */
export function escapeLabel(text: string): string {
  return escapeLinks(text)
    .replaceAll('$(', '$\u200B(')
    .replace(/[\p{Cc}\p{Bidi_Control}]/gu, (mark) =>
      mark === '\n' ? ' ⏎ ' : `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
}

/** Runs something that the person asked for, and shows them why if it fails. */
export async function showingErrors(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    void vscode.window.showErrorMessage(escapeLinks(`Countersign: ${messageOf(error)}`));
  }
}

/** Registers `countersign.NAME`. */
export function command(extension: vscode.ExtensionContext, name: string, work: () => unknown): void {
  extension.subscriptions.push(vscode.commands.registerCommand(`countersign.${name}`, () => showingErrors(work)));
}

export function setContext(key: string, value: boolean): void {
  void vscode.commands.executeCommand('setContext', `countersign.${key}`, value);
}
