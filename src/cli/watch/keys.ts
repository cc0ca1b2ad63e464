import { decodePrintableKey, isKeyRepeat, parseKey } from '@earendil-works/pi-tui/dist/keys.js';

const [PASTE_START, PASTE_END] = ['\x1b[200~', '\x1b[201~'];

export interface Key {
  /** What the terminal sent. */
  readonly data: string;
  /** A character, or a name such as "up" or "ctrl+c". It is empty for a paste. */
  readonly name: string;
  readonly pasted?: string;
  /** Only some terminals say so. */
  readonly repeats: boolean;
}

export function keyOf(data: string): Key {
  if (data.startsWith(PASTE_START))
    return { data, name: '', pasted: data.slice(PASTE_START.length, -PASTE_END.length), repeats: false };
  return { data, name: decodePrintableKey(data) ?? parseKey(data) ?? data, repeats: isKeyRepeat(data) };
}
