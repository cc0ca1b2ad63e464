import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Estimate, PatternPreview } from '../../views/panel';
import { estimateText, SENTENCES } from '../../views/wording';
import { LongText } from '../common/text';
import { onState, send } from './host';
import { Notice, TextNotice } from './notice';

const TYPING_PAUSE_MS = 120;
const REPLAY_TIMEOUT_MS = 4000;

interface Check {
  /** The runtime's preview, once it is for exactly these patterns. */
  readonly preview?: PatternPreview;
  /** The person has been shown what saving would do, and nothing forbids it. */
  readonly savable: boolean;
}

export function usePreview(patterns: readonly string[], card?: string): Check {
  const [latest, setLatest] = useState<PatternPreview>();
  const [overdue, setOverdue] = useState<string>();
  const key = JSON.stringify([card, patterns]);
  useEffect(() => {
    if (patterns.length === 0) return undefined;
    const timer = setTimeout(
      () => send({ type: 'previewPatterns', key, patterns: [...patterns], card }),
      TYPING_PAUSE_MS,
    );
    const patience = setTimeout(() => setOverdue(key), REPLAY_TIMEOUT_MS);
    const stop = onState((change) => {
      if (change.preview?.key === key) setLatest(change.preview);
    });
    return () => {
      clearTimeout(timer);
      clearTimeout(patience);
      stop();
    };
  }, [key]);
  if (latest?.key !== key) return { savable: false };
  return { preview: latest, savable: !latest.problem && (latest.estimate !== undefined || overdue === key) };
}

export function DeniedCalls({ estimate }: { estimate: Estimate }): VNode | null {
  if (estimate.deniedCount === 0) return null;
  return (
    <Notice level="warning">
      {estimateText(estimate).denied}
      <ul>
        {estimate.denied.map((subject, index) => (
          <LongText key={index} as="li" class="code" value={subject} room={240} />
        ))}
      </ul>
    </Notice>
  );
}

export function Replay({ estimate }: { estimate: Estimate }): VNode {
  if (estimate.entries === 0) return <Notice level="info">{SENTENCES.emptyHistory}</Notice>;
  const text = estimateText(estimate);
  return (
    <>
      <Notice level="info">
        {text.start}
        <strong>{text.saved}</strong>
        {text.end}
      </Notice>
      <DeniedCalls estimate={estimate} />
    </>
  );
}

/** Always in the page, so that a screen reader hears what appears in it. */
export function PreviewNotices({ preview, savable }: Check): VNode {
  const { problem, warning, estimate } = preview ?? {};
  return (
    <div class="preview" aria-live="polite">
      <TextNotice level="error" text={problem} />
      <TextNotice level="warning" text={warning} />
      {preview && !problem && !estimate && (
        <Notice level="info">{savable ? 'There is no estimate yet.' : SENTENCES.replaying}</Notice>
      )}
      {estimate && !problem && <Replay estimate={estimate} />}
    </div>
  );
}
