import type { PanelMessage } from '../../views/messages';
import type { Span } from './text';

export type FieldName = 'note' | 'command' | 'patterns';

/** `offer`, `outside` and `each` belong to the card that is shown. */
export type DialogName = 'offer' | 'outside' | 'each' | 'stop' | 'suggestions' | 'more';

/** What a key does. */
export type Effect =
  /** `allows`: it lets something happen, so the person should have seen all of the page. */
  | { readonly send: PanelMessage; readonly allows?: boolean }
  | { readonly confirm: boolean }
  | { readonly open: DialogName }
  | { readonly edit: FieldName };

export interface KeyAction {
  readonly key: string;
  readonly label: string;
  readonly effect: Effect;
  /** The body lists it, so the row of keys does not. */
  readonly inBody?: true;
}

/** One screenful: a card, a question, a menu or the overview. */
export interface Page {
  /** Changes whenever a key would answer something else than before. */
  readonly meaning: string;
  /** Rows that stay in view. */
  readonly head: readonly string[];
  /** Rows that scroll. */
  readonly body: readonly string[];
  readonly actions: readonly KeyAction[];
}

/** A line of a menu, before it has a key. */
export interface MenuItem {
  readonly text: readonly Span[];
  readonly effect: Effect;
}
