import * as vscode from 'vscode';
import { panelMessage } from '../views/messages';
import type { Editor } from './editor';
import { showPage } from './page';
import { showingErrors } from './ui';

const VIEW = 'countersign.panel';

/** Connects the panel's webview to the runtime, which holds the state. So the webview can come and go. */
export class PanelView implements vscode.WebviewViewProvider {
  private view: vscode.WebviewView | undefined;
  private readonly visibility = new vscode.EventEmitter<void>();
  readonly onVisibilityChange = this.visibility.event;

  constructor(private readonly editor: Editor) {
    // Kept alive while hidden, for a half-typed note and for the sound.
    const options = { webviewOptions: { retainContextWhenHidden: true } };
    editor.extension.subscriptions.push(
      vscode.window.registerWebviewViewProvider(VIEW, this, options),
      editor.panel.onChange((changes) => this.view?.webview.postMessage(changes)),
    );
  }

  get visible(): boolean {
    return this.view?.visible ?? false;
  }

  get loaded(): boolean {
    return this.view !== undefined;
  }

  async show({ preserveFocus }: { preserveFocus: boolean }): Promise<void> {
    await vscode.commands.executeCommand(`${VIEW}.focus`, { preserveFocus });
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const { extension, host, panel } = this.editor;
    this.view = view;
    view.onDidDispose(() => {
      if (this.view === view) this.view = undefined;
    });
    view.onDidChangeVisibility(() => this.visibility.fire());
    this.visibility.fire();
    view.webview.onDidReceiveMessage((raw: unknown) => {
      const { data: message, error } = panelMessage.safeParse(raw);
      if (message) void showingErrors(() => panel.send(message));
      else host.output.error(`The panel sent a message that is not understood: ${error.message}`);
    });
    showPage(view.webview, extension.extensionUri, 'panel');
  }
}
