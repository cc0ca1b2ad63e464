import * as vscode from 'vscode';
import { messageOf } from '../common/errors';

/** Text for a notification, where VS Code would turn `[label](command:…)` into a link. */
export function inert(text: string): string {
  return text.replaceAll('](', ']\u200B(');
}

/** Runs something that the person asked for, and shows them why if it fails. */
export async function reporting(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    void vscode.window.showErrorMessage(inert(`Countersign: ${messageOf(error)}`));
  }
}

/** Registers `countersign.NAME`. */
export function command(extension: vscode.ExtensionContext, name: string, work: () => unknown): void {
  extension.subscriptions.push(vscode.commands.registerCommand(`countersign.${name}`, () => reporting(work)));
}

export function setContext(key: string, value: boolean): void {
  void vscode.commands.executeCommand('setContext', `countersign.${key}`, value);
}
