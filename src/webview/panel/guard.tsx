import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

// A click is aimed at what was on the screen a moment earlier. So a button that answers or removes something ignores
// clicks and keys for that moment after it appears, moves, or changes its meaning.
const SETTLE_MS = 500;
const SLACK_PX = 4;

interface Watch {
  /** Where it was last seen in the viewport. */
  place?: DOMRect;
  timer?: number;
  /** The mouse button or key that is down was pressed before the button last settled. */
  spoilt?: boolean;
}

const watched = new Map<HTMLElement, Watch>();

// The attribute is set here and not by rendering, so that no click can come between a move and its guard.
function unsettle(button: HTMLElement, watch: Watch): void {
  button.setAttribute('aria-disabled', 'true');
  watch.spoilt = watch.spoilt === undefined ? undefined : true;
  clearTimeout(watch.timer);
  watch.timer = window.setTimeout(() => button.removeAttribute('aria-disabled'), SETTLE_MS);
}

/** Notes where each button is now, and returns those that have moved. */
export function measure(): [HTMLElement, Watch][] {
  return [...watched].filter(([button, watch]) => {
    const before = watch.place;
    const now = (watch.place = button.getBoundingClientRect());
    return before && Math.abs(now.top - before.top) + Math.abs(now.left - before.left) > SLACK_PX;
  });
}

export function guardMoved(): void {
  for (const [button, watch] of measure()) unsettle(button, watch);
}

/** Scrolling and resizing are the person's own doing. Any other move follows a change to the page. */
export function watchForMoves(root: HTMLElement): void {
  new MutationObserver(guardMoved).observe(root, { subtree: true, childList: true, characterData: true });
  addEventListener('scroll', measure, { passive: true });
  addEventListener('resize', measure);
}

interface Props {
  onPress: () => void;
  /** Changes when the same button comes to mean something else, as with a card's revision. */
  meaning?: string | number;
  class?: string;
  label?: string;
  title?: string;
  disabled?: boolean;
  children: ComponentChildren;
}

export function GuardedButton({ onPress, meaning, label, children, ...rest }: Props): VNode {
  const ref = useRef<HTMLButtonElement>(null);
  const watch = useRef<Watch>({}).current;
  const unsettled = (): boolean => ref.current?.hasAttribute('aria-disabled') ?? true;

  useLayoutEffect(() => {
    const button = ref.current;
    if (!button) return undefined;
    watched.set(button, watch);
    unsettle(button, watch);
    return () => void watched.delete(button);
  }, [meaning]);

  const press = (): void => {
    watch.spoilt = unsettled();
  };
  const keyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' && event.key !== ' ') return;
    if (event.repeat) event.preventDefault();
    else press();
  };
  const click = (): void => {
    const refused = unsettled() || watch.spoilt;
    watch.spoilt = undefined;
    if (!refused) onPress();
  };

  return (
    <button
      {...rest}
      ref={ref}
      type="button"
      aria-label={label}
      onPointerDown={press}
      onKeyDown={keyDown}
      onClick={click}
    >
      {children}
    </button>
  );
}
