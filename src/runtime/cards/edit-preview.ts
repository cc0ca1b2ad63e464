import { unwatchFile, watchFile } from 'node:fs';
import { basename, relative } from 'node:path';
import pLimit from 'p-limit';
import type { Disposable } from '../../common/events';
import { looksSame } from '../../edits/diff';
import { mergeThreeWay } from '../../edits/revise';
import type { Card } from '../../gate/pending-call';
import type { Documents } from '../host';
import { readCurrent, type CurrentFile } from './current-file';
import { previewFile, type FilePreview } from './file-preview';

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
    private readonly card: Card,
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

  /** Takes the text of the diff editor's right side. */
  setDraft(index: number, text: string): void {
    const file = this.files?.[index];
    if (!this.files || file?.proposed === undefined) return;
    if (looksSame(text, file.draft ?? file.proposed)) return;
    const draft = looksSame(text, file.proposed) ? undefined : text;
    this.files = this.files.with(index, previewFile(file.edit, file.current, draft));
    this.onChange(
      draft === undefined
        ? 'This is the text that the agent proposed.'
        : 'This shows your changes from the diff editor.',
    );
  }

  dispose(): void {
    for (const path of this.paths()) unwatchFile(path, this.refreshSoon);
    this.bufferListener.dispose();
  }

  private paths(): string[] {
    return (this.card.call.edits ?? []).map(({ path }) => path);
  }

  private async read(): Promise<void> {
    const { edits = [], inEditor = false } = this.card.call;
    const now = await Promise.all(
      edits.map(async (edit) => ({ edit, current: await readCurrent(edit.path, inEditor, this.documents) })),
    );
    const shown = this.files;
    const changed = now.find(({ current }, index) => current.fingerprint !== shown?.[index]?.current.fingerprint);
    if (shown && !changed) return;
    const drafts = now.map(({ current }, index) => draftFor(current, shown?.[index]));
    this.files = now.map(({ edit, current }, index) => previewFile(edit, current, drafts[index]?.text));
    if (!shown || !changed) {
      this.onChange();
      return;
    }
    this.changedAt = Date.now();
    const shows = drafts.some((draft) => draft?.conflicts)
      ? 'Your text from the diff editor changes the same lines, and would take that change back.'
      : 'This is the edit against the file as it is now.';
    this.onChange(`${basename(changed.edit.path)} changed while this card waited. ${shows}`);
  }
}

/** Merges the person's text with later changes to the file. It is the whole file, so it would otherwise revert them. */
function draftFor(now: CurrentFile, shown: FilePreview | undefined): { text: string; conflicts: boolean } | undefined {
  if (shown?.draft === undefined) return undefined;
  const { draft, current } = shown;
  const text = now.text === current.text ? draft : mergeThreeWay(current.text ?? '', draft, now.text ?? '');
  return { text: text ?? draft, conflicts: text === undefined };
}
