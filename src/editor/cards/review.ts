import * as vscode from 'vscode';
import type { CardView } from '../../views/card';
import type { Editor } from '../editor';
import { command, escapeLinks, setContext } from '../ui';
import { parseReviewUri, ReviewFiles, reviewUri, SCHEME } from './review-files';

/** Opens a waiting edit in VS Code's diff editor, with Allow and Deny in its title bar. Gives the card in the active tab. */
export function registerReview({ extension, panel, gate, cards }: Editor): () => CardView | undefined {
  const files = new ReviewFiles(cards);
  /** The cards under review, with their tabs' titles: the stable API says nothing else of a tab with several diffs. */
  const titles = new Map<string, string>();

  const cardOf = (tab: vscode.Tab | undefined): string | undefined => {
    if (tab?.input instanceof vscode.TabInputTextDiff) {
      return tab.input.modified.scheme === SCHEME ? parseReviewUri(tab.input.modified).card : undefined;
    }
    return [...titles].find(([, title]) => tab?.label.startsWith(title))?.[0];
  };
  const reviewed = (): CardView | undefined => {
    const id = cardOf(vscode.window.tabGroups.activeTabGroup.activeTab);
    return cards.views.find((view) => view.id === id);
  };
  const showButtons = (): void => setContext('reviewing', reviewed() !== undefined);

  const open = async (id: string | undefined): Promise<void> => {
    const view = cards.views.find((each) => each.id === id);
    const previews = view && cards.previews(view.id)?.files;
    if (!view || !previews) throw new Error('No edit is waiting.');
    files.show(view.id, previews);
    const pairs = previews.flatMap(({ edit, result }, index) =>
      result === undefined
        ? []
        : [
            [
              vscode.Uri.file(edit.path),
              reviewUri(view.id, index, 'before', edit.path),
              reviewUri(view.id, index, 'after', edit.path),
            ],
          ],
    );
    const [[, before, after] = []] = pairs;
    if (!before) throw new Error('This edit has no exact text to compare. Its card says why.');
    if (pairs.length < previews.length) {
      void vscode.window.showWarningMessage(
        'Some files of this edit cannot be compared, and are only on its card. Allow covers them too.',
      );
    }
    const title = `${view.title} (proposed ${view.id.slice(0, 4)})`;
    titles.set(view.id, title);
    if (pairs.length > 1) await vscode.commands.executeCommand('vscode.changes', title, pairs);
    else
      await vscode.commands.executeCommand('vscode.diff', before, after, `${view.title} (proposed)`, {
        preview: false,
      });
    showButtons();
  };

  const close = async (id: string): Promise<void> => {
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs).filter((tab) => cardOf(tab) === id);
    titles.delete(id);
    const own = vscode.workspace.textDocuments.filter(
      ({ uri }) => uri.scheme === SCHEME && parseReviewUri(uri).card === id,
    );
    // Saved into memory, or closing would ask what to do with the changes.
    for (const document of own) if (document.isDirty) await document.save();
    await vscode.window.tabGroups.close(tabs, true);
    files.forget(id);
  };

  const showFiles = (): void => {
    for (const id of [...titles.keys()]) {
      const previews = cards.previews(id)?.files;
      if (previews) files.show(id, previews);
      else void close(id);
    }
  };
  /** A document that is closed goes back to its saved text. */
  const takeChange = (uri: vscode.Uri, text: string | undefined): void => {
    if (uri.scheme !== SCHEME || text === undefined) return;
    const { card, index, side } = parseReviewUri(uri);
    const before = files.changedByPerson(uri, text);
    if (side === 'after' && before !== undefined) cards.previews(card)?.type(index, before, text);
    showFiles();
  };

  panel.on('review', ({ id }) => open(id));
  command(extension, 'review', () => open(cards.views.find(({ body }) => body.type === 'edit')?.id));
  command(extension, 'allowReviewed', async () => {
    const id = reviewed()?.id ?? '';
    if (await cards.allowLatest(id)) return;
    const alert = gate.card(id)?.alert;
    if (alert !== undefined) void vscode.window.showWarningMessage(escapeLinks(`Not allowed yet. ${alert}`));
  });
  command(extension, 'denyReviewed', () => {
    const card = gate.card(reviewed()?.id ?? '');
    if (card) cards.deny(card);
  });

  extension.subscriptions.push(
    vscode.workspace.registerFileSystemProvider(SCHEME, files, { isCaseSensitive: true }),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document.uri.scheme === SCHEME) takeChange(document.uri, document.getText());
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => takeChange(uri, files.savedText(uri))),
    vscode.window.tabGroups.onDidChangeTabs(showButtons),
    vscode.window.tabGroups.onDidChangeTabGroups(showButtons),
    cards.onChange(showFiles),
  );
  // A reload restores the tabs of cards that are gone.
  const stale = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter((tab) => cardOf(tab) && !tab.isDirty);
  if (stale.length > 0) void vscode.window.tabGroups.close(stale, true);
  return reviewed;
}
