import type { RefObject, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { count } from '../../../common/text';
import { Icon } from '../../common/icon';
import { focusFirstCard } from '../focus';

/** Leads back to the cards when the person has scrolled past them, since a card never scrolls the page by itself. */
export function Reminder({ cards, place }: { cards: number; place: RefObject<HTMLElement | null> }): VNode | null {
  const [passed, setPassed] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) =>
      setPassed((entries.at(-1)?.boundingClientRect.bottom ?? 1) <= 0),
    );
    if (place.current) observer.observe(place.current);
    return () => observer.disconnect();
  }, []);
  if (!passed || cards === 0) return null;
  return (
    <button class="reminder primary row" onClick={focusFirstCard}>
      <Icon name="arrow-up" />
      {count(cards, 'card')} waiting
    </button>
  );
}
