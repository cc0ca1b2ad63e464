import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

// A click is aimed at what was on the screen a moment earlier. So a button that answers or removes something ignores
// clicks and keys for that moment after it appears, moves, or changes its meaning.
const PAUSE_MS = 500;
const SLACK_PX = 4;

interface ButtonState {
  /** Where it was last seen in the viewport. */
  rect?: DOMRect;
  timer?: number;
  /** The mouse button or key that is down was pressed before the pause ended. */
  pressedEarly?: boolean;
}

const buttons = new Map<HTMLElement, ButtonState>();

// The attribute is set here and not by rendering, so that no click can come between a move and its pause.
function pauseButton(button: HTMLElement, state: ButtonState): void {
  button.setAttribute('aria-disabled', 'true');
  state.pressedEarly = state.pressedEarly === undefined ? undefined : true;
  clearTimeout(state.timer);
  state.timer = window.setTimeout(() => button.removeAttribute('aria-disabled'), PAUSE_MS);
}

/** Notes where each button is now, and returns those that have moved. */
export function measure(): [HTMLElement, ButtonState][] {
  return [...buttons].filter(([button, state]) => {
    const before = state.rect;
    const now = (state.rect = button.getBoundingClientRect());
    return before && Math.abs(now.top - before.top) + Math.abs(now.left - before.left) > SLACK_PX;
  });
}

export function pauseMovedButtons(): void {
  for (const [button, state] of measure()) pauseButton(button, state);
}

/** Scrolling and resizing are the person's own doing. Any other move follows a change to the page. */
export function watchForMoves(root: HTMLElement): void {
  new MutationObserver(pauseMovedButtons).observe(root, { subtree: true, childList: true, characterData: true });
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
  const state = useRef<ButtonState>({}).current;
  const isPaused = (): boolean => ref.current?.hasAttribute('aria-disabled') ?? true;

  useLayoutEffect(() => {
    const button = ref.current;
    if (!button) return undefined;
    buttons.set(button, state);
    pauseButton(button, state);
    return () => void buttons.delete(button);
  }, [meaning]);

  const press = (): void => {
    state.pressedEarly = isPaused();
  };
  const keyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' && event.key !== ' ') return;
    if (event.repeat) event.preventDefault();
    else press();
  };
  const click = (): void => {
    const refused = isPaused() || state.pressedEarly;
    state.pressedEarly = undefined;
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
