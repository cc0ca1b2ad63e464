import * as vscode from 'vscode';
import { count } from '../../common/text';
import { messageOf } from '../../common/errors';
import { warningsOf, effectOf, itemsToAsk, subjectOf, whyNothing } from '../../undo/restore/confirmation';
import { pathOf } from '../../undo/store/name';
import type { UndoItem, UndoPlan, UndoTarget } from '../../undo/restore/plan';
import type { Progress, Restored } from '../../undo/restore/restore';
import type { Editor } from '../editor';
import { escapeLabel } from '../ui';
import { registerPreview, type Preview } from './preview';
import { pickTarget } from './recent';

const MAX_LISTED = 10;

let preview: Preview | undefined;

function displayPath({ store, name }: UndoItem): string {
  return vscode.workspace.asRelativePath(pathOf(store.folder, name));
}

function lines(all: readonly string[]): string[] {
  const more = all.length > MAX_LISTED ? [`and ${all.length - MAX_LISTED} more`] : [];
  return [...all.slice(0, MAX_LISTED).map(escapeLabel), ...more];
}

/** The certain files start ticked, and the uncertain ones do not. */
async function choose(title: string, items: readonly UndoItem[]): Promise<UndoItem[] | undefined> {
  const rowOf = (item: UndoItem): vscode.QuickPickItem & { item?: UndoItem } => ({
    item,
    label: escapeLabel(displayPath(item)),
    description: effectOf(item),
    detail: item.warnings.length ? `$(warning) Uncertain: ${warningsOf(item)}` : undefined,
    picked: !item.warnings.length,
  });
  const uncertain = items.filter(({ warnings }) => warnings.length);
  const rows = [...uncertain, ...items.filter(({ warnings }) => !warnings.length)].map(rowOf);
  const placeHolder = uncertain.length
    ? `${count(uncertain.length, 'file')} may hold other work. Tick what to restore, then press Enter.`
    : 'Press Enter to restore the ticked files.';
  const options = { title, placeHolder, canPickMany: true, ignoreFocusOut: true } as const;
  return (await vscode.window.showQuickPick(rows, options))?.flatMap(({ item }) => item ?? []);
}

async function confirm({ notes }: UndoPlan, chosen: readonly UndoItem[]): Promise<boolean> {
  const uncertain = chosen.filter(({ warnings }) => warnings.length);
  if (!uncertain.length && !notes.length) return true;
  const question = uncertain.length
    ? `Restore ${count(uncertain.length, 'uncertain file')}?`
    : 'Undo cannot take all of this back. Restore the files?';
  const paragraphs = [
    lines(uncertain.map((item) => `${displayPath(item)}: ${warningsOf(item)}`)),
    lines(notes),
    ['What the files hold now is saved first, so this can be undone too.'],
  ];
  const detail = paragraphs.flatMap((each) => (each.length ? each.join('\n') : [])).join('\n\n');
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Restore')) !== undefined;
}

async function report({ id, done, skipped }: Restored, chosen: readonly UndoItem[], editor: Editor): Promise<void> {
  const failed = chosen.flatMap((item) =>
    skipped.has(item) ? `${displayPath(item)}: ${skipped.get(item) ?? ''}` : [],
  );
  const restored = chosen.length - failed.length;
  const actions = done.length ? ['Undo This Undo'] : [];
  const answer = await (failed.length
    ? vscode.window.showWarningMessage(
        `Restored ${restored} of ${count(chosen.length, 'file')}.`,
        { modal: true, detail: lines(failed).join('\n') },
        ...actions,
      )
    : vscode.window.showInformationMessage(`Restored ${count(restored, 'file')}.`, ...actions));
  if (answer) await undo(editor, { id });
}

async function withPercentage<T>(title: string, work: (progress: Progress) => Promise<T>): Promise<T> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, (bar) => {
    let shown = 0;
    return work((share) => {
      const percent = Math.floor(share * 100);
      if (percent > shown) bar.report({ increment: percent - shown, message: `${percent}%` });
      shown = percent;
    });
  });
}

function showError(error: unknown): void {
  void vscode.window.showErrorMessage(escapeLabel(`Undo failed. ${messageOf(error)}`));
}

async function run(editor: Editor, target: UndoTarget): Promise<void> {
  const snapshots = await editor.snapshots();
  const preparing = { location: vscode.ProgressLocation.Window, title: 'Countersign: preparing the undo' };
  const plan = await vscode.window.withProgress(preparing, () => snapshots.plan(target));
  const asked = itemsToAsk(plan);
  if (!asked.length) {
    void vscode.window.showInformationMessage(escapeLabel(whyNothing(plan)));
    return;
  }
  preview ??= registerPreview(editor.extension);
  const restored = await preview('Undo preview', asked, async () => {
    const chosen = await choose(escapeLabel(subjectOf(plan, target)), asked);
    if (!chosen?.length || !(await confirm(plan, chosen))) return undefined;
    const title = `Restoring ${count(chosen.length, 'file')}`;
    return {
      chosen,
      result: await withPercentage(title, (progress) => snapshots.restore(target, plan, chosen, progress)),
    };
  });
  if (restored) report(restored.result, restored.chosen, editor).catch(showError);
}

/** Previews, asks, restores and says how it went. */
export function undo(editor: Editor, target: UndoTarget): Promise<void> {
  return run(editor, target).catch(showError);
}

export async function pickAndUndo(editor: Editor): Promise<void> {
  const target = await pickTarget(await (await editor.snapshots()).list(), editor.policies.preference('snapshots'));
  if (target) await undo(editor, target);
}
