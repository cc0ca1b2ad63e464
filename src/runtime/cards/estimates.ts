import { withRule } from '../../policy/allow-rule';
import type { Estimate } from '../../views/panel';
import type { Services } from '../services';
import type { CardService } from './service';

/** Replays the log for each rule that a card offers, from when the person opens the offer until the card has gone. */
export function registerEstimates({ panel, estimate, subscriptions }: Services, cards: CardService): void {
  let opened = new Set<string>();
  /** By the id of a choice. */
  const replays = new Map<string, { readonly stop: AbortController; result?: Estimate | null }>();

  const show = (): void => {
    const done = [...replays].flatMap(([id, { result }]) => (result === undefined ? [] : [[id, result] as const]));
    panel.update({ estimates: Object.fromEntries(done) });
  };

  const sync = (): void => {
    const views = cards.views.filter(({ id }) => opened.has(id));
    opened = new Set(views.map(({ id }) => id));
    const choices = views.flatMap(({ offer = [] }) => offer.filter(({ lasts }) => lasts));
    for (const [id, { stop }] of replays) {
      if (choices.some((choice) => choice.id === id)) continue;
      stop.abort();
      replays.delete(id);
      show();
    }
    for (const { id, rule } of choices) {
      if (replays.has(id)) continue;
      const stop = new AbortController();
      replays.set(id, { stop });
      // The log itself warns when it cannot be read.
      const replayed = estimate((policy) => withRule(policy, rule), stop.signal).catch(() => null);
      void replayed.then((result) => {
        if (stop.signal.aborted) return;
        replays.set(id, { stop, result });
        show();
      });
    }
  };

  panel.on('openOffer', ({ id }) => {
    opened.add(id);
    sync();
  });
  subscriptions.push(cards.onChange(sync));
}
