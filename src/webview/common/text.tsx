import type { ComponentChildren, VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { count } from '../../common/text';
import { piecesOf, type Piece } from '../../common/hidden-characters';

const LINE_WIDTH = 80;

/** Roughly the room that text takes, in characters: a line break uses up the rest of its line. */
function sizeOf({ text }: Piece): number {
  return text === '\n' ? LINE_WIDTH : text.length;
}

/** Pieces small enough to cut between, none of which splits a character. */
function splitPiece(piece: Piece): Piece[] {
  if (piece.mark) return [piece];
  return (piece.text.match(/\n|[^\n]{1,40}/gu) ?? []).map((text) => ({ text, mark: false }));
}

function howManyFit(pieces: readonly Piece[], room: number): number {
  let used = 0;
  const first = pieces.findIndex((piece) => (used += sizeOf(piece)) > room);
  return first < 0 ? pieces.length : first;
}

function draw(pieces: readonly Piece[]): (VNode | string)[] {
  const drawn: (VNode | string)[] = [];
  for (const { text, mark } of pieces) {
    const last = drawn.at(-1);
    if (mark) drawn.push(<span class="unseen">{text}</span>);
    else if (typeof last === 'string') drawn[drawn.length - 1] = last + text;
    else drawn.push(text);
  }
  return drawn;
}

interface Props {
  value: string;
  /** The element around the text. With only a class it is a `span`, and with neither there is none. */
  as?: 'div' | 'p' | 'li' | 'dd' | 'code' | 'strong';
  class?: string;
}

function wrap({ as, class: classes }: Props, children: ComponentChildren): VNode {
  const Tag = as ?? 'span';
  return (as ?? classes) ? <Tag class={classes}>{children}</Tag> : <>{children}</>;
}

/** A line's worth of text from an agent, a file or a person, with nothing in it left invisible. */
export function Text(props: Props): VNode {
  return wrap(props, draw(piecesOf(props.value)));
}

/** Text of any length. Past `room` characters a button hides its middle, so that its end stays visible. */
export function LongText(props: Props & { room?: number }): VNode {
  const { value, room = 3000 } = props;
  const [opened, setOpened] = useState<string>();
  const whole = opened === value;
  const drawn = useMemo(() => {
    const pieces = piecesOf(value).flatMap(splitPiece);
    if (whole || howManyFit(pieces, room) === pieces.length) return <>{draw(pieces)}</>;
    const head = howManyFit(pieces, room / 2);
    const tail = pieces.length - howManyFit(pieces.toReversed(), room / 4);
    const hidden = pieces.slice(head, tail).reduce((sum, { text }) => sum + text.length, 0);
    return (
      <>
        {draw(pieces.slice(0, head))}
        <button class="cut" onClick={() => setOpened(value)}>
          Show {count(hidden, 'more character')}
        </button>
        {draw(pieces.slice(tail))}
      </>
    );
  }, [value, room, whole]);
  return wrap(props, drawn);
}
