import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { count } from '../../common/text';
import type { PanelState } from '../../views/panel';
import { markHidden } from '../../common/hidden-characters';
import { focusFirstCard } from './focus';

/** What to say of each card, by a key that lasts as long as it waits. */
function sentences({ cards, pauses, consents }: PanelState): Map<string, string> {
  const said = new Map<string, string>();
  for (const { id, who, title, body } of cards)
    said.set(id, `${who} asks: ${title}${body.type === 'command' ? `: ${body.command}` : ''}`);
  for (const { session, who } of pauses) said.set(`pause ${session}`, `${who} is paused at its step limit`);
  for (const { source } of consents)
    said.set(`consent ${source}`, `The settings of ${source} would loosen your policy`);
  return said;
}

/** Tells a screen reader of new cards, and moves the focus to them if `focusCards` asks for that. */
export function CardAnnouncer({ state }: { state: PanelState }): VNode {
  const known = useRef(new Set<string>());
  const [news, setNews] = useState<{ key: string; text: string }>();
  const waiting = sentences(state);

  useEffect(() => {
    const fresh = [...waiting].find(([key]) => !known.current.has(key));
    known.current = new Set(waiting.keys());
    if (fresh) setNews({ key: fresh[0], text: `${markHidden(fresh[1])}. ${count(waiting.size, 'card')} waiting.` });
    const busy = document.hasFocus() && document.activeElement?.closest('.card, textarea');
    if (state.focusCards && !busy && (fresh ?? document.hasFocus())) focusFirstCard();
  }, [JSON.stringify([...waiting.keys()])]);

  return (
    <div class="only-read" role="status">
      {news && waiting.has(news.key) && <p key={news.key}>{news.text}</p>}
    </div>
  );
}
