import { traitsOf } from '../../shell/programs';
import { ANY_PROGRAM } from '../../shell/programs/system/credentials';
import { meets, type Secrets } from '../../shell/table/program';
import { programName } from '../../shell/word';
import type { Words } from '../../policy/patterns/stem';
import { isSecretName } from './names';
import { afterScheme } from './text';

/** A word of a command, by its index, is a secret from `start` on, or up to `end`. */
export interface WordRange {
  readonly word: number;
  readonly start: number;
  readonly end?: number;
}

const FLAG = /^--?[a-z][a-z-]*(?:=|$)|^-[A-Z][a-zA-Z]*$|^--?$/;
const WINDOWS_FLAG = /^\/[a-z]+(?::|$)/i;
const PORTS = /^[\d.]+(?::\d+)+$/;
/** `NAME=`, also as an option or an option's value, and `/name:` and `-Name:` of Windows. */
const NAMED = /^(?:--?[\w-]+=(?=[\w.-]+=[^=])|[/-]p:|\$[Ee][Nn][Vv]:)?([\w.$[\]-]+?)\+?=(?!=)|^([/-][\w-]+):(?! )/;
const HEADER = /^(?:-H|--[\w-]+=)?([\w-]+): *(?![:=\s])/;
/** The next field of a form, a connection string or a list. */
const NEXT_FIELD = /[&;,] ?[a-z][\w.%[\] -]{0,40}=/i;
/** After one of these, a name and its value are two words. */
const SETS = /^(?:(?:\w+:)?set|\w+:add|nmcli|setx|set-item|setenv|config|configure|--arg|connect|modify|add-user)$/i;
/** A subcommand that ends with the secret, unless an option has it. */
const SETS_A_SECRET = /^(?:set|change|reset|update|add|hash)[\w:-]{0,20}(?:passw(?:or)?d|token|secret|api[_-]?key)$/i;
/** Composer's and Poetry's settings for a host's login. */
const HOST_LOGIN = /^(?:http-basic|git(?:hub|lab)-(?:oauth|token)|bitbucket-oauth|bearer)\.[\w.-]+$/;
const ACCOUNT_FLAG = /^--(?:[a-z]+-)?(?:user|auth|login|account|userpass)(?:=|$)/;
/** The name in `name:password`, unless that is a container's user and group. */
const ACCOUNT = /^([^\s:/]+):(?!\1$|[\d\uFDD0]{1,5}$|\/\/)/;
const READS_INPUT = /^--(?:[a-z-]*(?:password|token|key)-stdin|with-(?:token|api-key)|passphrase-fd|stdin-?pass\w*)\b/;
/** Their `-p` is a port or a switch, whatever ran them. */
const OWN_OPTIONS = /^(?:ssh|scp|sftp|rsync)$/;

/** Whether the word at an index is a script, so that `NAME=` at its start does not make all of it a value. */
function isScript(words: Words, at: number, isRemote: boolean): boolean {
  return /\s/.test(words[at] ?? '') && (isRemote || /^(?:-[a-z]*c|-command|\/c|--run)$/i.test(words[at - 1] ?? ''));
}

/** The password in `--user name:password` and the like. */
function accountAt(words: Words, at: number): WordRange | undefined {
  const flag = ACCOUNT_FLAG.exec(words[at] ?? '')?.[0];
  if (!flag) return undefined;
  const [word, start] = flag.endsWith('=') ? [at, flag.length] : [at + 1, 0];
  const name = ACCOUNT.exec(words[word]?.slice(start) ?? '')?.[0];
  return name ? { word, start: start + name.length } : undefined;
}

/** Secrets that are recognized by the name of their option, variable or header, whatever the program. */
function byName(words: Words): WordRange[] {
  const places: WordRange[] = [];
  // A message is read as a script too, but "Let people set password rules" sets nothing.
  const isSentence = /^(?!Setx?$)[A-Z][a-z]+$|^[a-z()]+:$/.test(words[0] ?? '');
  let [sets, isRemote] = [false, false];
  for (const [at, word] of words.entries()) {
    const next = words[at + 1] ?? '';
    const isCompared = word.startsWith('$') && /^==?$/.test(next);
    if (isCompared && isSecretName(word, words[at + 2] ?? '')) places.push({ word: at + 2, start: 0 });
    const takesNext =
      /^--?[\w.-]+$/.test(word) ||
      (sets && /^(?!set-)[\w./:@-]+$/.test(word) && !SETS.test(next) && !/^(?:=|for)$/i.test(next));
    if (takesNext && !FLAG.test(next) && isSecretName(word, next)) places.push({ word: at + 1, start: 0 });
    const account = accountAt(words, at);
    if (account) places.push(account);
    sets ||= SETS.test(word) && !isSentence;
    isRemote ||= /^(?:ssh|eval|watch)$/.test(word);
    if (isScript(words, at, isRemote) && !/^(?:-e|--env)$/.test(words[at - 1] ?? '')) continue;

    const named = NAMED.exec(word.slice(0, 200));
    const name = named?.[1] ?? named?.[2] ?? '';
    if (named && isSecretName(name, word.slice(named[0].length))) {
      // Only in the environment and in an option is all that follows sure to be one value.
      const end = /^(?:[A-Z\d_]+$|-)/.test(name) && !word.includes(';') ? -1 : word.search(NEXT_FIELD);
      places.push({ word: at, start: named[0].length, end: end > named[0].length ? end : undefined });
    }
    const header = HEADER.exec(word.slice(0, 200));
    const isHeader = header && (/^(?:-\w*H|--[\w-]*headers?)$/.test(words[at - 1] ?? '') || header[1]?.includes('-'));
    const value = word.slice(header?.[0].length);
    if (isHeader && isSecretName(header[1] ?? '', value)) {
      places.push({ word: at, start: header[0].length + afterScheme(value) });
    }
  }
  const last = words.findLastIndex((word) => !FLAG.test(word));
  const setsLast = words.slice(1, last).some((word) => HOST_LOGIN.test(word) || SETS_A_SECRET.test(word));
  return setsLast && places.length === 0 ? [{ word: last, start: 0 }] : places;
}

/** Where the value starts, if the word at an index is one of the options. */
function valueOf(words: Words, at: number, options = '', switches = ''): WordRange | undefined {
  const word = words[at] ?? '';
  let letter = 1;
  while (letter < word.length && switches.includes(word.charAt(letter))) letter++;
  const bare = word.charAt(0) + word.slice(letter);
  const option = options
    .split(' ')
    .find((each) => bare === each || bare.startsWith(each + (each[1] === '-' ? '=' : '')));
  if (!option) return undefined;
  if (bare === option) return { word: at + 1, start: 0 };
  const start = letter - 1 + option.length;
  return { word: at, start: word[start] === '=' ? start + 1 : start };
}

function byOption(words: Words, at: number, row: Secrets): WordRange | undefined {
  const pair = valueOf(words, at, row.pairs, row.switches);
  if (pair) {
    const value = words[pair.word]?.slice(pair.start) ?? '';
    const split = value.search(value.includes(':') ? /:/ : /[%,]/);
    // With no password, the name is the key.
    if (split === value.length - 1) return { ...pair, end: pair.start + split };
    if (split >= 0) return { ...pair, start: pair.start + split + 1 };
  }
  const attached = valueOf(words, at, row.attached, row.switches);
  if (attached?.word === at) return attached;
  const flag = valueOf(words, at, row.flags, row.switches);
  const value = flag && words[flag.word]?.slice(flag.start);
  // curl's `-b` also takes a file of cookies.
  const isFile = /^[\w./~-]*(?:\.txt|\.jar|cookies)$/.test(value ?? '');
  return !value || FLAG.test(value) || PORTS.test(value) || isFile ? undefined : flag;
}

/** The index after the subcommand, if the words from an index on have it. */
function endOfSubcommand(words: Words, from: number, subcommand: string): number | undefined {
  let at = from;
  for (const choices of subcommand.split(' ').map((word) => word.split('|'))) {
    const isChoice = (word = ''): boolean => choices.includes(word) || choices.includes(word.toLowerCase());
    while (at < words.length && !isChoice(words[at])) at++;
    if (at++ >= words.length) return undefined;
  }
  return at;
}

function byRow(words: Words, from: number, row: Secrets): WordRange[] {
  const places: WordRange[] = [];
  const operands: WordRange[] = [];
  for (let at = from; at < words.length; at++) {
    const word = words[at] ?? '';
    const option = /^[-/]/.test(word) ? byOption(words, at, row) : undefined;
    const start = row.after?.exec(word)?.[0].length;
    if (option) {
      places.push(option);
      at = option.word;
    } else if (start !== undefined) places.push({ word: at, start });
    else if (OWN_OPTIONS.test(word)) break;
    else if (!word.startsWith('-') && !WINDOWS_FLAG.test(word)) operands.push({ word: at, start: 0 });
  }
  return places.concat(operands.slice(row.last ? -1 : (row.operands ?? Infinity)));
}

/** The secrets among a command's words, and whether it reads one from its input, which is made from the words in `fed`. */
export function secretArguments(words: Words, fed: Words): { places: WordRange[]; input: boolean } {
  let places = byName(words);
  let input = words.some((word) => READS_INPUT.test(word));
  // Any word may be the program, since `sudo`, `docker exec` and the like come before it.
  const seen = new Set<string>();
  for (const [at, name] of ['*', ...words.map(programName)].entries()) {
    if (seen.has(name)) continue;
    seen.add(name);
    const secrets = at === 0 ? ANY_PROGRAM : traitsOf(name).secrets;
    if (!secrets) continue;
    for (const [subcommand, row] of [[undefined, secrets] as const, ...Object.entries(secrets.when ?? {})]) {
      const from = subcommand === undefined ? at : endOfSubcommand(words, at, subcommand);
      if (from === undefined) continue;
      places = places.concat(byRow(words, from, row));
      input ||= meets(row.input, fed);
    }
  }
  return { places, input };
}
