// The person's changes to one file of an edit: ticks, and text from the diff editor.
import { visibleLines } from '../../edits/diff';
import { withHunks } from '../../edits/merge';
import type { HunkView } from '../../views/card';
import { preferSent, previewFile, removedBy, type FileDraft, type FilePreview } from './file-preview';

function contestedLines({ draft, view }: FilePreview): string[] {
  if (!draft || !view.conflict) return [];
  const known = new Set(visibleLines(draft.base));
  return [...draft.contested, ...removedBy(view.hunks).filter((line) => !known.has(line))];
}

function draftOf(file: FilePreview, hunks: readonly HunkView[], typed: boolean): FileDraft {
  const { current, result = '' } = file;
  const base = current.text ?? '';
  const only = (isUnticked: boolean): string =>
    withHunks(
      base,
      result || base,
      hunks.filter(({ unticked = false }) => unticked === isUnticked),
    );
  return { base, text: only(false), leftOut: only(true), typed, contested: contestedLines(file) };
}

/** Unticks exactly these hunks. The list of hunks stays as it is, so that their indexes keep their meaning. */
export function withUnticked(file: FilePreview, indexes: readonly number[]): FilePreview {
  const { view, asSent } = file;
  if (view.hunks.every(({ unticked = false }, index) => unticked === indexes.includes(index))) return file;
  const hunks = view.hunks.map((hunk, index) => ({ ...hunk, unticked: indexes.includes(index) }));
  const draft = draftOf(file, hunks, file.draft?.typed ?? false);
  return { ...file, draft, result: preferSent(draft.text, asSent), view: { ...view, hunks } };
}

export function withTypedText(file: FilePreview, text: string): FilePreview {
  return previewFile({ ...file, draft: { ...draftOf(file, file.view.hunks, true), text } });
}
