import { pauseMovedButtons } from './guarded-button';

/** Focuses the card and not one of its buttons, so that a key meant for the editor answers nothing. */
export function focusFirstCard(): void {
  const card = document.querySelector<HTMLElement>('.card');
  if (!card) return;
  scrollTo(0, 0);
  card.focus();
  pauseMovedButtons();
}
