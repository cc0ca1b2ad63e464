// What a person is asked about an undo, and what follows from the answer.
import { isFolder, SUBJECT_LENGTH } from '../store/format';
import { parentsOf, pathOf } from '../store/name';
import { shortList } from '../record/omissions';
import { WARNINGS, isFolderItem, type UndoItem, type UndoPlan, type UndoTarget } from './plan';

export function effectOf({ current, wanted, merged, warnings }: UndoItem): string {
  const what = isFolder(wanted ?? current) ? ' the folder' : '';
  if (!wanted) return `remove${what}`;
  if (!current) return `bring${what} back`;
  const mode = (wanted.mode & 0o7777).toString(8);
  if (current.oid === wanted.oid && current.mode !== wanted.mode) return `set the mode back to ${mode}`;
  return merged && !warnings.length ? 'change back, and keep the other changes' : 'change back';
}

export const isCertain = ({ warnings }: UndoItem): boolean => warnings.length === 0;

/** For a plan with no file to ask about. */
export function whyNothing({ entries, notes, running }: UndoPlan): string {
  const asBefore = running.length ? 'It has changed no file so far.' : 'The files are already as they were.';
  const why = entries.length ? asBefore : 'It changed no file, or no snapshot of it is kept here.';
  return ['There is nothing to undo.', why, ...notes].join(' ');
}

export function warningsOf({ warnings }: UndoItem): string {
  return warnings.map((warning) => WARNINGS[warning]).join('; ');
}

export function subjectOf({ entries }: UndoPlan, target: UndoTarget): string {
  const subjects = [...new Map(entries.map(({ id, subject }) => [id, subject])).values()];
  const subject = shortList(subjects);
  if (entries[0]?.kind === 'undo') return subject.replace(/^\w+/, (verb) => (verb === 'Undo' ? 'Redo' : 'Undo'));
  return ('run' in target ? `Undo the run (${subject})` : `Undo ${subject}`).slice(0, SUBJECT_LENGTH);
}

/** A folder is restored or removed along with its files, so the person is asked about it only if it has none. */
function isImplied(items: readonly UndoItem[]): (item: UndoItem) => boolean {
  const filled = new Set(
    items.flatMap(({ store, name }) => parentsOf(name).map((parent) => pathOf(store.folder, parent))),
  );
  return (item) =>
    isFolderItem(item) && !(item.current && item.wanted) && filled.has(pathOf(item.store.folder, item.name));
}

export function itemsToAsk({ items }: UndoPlan): UndoItem[] {
  const implied = isImplied(items);
  return items.filter((item) => !implied(item));
}

export function withFolders(plan: UndoPlan, chosen: readonly UndoItem[]): UndoItem[] {
  return [...chosen, ...plan.items.filter(isImplied(chosen))];
}
