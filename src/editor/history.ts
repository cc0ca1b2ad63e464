import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { messageOf } from '../common/errors';
import type { LogEntry } from '../history/entry';
import { LogReader } from '../history/reader';
import { resultOf } from '../history/result';
import { search, type Query, type Tallies } from '../history/search';
import { listSegments, logFolder } from '../history/segments';
import { isEdit, subjectOf } from '../policy/action';
import { historyMessage, type HistoryMessage, type HistoryState } from '../views/history';
import type { Editor } from './editor';
import { showPage } from './page';

/** Any window may write to the log, and its folder may come and go, so it is polled, not watched. */
const POLL_MS = 1000;

/** A pause after each partial result, so that reading does not compete with painting the first rows. */
const PAINT_MS = 100;

let shown: vscode.WebviewPanel | undefined;

/** The History tab. */
class HistoryView {
  private readonly folder: string;
  private readonly reader: LogReader<LogEntry[]>;
  private query: Query | undefined;
  private tallies: Tallies = new Map();
  private searching: AbortController | undefined;
  private entries: readonly LogEntry[] = [];
  /** What the log's files were when they were last searched. */
  private searched = '';
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly tab: vscode.WebviewPanel,
    private readonly editor: Editor,
  ) {
    this.folder = logFolder(editor.policies.stateFolder);
    this.reader = new LogReader(
      this.folder,
      (entries) => entries,
      ({ length }) => length,
    );
    tab.webview.onDidReceiveMessage((message: unknown) => {
      const parsed = historyMessage.safeParse(message);
      if (parsed.success) this.handle(parsed.data).catch((error: unknown) => this.fail(error));
    });
    tab.onDidDispose(() => this.stop());
    // The newest entries are read while the page loads.
    this.reader
      .pages()
      .next()
      .catch((error: unknown) => this.fail(error));
  }

  private async handle(message: HistoryMessage): Promise<void> {
    if (message.type !== 'query') return this.editor.panel.send(message);
    this.query = message.query;
    this.tallies = new Map();
    this.searched = '';
    return this.poll(true);
  }

  private stop(): void {
    clearTimeout(this.timer);
    this.searching?.abort();
  }

  /** Partial results are for a new query only. In an update they would make the counts jump. */
  private async poll(isNew: boolean): Promise<void> {
    this.stop();
    const { signal } = (this.searching = new AbortController());
    try {
      if (this.tab.visible) {
        await this.search(isNew, signal);
        await this.findUndoable(signal);
      }
    } catch (error) {
      if (!signal.aborted) this.fail(error);
    }
    if (!signal.aborted) this.timer = setTimeout(() => void this.poll(false), POLL_MS);
  }

  private async search(isNew: boolean, signal: AbortSignal): Promise<void> {
    const files = JSON.stringify(await listSegments(this.folder));
    if (!this.query || files === this.searched) return;
    for await (const { entries, ...found } of search(this.reader, this.query, signal, this.tallies)) {
      signal.throwIfAborted();
      if (!isNew && !found.complete) continue;
      this.entries = entries;
      const rows = entries.map((entry) => ({ ...entry, subject: subjectOf(entry.action), result: resultOf(entry) }));
      this.post({ found: { ...found, rows }, problem: null });
      if (!found.complete) await sleep(PAINT_MS);
    }
    this.searched = files;
  }

  /** Asked each time, because a snapshot ends after its entry is written, and can be undone or pruned elsewhere. */
  private async findUndoable(signal: AbortSignal): Promise<void> {
    const snapshots = await this.editor.snapshots();
    const undoable: string[] = [];
    for (const { id, action, decision } of this.entries) {
      const mayChange = decision === 'allow' && (isEdit(action) || action.kind === 'command');
      if (mayChange && (await snapshots.canUndo(id))) undoable.push(id);
      signal.throwIfAborted();
    }
    this.post({ undoable });
  }

  private fail(error: unknown): void {
    this.post({ problem: messageOf(error) });
  }

  private post(change: HistoryState): void {
    if (shown === this.tab) void this.tab.webview.postMessage(change);
  }
}

export function showHistory(editor: Editor): void {
  if (shown) return shown.reveal();
  const tab = vscode.window.createWebviewPanel('countersign.history', 'Countersign History', vscode.ViewColumn.Active, {
    retainContextWhenHidden: true,
  });
  shown = tab;
  tab.onDidDispose(() => (shown = undefined));
  new HistoryView(tab, editor);
  showPage(tab.webview, editor.extension.extensionUri, 'history');
}
