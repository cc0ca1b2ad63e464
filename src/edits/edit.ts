export interface Replacement {
  readonly oldText: string;
  readonly newText: string;
  /** Every occurrence, not exactly one. */
  readonly all?: boolean;
}

/** One `@@` section of a patch. */
export interface Chunk {
  /** Lines to find, in order, before the chunk's own. */
  readonly anchors: readonly string[];
  readonly oldLines: readonly string[];
  readonly newLines: readonly string[];
  readonly atEnd?: boolean;
}

/** Which existing file a tool will not overwrite. `changed`: since the agent read it. */
export type RefusedFile = 'any' | 'nonEmpty' | 'changed';

/** What a tool call does to one file. The path is absolute. */
export type Edit = { readonly path: string } & (
  | { readonly type: 'create'; readonly content: string; readonly refusesToOverwrite?: RefusedFile }
  | { readonly type: 'replace'; readonly replacements: readonly Replacement[] }
  /** `line` is the number of lines that come before the text. */
  | { readonly type: 'insert'; readonly line: number; readonly text: string }
  | { readonly type: 'patch'; readonly chunks: readonly Chunk[]; readonly moveTo?: string }
  | { readonly type: 'delete' }
  | { readonly type: 'folder' }
  /** The agent works out the result later, as for a notebook cell, so the exact bytes cannot be shown. */
  | { readonly type: 'inexact'; readonly text: string }
);

/** A file's whole text, with the line ends that the file has. */
export interface Rewrite {
  readonly path: string;
  /** Absent for a new file. */
  readonly before: string | undefined;
  readonly after: string;
}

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
