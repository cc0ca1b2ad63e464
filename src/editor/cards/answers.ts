import * as vscode from 'vscode';
import type { Amendment } from '../../gate/event';
import type { Gate } from '../../gate/gate';
import type { CardView } from '../../views/card';
import { command } from '../report';
import type { Services } from '../services';
import type { Deck, Draft } from './deck';
import { rewritesOf } from './preview';

/** How long a card that took another's place, or changed, ignores the key bindings. */
export const SETTLE_MS = 400;

interface Shown {
  readonly id: string;
  readonly revision: number;
}

/** Allows a card as it was shown. Says whether that ended it. */
export async function allow(gate: Gate, deck: Deck, { id, revision }: Shown, draft?: Draft): Promise<boolean> {
  const { command, skip = [] } = draft ?? deck.draft(id, revision);
  const fault = await deck.risk(id)?.brokenPromise();
  if (fault !== undefined) gate.revise(id, 'Nothing ran, because Undo would not have been possible. Answer again.');
  const previews = deck.previews(id);
  // A change on disk that no watcher has reported yet makes a new revision here.
  await previews?.refresh();
  const view = deck.shown(id, revision);
  if (!view) return false;

  let amendment: Amendment | undefined;
  if (view.body.type === 'command' && command !== undefined && command !== view.body.command) amendment = { command };
  const rewrites = previews?.files && rewritesOf(previews.files, skip);
  if (rewrites) amendment = { rewrites };

  const nothingLeft = rewrites?.every(({ before, after }) => before === after) ?? command?.trim() === '';
  if (nothingLeft) return gate.answer(id, revision, { decision: 'deny', note: 'I left out all of it.' });
  if (amendment && !view.amendable) {
    gate.revise(id, 'This call can no longer take a change. Deny it, or undo your change.');
    return false;
  }
  return gate.answer(id, revision, { decision: 'allow', amendment });
}

/** Allow and Deny, from the panel and as commands. The commands answer the first card. */
export function registerAnswers({ extension, panel }: Services, gate: Gate, deck: Deck): void {
  const deny = ({ id, revision }: Shown, note = deck.draft(id, revision).note): boolean =>
    gate.answer(id, revision, { decision: 'deny', note });

  panel.on('allow', (message) => allow(gate, deck, message, message));
  panel.on('deny', (message) => deny(message, message.note ?? ''));
  panel.on('answerAll', async ({ cards, decision }) => {
    for (const card of cards) {
      if (!deck.shown(card.id, card.revision)?.batchable) continue;
      if (decision === 'allow') await allow(gate, deck, card);
      else deny(card);
    }
  });

  let first: CardView | undefined;
  let settledAt = 0;
  deck.onChange(() => {
    const [now] = deck.views;
    if (first && (first.id !== now?.id || first.revision !== now.revision)) settledAt = Date.now() + SETTLE_MS;
    first = now;
  });
  const onFirst = (answer: (card: CardView) => unknown) => (): unknown => {
    if (first && Date.now() >= settledAt) return answer(first);
    return vscode.window.setStatusBarMessage(
      first ? 'Countersign: the card just changed.' : 'Countersign: no card is waiting.',
      3000,
    );
  };
  command(
    extension,
    'allow',
    onFirst((card) => allow(gate, deck, card)),
  );
  command(
    extension,
    'deny',
    onFirst((card) => deny(card)),
  );
  command(
    extension,
    'denyWithNote',
    onFirst(async (card) => {
      const note = await vscode.window.showInputBox({ title: `Deny: ${card.title}`, prompt: 'A note for the agent' });
      // A denial is safe whatever has changed on the card while the note was typed.
      if (note !== undefined) deny(gate.card(card.id) ?? card, note);
    }),
  );
}
