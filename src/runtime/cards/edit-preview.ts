import { unwatchFile, watchFile } from 'node:fs';
import { basename, relative } from 'node:path';
import pLimit from 'p-limit';
import type { Disposable } from '../../common/events';
import { looksSame } from '../../edits/diff';
import { mergeThreeWay } from '../../edits/merge';
import type { Card } from '../../gate/pending-call';
import type { Documents } from '../host';
import { readCurrent, type CurrentFile } from './current-file';
import { withTypedText, withUnticked } from './file-draft';
import { destinationOf, previewFile, type FilePreview } from './file-preview';

/** Polled, because the folder of a new file may not exist yet and may lie outside the workspace. */
const POLL = { interval: 400, persistent: false };

/** The files of one edit card, kept up to date while the card waits. */
export class EditPreview implements Disposable {
  /** Absent until they have been read. */
  files: readonly FilePreview[] | undefined;
  /** When a file last changed under the card. */
  changedAt = 0;
  private readonly inTurn = pLimit(1);
  private readonly bufferListener: Disposable;
  private readonly refreshSoon = (): void => void this.refresh();

  /** `onChange` gets an alert when what was shown is out of date, and none for the first read. */
  constructor(
    readonly card: Card,
    private readonly documents: Documents,
    private readonly onChange: (alert?: string) => void,
  ) {
    for (const path of this.paths()) watchFile(path, POLL, this.refreshSoon);
    this.bufferListener = documents.onChange((path) => {
      if (this.paths().some((own) => relative(own, path) === '')) this.refreshSoon();
    });
    this.refreshSoon();
  }

  /** Reads the files again. Reads take turns, so that an older result never replaces a newer one. */
  refresh(): Promise<void> {
    return this.inTurn(() => this.read());
  }

  /** Takes the unticked hunks, as indexes of a file and of a hunk in it. */
  untick(hunks: readonly (readonly [number, number])[]): void {
    const indexesIn = (file: number): number[] => hunks.flatMap(([each, hunk]) => (each === file ? hunk : []));
    this.files = this.files?.map((file, index) => withUnticked(file, indexesIn(index)));
  }

  /** Takes a change to the diff editor's right side. It is merged in, because that side can lag behind the card. */
  type(index: number, before: string, after: string): void {
    const file = this.files?.[index];
    if (!this.files || file?.result === undefined) return;
    const { text } = mergeThreeWay(before, after, file.result);
    if (looksSame(text, file.result)) return;
    const typed = withTypedText(file, text);
    this.files = this.files.with(index, typed);
    const isAgents = typed.result === typed.asSent;
    this.onChange(
      isAgents ? 'This is the text that the agent proposed.' : 'This shows your changes from the diff editor.',
    );
  }

  dispose(): void {
    for (const path of this.paths()) unwatchFile(path, this.refreshSoon);
    this.bufferListener.dispose();
  }

  paths(): string[] {
    return (this.card.call.edits ?? []).flatMap((edit) => [edit.path, destinationOf(edit) ?? []].flat());
  }

  private async read(): Promise<void> {
    const { edits = [], inEditor = false } = this.card.call;
    const read = (path: string): Promise<CurrentFile> => readCurrent(path, inEditor, this.documents);
    const now = await Promise.all(
      edits.map(async (edit) => {
        const moveTo = destinationOf(edit);
        const moves = moveTo !== undefined && moveTo !== edit.path;
        return { edit, current: await read(edit.path), destination: moves ? await read(moveTo) : undefined };
      }),
    );
    const shown = this.files;
    const [changed] = now.flatMap(({ edit, current, destination }, index) => {
      const before = shown?.[index];
      if (current.fingerprint !== before?.current.fingerprint) return edit.path;
      return destination?.fingerprint === before.destination?.fingerprint ? [] : (destinationOf(edit) ?? []);
    });
    if (shown && changed === undefined) return;
    this.files = now.map((file, index) => previewFile({ first: file.current, ...shown?.[index], ...file }));
    if (!shown || changed === undefined) {
      this.onChange();
      return;
    }
    this.changedAt = Date.now();
    this.onChange(`${basename(changed)} changed while this card waited. Check the diff again.`);
  }
}
