import { applyEdit } from '../../edits/apply';
import { hunksBetween } from '../../edits/diff';
import type { Edit, Rewrite } from '../../edits/edit';
import { withHunks } from '../../edits/revise';
import type { FileView } from '../../views/card';
import { MAX_DIFF_BYTES, type CurrentFile } from './current-file';

const MAX_RAW_EDIT = 20_000;

/** One file before and after an edit. */
export interface FilePreview {
  readonly edit: Edit;
  readonly current: CurrentFile;
  /** The agent's text, when it is known exactly. */
  readonly proposed?: string;
  /** The person's text, when they changed the proposal in the diff editor. */
  readonly draft?: string;
  /** With absolute paths. */
  readonly view: FileView;
}

export function previewFile(edit: Edit, current: CurrentFile, draft?: string): FilePreview {
  const change = edit.type === 'delete' || edit.type === 'folder' ? edit.type : current.exists ? 'modify' : 'create';
  const moveTo = edit.type === 'patch' ? edit.moveTo : undefined;
  const blank: FileView = { path: edit.path, change, moveTo, hunks: [], added: 0, removed: 0 };
  const result = resultOf(edit, current);
  if ('summary' in result) return { edit, current, view: { ...blank, ...result } };

  const hunks = hunksBetween(current.text ?? '', draft ?? result.proposed);
  const count = (type: string): number =>
    hunks.flatMap(({ lines }) => lines).filter((line) => line.type === type).length;
  const empty = change === 'modify' ? 'The text stays the same.' : 'The file is empty.';
  const summary = current.unseenChanges
    ? 'You have unsaved changes to this file. The agent edits the saved one, shown here.'
    : hunks.length === 0
      ? empty
      : undefined;
  return {
    edit,
    current,
    draft,
    ...result,
    view: { ...blank, hunks, added: count('added'), removed: count('removed'), summary },
  };
}

function resultOf(
  edit: Edit,
  current: CurrentFile,
): { proposed: string } | Pick<Required<FileView>, 'summary' | 'rawEdit'> | { summary: string } {
  if (edit.type === 'folder') return { summary: current.exists ? 'It exists already.' : 'A new, empty folder.' };
  const without = (summary: string): { summary: string; rawEdit?: string } => ({ summary, rawEdit: rawEditOf(edit) });
  if (current.opaque !== undefined) return without(`What is there now is ${current.opaque}.`);
  const applied = applyEdit(edit, current.text);
  if ('problem' in applied) return without(applied.problem);
  const proposed = applied.after ?? '';
  if (proposed.length <= MAX_DIFF_BYTES) return { proposed };
  return without(`The new text is too large to compare (${proposed.length.toLocaleString('en')} characters).`);
}

function rawEditOf(edit: Edit): string | undefined {
  const swap = (from: string, to: string): string => `Replace:\n${from}\nWith:\n${to}`;
  let text: string;
  if (edit.type === 'create') text = edit.content;
  else if (edit.type === 'insert' || edit.type === 'inexact') text = edit.text;
  else if (edit.type === 'replace')
    text = edit.replacements.map((each) => swap(each.oldText, each.newText)).join('\n\n');
  else if (edit.type === 'patch')
    text = edit.chunks.map((each) => swap(each.oldLines.join('\n'), each.newLines.join('\n'))).join('\n\n');
  else return undefined;
  const rest = text.length - MAX_RAW_EDIT;
  return rest > 0 ? `${text.slice(0, MAX_RAW_EDIT)}\n… and ${rest.toLocaleString('en')} more characters` : text;
}

/** Whether the person may change the proposed text of every file. */
export function canRewrite(files: readonly FilePreview[]): boolean {
  const distinct = new Set(files.map(({ edit }) => edit.path)).size === files.length;
  const plain = ({ current, proposed, view }: FilePreview): boolean =>
    proposed !== undefined && current.rewritable && view.change !== 'delete' && view.moveTo === undefined;
  return distinct && files.every(plain);
}

/** The files with the person's text and without the unticked hunks. Undefined if the person changed nothing. */
export function rewritesOf(
  files: readonly FilePreview[],
  skip: readonly (readonly [number, number])[],
): Rewrite[] | undefined {
  if (skip.length === 0 && files.every(({ draft }) => draft === undefined)) return undefined;
  return files.flatMap(({ edit, current, proposed, draft, view }, file) => {
    const kept = view.hunks.filter((_, hunk) => !skip.some(([f, h]) => f === file && h === hunk));
    if (!current.exists && kept.length === 0 && view.hunks.length > 0) return [];
    return {
      path: edit.path,
      before: current.text,
      after: withHunks(current.text ?? '', draft ?? proposed ?? '', kept),
    };
  });
}
