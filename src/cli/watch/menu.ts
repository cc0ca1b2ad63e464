import type { KeyAction, MenuItem } from './page';
import { styled, wrap } from './text';

/** No letter that has a job of its own. */
const KEYS = '123456789bcdfghilprtuvwxz';

/** Gives each choice a key. Those past the last key appear once others are gone. */
export function menuOf(choices: readonly MenuItem[], width: number): { rows: string[]; actions: KeyAction[] } {
  const keyed = choices.slice(0, KEYS.length).map((choice, index) => ({ ...choice, key: KEYS.charAt(index) }));
  return {
    rows: [
      ...keyed.flatMap(({ key, text }) => wrap(text, width, { first: styled(`${key}  `, 'bold', 'cyan') })),
      ...(choices.length > keyed.length ? wrap(`and ${choices.length - keyed.length} more`, width) : []),
    ],
    actions: keyed.map(({ key, effect }) => ({ key, label: '', effect, inBody: true })),
  };
}
