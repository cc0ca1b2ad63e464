import * as vscode from 'vscode';
import { panelMessage, type PanelMessage } from '../views/messages';
import type { PanelState } from '../views/panel';
import { showPage } from './page';
import { reporting } from './report';
import type { Panel } from './services';

const VIEW = 'countersign.panel';

const EMPTY: PanelState = {
  cards: [],
  pauses: [],
  sessions: [],
  mode: 'ask',
  autoApprove: false,
  agents: [],
  agentWarnings: [],
  policyWarnings: [],
  storageWarnings: [],
  consents: [],
  patterns: [],
  hasTeam: false,
  preview: null,
  undo: {},
  suggestions: [],
  focusCards: false,
  chime: 0,
};

/** The host's side of the panel. It holds the state, so the webview can come and go. */
export class PanelHost implements Panel, vscode.WebviewViewProvider {
  private readonly listeners: ((message: PanelMessage) => unknown)[] = [];
  private state = EMPTY;
  private readonly emitter = new vscode.EventEmitter<PanelState>();
  /** Fires with the whole state, once for a burst of updates. */
  readonly onChange = this.emitter.event;
  private unsent: Partial<PanelState> | undefined;
  private view: vscode.WebviewView | undefined;

  constructor(
    private readonly extension: vscode.ExtensionContext,
    private readonly output: vscode.LogOutputChannel,
  ) {
    // Kept alive while hidden, for a half-typed note and for the sound.
    const options = { webviewOptions: { retainContextWhenHidden: true } };
    extension.subscriptions.push(vscode.window.registerWebviewViewProvider(VIEW, this, options));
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

  update(change: Partial<PanelState>): void {
    this.state = { ...this.state, ...change };
    if (!this.unsent) setImmediate(() => this.send());
    this.unsent = { ...this.unsent, ...change };
  }

  on<T extends PanelMessage['type']>(
    type: T,
    listener: (message: Extract<PanelMessage, { type: T }>) => unknown,
  ): void {
    const isOwn = (message: PanelMessage): message is Extract<PanelMessage, { type: T }> => message.type === type;
    this.listeners.push((message) => isOwn(message) && listener(message));
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    view.onDidDispose(() => {
      if (this.view === view) this.view = undefined;
    });
    view.webview.onDidReceiveMessage((raw: unknown) => this.receive(raw));
    showPage(view.webview, this.extension.extensionUri, 'panel');
  }

  private receive(raw: unknown): void {
    const { data: message, error } = panelMessage.safeParse(raw);
    if (!message) return this.output.error(`The panel sent a message that is not understood: ${error.message}`);
    if (message.type === 'ready') this.update(this.state);
    for (const listener of this.listeners) void reporting(() => listener(message));
  }

  private send(): void {
    void this.view?.webview.postMessage(this.unsent);
    this.unsent = undefined;
    this.emitter.fire(this.state);
  }
}
