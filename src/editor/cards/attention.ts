import * as vscode from 'vscode';
import type { Gate } from '../../gate/gate';
import type { PanelHost } from '../panel';
import { setContext } from '../report';
import { preference } from '../settings/preferences';

/** Everything outside the panel that says a card waits: badge, status bar, notification, sound and focus. */
export function registerAttention(extension: vscode.ExtensionContext, panel: PanelHost, gate: Gate): void {
  // A webview's own badge needs the view to have been opened. A view that is never shown has one from the start.
  const treeDataProvider = { getChildren: (): never[] => [], getTreeItem: (item: never): never => item };
  const badge = vscode.window.createTreeView('countersign.badge', { treeDataProvider });
  const item = vscode.window.createStatusBarItem('countersign.waiting', vscode.StatusBarAlignment.Left, 10);
  item.name = 'Countersign: Waiting Cards';
  item.command = 'countersign.panel.focus';
  item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');

  const showCount = (count: number): void => {
    const label = `${count} ${count === 1 ? 'card' : 'cards'} waiting`;
    badge.badge = { value: count, tooltip: label };
    item.text = `$(shield) ${count} waiting`;
    item.tooltip = `Countersign: ${label}`;
    item.accessibilityInformation = { label: item.tooltip };
    if (count > 0) item.show();
    else item.hide();
    setContext('waiting', count > 0);
  };

  let chime = 0;
  const sound = (): void => panel.update({ chime: ++chime });
  let soundWhenReady = false;
  panel.on('ready', () => {
    // After the first state, whose count the panel takes as old.
    if (soundWhenReady) setTimeout(sound, 100);
    soundWhenReady = false;
  });

  const announce = async (agent: string, isOnlyOne: boolean): Promise<void> => {
    if (preference('playSound')) {
      // Only a webview can make a sound, so a panel that was never opened has to open.
      if (panel.loaded) sound();
      else soundWhenReady = true;
    }
    if (preference('focusCards') || soundWhenReady) return panel.show({ preserveFocus: !preference('focusCards') });
    if (panel.visible || !isOnlyOne) return;
    const choice = await vscode.window.showInformationMessage(
      `${agent} is waiting for your answer in Countersign.`,
      'Show Card',
    );
    if (choice) await panel.show({ preserveFocus: false });
  };

  let known = new Map<string, string>();
  let notified = false;
  const sync = (): void => {
    const paused = gate.sessions().filter((session) => session.hold === 'paused' && gate.held(session).length > 0);
    const now = new Map([
      ...gate.cards().map(({ id, session }) => [id, session.agent] as const),
      ...paused.map(({ id, agent }) => [id, agent] as const),
    ]);
    const [, agent] = [...now].find(([id]) => !known.has(id)) ?? [];
    if (now.size !== known.size) showCount(now.size);
    known = now;
    if (now.size === 0 || panel.visible) notified = false;
    if (agent === undefined) return;
    void announce(agent, !notified);
    notified = !panel.visible;
  };

  const showPreference = (): void => panel.update({ focusCards: preference('focusCards') });
  panel.update({ chime });
  showPreference();
  gate.onChange(sync);
  extension.subscriptions.push(badge, item, vscode.workspace.onDidChangeConfiguration(showPreference));
}
