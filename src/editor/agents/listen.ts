import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { WINDOW_VARIABLE, type HookHandler } from '../../bridge/message';
import { openBridge, type Bridge } from '../../bridge/server';
import { messageOf } from '../../common/errors';
import { stateFolder } from '../../common/state';

const CHECK_EVERY_MS = 2000;
const PAGE_TIMEOUT_MS = 5000;

/**
 * VS Code gives a workspace the same storage folder after a reload, and a second window on that workspace another. A
 * window with no folder has none, so its log folder is used.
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
  handleHook: HookHandler,
  output: vscode.LogOutputChannel,
): Promise<void> {
  const id = windowId(extension);
  // The built-in agent shares this process, so its hooks inherit the variable.
  process.env[WINDOW_VARIABLE] = id;
  extension.environmentVariableCollection.description = "Sends the cards of a terminal's agents to this window";
  extension.environmentVariableCollection.replace(WINDOW_VARIABLE, id);

  const onError = (error: unknown): void => output.error(`Agents: ${messageOf(error)}`);
  const open = (): Promise<Bridge> =>
    openBridge({ id, handleHook, onError, state: stateFolder(), folders: openFolders });
  let bridge = await open();
  let timer: NodeJS.Timeout | undefined;
  extension.subscriptions.push(
    { dispose: () => clearTimeout(timer) },
    { dispose: () => bridge.close() },
    vscode.workspace.onDidChangeWorkspaceFolders(() => bridge.touch()),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && bridge.touch()),
  );

  // A remote extension host can outlive its page by hours, even after a reload, holding cards that nobody sees. So it
  // closes its socket while its page does not answer, if another window has its folder.
  async function closeWhilePageIsGone(): Promise<void> {
    if (!bridge.sharesFolder()) return;
    const answered = vscode.commands.executeCommand('setContext', 'countersign.shown', true).then(() => true);
    if (await Promise.race([answered, sleep(PAGE_TIMEOUT_MS, false)])) return;
    bridge.close();
    await answered;
    bridge = await open();
  }
  const checkLater = (): void => {
    timer = setTimeout(() => void closeWhilePageIsGone().catch(onError).finally(checkLater), CHECK_EVERY_MS);
  };
  if (vscode.env.remoteName) checkLater();
}

export function openFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
}
