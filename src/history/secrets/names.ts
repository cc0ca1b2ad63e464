// Names are compared in lower case, with `_` between their words and without digits.
const ANY =
  /pass|pw|token|secret|cred|key|auth|cookie|pat|pin|otp|sig|sess|sid|jwt|bearer|salt|code|dsn|login|mnemonic|proxy/i;
const SECRET =
  /(?:token|secret|passw(?:or)?d|pass_?(?:phrase|code)|credential|(?:api|access|private|secret|master|license|auth)_?key)s?_|_(?:creds|cookies?|bearer|jwt|authorization|mnemonic|(?:store|key|db|pg|ssh|user|admin|root|require|new|old|src|dest|smtp|mail|ftp|(?:my)?sql|redis|ldap|proxy)+(?:pass|pwd?)|masterauth)_|[a-z]_(?:keys?|pass|pwd?|pat|auth|salt|pin|otp)_$|_(?:key|pass)_(?:prod|dev|test|live|old|new|base|b|hex|data|value)_$|^_(?:pass|pwd?|otp)_$/;
/** Often harmless, as in `sort --key 2`. */
const AMBIGUOUS = /_(?:keys?|auth|pat|pin|sig|signature|session|sid|salt|code)_$|sess(?:ion)?_?id_$/;
/** It tells something about a secret, as `TOKEN_FILE` does, or switches something on or off. */
const ABOUT_A_SECRET =
  /_(?:files?|path|dir|url|uri|endpoint|name|arn|type|count|limit|length|len|size|usage|budget|ttl|expiry|stdin|fd|env|var|helper|store|provider|policy|prompt|command|format|mode|field|enabled|required)_$|^_(?:no|ask|with|use|show|skip|has|is|max|min|num)_|_(?:input|output|total|cache|read|creation|prompt|completion)_tokens_|_(?:sort|primary|foreign|partition|cache|public|pub|host|object|parameter|project|issue)_key_$/;

/** Code and templates have these where a secret would be. */
const NO_VALUE = /^(?:true|false|null|none|nil|undefined|string|str|number|boolean|[01]|\*+|\.\*|\.{3}|…)$/i;
const KEY_FILE = /^(?:~|\.\.?)\/[\w./-]+$|^[\w./-]+\.(?:pem|key|pub|json|p12|jks)$/;

/** Whether text starts like a generated key, and unlike a word or a file's name. */
export function looksRandom(text: string): boolean {
  const start = /^[\w+=%-][\w+=%/:.-]{7,59}/.exec(text)?.[0] ?? '';
  return /\d[a-z]|[a-z]\d/i.test(start) && !/\.[a-z]{2,4}\d{0,2}$/.test(start);
}

/** Whether the name of a variable, option, field or header says that this value is a secret. */
export function isSecretName(name: string, value: string): boolean {
  if (name.length > 100 || !ANY.test(name) || NO_VALUE.test(value) || KEY_FILE.test(value)) return false;
  const words = `_${name.replace(/([a-z\d])([A-Z])/g, '$1_$2')}_`.toLowerCase().replace(/[^a-z]+/g, '_');
  // Vault's SECRET_ID is a secret, but AWS's --secret-id names one.
  if (ABOUT_A_SECRET.test(words) || name === '--secret-id') return false;
  if (/^(?:OLD)?PWD$/.test(name) && value.startsWith('/')) return false;
  if (/^(?:_auth|-Dsonar\.login)$/.test(name) || (/dsn$/i.test(name) && /^https?:.*@/.test(value))) return true;
  // With a scheme, only the password in the address is hidden.
  if (/_proxy$/i.test(name)) return /^[^/:]+:[^/]+@/.test(value);
  return SECRET.test(words) || /^(?:KEY|PAT|AUTH|PIN)\d*$/.test(name) || (AMBIGUOUS.test(words) && looksRandom(value));
}
