import * as vscode from 'vscode';
import type { Gate } from '../../gate/gate';
import type { Card } from '../../gate/request';
import type { CardView } from '../../views/card';
import type { Services } from '../services';
import { Previews } from './previews';
import { Risk, type RiskFinder } from './risk';
import { viewOf } from './view';

/** What the person has changed on a card. Hunks are those of the revision named. */
export interface Draft {
  readonly revision: number;
  readonly note?: string;
  readonly command?: string;
  readonly skip?: readonly (readonly [number, number])[];
}

interface Entry {
  draft?: Draft;
  readonly previews: Previews | undefined;
  readonly risk: Risk;
  /** What `view` was made from. */
  card?: Card;
  view?: CardView;
}

/** The gate's cards as the person sees them. */
export class Deck {
  /** Oldest first. An edit joins them once its files have been read. */
  views: readonly CardView[] = [];
  private readonly entries = new Map<string, Entry>();
  private readonly emitter = new vscode.EventEmitter<void>();
  readonly onChange = this.emitter.event;
  private scheduled = false;

  constructor(
    private readonly services: Services,
    private readonly gate: Gate,
    private readonly riskFinder: RiskFinder,
  ) {
    gate.onChange(() => this.syncSoon());
    services.panel.on('draft', (draft) => {
      const entry = this.entries.get(draft.id);
      if (!entry) return;
      entry.draft = draft;
      entry.risk.correct(draft.command);
    });
  }

  /** The card, if this revision of it is the one that waits. */
  shown(id: string, revision: number): CardView | undefined {
    this.sync();
    return this.views.find((view) => view.id === id && view.revision === revision);
  }

  /** For answers that do not come from the card's own Allow button, which must still allow what the card shows. */
  draft(id: string, revision: number): Draft {
    const draft = this.entries.get(id)?.draft;
    return draft?.revision === revision ? draft : { ...draft, revision, skip: [] };
  }

  previews(id: string): Previews | undefined {
    return this.entries.get(id)?.previews;
  }

  risk(id: string): Risk | undefined {
    return this.entries.get(id)?.risk;
  }

  /** After the gate's own work, and once for a burst of calls. */
  private syncSoon(): void {
    if (this.scheduled) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      this.sync();
    });
  }

  private sync(): void {
    const cards = this.gate.cards();
    const waiting = new Set(cards.map(({ id }) => id));
    for (const [id, entry] of this.entries) {
      if (waiting.has(id)) continue;
      this.entries.delete(id);
      entry.previews?.dispose();
      entry.risk.dispose();
    }
    const views = cards.flatMap((card) => this.viewFor(card) ?? []);
    if (views.length === this.views.length && views.every((view, index) => view === this.views[index])) return;
    this.views = views;
    this.services.panel.update({ cards: views });
    this.emitter.fire();
  }

  private viewFor(card: Card): CardView | undefined {
    const entry = this.entries.get(card.id) ?? this.open(card);
    if (entry.previews && !entry.previews.files) return undefined;
    if (entry.card !== card) entry.view = { ...viewOf(card, entry.previews?.files), risk: entry.risk.view };
    entry.card = card;
    return entry.view;
  }

  private open(card: Card): Entry {
    const changed = (alert?: string): void => (alert === undefined ? this.sync() : this.gate.revise(card.id, alert));
    const previews = card.call.edits?.length ? new Previews(card, changed) : undefined;
    const risk = new Risk(card, this.riskFinder, this.services.output, () => {
      entry.card = undefined;
      this.sync();
    });
    const entry: Entry = { previews, risk };
    this.entries.set(card.id, entry);
    return entry;
  }
}
