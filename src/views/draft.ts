import type { CardView } from './card';
import type { PanelMessage } from './messages';

/** The indexes of a file and of a hunk in it. */
export type HunkIndex = [number, number];

/** What the person has typed or ticked on a card, and not yet sent. A field that is absent is closed. */
export interface Draft {
  readonly note?: string;
  readonly command?: string;
  readonly patterns?: readonly string[];
  /** The unticked hunks. Indexes mean nothing in another revision, which brings its own ticks. */
  readonly skip?: { readonly revision: number; readonly hunks: HunkIndex[] };
}

export interface DraftProps {
  card: CardView;
  draft: Draft;
  onDraft: (change: Draft) => void;
}

export function noteOf({ note }: Draft): string | undefined {
  return note?.trim() || undefined;
}

export function skippedHunks({ revision, body }: CardView, { skip }: Draft): HunkIndex[] {
  if (skip?.revision === revision) return skip.hunks;
  const files = body.type === 'edit' ? body.files : [];
  return files.flatMap(({ hunks }, file) =>
    hunks.flatMap(({ unticked }, hunk): HunkIndex[] => (unticked ? [[file, hunk]] : [])),
  );
}

/** The draft as the runtime takes it, with Allow or ahead of it. */
export function fieldsOf(card: CardView, draft: Draft): Omit<Extract<PanelMessage, { type: 'draft' }>, 'type'> {
  const { id, revision, amendable } = card;
  return {
    id,
    revision,
    note: draft.note,
    command: amendable ? draft.command : undefined,
    skip: skippedHunks(card, draft),
  };
}

/** What Allow would change in the action. Absent when it would allow the action as it came. */
export function amendmentOf(card: CardView, draft: Draft): { command: string } | { skip: HunkIndex[] } | undefined {
  if (!card.amendable) return undefined;
  const { command } = draft;
  if (card.body.type === 'command')
    return command === undefined || command === card.body.command ? undefined : { command };
  const skip = skippedHunks(card, draft);
  return skip.length > 0 ? { skip } : undefined;
}

/** The draft has emptied the command, or unticked every change. */
export function leavesNothing(card: CardView, draft: Draft): boolean {
  if (card.body.type !== 'edit') return draft.command?.trim() === '';
  const changes = card.body.files.reduce((sum, file) => sum + Math.max(file.hunks.length, 1), 0);
  return changes > 0 && skippedHunks(card, draft).length === changes;
}
