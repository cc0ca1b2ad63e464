import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Estimate, RulePreview } from '../../views/panel';
import { Text, LongText } from '../common/text';
import { count } from '../common/words';
import { onState, send } from './host';
import { Notice } from './notice';

const TYPING_PAUSE_MS = 120;

/** What the host says of these very patterns. Absent until it has replied, so nothing is saved unseen. */
export function usePreview(patterns: readonly string[], card?: string): RulePreview | undefined {
  const [preview, setPreview] = useState<RulePreview>();
  const key = JSON.stringify([card, patterns]);
  useEffect(() => {
    if (patterns.length === 0) return undefined;
    const timer = setTimeout(() => send({ type: 'previewRule', key, patterns: [...patterns], card }), TYPING_PAUSE_MS);
    const stop = onState((change) => {
      if (change.preview?.key === key) setPreview(change.preview);
    });
    return () => {
      clearTimeout(timer);
      stop();
    };
  }, [key]);
  return preview?.key === key ? preview : undefined;
}

export function Replay({ estimate }: { estimate: Estimate }): VNode {
  const { entries, cardsSaved, deniedCount, denied, unsure } = estimate;
  if (entries === 0) return <Notice level="info">No estimate yet: your history is empty.</Notice>;
  return (
    <>
      <Notice level="info">
        An estimate from your last {count(entries, 'action')}: <strong>{count(cardsSaved, 'card')} saved</strong>
        {deniedCount === 0 ? ', and no denied call would run.' : '.'}
        {unsure > 0 && ` ${count(unsure, 'shortened call')} could not be replayed.`}
      </Notice>
      {deniedCount > 0 && (
        <Notice level="warning">
          {count(deniedCount, 'denied call')} would now run{deniedCount > denied.length ? ', such as:' : ':'}
          <ul>
            {denied.map((subject, index) => (
              <li key={index} class="code">
                <LongText value={subject} room={240} />
              </li>
            ))}
          </ul>
        </Notice>
      )}
    </>
  );
}

/** Always in the page, so that a screen reader hears what appears in it. */
export function Preview({ preview }: { preview: RulePreview | undefined }): VNode {
  const { problem, warning, estimate } = preview ?? {};
  return (
    <div class="preview" aria-live="polite">
      {problem && (
        <Notice level="error">
          <Text value={problem} />
        </Notice>
      )}
      {warning && (
        <Notice level="warning">
          <Text value={warning} />
        </Notice>
      )}
      {estimate && !problem && <Replay estimate={estimate} />}
    </div>
  );
}
