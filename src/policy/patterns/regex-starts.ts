// Reads from a regular expression how the commands that it matches begin, without running it.

/** One way in which a match can begin. */
export interface Start {
  /** Empty if the match can begin with anything. */
  readonly text: string;
  /** What comes after it: nothing, the end of a word, or any text. */
  readonly then: 'end' | 'boundary' | 'anything';
}

interface Reading extends Start {
  readonly isAnchored: boolean;
  /** The expression goes on with something other than plain text. */
  readonly isOver: boolean;
}

const ANYTHING: readonly Start[] = [{ text: '', then: 'anything' }];
const MAX_STARTS = 500;
const TOKEN =
  /\(\?[a-zA-Z-]+\)|\((?:\?(?:[a-zA-Z-]*:|P?<\w+>))?|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\\.|(?:[?*+]|\{\d+(?:,\d*)?\})\??|./gs;
const QUANTIFIER = /^(?:[?*+]|\{\d)/;

const stopped = (reading: Reading): Reading => (reading.isOver ? reading : { ...reading, isOver: true });

function advance(reading: Reading, token: string): Reading {
  if (reading.isOver || token.startsWith('(?')) return reading;
  if (token === '^') return { ...reading, isAnchored: true };
  if (!reading.isAnchored) return stopped(reading);
  if (token === '$') return { ...reading, then: 'end', isOver: true };
  if (token === '\\b') return { ...reading, then: 'boundary' };
  const character = token === '\\s' ? ' ' : /^\\(\W)$|^([^.])$/s.exec(token)?.slice(1).join('');
  return character === undefined ? stopped(reading) : { ...reading, text: reading.text + character, then: 'anything' };
}

function repeated(before: Reading[], after: Reading[], token: string, quantifier: string): Reading[] {
  if (quantifier.startsWith('{')) return before.map(stopped);
  // Words are one space apart, so more spaces add nothing.
  const taken = quantifier.startsWith('?') || token === ' ' || token === '\\s' ? after : after.map(stopped);
  return quantifier.startsWith('+') ? taken : [...before, ...taken];
}

/** Takes the tokens up to the end of the group. Undefined if there are too many starts. */
function readGroup(tokens: string[], first: Reading[]): Reading[] | undefined {
  const finished: Reading[] = [];
  let readings = first;
  for (let token = tokens.shift(); token !== undefined && token !== ')'; token = tokens.shift()) {
    const atom = token;
    if (atom === '|') {
      finished.push(...readings);
      readings = first;
      continue;
    }
    const isGroup = atom.startsWith('(') && !atom.endsWith(')');
    const after = isGroup ? readGroup(tokens, readings) : readings.map((each) => advance(each, atom));
    if (!after) return undefined;
    const quantifier = QUANTIFIER.test(tokens[0] ?? '') ? tokens.shift() : undefined;
    readings = [...new Set(quantifier ? repeated(readings, after, atom, quantifier) : after)];
    if (finished.length + readings.length > MAX_STARTS) return undefined;
  }
  return [...finished, ...readings];
}

/** Every match of a valid expression begins with one of these, if letter case is ignored. */
export function regexStarts(source: string): readonly Start[] {
  // After \Q, nothing means what it seems to.
  const tokens = source.includes('\\Q') ? [] : (source.match(TOKEN) ?? []);
  const readings = readGroup([...tokens], [{ text: '', then: 'anything', isAnchored: false, isOver: false }]);
  const starts = readings?.map(({ text, then }) => ({ text: text.trimStart(), then })) ?? ANYTHING;
  return [...new Map(starts.map((start) => [`${start.then} ${start.text}`, start])).values()];
}
