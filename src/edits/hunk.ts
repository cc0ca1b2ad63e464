export interface DiffLine {
  readonly type: 'same' | 'removed' | 'added';
  readonly text: string;
  /** The start and end offsets of the words that changed. */
  readonly marks?: readonly (readonly [number, number])[];
}

/** Changed lines that lie close together, with a few unchanged ones around them. What lies between hunks is folded. */
export interface Hunk {
  /** The numbers of its first line before and after, from 1. */
  readonly oldStart: number;
  readonly newStart: number;
  readonly lines: readonly DiffLine[];
}
