import * as vscode from 'vscode';
import type { PanelState } from '../../views/panel';
import type { Editor } from '../editor';
import type { PanelView } from '../panel';
import { escapeLinks, setContext } from '../ui';

/** Everything outside the panel that says a card waits: badge, status bar, notification, sound and focus. */
export function registerAttention({ extension, host: { settings }, panel }: Editor, view: PanelView): void {
  // A webview gets its badge only once it has been opened, so a hidden tree view carries the badge instead.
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
  };

  let chime = 0;
  const sound = (): void => panel.update({ chime: ++chime });
  let soundWhenReady = false;
  panel.on('ready', () => {
    // Delayed, because the panel plays no sound for the `chime` value in its first state.
    if (soundWhenReady) setTimeout(sound, 100);
    soundWhenReady = false;
  });

  let notified = false;
  const announce = async ({ message, blocksAgent }: WaitingItem): Promise<void> => {
    if (blocksAgent && settings.preference('playSound')) {
      // Only a webview can make a sound, so a panel that was never opened has to open.
      if (view.loaded) sound();
      else soundWhenReady = true;
    }
    const focus = blocksAgent && settings.preference('focusCards');
    if (focus || soundWhenReady) return view.show({ preserveFocus: !focus });
    // One notification stands for all the calls that pile up behind a hidden panel.
    if (view.visible || (blocksAgent && notified)) return;
    notified ||= blocksAgent;
    if (await vscode.window.showInformationMessage(escapeLinks(message), 'Show Card'))
      await view.show({ preserveFocus: false });
  };

  let known: WaitingItem[] = [];
  let answerable = false;
  const sync = (state: PanelState): void => {
    const now = waitingIn(state);
    if (now.length !== known.length) showCount(now.length);
    if (answerable !== state.cards.length > 0) setContext('waiting', (answerable = !answerable));
    if (view.visible || !now.some(({ blocksAgent }) => blocksAgent)) notified = false;
    const seen = new Set(known.map(({ id }) => id));
    const fresh = now.find(({ id }) => !seen.has(id));
    known = now;
    if (fresh) void announce(fresh);
  };

  const showPreference = (): void => panel.update({ focusCards: settings.preference('focusCards') });
  showPreference();
  extension.subscriptions.push(
    badge,
    item,
    panel.onChange(() => sync(panel.state)),
    settings.onChange(showPreference),
  );
}

interface WaitingItem {
  readonly id: string;
  readonly message: string;
  readonly blocksAgent: boolean;
}

function waitingIn({ cards, pauses, consents }: PanelState): WaitingItem[] {
  return [
    ...cards.map(({ id, who }) => ({
      id,
      message: `${who} is waiting for your answer in Countersign.`,
      blocksAgent: true,
    })),
    ...pauses.map(({ session, who }) => ({
      id: session,
      message: `${who} is paused at its step limit in Countersign.`,
      blocksAgent: true,
    })),
    ...consents.map(({ source }) => ({
      id: source,
      message: `The settings of ${source} would loosen Countersign. They wait for your answer.`,
      blocksAgent: false,
    })),
  ];
}
