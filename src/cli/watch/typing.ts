// A field that is open on a card: its note, its corrected command or its patterns.
import type { CardView } from '../../views/card';
import type { Draft } from '../../views/draft';
import { Field } from './field';
import type { FieldName } from './page';

const commandOf = ({ body }: CardView): string => (body.type === 'command' ? body.command : '');

interface FieldKind {
  readonly label: string;
  read(card: CardView, draft: Draft): string;
  /** An empty field takes the change back. */
  write(card: CardView, text: string): Draft;
}

const KINDS: Record<FieldName, FieldKind> = {
  note: {
    label: 'Note for the agent, sent with your answer',
    read: (_card, { note = '' }) => note,
    write: (_card, text) => ({ note: text.trim() ? text : undefined }),
  },
  command: {
    label: 'Corrected command',
    read: (card, { command }) => command ?? commandOf(card),
    write: (card, text) => ({ command: text.trim() && text !== commandOf(card) ? text : undefined }),
  },
  patterns: {
    label: 'Patterns, one to a line',
    read: ({ offer }, { patterns }) => (patterns ?? offer?.[0]?.rule.names ?? []).join('\n'),
    write: (_card, text) => ({ patterns: text.trim() ? text.split('\n') : undefined }),
  },
};

export class Typing {
  readonly field: Field;
  readonly label: string;

  constructor(
    /** As it was when the field opened. */
    readonly card: CardView,
    draft: Draft,
    private readonly name: FieldName,
  ) {
    this.field = new Field(KINDS[name].read(card, draft));
    this.label = KINDS[name].label;
  }

  get change(): Draft {
    return KINDS[this.name].write(this.card, this.field.value);
  }
}
