import { rules } from '@secretlint/secretlint-rule-preset-recommend';

export type Range = readonly [number, number];
type Rule = (typeof rules)[number];
type Scanner = ReturnType<Rule['create']>;

/** Shapes that secretlint does not know. */
const SHAPES = new RegExp(
  [
    String.raw`eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`,
    String.raw`(?:[sr]k_(?:live|test)_|whsec_|glpat-|hvs\.|ya29\.|AIza|dckr_pat_|pypi-AgE)[\w.-]{16,}`,
    String.raw`(?:sk-|hf_)(?=[\w-]{0,40}\d)[\w-]{20,}`,
  ]
    .map((shape) => String.raw`(?<![\w-])${shape}`)
    .join('|'),
  'g',
);

/** A whole word or value, and so no piece of a path or of a file's name. */
const RUN = /(?<![\w+/.~$\\-])(?![a-z]{2,}\/)[A-Za-z\d][\w+/-]{11,}(?![\w+/-]|\.\w)/g;
const SYLLABLE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;

/** In a generated key, upper case, lower case and digits alternate far more often than in any name. */
function isGenerated(run: string): boolean {
  // Hexadecimal of other lengths is a commit, a digest or a container.
  if (/^[\da-f-]+$/i.test(run)) return /^(?:\w{32}|\w{48})$/.test(run) && /[a-f]/i.test(run);
  const isMixed = /[a-z]/.test(run) && /[A-Z]/.test(run);
  const stretch = run.split(/[_+/-]/).reduce((longest, each) => (each.length > longest.length ? each : longest));
  if (stretch.length < (isMixed ? 12 : 20) || /^[\da-f]+$/.test(stretch) || !/\d[a-z]/i.test(run)) return false;
  const syllables = run.match(SYLLABLE) ?? [];
  const words = syllables.filter((each) => each.length > 3 && /[aeiou]/.test(each));
  if (isMixed && words.join('').length > run.length * 0.6) return false;
  return syllables.join('').length / syllables.length < (isMixed ? 2.6 : 3.2);
}

let found: Range[] = [];

// The rules are run without @secretlint/core: its profiler keeps marks of every call for the life of the process, and
// its filter lets a comment in the text switch the rules off.
const context = {
  sharedOptions: {},
  createTranslator: () => () => ({}),
  report: ({ range }: { range: Range }) => found.push(range),
} as unknown as Parameters<Rule['create']>[0];
// Passwords in addresses are found by their context, which keeps the host and the database readable.
const scanners = rules
  .filter((rule) => !/(?:filter-comments|basicauth|database-connection-string)$/.test(rule.meta.id))
  .map((rule) => rule.create(context, { enableIDScanRule: true }));

/** Vendors' keys, and words that look generated, wherever they stand. */
export function secretsByShape(text: string): Range[] {
  found = [];
  const source = { content: text, filePath: '', ext: '' } as Parameters<NonNullable<Scanner['file']>>[0];
  for (const scanner of scanners) void scanner.file?.(source);
  // The AWS rule reports a range that ends inside the key.
  const ranges = found.map(([start, end]): Range => [start, end + text.slice(end).search(/[^\w+/=-]|$/)]);
  for (const { 0: key, index } of text.matchAll(SHAPES)) ranges.push([index, index + key.length]);
  for (const { 0: run, index } of text.matchAll(RUN)) if (isGenerated(run)) ranges.push([index, index + run.length]);
  return ranges;
}
