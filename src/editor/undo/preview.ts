import * as vscode from 'vscode';
import type { Version } from '../../undo/store/format';
import { pathOf } from '../../undo/store/name';
import type { UndoItem } from '../../undo/restore/plan';
import { MAX_DIFFS, shownText } from '../../undo/restore/shown';
import { unsavedAtRealPath } from '../documents';

const SCHEME = 'countersign-undo';

/** Shows what an undo would change in a diff tab, which closes when `work` ends. */
export type Preview = <T>(title: string, items: readonly UndoItem[], work: () => Promise<T>) => Promise<T>;

export function registerPreview(extension: vscode.ExtensionContext): Preview {
  const texts = new Map<string, () => Promise<string>>();
  extension.subscriptions.push(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ query }) => texts.get(query)?.() ?? '',
    }),
  );

  function sidesOf(item: UndoItem): [vscode.Uri, vscode.Uri | undefined, vscode.Uri | undefined] {
    const file = vscode.Uri.file(pathOf(item.store.folder, item.name));
    const side = (version: Version): vscode.Uri | undefined => {
      const oid = version?.oid;
      if (!oid) return undefined;
      texts.set(oid, () => shownText(item, oid, (bytes) => vscode.workspace.decode(bytes, { uri: file })));
      return file.with({ scheme: SCHEME, query: oid });
    };
    return [file, unsavedAtRealPath(file.fsPath)?.uri ?? side(item.current), side(item.wanted)];
  }

  return async (title, items, work) => {
    const diffs = items.filter(({ current, wanted }) => current?.oid ?? wanted?.oid);
    if (!diffs.length) return work();
    const label = diffs.length > MAX_DIFFS ? `${title}, the first ${MAX_DIFFS} files` : title;
    await vscode.commands.executeCommand('vscode.changes', label, diffs.slice(0, MAX_DIFFS).map(sidesOf));
    try {
      return await work();
    } finally {
      // Closing a tab that shows unsaved text would ask about it, so such a tab stays.
      const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
      await vscode.window.tabGroups.close(tabs.filter((tab) => tab.label.startsWith(label) && !tab.isDirty));
    }
  };
}
