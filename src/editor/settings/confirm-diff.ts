import * as vscode from 'vscode';

/** The manifest shows `countersign.applyPolicy` in the title bar of a document with this scheme. */
const SCHEME = 'countersign-proposal';

let count = 0;
let waiting: ((apply: boolean) => void) | undefined;

export function applyShown(): void {
  waiting?.(true);
}

/** The editor hides the question after a few seconds, which is less than a diff takes to read. */
function showApplyButton(question: string): vscode.StatusBarItem {
  const item = vscode.window.createStatusBarItem('countersign.applyPolicy', vscode.StatusBarAlignment.Left);
  item.name = 'Countersign: Proposed Policy';
  item.text = '$(check) Apply the proposed policy';
  item.tooltip = question;
  item.command = 'countersign.applyPolicy';
  item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
  item.show();
  return item;
}

/** Shows a change in the diff editor, and resolves to whether the person applies it. Closing it is a no. */
export async function confirmDiff(diff: Record<'title' | 'before' | 'after' | 'question', string>): Promise<boolean> {
  waiting?.(false);
  // The editor keeps a document's text by its address.
  const address = (side: string): vscode.Uri =>
    vscode.Uri.from({ scheme: SCHEME, path: `/${count}/${side}/policy.jsonc` });
  count++;
  const [before, after] = [address('before'), address('after')];
  const isOurs = ({ input }: vscode.Tab): boolean =>
    input instanceof vscode.TabInputTextDiff && input.modified.toString() === after.toString();
  const { tabGroups } = vscode.window;
  const disposables: { dispose(): void }[] = [
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ path }) => (path === before.path ? diff.before : diff.after),
    }),
  ];
  try {
    await vscode.commands.executeCommand('vscode.diff', before, after, diff.title, { preview: false });
    return await new Promise<boolean>((resolve) => {
      waiting = resolve;
      disposables.push(tabGroups.onDidChangeTabs(({ closed }) => closed.some(isOurs) && resolve(false)));
      disposables.push(showApplyButton(diff.question));
      void vscode.window.showInformationMessage(diff.question, 'Apply', 'Cancel').then((choice) => {
        if (choice) resolve(choice === 'Apply');
      });
    });
  } finally {
    vscode.Disposable.from(...disposables).dispose();
    await tabGroups.close(tabGroups.all.flatMap((group) => group.tabs).filter(isOurs));
  }
}
