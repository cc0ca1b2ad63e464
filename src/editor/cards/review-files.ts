import { basename } from 'node:path';
import * as vscode from 'vscode';
import { withoutBom } from '../../common/text';
import { looksSame } from '../../edits/diff';
import type { FilePreview } from '../../runtime/cards/file-preview';
import type { CardService } from '../../runtime/cards/service';

export const SCHEME = 'countersign-review';

type Side = 'before' | 'after';

export function reviewUri(card: string, index: number, side: Side, path: string): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: `/${basename(path)}`, query: `${card}/${index}/${side}` });
}

export function parseReviewUri(uri: vscode.Uri): { card: string; index: number; side: string } {
  const [card = '', index, side = ''] = uri.query.split('/');
  return { card, index: Number(index), side };
}

/** The two sides of a waiting edit, as files in memory. The right one can be changed if the card is amendable. */
export class ReviewFiles implements vscode.FileSystemProvider {
  private readonly emitter = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.emitter.event;
  private readonly open = new Map<string, { uri: vscode.Uri; text: string; mtime: number }>();

  constructor(private readonly cards: CardService) {}

  /** Brings a card's files up to date with its previews. */
  show(card: string, files: readonly FilePreview[]): void {
    files.forEach(({ edit, current, proposed, draft }, index) => {
      this.set(reviewUri(card, index, 'before', edit.path), current.text ?? '');
      const after = reviewUri(card, index, 'after', edit.path);
      const text = withoutBom(draft ?? proposed ?? '');
      const typed = vscode.workspace.textDocuments.find(({ uri, isDirty }) => isDirty && uri.query === after.query);
      if (!typed) this.set(after, text);
      else if (!looksSame(typed.getText(), text)) replaceText(typed, text);
    });
  }

  forget(card: string): void {
    for (const [key, { uri }] of this.open) if (parseReviewUri(uri).card === card) this.open.delete(key);
  }

  savedText(uri: vscode.Uri): string | undefined {
    return this.open.get(uri.query)?.text;
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    const { text, mtime } = this.find(uri);
    const { card, side } = parseReviewUri(uri);
    // A file whose card has ended stays writable, so that it can be saved and closed without a question.
    const writable = side === 'after' && this.cards.views.find(({ id }) => id === card)?.amendable !== false;
    const permissions = writable ? undefined : vscode.FilePermission.Readonly;
    return { type: vscode.FileType.File, ctime: 0, mtime, size: text.length, permissions };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return vscode.workspace.encode(this.find(uri).text, { uri });
  }

  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    Object.assign(this.find(uri), { text: await vscode.workspace.decode(content, { uri }), mtime: Date.now() });
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  readDirectory(): never[] {
    return [];
  }

  readonly createDirectory = refuse;
  readonly delete = refuse;
  readonly rename = refuse;

  private set(uri: vscode.Uri, withBom: string): void {
    const text = withoutBom(withBom);
    if (this.savedText(uri) === text) return;
    this.open.set(uri.query, { uri, text, mtime: Date.now() });
    this.emitter.fire([{ type: vscode.FileChangeType.Changed, uri }]);
  }

  private find(uri: vscode.Uri): { text: string; mtime: number } {
    const file = this.open.get(uri.query);
    if (!file) throw vscode.FileSystemError.FileNotFound(uri);
    return file;
  }
}

/** The editor does not read a file again while it has unsaved changes. */
function replaceText(document: vscode.TextDocument, text: string): void {
  const edit = new vscode.WorkspaceEdit();
  edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), text);
  void vscode.workspace.applyEdit(edit);
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
