// What waits for the person, which of it is shown, and what they have typed for it.
import type { CardView, PauseView } from '../../views/card';
import type { Draft } from '../../views/draft';
import type { ConsentView, PanelState } from '../../views/panel';

export interface Item {
  readonly id: string;
  readonly card?: CardView;
  readonly pause?: PauseView;
  readonly consent?: ConsentView;
}

export class Queue {
  items: readonly Item[] = [];
  private readonly drafts = new Map<string, Draft>();
  private chosen: string | undefined;

  /** The oldest card, unless the person has turned to something else. */
  get current(): Item | undefined {
    return this.items.find(({ id }) => id === this.chosen) ?? this.items[0];
  }

  get holdsUpAgent(): boolean {
    return this.items.some(({ consent }) => !consent);
  }

  /** Returns whether something new holds up an agent. */
  update({ cards, pauses, consents }: PanelState): boolean {
    const heldUpBefore = this.holdsUpAgent;
    const known = new Set(this.items.map(({ id }) => id));
    this.items = [
      ...cards.map((card) => ({ id: card.id, card })),
      ...pauses.map((pause) => ({ id: `pause ${pause.session}`, pause })),
      ...consents.map((consent, index) => ({ id: `consent ${index}`, consent })),
    ];
    const waiting = new Set(this.items.map(({ id }) => id));
    for (const id of this.drafts.keys()) if (!waiting.has(id)) this.drafts.delete(id);
    const isFirstForAgent = !heldUpBefore && cards.length + pauses.length > 0;
    if (!waiting.has(this.chosen ?? '') || isFirstForAgent) this.chosen = undefined;
    return this.items.some(({ id, consent }) => !consent && !known.has(id));
  }

  /** Turns to a neighbour, or with 0 stays. No new card then takes its place. */
  turn(step: number): void {
    const at = this.current ? this.items.indexOf(this.current) : 0;
    this.chosen = this.items.at((at + step) % this.items.length)?.id;
  }

  keepCurrent(): void {
    this.turn(0);
  }

  draftOf({ id }: CardView): Draft {
    return this.drafts.get(id) ?? {};
  }

  change(card: CardView, change: Draft): void {
    this.drafts.set(card.id, { ...this.draftOf(card), ...change });
  }
}
