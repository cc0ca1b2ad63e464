import * as vscode from 'vscode';
import type { Editor } from './editor';
import { command, setContext } from './ui';

/** The Auto-approve switch as two commands, and in the status bar while it is on. */
export function registerAutoApprove({ extension, panel, policies, autoApprove }: Editor): void {
  const item = vscode.window.createStatusBarItem('countersign.autoApprove', vscode.StatusBarAlignment.Left, 11);
  item.name = 'Countersign: Auto-approve';
  item.text = '$(unlock) Auto-approve is on';
  item.tooltip = 'Agents run without asking; limits still apply. Click to turn it off.';
  item.command = 'countersign.autoApproveOff';
  item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
  const show = (on: boolean): void => {
    if (on) item.show();
    else item.hide();
    setContext('autoApprove', on);
  };

  command(extension, 'autoApproveOff', () => autoApprove.set(false));
  command(extension, 'autoApproveOn', () => {
    if (autoApprove.set(true)) return;
    const { layer } = policies.at().allowAutoApprove;
    const cause =
      layer === 'organisation'
        ? "your organisation's policy forbids it"
        : `the ${layer} settings have countersign.allowAutoApprove set to false`;
    const message = `Auto-approve cannot be turned on: ${cause}.`;
    void vscode.window
      .showWarningMessage(message, 'Open Setting')
      .then((choice) => choice && panel.send({ type: 'openSetting', setting: 'allowAutoApprove', layer }));
  });
  extension.subscriptions.push(
    item,
    panel.onChange((changes) => changes.autoApprove !== undefined && show(changes.autoApprove)),
  );
  show(false);
}
