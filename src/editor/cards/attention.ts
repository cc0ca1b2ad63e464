import * as vscode from 'vscode';
import { count } from '../../common/text';
import type { CardView } from '../../views/card';
import type { PanelState } from '../../views/panel';
import type { Editor } from '../editor';
import type { PanelView } from '../panel';
import { escapeLabel } from '../ui';

/** Everything outside the panel that says a card waits: badge, status bar, notification, sound and focus. */
export function registerAttention({ extension, policies, panel }: Editor, view: PanelView): void {
  // A webview gets its badge only once it has been opened, so a hidden tree view carries the badge instead.
  const treeDataProvider = { getChildren: (): never[] => [], getTreeItem: (item: never): never => item };
  const badge = vscode.window.createTreeView('countersign.badge', { treeDataProvider });
  const item = vscode.window.createStatusBarItem('countersign.waiting', vscode.StatusBarAlignment.Left, 10);
  item.name = 'Countersign: Waiting Cards';
  item.command = 'countersign.panel.focus';
  item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');

  const showCount = (waiting: number): void => {
    const label = `${count(waiting, 'card')} waiting`;
    badge.badge = { value: waiting, tooltip: label };
    item.text = `$(shield) ${waiting} waiting`;
    item.tooltip = `Countersign: ${label}`;
    item.accessibilityInformation = { label: item.tooltip };
    if (waiting > 0) item.show();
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

  // A progress notification is the only kind that an extension can change and close.
  let notification: { readonly id: string; readonly close: () => void } | undefined;
  const notify = (about: WaitingItem | undefined): void => {
    if (notification?.id === about?.id) return;
    notification?.close();
    notification = undefined;
    if (!about) return;
    const title = `${escapeLabel(about.message)} · [Show Card](command:countersign.panel.focus)`;
    const closed = new Promise<void>((close) => (notification = { id: about.id, close }));
    void vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, () => closed);
  };

  const announce = ({ blocksAgent }: WaitingItem): void => {
    if (blocksAgent && policies.preference('playSound')) {
      // Only a webview can make a sound, so a panel that was never opened has to open.
      if (view.loaded) sound();
      else soundWhenReady = true;
    }
    const focus = blocksAgent && policies.preference('focusCards');
    if (focus || soundWhenReady) void view.show({ preserveFocus: !focus });
  };

  let known: WaitingItem[] = [];
  /** What has come while the panel was hidden. One notification stands for all of it. */
  let unseen: WaitingItem[] = [];
  const sync = (): void => {
    const now = waitingIn(panel.state);
    if (now.length !== known.length) showCount(now.length);
    const has = (items: readonly WaitingItem[], { id }: WaitingItem): boolean => items.some((each) => each.id === id);
    const fresh = now.filter((each) => !has(known, each));
    known = now;
    if (fresh[0]) announce(fresh[0]);
    unseen = view.visible ? [] : now.filter((each) => has(unseen, each) || fresh.includes(each));
    notify(unseen[0]);
  };

  const showPreference = (): void => panel.update({ focusCards: policies.preference('focusCards') });
  showPreference();
  extension.subscriptions.push(
    badge,
    item,
    { dispose: () => notify(undefined) },
    panel.onChange(sync),
    view.onVisibilityChange(sync),
    policies.onRefresh(showPreference),
  );
}

interface WaitingItem {
  readonly id: string;
  readonly message: string;
  readonly blocksAgent: boolean;
}

const MAX_SUMMARY = 120;

function summaryOf({ title, body }: CardView): string {
  const subject = body.type === 'command' ? body.command : body.type === 'tool' ? body.subject : undefined;
  const text = subject ? `${title}: ${subject}` : title;
  return text.length > MAX_SUMMARY ? `${text.slice(0, MAX_SUMMARY)}…` : text;
}

function waitingIn({ cards, pauses, consents }: PanelState): WaitingItem[] {
  return [
    ...cards.map((card) => ({ id: card.id, message: `${card.who} asks: ${summaryOf(card)}`, blocksAgent: true })),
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
