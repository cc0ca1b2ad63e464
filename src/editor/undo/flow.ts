import * as vscode from 'vscode';
import { count } from '../../common/count';
import { messageOf } from '../../common/errors';
import { isFolder, SUBJECT_LENGTH } from '../../undo/format';
import type { Host } from '../../undo/host';
import { parentsOf, pathOf } from '../../undo/name';
import { some } from '../../undo/notes';
import { DOUBTS, isFolderItem, planUndo, type Item, type Plan, type Target } from '../../undo/plan';
import { restore, type Restored } from '../../undo/restore';
import { plain } from './plain';
import type { Preview } from './preview';

const LISTED = 10;

interface Around {
  refresh(): Promise<unknown>;
  undo(target: Target): Promise<void>;
}

function shown({ store, name }: Item): string {
  return vscode.workspace.asRelativePath(pathOf(store.folder, name));
}

function effectOf({ current, wanted }: Item): string {
  const what = isFolder(wanted ?? current) ? ' the folder' : '';
  if (!wanted) return `remove${what}`;
  if (!current) return `bring${what} back`;
  const mode = (wanted.mode & 0o7777).toString(8);
  return current.oid === wanted.oid ? `set the mode back to ${mode}` : 'change back';
}

function doubtsOf({ doubts }: Item): string {
  return doubts.map((doubt) => DOUBTS[doubt]).join('; ');
}

function lines(all: readonly string[]): string[] {
  const more = all.length > LISTED ? [`and ${all.length - LISTED} more`] : [];
  return [...all.slice(0, LISTED).map(plain), ...more];
}

function subjectOf({ entries }: Plan, target: Target): string {
  const subjects = [...new Map(entries.map(({ id, subject }) => [id, subject])).values()];
  const subject = some(subjects);
  if (entries[0]?.kind === 'undo') return subject.replace(/^\w+/, (verb) => (verb === 'Undo' ? 'Redo' : 'Undo'));
  return ('run' in target ? `Undo the run (${subject})` : `Undo ${subject}`).slice(0, SUBJECT_LENGTH);
}

/** The certain files start ticked, and the uncertain ones do not. */
async function choose(title: string, items: readonly Item[]): Promise<Item[] | undefined> {
  const rowOf = (item: Item): vscode.QuickPickItem & { item?: Item } => ({
    item,
    label: plain(shown(item)),
    description: effectOf(item),
    detail: item.doubts.length ? `$(warning) Uncertain: ${doubtsOf(item)}` : undefined,
    picked: !item.doubts.length,
  });
  const uncertain = items.filter(({ doubts }) => doubts.length);
  const rows = [...uncertain, ...items.filter(({ doubts }) => !doubts.length)].map(rowOf);
  const placeHolder = uncertain.length
    ? `${count(uncertain.length, 'file')} may hold other work. Tick what to restore, then press Enter.`
    : 'Press Enter to restore the ticked files.';
  const options = { title, placeHolder, canPickMany: true, ignoreFocusOut: true } as const;
  return (await vscode.window.showQuickPick(rows, options))?.flatMap(({ item }) => item ?? []);
}

async function confirm({ notes }: Plan, chosen: readonly Item[]): Promise<boolean> {
  const uncertain = chosen.filter(({ doubts }) => doubts.length);
  if (!uncertain.length && !notes.length) return true;
  const question = uncertain.length
    ? `Restore ${count(uncertain.length, 'uncertain file')}?`
    : 'Undo cannot take all of this back. Restore the files?';
  const paragraphs = [
    lines(uncertain.map((item) => `${shown(item)}: ${doubtsOf(item)}`)),
    lines(notes),
    ['What the files hold now is saved first, so this can be undone too.'],
  ];
  const detail = paragraphs.flatMap((each) => (each.length ? each.join('\n') : [])).join('\n\n');
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Restore')) !== undefined;
}

/** A folder comes back with its files, and goes only once it is empty, so it is asked about only when it stands alone. */
function isImplied(items: readonly Item[]): (item: Item) => boolean {
  const filled = new Set(
    items.flatMap(({ store, name }) => parentsOf(name).map((parent) => pathOf(store.folder, parent))),
  );
  return (item) =>
    isFolderItem(item) && !(item.current && item.wanted) && filled.has(pathOf(item.store.folder, item.name));
}

function withFolders(plan: Plan, chosen: readonly Item[]): Item[] {
  return [...chosen, ...plan.items.filter(isImplied(chosen))];
}

async function report({ id, done, skipped }: Restored, chosen: readonly Item[], around: Around): Promise<void> {
  const failed = chosen.flatMap((item) => (skipped.has(item) ? `${shown(item)}: ${skipped.get(item) ?? ''}` : []));
  const restored = chosen.length - failed.length;
  const actions = done.length ? ['Undo This Undo'] : [];
  const answer = await (failed.length
    ? vscode.window.showWarningMessage(
        `Restored ${restored} of ${count(chosen.length, 'file')}.`,
        { modal: true, detail: lines(failed).join('\n') },
        ...actions,
      )
    : vscode.window.showInformationMessage(`Restored ${count(restored, 'file')}.`, ...actions));
  if (answer) await around.undo({ id });
}

function showError(error: unknown): void {
  void vscode.window.showErrorMessage(plain(`Undo failed. ${messageOf(error)}`));
}

async function run(host: Host, preview: Preview, target: Target, around: Around): Promise<void> {
  const plan = await planUndo(host, target);
  const implied = isImplied(plan.items);
  const asked = plan.items.filter((item) => !implied(item));
  if (!asked.length) {
    const why = plan.entries.length ? 'The files are already as they were.' : 'No snapshot of it is kept here.';
    void vscode.window.showInformationMessage(plain(['There is nothing to undo.', why, ...plan.notes].join(' ')));
    return;
  }
  const subject = subjectOf(plan, target);
  const restored = await preview('Undo preview', asked, async () => {
    const chosen = await choose(plain(subject), asked);
    if (!chosen?.length || !(await confirm(plan, chosen))) return undefined;
    return { chosen, result: await restore(host, plan, withFolders(plan, chosen), subject) };
  });
  if (restored) report(restored.result, restored.chosen, around).catch(showError);
}

/** Previews, asks, restores and says how it went. */
export async function undoTarget(host: Host, preview: Preview, target: Target, around: Around): Promise<void> {
  await run(host, preview, target, around).catch(showError);
  await around.refresh();
}
