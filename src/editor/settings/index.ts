import { join } from 'node:path';
import * as vscode from 'vscode';
import type { SettingsHost } from '../../runtime/host';
import { SECTION, SETTING_NAMES } from '../../settings/schema/declarations';
import type { Editor } from '../editor';
import { command } from '../ui';
import { registerHelp } from './help';
import { openAt, reveal, revealIn } from './reveal';
import { nameOf, readWorkspace, userFiles, userFolder } from './sources';

const EFFECTIVE = vscode.Uri.from({ scheme: 'countersign-policy', path: '/Effective Policy.md' });
const OWN_FILES = ['profiles', 'keybindings.json', 'tasks.json', 'mcp.json', 'prompts'];

export function settingsHost(extension: vscode.ExtensionContext): SettingsHost {
  const { workspace } = vscode;
  const files = Object.values(userFiles(extension));
  return {
    read: () => readWorkspace(extension),
    onChange: (listener) =>
      vscode.Disposable.from(
        workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(SECTION) && listener(event)),
        workspace.onDidChangeWorkspaceFolders(listener),
        workspace.onDidGrantWorkspaceTrust(listener),
      ),
    userFiles: files,
    protectedPaths: [...files, ...OWN_FILES.map((name) => join(userFolder(extension), name)), extension.extensionPath],
    nameOf,
    rewrite: async (source, rewrite) => (await import('./save')).rewriteSource(extension, source, rewrite),
    show: (source, at) => {
      const file = source.written.file ?? source.written.problemsIn;
      return file && typeof at === 'number' ? openAt(file, at) : revealIn(source, String(at));
    },
    manageTrust: async () => vscode.commands.executeCommand('workbench.trust.manage'),
  };
}

/** The commands about the policy, and help in settings files. */
export function registerSettings(editor: Editor): void {
  const { extension, panel, policies } = editor;
  const changed = new vscode.EventEmitter<vscode.Uri>();
  extension.subscriptions.push(
    policies.onRefresh(() => changed.fire(EFFECTIVE)),
    vscode.workspace.registerTextDocumentContentProvider(EFFECTIVE.scheme, {
      onDidChange: changed.event,
      provideTextDocumentContent: async () => (await import('./effective')).pageOf(policies),
    }),
  );
  command(extension, 'showEffectivePolicy', async () => {
    await vscode.commands.executeCommand('markdown.showPreview', EFFECTIVE);
    void (await import('./effective')).offerToAskAgain(policies);
  });
  command(extension, 'setUpPolicy', async () => (await import('./setup')).setUpPolicy(editor));
  command(extension, 'applyPolicy', async () => (await import('./confirm-diff')).applyShown());
  panel.on('openSetting', async ({ setting, layer }) => {
    if (SETTING_NAMES.some((name) => name === setting)) await reveal(policies, setting, layer);
  });
  registerHelp(editor);
}
