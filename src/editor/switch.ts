import * as vscode from 'vscode';
import { command, setContext } from './report';
import type { Services } from './services';

/** The Auto-approve switch. It is kept in memory only, so a reload turns it off. Returns whether it is on. */
export function registerSwitch({ extension, panel, policies }: Services, onChange: () => void): () => boolean {
  const item = vscode.window.createStatusBarItem('countersign.autoApprove', vscode.StatusBarAlignment.Left, 11);
  item.name = 'Countersign: Auto-approve';
  item.text = '$(unlock) Auto-approve is on';
  item.tooltip = 'Agents run without asking; limits still apply. Click to turn it off.';
  item.command = 'countersign.autoApproveOff';
  item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');

  let on = false;
  const show = (): void => {
    if (on) item.show();
    else item.hide();
    setContext('autoApprove', on);
    panel.update({ autoApprove: on, mode: policies.at().approvalMode.value });
  };
  const turn = (to: boolean): void => {
    on = to;
    show();
    onChange();
  };
  // Where only some folders forbid it, their own policies keep it from applying there.
  const forbidden = (): boolean =>
    [policies.at(), ...(policies.context().policies ?? [])].every(({ allowAutoApprove }) => !allowAutoApprove.value);

  command(extension, 'autoApproveOff', () => turn(false));
  command(extension, 'autoApproveOn', () => {
    if (!forbidden()) {
      turn(true);
      return;
    }
    const { layer } = policies.at().allowAutoApprove;
    const message = `Auto-approve cannot be turned on: the ${layer} settings have countersign.allowAutoApprove set to false.`;
    void vscode.window
      .showWarningMessage(message, 'Open Setting')
      .then((choice) => choice && policies.reveal('allowAutoApprove', layer));
  });
  panel.on('autoApproveOff', () => turn(false));
  extension.subscriptions.push(
    item,
    policies.onChange(() => turn(on && !forbidden())),
  );
  show();
  return () => on;
}
