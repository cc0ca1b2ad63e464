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

let found: Range[] = [];

// The rules are run without @secretlint/core: its profiler keeps marks of every call for the life of the process, and
// its filter lets a comment in the text switch the rules off.
const context = {
  sharedOptions: {},
  createTranslator: () => () => ({}),
  report: ({ range }: { range: Range }) => found.push(range),
} as unknown as Parameters<Rule['create']>[0];
// Passwords in addresses are found by their place, which keeps the host and the database readable.
const scanners = rules
  .filter((rule) => !/(?:filter-comments|basicauth|database-connection-string)$/.test(rule.meta.id))
  .map((rule) => rule.create(context, { enableIDScanRule: true }));

/** Vendors' keys and tokens, wherever they stand. */
export function secretsByShape(text: string): Range[] {
  found = [];
  const source = { content: text, filePath: '', ext: '' } as Parameters<NonNullable<Scanner['file']>>[0];
  for (const scanner of scanners) void scanner.file?.(source);
  // The AWS rule reports a range that ends inside the key.
  const ranges = found.map(([start, end]): Range => [start, end + text.slice(end).search(/[^\w+/=-]|$/)]);
  for (const { 0: key, index } of text.matchAll(SHAPES)) ranges.push([index, index + key.length]);
  return ranges;
}
