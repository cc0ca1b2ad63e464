// Text that the person types. The library edits it, but would print an agent's command raw, so it is drawn here.
import { Input } from '@earendil-works/pi-tui/dist/components/input.js';
import { withLineEnd } from '../../common/text';
import type { Key } from './keys';
import { dim, styled, wrap, type Span } from './text';

const MARGINS = { first: styled('│ ', 'cyan'), next: styled('│ ', 'cyan'), rest: styled('┆ ', 'cyan') };
const LINE_BREAKS = ['alt+enter', 'shift+enter'];

export class Field {
  private readonly input = new Input();
  /** The library keeps the cursor private, and removes line breaks from what it inserts. */
  private readonly place = this.input as unknown as { cursor: number };

  constructor(value: string) {
    this.input.setValue(value);
  }

  get value(): string {
    return this.input.getValue();
  }

  press({ data, name, pasted }: Key): void {
    const inserted = LINE_BREAKS.includes(name) ? '\n' : pasted && withLineEnd(pasted, '\n').replaceAll('\r', '\n');
    if (inserted === undefined) return this.input.handleInput(data);
    const { cursor } = this.place;
    this.input.setValue(this.value.slice(0, cursor) + inserted + this.value.slice(cursor));
    this.place.cursor = cursor + inserted.length;
  }

  /** At most `height` rows around the cursor, and one that says how many more there are. */
  rows(width: number, height: number): string[] {
    const [before, after] = [this.value.slice(0, this.place.cursor), this.value.slice(this.place.cursor)];
    const under = /^./u.exec(after)?.[0] ?? '';
    const toCursor: Span[] = [before, styled(under || ' ', 'inverse')];
    const rows = wrap([...toCursor, after.slice(under.length)], width, MARGINS);
    if (rows.length <= height) return rows;
    const top = Math.max(0, wrap(toCursor, width, MARGINS).length - height);
    return [
      ...rows.slice(top, top + height),
      ...wrap(dim(`Lines ${top + 1} to ${top + height} of ${rows.length}`), width),
    ];
  }
}
