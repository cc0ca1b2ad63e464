import { setTimeout as sleep } from 'node:timers/promises';
import { realPath } from '../../common/paths';
import { looksSame } from '../../edits/diff';
import type { EditGuard } from '../../gate/prepare';
import type { Documents } from '../host';
import { readCurrent } from './current-file';
import type { EditPreview } from './edit-preview';
import { destinationOf, isSafeSince, type FilePreview } from './file-preview';

/** How long an agent gets to write an edit. It may never do so, and VS Code's reports the end before it has. */
const WRITE_MS = 3000;
const POLL_MS = 50;

interface AllowedEdit {
  readonly preview: EditPreview;
  /** As they were when it was allowed, and later as at its last check. */
  files: readonly FilePreview[];
  readonly realPaths: readonly string[];
  /** Until when later edits wait for it, by `performance.now()`. */
  deadline: number;
}

/** Follows each edit from its card to its write. Edits to one file take turns, so that each sees the one before. */
export class AllowedEdits implements EditGuard {
  private readonly edits = new Map<string, AllowedEdit>();

  constructor(
    private readonly documents: Documents,
    private readonly previewOf: (id: string) => EditPreview | undefined,
  ) {}

  async waitForTurn(id: string): Promise<void> {
    for (const [each, { deadline }] of this.edits) if (deadline < performance.now()) this.edits.delete(each);
    const preview = this.previewOf(id);
    // Putting a file back replaces nothing.
    if (!preview?.files || preview.card.fromSandbox) return;
    const realPaths = preview.paths().map(realPath);
    const earlier = [...this.edits.values()].filter((edit) => edit.realPaths.some((path) => realPaths.includes(path)));
    this.edits.set(id, { preview, files: preview.files, realPaths, deadline: Infinity });

    const { inEditor = false } = preview.card.call;
    for (const edit of earlier) {
      while (performance.now() < edit.deadline) {
        if (await this.isWritten(edit, inEditor)) edit.deadline = 0;
        else await sleep(POLL_MS);
      }
    }
  }

  async isStillSafe(id: string): Promise<boolean> {
    const edit = this.edits.get(id);
    if (!edit) return true;
    let isSafe = false;
    try {
      await edit.preview.refresh();
      const { files = [] } = edit.preview;
      isSafe = isSafeSince(edit.files, files);
      edit.files = files;
      return isSafe;
    } finally {
      edit.deadline = isSafe ? performance.now() + WRITE_MS : 0;
    }
  }

  /** `inEditor`: it is enough that the editor's buffers have it. */
  private async isWritten({ files, deadline }: AllowedEdit, inEditor: boolean): Promise<boolean> {
    if (deadline === Infinity) return false;
    for (const { edit, result } of files) {
      const { text = '' } = await readCurrent(destinationOf(edit) ?? edit.path, inEditor, this.documents);
      if (result === undefined || !looksSame(text, result)) return false;
    }
    return true;
  }
}
