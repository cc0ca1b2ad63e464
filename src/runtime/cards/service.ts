import { Emitter, type Disposable } from '../../common/events';
import type { Amendment } from '../../gate/event';
import type { Gate } from '../../gate/gate';
import type { Card, PendingCall } from '../../gate/pending-call';
import type { CardView } from '../../views/card';
import type { Services } from '../services';
import type { SnapshotService } from '../snapshots';
import { needsPerson, rewritesOf } from './file-preview';
import { EditPreview } from './edit-preview';
import { WorkAtRisk } from './risk';
import { viewOf } from './view';

/** For this long after a card changes, a key press is ignored: it was probably meant for what was there before. */
export const JUST_CHANGED_MS = 400;

/** The revision of a card that the person saw. */
interface CardRevision {
  readonly id: string;
  readonly revision: number;
}

/** What the person has changed on a card. The hunks in `skip` are numbered as in `revision`. */
interface Draft extends CardRevision {
  readonly note?: string;
  readonly command?: string;
  readonly skip?: readonly (readonly [number, number])[];
}

interface CardState {
  draft?: Draft;
  /** An answer is being typed outside the panel. */
  answeringElsewhere?: boolean;
  readonly previews: EditPreview | undefined;
  readonly risk: WorkAtRisk;
  /** What `view` was made from. */
  card?: Card;
  view?: CardView;
}

function mayLeaveSandbox({ body }: CardView): boolean {
  return body.type === 'command' && body.sandbox === 'confined' && !body.staysConfined;
}

/** What the gate's cards show, and what an answer to one means. */
export class CardService implements Disposable {
  /** Oldest first. An edit's card appears once its files have been read. */
  views: readonly CardView[] = [];
  private readonly entries = new Map<string, CardState>();
  private readonly emitter = new Emitter();
  readonly onChange = this.emitter.event;
  private scheduled: NodeJS.Immediate | undefined;
  private firstChangedAt = 0;
  /** The first card's id, while the panel has it in view. */
  private onScreen: string | undefined;

  constructor(
    private readonly services: Services,
    private readonly gate: Gate,
    private readonly snapshots: () => Promise<SnapshotService>,
  ) {
    const { panel, subscriptions } = services;
    // After the gate's own work, and once for a burst of calls.
    subscriptions.push(gate.onChange(() => (this.scheduled ??= setImmediate(() => this.sync()))));
    panel.on('draft', (draft) => this.takeDraft(draft));
    panel.on('ready', () => (this.onScreen = undefined));
    panel.on('onScreen', ({ id }) => {
      this.onScreen = id;
      this.noteFirstChanged();
    });
    panel.on('allow', (message) => this.allow(message, message));
    panel.on('allowOutside', (message) => this.allow(message, message, true));
    panel.on('deny', (message) => this.deny(message, message.note ?? ''));
    panel.on('answerAll', async ({ cards, decision }) => {
      for (const card of cards) {
        if (!this.shown(card)?.batchable) continue;
        if (decision === 'allow') await this.allow(card);
        else this.deny(card);
      }
    });
  }

  /** The card, if this revision of it is the one that waits. */
  shown({ id, revision }: CardRevision): CardView | undefined {
    this.sync();
    return this.views.find((view) => view.id === id && view.revision === revision);
  }

  previews(id: string): EditPreview | undefined {
    return this.entries.get(id)?.previews;
  }

  /** The first card has come into view, changed or been replaced. */
  noteFirstChanged(): void {
    this.firstChangedAt = Date.now();
  }

  /** The card that a key may answer now, or why there is none. `reviewed` is the card in the active diff editor. */
  cardForKey(panelVisible: boolean, reviewed?: string): CardView | 'none' | 'hidden' | 'just changed' {
    const [first] = this.views;
    if (!first) return 'none';
    if (!(panelVisible && this.onScreen === first.id) && reviewed !== first.id) return 'hidden';
    return Date.now() - this.firstChangedAt < JUST_CHANGED_MS ? 'just changed' : first;
  }

  /** Keeps the policy from allowing a card while the person answers it somewhere else. */
  async whileAnswering<T>(id: string, answer: () => Promise<T>): Promise<T> {
    const mark = (answering: boolean): void => {
      const entry = this.entries.get(id);
      if (entry) entry.answeringElsewhere = answering;
      this.noteDraft(id);
    };
    mark(true);
    try {
      return await answer();
    } finally {
      mark(false);
    }
  }

  /** Allows a card as it was shown, with the person's changes. Returns whether the card is gone. */
  async allow(shown: CardRevision, draft?: Draft, outside?: true): Promise<boolean> {
    const { id, revision } = shown;
    const { gate } = this;
    const entry = this.entries.get(id);
    if (!entry || !this.shown(shown)) return false;
    if (draft) this.takeDraft(draft);
    const { command, note } = entry.draft ?? {};
    // Either check makes a new revision if it finds something that the card does not show.
    await entry.risk.checkBeforeAllow();
    await entry.previews?.refresh();
    const view = this.shown(shown);
    if (!view || (outside && !mayLeaveSandbox(view))) return false;
    if (view.outdated !== undefined)
      return gate.answer(id, revision, { decision: 'deny', note, outdated: view.outdated });

    let amendment: Amendment | undefined;
    if (view.body.type === 'command' && command !== undefined && command !== view.body.command) amendment = { command };
    const files = view.fromSandbox ? [] : (entry.previews?.files ?? []);
    const rewrites = rewritesOf(files);
    if (rewrites) amendment = { rewrites, onlyMerged: files.every((file) => !file.draft) };

    const nothingLeft = rewrites?.every(({ before, after }) => before === after) ?? command?.trim() === '';
    if (nothingLeft) return this.deny(shown, ['I left out all of it.', note].join(' '));
    if (amendment && !view.amendable) {
      gate.revise(id, 'This call can no longer take a change. Deny it, or undo your change.');
      return false;
    }
    return gate.answer(id, revision, { decision: 'allow', amendment, note, outside });
  }

  /** For the diff editor, which knows no revision. It refuses if one of the files changed a moment ago. */
  async allowLatest(id: string): Promise<boolean> {
    const card = this.gate.card(id);
    const justChanged = Date.now() - (this.previews(id)?.changedAt ?? 0) < JUST_CHANGED_MS;
    return card !== undefined && !justChanged && this.allow(card);
  }

  deny(shown: CardRevision, note: string | undefined = this.entries.get(shown.id)?.draft?.note): boolean {
    return this.gate.answer(shown.id, shown.revision, { decision: 'deny', note });
  }

  dispose(): void {
    clearImmediate(this.scheduled);
    this.closeAllBut([]);
  }

  /** Keeps the person's changes, so that a key, a command or the diff editor answers as the card's buttons would. */
  private takeDraft(draft: Draft): void {
    const entry = this.entries.get(draft.id);
    if (!entry) return;
    entry.draft = draft;
    entry.risk.update(this.gate.card(draft.id), draft.command);
    if (draft.skip && this.shown(draft)) {
      entry.previews?.untick(draft.skip);
      this.emitter.fire();
    }
    this.noteDraft(draft.id);
  }

  private noteDraft(id: string): void {
    const { draft, previews, answeringElsewhere = false } = this.entries.get(id) ?? {};
    const isTyping = answeringElsewhere || (draft?.note ?? draft?.command) !== undefined;
    this.gate.noteDraft(id, isTyping || (previews?.files?.some(needsPerson) ?? false), draft?.command);
  }

  private sync(): void {
    clearImmediate(this.scheduled);
    this.scheduled = undefined;
    const cards = this.gate.cards();
    // A card that was allowed can still come back, with the person's changes, until its call has a reply.
    const hasClosed = this.closeAllBut(this.gate.pendingCalls());
    const views = cards.flatMap((card) => this.viewFor(card) ?? []);
    const isSame = views.length === this.views.length && views.every((view, index) => view === this.views[index]);
    if (isSame && !hasClosed) return;
    const [[before], [now]] = [this.views, views];
    if (before && (before.id !== now?.id || before.revision !== now.revision)) this.noteFirstChanged();
    this.views = views;
    this.services.panel.update({ cards: views });
    this.emitter.fire();
  }

  /** Says whether it closed any. */
  private closeAllBut(calls: readonly PendingCall[]): boolean {
    const waiting = new Set(calls.map(({ id }) => id));
    const ended = [...this.entries].filter(([id]) => !waiting.has(id));
    for (const [id, entry] of ended) {
      this.entries.delete(id);
      entry.previews?.dispose();
      entry.risk.dispose();
    }
    return ended.length > 0;
  }

  private viewFor(card: Card): CardView | undefined {
    const entry = this.entries.get(card.id) ?? this.open(card);
    if (entry.previews && !entry.previews.files) return undefined;
    if (entry.card !== card) {
      entry.risk.update(card, entry.draft?.command);
      entry.view = { ...viewOf(card, entry.previews?.files, this.services.host), risk: entry.risk.view };
    }
    entry.card = card;
    return entry.view;
  }

  private open(card: Card): CardState {
    const { host } = this.services;
    const changed = (alert?: string): void => {
      entry.card = undefined;
      if (alert === undefined) return this.sync();
      this.gate.revise(card.id, alert);
      this.noteDraft(card.id);
    };
    const previews = card.call.edits?.length ? new EditPreview(card, host.documents, changed) : undefined;
    const risk = new WorkAtRisk(card, this.snapshots, host, changed);
    const entry: CardState = { previews, risk };
    this.entries.set(card.id, entry);
    return entry;
  }
}
