import type { Dialect } from '../../shell/part';
import type { Kept } from '../file-contents';
import { GAP } from '../entry';
import { secretsByContext } from './by-context';
import { looksRandom } from './names';
import { secretsByShape, type Range } from './by-shape';

export interface Masked extends Kept {
  /** What the gaps stand for. */
  readonly secrets: readonly string[];
}

/** A secret may be repeated where nothing marks it as one. One that is a plain word, like `postgres`, is left there. */
function repeatsOf(secrets: readonly string[], text: string): Range[] {
  const ranges: Range[] = [];
  for (const secret of new Set(secrets.filter(looksRandom))) {
    for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length)) {
      ranges.push([at, at + secret.length]);
    }
  }
  return ranges;
}

/** The text with a gap for each secret. Quotes stay, so a command keeps its words. */
export function withoutSecrets(text: string, dialect: Dialect | 'prose'): Masked {
  const { origins, values } = secretsByContext(text, dialect);
  const shapes = secretsByShape(text);
  const secrets = [...values, ...shapes.map((range) => text.slice(...range))];
  if (secrets.length === 0) return { text, exact: true, secrets };

  const hidden = new Uint8Array(text.length);
  for (const { start, end } of origins) hidden.fill(1, start, end);
  for (const range of [...shapes, ...repeatsOf(values, text)]) hidden.fill(1, ...range);
  let kept = '';
  let exact = true;
  let at = 0;
  for (let start; (start = hidden.indexOf(1, at)) >= 0;) {
    kept += text.slice(at, start) + GAP;
    for (at = start; hidden[at];) at++;
    // With a slash or a leading dot it could be a path, and other signs can be operators.
    exact &&= /^\w[\w+=.:@-]*$/.test(text.slice(start, at));
  }
  return { text: kept + text.slice(at), exact, secrets };
}
