import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { RESULTS } from '../../../common/results';
import type { DecisionView, UndoView } from '../../../views/panel';
import { ago } from '../../../common/ago';
import { Icon, KIND_ICONS, SANDBOX_ICON } from '../../common/icon';
import { Reasons } from '../../common/reasons';
import { LongText, Text } from '../../common/text';
import { markHidden } from '../../../common/hidden-characters';
import { GuardedButton } from '../guarded-button';
import { openSetting, send } from '../host';
import { Notice } from '../notice';

const ROW_LENGTH = 200;

export function DecisionRow({ decision, undo, now }: { decision: DecisionView; undo?: UndoView; now: number }): VNode {
  const { id, kind, subject, result, amended, sandboxed, reasons, time } = decision;
  const { word, sentence, tone } = RESULTS[result];
  const [open, setOpen] = useState(false);
  const boxed = kind === 'command' || subject.length > ROW_LENGTH;
  return (
    <li class="decision">
      <div class="row">
        <button class="item plain grow" aria-expanded={open} title={markHidden(subject)} onClick={() => setOpen(!open)}>
          <Icon name={KIND_ICONS[kind]} tone={tone} />
          <Text class={open && !boxed ? 'subject' : 'subject clip'} value={subject.slice(0, ROW_LENGTH)} />
          {undo?.status === 'undone' && <span class="tag">undone</span>}
          {sandboxed && <Icon name={SANDBOX_ICON} label="Ran in the sandbox" />}
          <span class={tone === 'deny' ? 'result' : 'result muted'}>{word}</span>
        </button>
        {undo?.status === 'ready' && (
          <GuardedButton
            class="tool"
            label={`Undo ${markHidden(subject)}`}
            title="Undo…"
            onPress={() => send({ type: 'undo', id })}
          >
            <Icon name="discard" />
          </GuardedButton>
        )}
      </div>
      {undo?.status === 'failed' && (
        <Notice level="warning">
          No Undo: <Text value={undo.message ?? 'the snapshot failed.'} />
        </Notice>
      )}
      {open && (
        <div class="details stack">
          {boxed && <LongText as="div" class="code box" value={subject} room={800} />}
          <p>
            {sentence} {ago(time, now)}
            {amended && ', with your changes'}.{sandboxed && ' It ran in the sandbox.'}
          </p>
          <Reasons reasons={reasons} onSetting={openSetting} />
        </div>
      )}
    </li>
  );
}
