import type { RefObject, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { count } from '../../../common/text';
import type { CardView } from '../../../views/card';
import type { PanelState } from '../../../views/panel';
import { Icon } from '../../common/icon';
import { ActionCard } from '../cards/action';
import { ConsentCard } from '../cards/consent';
import { amendmentOf, noteOf, type Draft } from '../../../views/draft';
import { emptyText } from '../../../views/wording';
import { PauseCard } from '../cards/pause';
import { GuardedButton } from '../guarded-button';
import { send, usePersistentState } from '../host';
import { Reminder } from './reminder';

const PAGE = 20;
const SLIVER_PX = 60;

function BatchAnswers({ cards, apart }: { cards: readonly CardView[]; apart: number }): VNode {
  const shown = cards.map(({ id, revision }) => ({ id, revision }));
  const meaning = JSON.stringify(shown);
  return (
    <div class="together" role="group" aria-label="Answer together">
      <div class="pair">
        <GuardedButton meaning={meaning} onPress={() => send({ type: 'answerAll', cards: shown, decision: 'allow' })}>
          Allow {cards.length} together
        </GuardedButton>
        <GuardedButton meaning={meaning} onPress={() => send({ type: 'answerAll', cards: shown, decision: 'deny' })}>
          Deny {cards.length} together
        </GuardedButton>
      </div>
      {apart > 0 && <p class="muted">Leaves out {count(apart, 'card')} marked “answer alone”.</p>}
    </div>
  );
}

function countWaiting({ cards, pauses, consents }: PanelState): number {
  return cards.length + pauses.length + consents.length;
}

export function invitesToConnect(state: PanelState): boolean {
  return countWaiting(state) === 0 && state.agents.every(({ status }) => status === 'disconnected');
}

const EMPTY_ICONS = { connected: 'check-all', broken: 'warning', disconnected: 'plug' };

function Empty({ state }: { state: PanelState }): VNode {
  const { status, title, text } = emptyText(state);
  return (
    <div class="empty stack">
      <Icon name={EMPTY_ICONS[status]} />
      <strong>{title}</strong>
      <p class="muted">{text}</p>
      {status === 'disconnected' && (
        <button class="primary" onClick={() => send({ type: 'connect' })}>
          Connect Agents
        </button>
      )}
    </div>
  );
}

/** Tells the runtime whether the first card is in view, because the keys answer no card that is not. */
function useOnScreen(place: RefObject<HTMLElement | null>, id: string | undefined): void {
  useEffect(() => {
    const card = place.current?.querySelector('.card.first');
    const report = (seen: boolean): void => send({ type: 'onScreen', id: seen ? id : undefined });
    // The margins keep a sliver at either edge from counting.
    const observer = new IntersectionObserver((entries) => report(entries.at(-1)?.isIntersecting ?? false), {
      root: document,
      rootMargin: `-${SLIVER_PX}px 0px`,
    });
    if (card) observer.observe(card);
    return () => observer.disconnect();
  }, [id]);
}

export function Waiting({ state }: { state: PanelState }): VNode {
  const { cards, pauses, consents, hasTeam, estimates } = state;
  const waiting = countWaiting(state);
  const [room, setRoom] = useState(PAGE);
  const shown = cards.slice(0, room);
  const place = useRef<HTMLElement>(null);
  useOnScreen(place, cards[0]?.id);
  const [drafts, setDrafts] = usePersistentState<Record<string, Draft | undefined>>('drafts', {});
  const draftOf = ({ id }: CardView): Draft => drafts[id] ?? {};
  // Written afresh from the waiting cards, so the drafts of answered ones do not pile up.
  const change = (changed: CardView, draft: Draft): void =>
    setDrafts(Object.fromEntries(cards.map((card) => [card.id, { ...draftOf(card), ...(card === changed && draft) }])));
  // Answering together carries no note and no amendment, so it skips a card that has one.
  const batch = shown.filter((card) => card.batchable && !amendmentOf(card, draftOf(card)) && !noteOf(draftOf(card)));
  const together = new Set(batch.length > 1 ? batch : []);

  return (
    <section ref={place} class="stack" aria-label="Waiting">
      <h2 class="only-read">Waiting</h2>
      {shown.map((card, index) => (
        <ActionCard
          key={card.id}
          card={card}
          first={index === 0}
          alone={together.size > 0 && !together.has(card)}
          hasTeam={hasTeam}
          estimates={estimates}
          draft={draftOf(card)}
          onDraft={(draft) => change(card, draft)}
        />
      ))}
      {together.size > 0 && <BatchAnswers cards={batch} apart={shown.length - batch.length} />}
      {cards.length > room && (
        <button class="link more" onClick={() => setRoom(room + PAGE)}>
          Show more cards ({cards.length - room} behind these)
        </button>
      )}
      {pauses.map((pause) => (
        <PauseCard key={`pause ${pause.session}`} pause={pause} />
      ))}
      {consents.map((consent) => (
        <ConsentCard key={`consent ${consent.source}`} consent={consent} />
      ))}
      {waiting === 0 && <Empty state={state} />}
      <Reminder cards={waiting} place={place} />
    </section>
  );
}
