import { basename } from 'node:path';
import * as vscode from 'vscode';
import { withoutBom } from '../../common/text';
import { looksSame } from '../../edits/diff';
import { mergeThreeWay } from '../../edits/merge';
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

interface ReviewFile {
  readonly uri: vscode.Uri;
  /** The saved text. */
  text: string;
  mtime: number;
  /** What its document held when it last changed. */
  shown: string;
  /** The texts that were sent to its document and have not arrived there yet. */
  sent: string[];
}

/** The two sides of a waiting edit, as files in memory. The right one can be changed if the card is amendable. */
export class ReviewFiles implements vscode.FileSystemProvider {
  private readonly emitter = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.emitter.event;
  private readonly open = new Map<string, ReviewFile>();

  constructor(private readonly cards: CardService) {}

  /** Brings a card's files up to date with its previews. */
  show(card: string, files: readonly FilePreview[]): void {
    files.forEach(({ edit, current: { text = '' }, result }, index) => {
      this.set(reviewUri(card, index, 'before', edit.path), withoutBom(text));
      this.set(reviewUri(card, index, 'after', edit.path), withoutBom(result ?? text));
    });
  }

  /** Notes a document's new text. Returns the text before, unless the change came from `show`. */
  changedByPerson(uri: vscode.Uri, text: string): string | undefined {
    const file = this.open.get(uri.query);
    if (!file || looksSame(file.shown, text)) return undefined;
    const { shown, sent } = file;
    const arrived = sent.findIndex((each) => looksSame(each, text));
    file.shown = text;
    file.sent = arrived < 0 ? [] : sent.slice(arrived + 1);
    return arrived < 0 ? shown : undefined;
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

  private set(uri: vscode.Uri, text: string): void {
    const file = this.open.get(uri.query) ?? { uri, text, mtime: Date.now(), shown: text, sent: [] };
    this.open.set(uri.query, file);
    const latest = file.sent.at(-1) ?? file.shown;
    if (looksSame(latest, text)) return;
    const document = vscode.workspace.textDocuments.find((each) => each.uri.query === uri.query);
    // The editor refuses a second edit until the first has arrived, and `show` is called again then.
    if (document?.isDirty && file.sent.length > 0) return;
    if (document) file.sent.push(text);
    else file.shown = text;
    if (document?.isDirty) {
      // The saved text gets the same change, or discarding the person's typing would take it back.
      file.text = mergeThreeWay(latest, text, file.text).text;
      replaceText(document, text);
    } else {
      Object.assign(file, { text, mtime: Date.now() });
      this.emitter.fire([{ type: vscode.FileChangeType.Changed, uri }]);
    }
  }

  private find(uri: vscode.Uri): ReviewFile {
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
