import { basename } from 'node:path';
import { applyEdit } from '../../edits/apply';
import { diffLines, hunksBetween, looksSame } from '../../edits/diff';
import type { Edit, Rewrite, Hunk } from '../../edits/edit';
import { hunksOverlap, mergeThreeWay } from '../../edits/merge';
import type { FileView } from '../../views/card';
import { MAX_DIFF_BYTES, type CurrentFile } from './current-file';

const MAX_RAW_EDIT = 20_000;

/** What the person has made of an edit, by unticking hunks or by typing in the diff editor. */
export interface FileDraft {
  /** The file's text at that time. Later changes to the file are merged in from here. */
  readonly base: string;
  readonly text: string;
  /** `base` with only the unticked hunks. */
  readonly leftOut: string;
  readonly typed: boolean;
  /** The lines of `base` that the card has warned of: they came after the typed text, which takes them back. */
  readonly contested: readonly string[];
}

interface PreviewInput {
  readonly edit: Edit;
  /** The file when the card was made. */
  readonly first: CurrentFile;
  readonly current: CurrentFile;
  /** What is at the path that the file moves to. */
  readonly destination?: CurrentFile;
  readonly draft?: FileDraft;
}

/** One file before and after an edit. */
export interface FilePreview extends PreviewInput {
  /** What the agent's call would write if it ran unchanged, when that is known exactly. */
  readonly asSent?: string;
  /** What Allow writes, when that is known exactly. */
  readonly result?: string;
  /** Why the agent has to read the file again before it may edit it. */
  readonly outdated?: string;
  /** With absolute paths. */
  readonly view: FileView;
}

type Result =
  | { readonly text: string; readonly conflict?: boolean }
  | { readonly text?: undefined; readonly summary?: string; readonly outdated?: string };

export function previewFile({ edit, first, current, destination, draft }: PreviewInput): FilePreview {
  const change = edit.type === 'delete' || edit.type === 'folder' ? edit.type : current.exists ? 'modify' : 'create';
  const move = { moveTo: destinationOf(edit), overwrites: destination?.exists };
  const blank: FileView = { path: edit.path, change, ...move, hunks: [], added: 0, removed: 0 };
  const sent = resultAsSent(edit, current);
  const result = mergedResult({ edit, first, current, draft }, sent);
  const preview = { edit, first, current, destination, draft, asSent: sent.text };
  if (result.text === undefined) {
    const { outdated, summary } = result;
    const shown = draft?.typed ? typedLinesOf(draft) : { summary, rawEdit: rawEditOf(edit) };
    return { ...preview, outdated, view: { ...blank, ...shown } };
  }

  const before = current.text ?? '';
  const ticked = hunksBetween(before, result.text);
  const unticked = untickedHunks(draft, before).filter((hunk) => !ticked.some((each) => hunksOverlap(hunk, each)));
  const hunks = [...ticked, ...unticked.map((hunk) => ({ ...hunk, unticked: true }))];
  hunks.sort((a, b) => a.oldStart - b.oldStart);
  const count = (type: string): number =>
    hunks.flatMap(({ lines }) => lines).filter((line) => line.type === type).length;

  let summary: string | undefined;
  if (current.unseenChanges)
    summary = 'You have unsaved changes to this file. The agent edits the saved one, shown here.';
  else if (hunks.length === 0) summary = change === 'modify' ? 'The text stays the same.' : 'The file is empty.';
  const conflict = result.conflict === true || removedBy(ticked).some((line) => draft?.contested.includes(line));
  const view = { ...blank, hunks, added: count('added'), removed: count('removed'), summary, conflict };
  return { ...preview, result: preferSent(result.text, sent.text), view };
}

export function destinationOf(edit: Edit): string | undefined {
  return edit.type === 'patch' ? edit.moveTo : undefined;
}

function hasChanged({ first, current }: Pick<PreviewInput, 'first' | 'current'>): boolean {
  return current.text === undefined ? current.fingerprint !== first.fingerprint : current.text !== first.text;
}

/** Whether the call, run as it was sent, would pass over the person's version or destroy a change or a file. */
export function needsPerson(file: FilePreview): boolean {
  const { result, asSent, outdated, view } = file;
  if (result !== asSent || view.overwrites) return true;
  return hasChanged(file) && (outdated !== undefined || view.change === 'delete');
}

/** Whether an edit that was allowed with its files as `then` destroys nothing that has come since. */
export function isSafeSince(then: readonly FilePreview[], now: readonly FilePreview[]): boolean {
  // An amendment holds the whole text as it was then.
  const isAmended = rewritesOf(then) !== undefined;
  return now.every((file, index) => {
    const old = then[index];
    if (!old || file.draft !== old.draft || file.destination?.fingerprint !== old.destination?.fingerprint)
      return false;
    return !hasChanged({ first: old.current, current: file.current }) || !(isAmended || needsPerson(file));
  });
}

function resultAsSent(edit: Edit, file: CurrentFile): Result {
  if (edit.type === 'folder') return { summary: file.exists ? 'It exists already.' : 'A new, empty folder.' };
  if (file.opaque !== undefined) return { summary: `What is there now is ${file.opaque}.` };
  const applied = applyEdit(edit, file.text);
  if ('problem' in applied) return applied.outdated ? { outdated: applied.problem } : { summary: applied.problem };
  const text = applied.after ?? '';
  if (text.length <= MAX_DIFF_BYTES) return { text };
  return { summary: `The new text is too large to compare (${text.length.toLocaleString('en')} characters).` };
}

/** The edit, or the person's version of it, merged with what has changed in the file since. */
function mergedResult(input: PreviewInput, sent: Result): Result {
  const { edit, first, current, draft } = input;
  const changed = hasChanged(input);
  if (edit.type === 'delete' || edit.type === 'folder' || (!draft && !changed)) return sent;

  const { base = first.text ?? '', text = resultAsSent(edit, first).text, typed = false } = draft ?? {};
  // A replacement that fits touches only its own lines. A patch is merged if it can be, since it also fits lines
  // with other indentation, and similar lines further on.
  if (!draft && sent.text !== undefined && (edit.type === 'replace' || (edit.type === 'patch' && text === undefined)))
    return sent;

  const name = basename(edit.path);
  const isRefused = edit.type === 'create' && (edit.refusesToOverwrite === 'changed' || sent.text === undefined);
  if (text === undefined || (changed && (isRefused || current.text === undefined))) {
    return { outdated: `${name} changed while this card waited, and the edit cannot be merged with that change.` };
  }
  const merged = mergeThreeWay(base, text, current.text ?? '');
  // Typed text is the person's own, so it stays, and the card warns of the conflict.
  if (typed || !merged.conflict) return merged;
  return { outdated: `${name} changed while this card waited, in lines that the edit changes too.` };
}

function untickedHunks(draft: FileDraft | undefined, now: string): Hunk[] {
  return draft ? hunksBetween(now, mergeThreeWay(draft.base, now, draft.leftOut).text) : [];
}

/** A text that differs only in its line ends is no reason to change the agent's call. */
export function preferSent(text: string, asSent: string | undefined): string {
  return asSent !== undefined && looksSame(text, asSent) ? asSent : text;
}

export function removedBy(hunks: readonly Hunk[]): string[] {
  return hunks.flatMap(({ lines }) => lines.flatMap(({ type, text }) => (type === 'removed' ? text : [])));
}

/** Keeps typed text in sight when it can no longer be written, since the diff editor then drops it. */
function typedLinesOf({ base, text }: FileDraft): Pick<FileView, 'summary' | 'rawEdit'> {
  const added = diffLines(base, text).flatMap((line) => (line.type === 'added' ? line.text : []));
  const summary = 'Your version from the diff editor cannot be written. Copy what you need of its new lines.';
  return { summary, rawEdit: added.join('\n') };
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

/** Whether every file's new text is known, and can be replaced by another. */
export function canRewrite(files: readonly FilePreview[]): boolean {
  const distinct = new Set(files.map(({ edit }) => edit.path)).size === files.length;
  const plain = ({ current, result, view }: FilePreview): boolean =>
    result !== undefined && current.rewritable && view.change !== 'delete' && view.moveTo === undefined;
  return distinct && files.every(plain);
}

/** The files as Allow would write them. Undefined if the agent's own call does just that. */
export function rewritesOf(files: readonly FilePreview[]): Rewrite[] | undefined {
  if (files.every(({ result, asSent }) => result === asSent)) return undefined;
  return files.flatMap(({ edit, current, result = '', view: { hunks } }) => {
    const isLeftOut = !current.exists && hunks.length > 0 && hunks.every(({ unticked }) => unticked);
    return isLeftOut ? [] : { path: edit.path, before: current.text, after: result };
  });
}
