import { looksRandom, isSecretName } from './names';
import type { Range } from './by-shape';

/** In quotes, which may be escaped or left open. One of the groups is the text inside. */
const QUOTED = String.raw`(?:\\+["']((?:[^\\\n]|\\(?!\\*["']))*)|"((?:\\.|[^"\\\n])*)|'((?:''|\\.|[^'\\\n])*))`;
/** Up to a space, a quote or the next field. */
const BARE = String.raw`((?:(?![,;&][\w.%[\] -]{1,40}[=:]|[,;&)}\]]{1,8}(?:[\s"']|$)|\\+["'|n])[^\s"'])+)`;
const VALUE = new RegExp(String.raw`(?:\$|[bNr](?=["']))?${QUOTED}|\[ ?(["'][^\]\n]*)|\{([^\s{}"':]+)\}|${BARE}`, 'dy');
/** In a connection string, a value may hold spaces. */
const UP_TO_SEMICOLON = /([^;"'\n{][^;"\n]*)/dy;

/** A name and what joins it to its value: in a query, a form, JSON, YAML, XML, a call or a list of names and values. */
const FIELD =
  /(?<![\w.-])([\w.-]+)(?:(?:\\*["'])?(?:\]|%5D|\}(?= {0,20}=))?\s{0,20}(?:=>|:=|===?|=|:(?!:|\/\/))\s{0,20}|(?<=<[\w.-]+)>|(?<=\( ?\\*["'][\w.-]+)\\*["'], ?(?=\\*["'])|\\*["']?, ?\\*["']?(?:Parameter)?value\\*["']? ?[:=] ?)/gi;
/** Code that reads a secret from elsewhere. */
const EXPRESSION = /^(?:\$[({]|\{\{|await |new |(?:process\.env|os\.environ|self|this)\b[.[]|[a-z_.]+\()/i;
const SCHEME =
  /^(?:[a-z]+(?:-[a-z]+){0,3}|aws4-hmac-sha256|scram-sha-\d+) +(?=[^\s"'-])|^(?:bearer|basic) *(?=["']|$)/i;

const HOST = String.raw`(?:localhost|[\w-]{1,63}(?:\.[\w-]{1,63}){1,8})`;
const HOST_AND_PORT = String.raw`(?:${HOST}|(?<=https?://)[\w\uFDD0-]{1,63}):(?:\d{1,5}|\uFDD0)[/?#,]`;
const IN_ADDRESS = String.raw`(?:(?!://)[^\s"]){1,300}`;

/** Secrets that are recognized by the text around them. The first group that matched is the secret. */
const CONTEXT_SOURCES = [
  // Addresses and connection strings. A password may hold `/` and `@`, so it ends before a sure host, or the last one.
  String.raw`://(?!${HOST_AND_PORT})[^\s/:'"]{0,100}:(?:(${IN_ADDRESS}?)@(?=${HOST}(?:[:/?\s'"]|$))|(${IN_ADDRESS})@)`,
  String.raw`https?://([\w-]{20,300})(?::[\w-]{0,20})?@`,
  String.raw`(?<![\w:/.-])[\w.-]{1,60}:(\S{1,200})@(?:tcp|unix)\(`,
  String.raw`jdbc:oracle:\w+:\w+/([^\s@]{1,200})@`,
  String.raw`[?&](?:key|sig|signature|code|auth|appid|appkey|ticket|x-amz-signature|x-goog-signature)=([^\s&#'"]+)`,
  String.raw`(?:hooks\.slack\.com/\w+/|discord(?:app)?\.com/api/webhooks/|api\.telegram\.org/bot)([\w:-]+(?:/[\w-]*\d[\w-]*)*)`,
  // Headers.
  String.raw`\bbearer +([\w.~+/=-]{12,})`,
  String.raw`\bcookie: *((?:="[^"\n]*"|[^'"\n])+)`,
  // SQL.
  String.raw`\bidentified\s+(?:with\s+\S{1,60}\s+)?(?:by|as)\s+(?:password\s+)?(?:${QUOTED}|([^\s;]+))`,
  String.raw`\b(?:password|secret)(?:\s+[NE]?|\s*\(\s*|\s+for\s+\S{1,100}\s*=\s*)(?=\\*(?:'|"\w))${QUOTED}`,
  String.raw`\bpassword\s+\$\w{0,20}\$([^$]+)`,
  String.raw`\bpragma\s+(?:re|hex)?key\s*=\s*${QUOTED}`,
  String.raw`\binsert\s+into\s+[^\s(]{1,100}\s*\([^()]{0,400}?(?:passw|pwd|secret|token|api_?key)[^()]{0,400}\)\s*values\s*\(([^;]+)\)`,
  // Code, expect, .netrc and keys.
  String.raw`(?:(?:set|with|check|make|hash|verify|encode)_?(?:passw(?:or)?d|pw|(?:access_?|auth_?)?token|secret|api_?key)|password_hash|\bcrypt|bcrypt\w{0,2}\W{1,3}(?:hash|compare)\w{0,4}|hmac\.new|fernet)\( ?b?${QUOTED}`,
  String.raw`(?:(?:jwt|jsonwebtoken\W{0,3})\.(?:sign|verify|encode|decode)|createHmac|(?:change|set|update|reset)\w{0,10}password)\((?:\{[^\n]{0,300}?\}|[^\n,]{1,300}), ?${QUOTED}`,
  String.raw`(?:\.(?:fill|type)\([^,\n]{0,60}password[^,\n]{0,10}, ?|password\W{1,4}(?:fill|type|send_keys)\()${QUOTED}`,
  String.raw`(?:assword|assphrase)[^\n;]{0,40}[\n;{]\s*send(?:line)?[ (](?:-- )?(?:\\*["'])((?:(?!\\+[rn"'])[^"'\n])+)`,
  String.raw`(?:auth ?= ?|(?:auth|login|credentials?))[([] ?["'][^"'\n]{0,100}["'], ?${QUOTED}`,
  String.raw`\blogin +\S{1,100} +password +([^\s'"]+)`,
  String.raw`-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----([^'"]+)`,
];
const CONTEXTS = CONTEXT_SOURCES.map((source) => new RegExp(source, 'dgi'));

function rangeOf(match: RegExpExecArray | null): Range | undefined {
  return match?.indices?.slice(1).find(Boolean);
}

function rangeAt(pattern: RegExp, text: string, at: number): Range | undefined {
  pattern.lastIndex = at;
  return rangeOf(pattern.exec(text));
}

/** The secret in a header's value: what follows `Bearer`, `ApiKey` or any other scheme. */
export function afterScheme(value: string): number {
  return SCHEME.exec(value.slice(0, 60))?.[0].length ?? 0;
}

function fieldValue(text: string, { 0: head, 1: name = '', index }: RegExpExecArray): Range | undefined {
  const at = index + head.length;
  const ahead = text.slice(at, at + 80);
  const start = /^[\\"']*([^\s\\"',;&)}]*)/.exec(ahead)?.[1] ?? '';
  if (!isSecretName(name, start) || EXPRESSION.test(ahead) || /[^ ]=\s+$/.test(head)) return undefined;
  // A revision or an image, as in `fix/token:src/a.ts`.
  if (text[index - 1] === '/' && head.endsWith(':')) return undefined;
  // As test runners print it.
  if (/^pass: *$/i.test(head) && !looksRandom(start)) return undefined;
  if (head.endsWith('>') && !head.endsWith('=>')) return rangeAt(/([^<\s]+)(?=<\/)/dy, text, at);
  if (head.endsWith('=') && text[index - 1] === ';')
    return rangeAt(UP_TO_SEMICOLON, text, at) ?? rangeAt(VALUE, text, at);
  if (!/authorization$/i.test(name)) return rangeAt(VALUE, text, at);
  const inside = at + (/^\\*["']/.exec(ahead)?.[0].length ?? 0);
  return rangeAt(VALUE, text, inside + afterScheme(text.slice(inside, inside + 60)));
}

/** The secrets inside one word, such as an address, a request's body, SQL or code. */
export function secretsInText(text: string): Range[] {
  const ranges: (Range | undefined)[] = [];
  if (!/[\s:=>(]/.test(text)) return [];
  FIELD.lastIndex = 0;
  for (let field; (field = FIELD.exec(text));) {
    const range = fieldValue(text, field);
    if (range) FIELD.lastIndex = range[1];
    ranges.push(range);
  }
  for (const place of CONTEXTS) for (let match; (match = place.exec(text));) ranges.push(rangeOf(match));
  return ranges.filter((range) => range !== undefined);
}
