import * as vscode from 'vscode';
import type { CardView } from '../../views/card';
import type { Editor } from '../editor';
import { command } from '../ui';

/** Allow and Deny as commands, for the key bindings. They answer the first card. */
export function registerAnswers({ extension, gate, cards }: Editor): void {
  const onFirst = (name: string, answer: (card: CardView) => unknown): void =>
    command(extension, name, () => {
      const [first] = cards.views;
      if (first && !cards.firstJustChanged()) return answer(first);
      const why = first ? 'the card just changed.' : 'no card is waiting.';
      return vscode.window.setStatusBarMessage(`Countersign: ${why}`, 3000);
    });
  onFirst('allow', (card) => cards.allow(card));
  onFirst('deny', (card) => cards.deny(card));
  onFirst('denyWithNote', async (card) => {
    const note = await vscode.window.showInputBox({ title: `Deny: ${card.title}`, prompt: 'A note for the agent' });
    // A denial is safe whatever has changed on the card while the note was typed.
    if (note !== undefined) cards.deny(gate.card(card.id) ?? card, note);
  });
}
