import { homedir } from 'node:os';
import * as vscode from 'vscode';
import type { HookHandler } from '../bridge/message';
import { isObject } from '../common/collections';
import type { Shell, ShellChoice } from '../policy/action';
import type { RuntimeHost } from '../runtime/host';
import { createRuntime } from '../runtime/runtime';
import { registerAgents } from './agents';
import { windowId } from './agents/listen';
import { registerAutoApprove } from './auto-approve';
import { registerAnswers } from './cards/answers';
import { registerAttention } from './cards/attention';
import { registerReview } from './cards/review';
import { documents } from './documents';
import { PanelView } from './panel';
import { registerSessions } from './sessions';
import { registerSettings, settingsHost } from './settings';
import { command } from './ui';

/** Starts the runtime with VS Code as its host and its front end. Returns what answers a hook. */
export function start(
  extension: vscode.ExtensionContext,
  output: vscode.LogOutputChannel,
  listening: Promise<void>,
): HookHandler {
  const runtime = createRuntime(hostOf(extension, output));
  const editor = { ...runtime, extension };
  extension.subscriptions.push(runtime);

  const view = new PanelView(editor);
  registerAttention(editor, view);
  registerAnswers(editor, view, registerReview(editor));
  registerSessions(editor);
  registerAutoApprove(editor);
  registerSettings(editor);
  registerAgents(editor, listening);

  runtime.panel.on('checkSandbox', async () => {
    // The panel does not change if the problem is the same, and the button would seem to do nothing.
    if (!(await runtime.sandbox.works())) runtime.host.inform('Countersign: the sandbox still cannot run.');
  });

  const undo = (): Promise<typeof import('./undo/flow')> => import('./undo/flow');
  runtime.panel.on('undo', async ({ id }) => (await undo()).undo(editor, { id }));
  runtime.panel.on('undoRun', async ({ run }) => (await undo()).undo(editor, { run }));
  command(extension, 'undo', async () => (await undo()).pickAndUndo(editor));
  command(extension, 'showHistory', async () => (await import('./history')).showHistory(editor));
  return runtime.handleHook;
}

function hostOf(extension: vscode.ExtensionContext, output: vscode.LogOutputChannel): RuntimeHost {
  const { window } = vscode;
  return {
    home: homedir(),
    extensionPath: extension.extensionPath,
    windowId: windowId(extension),
    settings: settingsHost(extension),
    documents,
    workspaceStorage: extension.workspaceState,
    globalStorage: extension.globalState,
    onFocus: (listener) => window.onDidChangeWindowState(({ focused }) => focused && listener()),
    output,
    shell: terminalShell,
    hasUnusualShell: () => !/(?:bash|zsh)$/.test(vscode.env.shell),
    shortPath: (path) => vscode.workspace.asRelativePath(path),
    inform: (message) => void window.showInformationMessage(message),
    confirm: async (question, detail, button) =>
      (await window.showWarningMessage(question, { modal: true, detail }, button)) !== undefined,
    withProgress: async (title, work) => window.withProgress({ location: vscode.ProgressLocation.Window, title }, work),
  };
}

function shellAt(path: string): Shell {
  if (/(pwsh|powershell)(\.exe)?$/i.test(path)) return 'powershell';
  return /cmd(\.exe)?$/i.test(path) ? 'cmd' : 'bash';
}

/** Tasks run in the default shell. The agent may have a profile of its own, and takes PowerShell in place of cmd. */
function terminalShell(): ShellChoice {
  const system = process.platform === 'win32' ? 'windows' : process.platform === 'darwin' ? 'osx' : 'linux';
  const profile: unknown = vscode.workspace.getConfiguration('chat.tools.terminal.terminalProfile').get(system);
  const usual = shellAt(vscode.env.shell);
  const own = isObject(profile) && typeof profile.path === 'string' ? shellAt(profile.path) : undefined;
  return [own ?? (usual === 'cmd' ? 'powershell' : usual), usual];
}
