import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../../../common/text';
import type { FileView } from '../../../views/card';
import { Icon } from '../../common/icon';
import { LongText, Text } from '../../common/text';
import { send } from '../host';
import { TextNotice } from '../notice';
import { Diff, type HunkSelection } from './diff';
import { skippedHunks, type DraftProps } from '../../../views/draft';
import { CHANGES, overwriteWarning } from '../../../views/wording';

const OPEN_FILES = 4;
const CONFLICT =
  'Your text from the diff editor and a later change to the file touch the same lines. Allow takes that change back, as shown.';

function File({ file, startsOpen, ticks }: { file: FileView; startsOpen: boolean; ticks?: HunkSelection }): VNode {
  const { path, moveTo, overwrites, change, added, removed, summary, rawEdit, conflict, hunks } = file;
  const [open, setOpen] = useState(startsOpen);
  const head = (
    <>
      <span class="grow">
        <Text value={moveTo === undefined ? path : `${path} → ${moveTo}`} />{' '}
        <span class="muted">{CHANGES[change]}</span>
      </span>
      {added > 0 && <span class="size">+{added.toLocaleString('en')}</span>}
      {removed > 0 && <span class="size">−{removed.toLocaleString('en')}</span>}
    </>
  );
  return (
    <div class="file">
      {hunks.length > 0 || rawEdit ? (
        <button class="file-head plain" aria-expanded={open} onClick={() => setOpen(!open)}>
          <Icon name={open ? 'chevron-down' : 'chevron-right'} />
          {head}
        </button>
      ) : (
        <div class="file-head">
          <Icon name={change === 'folder' ? 'folder' : 'file'} />
          {head}
        </div>
      )}
      <TextNotice level="info" text={summary} />
      {overwrites && <TextNotice level="warning" text={overwriteWarning(file)} />}
      {conflict && <TextNotice level="warning" text={CONFLICT} />}
      {open && rawEdit && <LongText as="div" class="code raw-edit" value={rawEdit} />}
      {open && hunks.length > 0 && <Diff file={file} ticks={ticks} />}
    </div>
  );
}

export function EditBody({ card, draft, onDraft, files }: DraftProps & { files: readonly FileView[] }): VNode {
  const { id, revision } = card;
  const skipped = skippedHunks(card, draft);
  const total = files.reduce((sum, { hunks }) => sum + hunks.length, 0);
  const ticksFor = (file: number): HunkSelection => ({
    unticked: new Set(skipped.filter(([index]) => index === file).map(([, hunk]) => hunk)),
    onTick(hunk, ticked) {
      const others = skipped.filter((index) => index[0] !== file || index[1] !== hunk);
      onDraft({ skip: { revision, hunks: ticked ? others : [...others, [file, hunk]] } });
    },
  });
  const canSkip = ({ change }: FileView): boolean =>
    card.amendable && (total > 1 || skipped.length > 0) && change !== 'delete';

  return (
    <div class="files">
      {files.map((file, index) => (
        <File
          key={index}
          file={file}
          startsOpen={index < OPEN_FILES}
          ticks={canSkip(file) ? ticksFor(index) : undefined}
        />
      ))}
      {total > 0 && (
        <div class="under">
          <span aria-live="polite">
            {skipped.length > 0 && `${total - skipped.length} of ${count(total, 'hunk')} ticked`}
          </span>
          <button
            class="link"
            title={card.amendable ? 'You can change the proposed text there' : undefined}
            onClick={() => send({ type: 'review', id })}
          >
            Open in the diff editor
          </button>
        </div>
      )}
    </div>
  );
}
