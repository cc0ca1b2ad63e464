import * as vscode from 'vscode';
import type { CardView } from '../../views/card';
import type { Editor } from '../editor';
import type { PanelView } from '../panel';
import { command, setContext } from '../ui';

/** The keys stay ours for this long after the last card, so that a second press cannot run another command. */
const KEYS_KEPT_MS = 2000;

/** Allow and Deny as commands, for the key bindings. They answer the first card, and only if it is on screen. */
export function registerAnswers(editor: Editor, view: PanelView, reviewed: () => CardView | undefined): void {
  const { extension, panel, gate, cards } = editor;
  const say = (why: string): unknown => vscode.window.setStatusBarMessage(`Countersign: ${why}`, 3000);
  let reveal = 0;
  const onFirst = (name: string, answer: (card: CardView) => unknown): void =>
    command(extension, name, async () => {
      const card = cards.cardForKey(view.visible, reviewed()?.id);
      if (card === 'none') return say('no card is waiting.');
      if (card === 'just changed') return say('the card just changed.');
      if (card !== 'hidden') return answer(card);
      await view.show({ preserveFocus: true });
      panel.update({ reveal: ++reveal });
      return say('read the card, then press the key again.');
    });
  onFirst('allow', (card) => cards.allow(card));
  onFirst('deny', (card) => cards.deny(card));
  onFirst('denyWithNote', (card) =>
    cards.whileAnswering(card.id, async () => {
      if (card.fromSandbox) return void cards.deny(card);
      const note = await vscode.window.showInputBox({ title: `Deny: ${card.title}`, prompt: 'A note for the agent' });
      // A denial is safe whatever has changed on the card while the note was typed.
      if (note !== undefined) cards.deny(gate.card(card.id) ?? card, note);
    }),
  );

  let timer: NodeJS.Timeout | undefined;
  extension.subscriptions.push(
    { dispose: () => clearTimeout(timer) },
    view.onVisibilityChange(() => cards.noteFirstChanged()),
    cards.onChange(() => {
      clearTimeout(timer);
      if (cards.views.length > 0) setContext('waiting', true);
      else timer = setTimeout(() => setContext('waiting', false), KEYS_KEPT_MS);
    }),
  );
}
