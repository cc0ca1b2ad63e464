import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { WINDOW_VARIABLE, type HookHandler } from '../../bridge/message';
import { openBridge, type Bridge } from '../../bridge/server';
import { messageOf } from '../../common/errors';
import { stateFolder } from '../../common/state';

const LOOK_EVERY_MS = 2000;
const SILENT_PAGE_MS = 5000;

/**
 * VS Code gives a workspace the same storage folder after a reload, and a second window on that workspace another. A
 * window with no folder has none, and its log folder serves.
 */
export function windowId({ storageUri, logUri }: vscode.ExtensionContext): string {
  return createHash('sha256')
    .update((storageUri ?? logUri).fsPath)
    .digest('hex')
    .slice(0, 16);
}

/** Keeps the window's end of the bridge open for as long as the extension is active. */
export async function listen(
  extension: vscode.ExtensionContext,
  relay: HookHandler,
  output: vscode.LogOutputChannel,
): Promise<void> {
  const id = windowId(extension);
  // The built-in agent shares this process, so its hooks inherit the variable.
  process.env[WINDOW_VARIABLE] = id;
  extension.environmentVariableCollection.description = "Sends the cards of a terminal's agents to this window";
  extension.environmentVariableCollection.replace(WINDOW_VARIABLE, id);

  const onError = (error: unknown): void => output.error(`Agents: ${messageOf(error)}`);
  const open = (): Promise<Bridge> => openBridge({ id, relay, onError, state: stateFolder(), folders: openFolders });
  let bridge = await open();
  let look: NodeJS.Timeout | undefined;
  extension.subscriptions.push(
    { dispose: () => clearTimeout(look) },
    { dispose: () => bridge.close() },
    vscode.workspace.onDidChangeWorkspaceFolders(() => bridge.touch()),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && bridge.touch()),
  );

  // A remote extension host can outlive its page by hours, even after a reload, holding cards that nobody sees. So it
  // gives way to another window on its folder for as long as its own page does not answer.
  async function giveWayIfUnseen(): Promise<void> {
    if (!bridge.sharesFolder()) return;
    const answered = vscode.commands.executeCommand('setContext', 'countersign.shown', true).then(() => true);
    if (await Promise.race([answered, sleep(SILENT_PAGE_MS, false)])) return;
    bridge.close();
    await answered;
    bridge = await open();
  }
  const lookLater = (): void => {
    look = setTimeout(() => void giveWayIfUnseen().catch(onError).finally(lookLater), LOOK_EVERY_MS);
  };
  if (vscode.env.remoteName) lookLater();
}

export function openFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
}
