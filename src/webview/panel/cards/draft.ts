import type { CardView } from '../../../views/card';

/** The indexes of a file and of a hunk in it. */
export type HunkIndex = [number, number];

/** What the person has typed or ticked on a card, and not yet sent. A field that is absent is closed. */
export interface Draft {
  readonly note?: string;
  readonly command?: string;
  readonly patterns?: readonly string[];
  /** The unticked hunks. Indexes mean nothing in another revision. */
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

export function skippedHunks(card: CardView, { skip }: Draft): HunkIndex[] {
  return skip?.revision === card.revision ? skip.hunks : [];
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
