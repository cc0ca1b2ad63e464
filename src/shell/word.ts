// An expanded word is a string in which marks stand for what only running the command would tell.
// The marks are Unicode noncharacters, which no real command needs.

/** Text that is not known. */
export const UNKNOWN = '\uFDD0';
/** Follows UNKNOWN when the text may become several words. */
export const SPLITS = '\uFDD1';
/** Follows UNKNOWN when the text comes from the environment, which may hold secrets. */
export const ENVIRONMENT = '\uFDD2';
/** In a path, any number of folders, like `**` in a glob. */
export const SOMEWHERE = '\uFDD3';
/** A value of which nothing is known. It may be a secret, and in PowerShell also a script block or an object. */
export const ANYTHING = UNKNOWN + ENVIRONMENT;

const MARKS = /[\uFDD0-\uFDD3]+/g;
const NOT_EXACT = new RegExp(`[${UNKNOWN}${SOMEWHERE}]`);
const VERSIONED_NAME = /^(python|pypy|pip|ruby|perl|php|lua)[\d.]+$/;
const STREAM = /^\/dev\/(?:null|zero|u?random|stdin|stdout|stderr|tty|fd\/\d+)$/;
const WINDOWS_STREAM = /^(?:(?:\\\\\.\\)?nul:?|con)$/i;

export function isComputed(word: string): boolean {
  return word.includes(UNKNOWN);
}

/** It is not computed, and does not stand for whatever a search finds. */
export function isExact(word: string): boolean {
  return !NOT_EXACT.test(word);
}

/** The path of whatever a search below a folder finds by a glob. Without its stars, `.env*` still says `.env`. */
export function somewhereIn(folder: string, glob = ''): string {
  return `${folder}/${SOMEWHERE}/${glob.replaceAll('*', '')}`;
}

/** The folder that a path is in, as far as that is known. */
export function knownStart(path: string): string {
  const end = path.search(NOT_EXACT);
  return end < 0 ? path : path.slice(0, path.lastIndexOf('/', end) + 1) || '.';
}

/** The word with `…` for what is not known. */
export function shown(word: string): string {
  return word.replace(MARKS, '…');
}

/** /dev/null and its like, which are not paths. */
export function isStream(path: string, windows: boolean): boolean {
  return STREAM.test(path) || (windows && WINDOWS_STREAM.test(path));
}

/** Opening one of these for writing opens whatever file the descriptor is reading. 63 is that of `>(…)`. */
export function reopensInput(path: string): boolean {
  return /^\/dev\/(?:stdin|fd\/(?!(?:1|2|63)$)\d+)$/.test(path);
}

export function lastName(path: string): string {
  let end = path.length;
  while (end > 0 && path[end - 1] === '/') end--;
  return path.slice(path.lastIndexOf('/', end - 1) + 1, end);
}

/** A program's name, without folder, Windows extension, version or upper case. */
export function programName(word: string): string {
  if (/^[a-z-]*$/.test(word)) return word;
  const name = word.slice(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1).toLowerCase();
  return name.replace(/(?:\.(?<=..)(?:exe|cmd|bat|com)\.*|@(?<=..)[\w.^~-]+)$/, '').replace(VERSIONED_NAME, '$1');
}

/** The names in a text, which are separated by white space. */
export function setOf(names: string): ReadonlySet<string> {
  return new Set(names.trim().split(/\s+/));
}

/** The word as Bash must be given it. */
export function quoted(word: string): string {
  return /^[\w=:/.-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
