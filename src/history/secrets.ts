import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { Kept } from './contents';
import { GAP } from './entry';

type Range = readonly [number, number];
type Rule = (typeof rules)[number];
type Scanner = ReturnType<Rule['create']>;

const NAME = String.raw`[\w.-]{0,40}(?:token|secret|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|secret)[_-]?key|[_-](?:key|pass|pwd|pat|auth))`;
/** In quotes or up to the next space, but not a variable or a substitution, which holds no secret itself. */
const VALUE = String.raw`(?:\\?"(?!\$[\w({])([^"\n]+?)\\?(?:"|$)|'([^'\n]+)|(?!\$[\w({])([^\s'"\\;&|<>()]+))`;

/** secretlint knows vendors' keys by their shape. These know a secret by its place in a command line. */
const PLACES = [
  String.raw`(?<![\w.-])(?:${NAME}(?:_\w{1,20})?|pass|MYSQL_PWD)(?:=| = )(?!=)${VALUE}`,
  String.raw`(?<![\w.-])${NAME}\\?["']?: ?${VALUE}`,
  String.raw`(?<![\w-])-(?=-)${NAME} +(?!-)${VALUE}`,
  String.raw`\b(?:config(?:ure)? set|setx) +\S{0,80}${NAME} +${VALUE}`,
  String.raw`\bauthorization\\?["']?: *\\?["']?(?:(?:bearer|basic|token) +|(?!bearer|basic|token| ))${VALUE}`,
  String.raw`\bbearer +(?=[\w.~+/-]{12})${VALUE}`,
  String.raw`\bcookie: *([^'"\n]+)`,
  String.raw`://[^\s/:@'"]{0,100}:(?!\$)([^\s/'"]{1,300})@`,
  String.raw`https?://([\w-]{20,300})@`,
  String.raw`[?&](?:key|sig|signature|code|auth|jwt|x-amz-signature)=${VALUE}`,
  String.raw`\bcurl\b[^\n|;]{0,400}?\s(?:-u|--user)[ =]?['"]?[^\s:]{0,100}:${VALUE}`,
  String.raw`\b(?:mysql\w*|mariadb)\b[^\n|;]{0,400}?\s-p${VALUE}`,
  String.raw`\b(?:sshpass|login|mongo\w*|sqlcmd|bcp)\b[^\n|;]{0,400}?\s-p ?${VALUE}`,
  String.raw`\s-pass\w* +['"]?pass:${VALUE}`,
  String.raw`\bvault login +(?!-)${VALUE}`,
  String.raw`\bredis-cli\b[^\n|;]{0,400}?\s-a ${VALUE}`,
  String.raw`\bgh secret set\b[^\n|;]{0,400}?\s(?:-b|--body)[ =]?${VALUE}`,
  String.raw`\b(?:echo|printf) +(?:-n +|['"]?%s['"]? +)?${VALUE}['"]? *\|[^\n|;]{0,200}(?:--password-stdin|--with-token|sudo -S|secret (?:set|put))`,
  String.raw`\b(eyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*)`,
  String.raw`-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----([^'"]+)`,
].map((source) => new RegExp(source, 'dgi'));

let found: Range[] = [];

// The rules are run without @secretlint/core: its profiler keeps marks of every call for the life of the process, and
// its filter lets a comment in the text switch the rules off.
const context = {
  sharedOptions: {},
  createTranslator: () => () => ({}),
  report: ({ range }: { range: Range }) => found.push(range),
} as unknown as Parameters<Rule['create']>[0];
const scanners = rules
  .filter((rule) => !rule.meta.id.endsWith('filter-comments'))
  .map((rule) => rule.create(context, { enableIDScanRule: true }));

function secretsIn(text: string): Range[] {
  found = [];
  const source = { content: text, filePath: '', ext: '' } as Parameters<NonNullable<Scanner['file']>>[0];
  for (const scanner of scanners) void scanner.file?.(source);
  // The AWS rule reports a range that ends inside the key.
  const ranges = found.map(([start, end]): Range => [start, end + text.slice(end).search(/[^\w+/=-]|$/)]);
  for (const place of PLACES) {
    for (const match of text.matchAll(place)) {
      const value = match.indices?.slice(1).find(Boolean);
      if (value) ranges.push(value);
    }
  }
  return ranges.sort((a, b) => a[0] - b[0]);
}

/** The text with a gap for each secret. */
export function withoutSecrets(text: string): Kept {
  let kept = '';
  let exact = true;
  let at = 0;
  for (const [start, end] of secretsIn(text)) {
    if (start >= at) kept += text.slice(at, start) + GAP;
    at = Math.max(at, end);
    // With a slash or a leading dot it could be a path, and other signs can be operators.
    exact &&= /^\w[\w+=.:@-]*$/.test(text.slice(start, end));
  }
  return { text: kept + text.slice(at), exact };
}
