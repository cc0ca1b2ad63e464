import * as vscode from 'vscode';
import { groupBy } from '../../common/collections';
import { count } from '../../common/text';
import { extentOf, type Undoable } from '../../undo/store/undoables';
import type { UndoTarget } from '../../undo/restore/plan';
import { escapeLabel } from '../ui';

const LISTED = 200;
const ICONS = { edit: 'edit', command: 'terminal', undo: 'discard' } as const;

type Row = vscode.QuickPickItem & { readonly target?: UndoTarget };

function rowOf(undoable: Undoable): Row {
  return {
    target: { id: undoable.id },
    label: escapeLabel(undoable.subject),
    iconPath: new vscode.ThemeIcon(ICONS[undoable.kind]),
    description: extentOf(undoable),
  };
}

function rowsOfRun(run: string, all: readonly Undoable[]): Row[] {
  const when = new Date(all[0]?.time ?? 0).toLocaleString(vscode.env.language, {
    weekday: 'short',
    hour: 'numeric',
    minute: '2-digit',
  });
  const heading = {
    label: escapeLabel([all[0]?.agent, when].filter(Boolean).join(', ')),
    kind: vscode.QuickPickItemKind.Separator,
  };
  const files = new Set(all.flatMap((each) => each.files ?? []));
  const whole = {
    target: { run },
    label: 'The whole run',
    iconPath: new vscode.ThemeIcon('run-all'),
    description: `${count(all.length, 'action')}, ${count(files.size, 'file')}`,
  };
  return [heading, ...(all.length > 1 ? [whole] : []), ...all.map(rowOf)];
}

/** Offers the recent runs, actions and undos, newest first. */
export async function pickTarget(undoables: readonly Undoable[], enabled: boolean): Promise<UndoTarget | undefined> {
  if (!undoables.length) {
    const why = enabled ? 'No agent has changed a file here lately.' : 'The setting countersign.snapshots is off.';
    void vscode.window.showInformationMessage(`There is nothing to undo. ${why}`);
    return undefined;
  }
  const byRun = groupBy(undoables, ({ run }) => run);
  const recent = new Set(undoables.slice(0, LISTED).map(({ run }) => run));
  const rows = [...recent].flatMap((run) => rowsOfRun(run, byRun.get(run) ?? []));
  const options = { title: 'Undo an Action', placeHolder: 'Choose one to preview. Nothing changes yet.' };
  return (await vscode.window.showQuickPick(rows, options))?.target;
}
