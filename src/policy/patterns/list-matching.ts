// Matches `deniedCommands` and `askCommands`. A pattern matches what a command does, however that is spelled.
import { getOrSet, groupBy } from '../../common/collections';
import { type Dialect, type Invocation, type Part, removesTree } from '../../shell/part';
import { isPackageManager } from '../../shell/equivalent-commands';
import { isComputed, programName, SPLITS, UNKNOWN } from '../../shell/word';
import { below } from '../paths/path';
import type { CommandEntry } from './entry';
import { pathsOf } from './path-spellings';
import { asCommand, type Pattern, patternList, patternsCovering, writtenWords } from './pattern';
import { findWhole, startsOf } from './whole-part';
import type { PathResolver } from '../paths/resolver';

/** `maybe`: it depends on something that is not known until the command runs. */
type Fit = 'yes' | 'maybe' | 'no';

export interface ListMatch {
  readonly pattern: Pattern;
  readonly certain: boolean;
}

interface Operand {
  readonly word: string;
  /** The pattern ends in `*` after it. */
  readonly isStart: boolean;
  readonly maybeValue: boolean;
}

/** A pattern, parsed into flags and operands like a command. */
interface ParsedPattern {
  readonly pattern: Pattern;
  readonly call: Invocation;
  /** Without a package manager's `run`. */
  readonly operands: readonly Operand[];
  readonly risks: readonly string[];
  /** The script that the pattern gives to an interpreter, where `call` is that script's. */
  readonly script: string | undefined;
}

/** One call of the part that is being matched. */
interface Candidate {
  readonly call: Invocation;
  readonly part: Part;
  readonly resolver: PathResolver;
}

const indexes = new WeakMap<readonly CommandEntry[], Partial<Record<Dialect, Map<string, ParsedPattern[]>>>>();

function isRun(word: string, { name }: Invocation): boolean {
  return word === 'run' && isPackageManager(name);
}

function patternForCall(pattern: Pattern, call: Invocation, { risks }: Part, script?: string): ParsedPattern {
  const start = pattern.prefix && !pattern.prefix.startsWith('-') ? [pattern.prefix] : [];
  const words = [...call.operands, ...start];
  const operands = words.flatMap((word, index) => {
    if (word === '*' || word === UNKNOWN || (isRun(word, call) && index < words.length - 1)) return [];
    return [{ word, isStart: index >= call.operands.length, maybeValue: call.unordered[index] === true }];
  });
  return { pattern, call, operands, risks: risks.map(({ id }) => id), script };
}

/** A list's patterns by the program or script that they name. */
function byProgram(entries: readonly CommandEntry[], dialect: Dialect): ReadonlyMap<string, readonly ParsedPattern[]> {
  const known = getOrSet(indexes, entries, () => ({}));
  return (known[dialect] ??= groupBy(
    patternList(entries).all.flatMap((pattern) => parsePattern(pattern, dialect)),
    ({ call }) => call.name,
  ));
}

/** The programs and scripts that a list names. */
export function programsIn(entries: readonly CommandEntry[], dialect: Dialect): string[] {
  const starts = patternList(entries).whole.flatMap(startsOf);
  const named = starts.map(({ text }) => programName(text.split(' ')[0] ?? '')).filter(Boolean);
  return [...byProgram(entries, dialect).keys(), ...named];
}

function parsePattern(pattern: Pattern, dialect: Dialect): ParsedPattern[] {
  const part = asCommand(pattern, dialect);
  const call = part?.invocations[0];
  // One that starts with an assignment is about that assignment, and matches only as written.
  if (!call || call.words.length < part.words.length) return [];
  // With an interpreter's flag, the pattern is about that flag and not about the script.
  const script = call.flags.every(({ name }) => name === '-m') ? call.script : undefined;
  const own = patternForCall(pattern, call, part);
  return script ? [own, patternForCall(pattern, script, part, script.words[0])] : [own];
}

/** An entry that certainly matches the part, or else one that may. */
export function findEntry(
  entries: readonly CommandEntry[],
  part: Part,
  dialect: Dialect,
  resolver: PathResolver,
): ListMatch | undefined {
  if (part.words.length === 0) return undefined;
  const whole = findWhole(patternList(entries).whole, part, resolver);
  if (whole?.certain) return whole;
  return findPattern(entries, part, dialect, resolver) ?? whole;
}

function findPattern(
  entries: readonly CommandEntry[],
  part: Part,
  dialect: Dialect,
  resolver: PathResolver,
): ListMatch | undefined {
  const [asWritten] = patternsCovering(entries, writtenWords(part, 0));
  if (asWritten) return { pattern: asWritten, certain: true };
  let possible: ListMatch | undefined;
  for (const call of part.invocations.flatMap((each) => (each.script ? [each, each.script] : each))) {
    const candidate = { call, part, resolver };
    for (const wanted of byProgram(entries, dialect).get(call.name) ?? []) {
      const fit = fitOf(wanted, candidate);
      if (fit === 'yes') return { pattern: wanted.pattern, certain: true };
      if (fit === 'maybe') possible ??= { pattern: wanted.pattern, certain: false };
    }
    const pattern = patternsCovering(entries, call.words)[0] ?? folderPattern(entries, candidate);
    if (pattern) return { pattern, certain: true };
  }
  return possible;
}

/** One such as `./scripts/*`, which names programs by their folder. */
function folderPattern(entries: readonly CommandEntry[], candidate: Candidate): Pattern | undefined {
  const [word = ''] = candidate.call.words;
  const isFile = word.includes('/') || !candidate.part.invocations.includes(candidate.call);
  const starred = isFile ? patternList(entries).byProgram.get(undefined) : undefined;
  return starred?.find(({ prefix = '' }) => prefix.includes('/') && isSamePath(prefix, true, word, candidate));
}

function fitOf(wanted: ParsedPattern, candidate: Candidate): Fit {
  const { script } = wanted;
  if (script?.includes('/') && wordFit(script, false, candidate.call.words[0] ?? '', candidate) === 'no') return 'no';
  if (!hasDashes(wanted, candidate)) return 'no';
  const flags = flagsFit(wanted.call, candidate);
  const operands = flags === 'no' ? flags : operandsFit(wanted.operands, candidate);
  return operands === 'yes' ? flags : operands;
}

/** `git checkout --` is about files, which `git checkout .` names too and `git checkout main` does not. */
function hasDashes({ call: wanted, risks }: ParsedPattern, { call, part }: Candidate): boolean {
  if (!wanted.dashes || call.dashes) return true;
  if (risks.length === 0) return wanted.words.at(-1) !== '--';
  return risks.every((id) => part.risks.some((risk) => risk.id === id));
}

/** In any order and any spelling. The value of a flag that no table knows may have been taken for an operand. */
function flagsFit(wanted: Invocation, candidate: Candidate): Fit {
  const { flags, operands } = candidate.call;
  let fit: Fit = 'yes';
  for (const { name, value } of wanted.flags) {
    const given = flags.filter((flag) => flag.name === name);
    const values = given.flatMap((flag) => flag.value ?? operands);
    const fits = value === undefined ? [] : values.map((each) => wordFit(value, false, each, candidate));
    if (value === undefined ? given.length > 0 || hasRiskOf(name, wanted, candidate.part) : fits.includes('yes'))
      continue;
    const mayHide = flags.some((flag) => isComputed(flag.name)) || operands.some((word) => word.includes(SPLITS));
    if (!mayHide && !fits.includes('maybe')) return 'no';
    fit = 'maybe';
  }
  return fit;
}

/** `git branch --delete --force` has the risk of -D without that flag. */
function hasRiskOf(flag: string, { name }: Invocation, { risks }: Part): boolean {
  return risks.some(({ id }) => id.startsWith(name) && id.endsWith(` ${flag}`));
}

/** In order, and with nothing between them but what may be a flag's value or another file. */
function operandsFit(wanted: readonly Operand[], candidate: Candidate): Fit {
  const { call } = candidate;
  let fit: Fit = 'yes';
  let at = 0;
  for (const { word, isStart, maybeValue } of wanted) {
    if (maybeValue && call.flags.some(({ value = '' }) => wordFit(word, false, value, candidate) === 'yes')) continue;
    let found: number | undefined;
    let possible: number | undefined;
    for (let index = at; found === undefined && index < call.operands.length; index++) {
      const operand = call.operands[index] ?? '';
      const isLoose = call.unordered[index] === true;
      const each = isLoose && isGlobOf(word, operand) ? 'yes' : wordFit(word, isStart, operand, candidate);
      // The program table may have changed the operand: it takes the `+` off a pushed branch, for example.
      if (each === 'yes' || (isStart && isLoose && call.words.some((any) => any.startsWith(word)))) found = index + 1;
      else if (each === 'maybe') possible ??= operand.includes(SPLITS) ? index : index + 1;
      if (!isLoose && !isRun(operand, call) && !operand.startsWith('+')) break;
    }
    const next = found ?? possible ?? (removes(word, candidate) ? at : undefined);
    if (next === undefined) return 'no';
    if (found === undefined) fit = 'maybe';
    at = next;
  }
  return fit;
}

function wordFit(wanted: string, isStart: boolean, given: string, candidate: Candidate): Fit {
  const [word, text] = [wanted.toLowerCase(), given.toLowerCase()];
  if (isStart ? text.startsWith(word) : text === word) return 'yes';
  if (!isComputed(text)) return isSamePath(wanted, isStart, given, candidate) ? 'yes' : 'no';
  // What is known of the word is its start and its end. From the root or from above, a start can lead anywhere.
  const start = text.slice(0, text.indexOf(UNKNOWN)).replace(/^\.\/|^(?:\.\.)?\/.*/, '');
  const end = isStart ? '' : (/[^\uFDD0-\uFDD3]*$/.exec(text.slice(-256))?.[0] ?? '').replace(/\/$/, '');
  const name = word.replace(/^\.\/|\/$/g, '');
  const startFits = name.startsWith(start) || (isStart && start.startsWith(name));
  return startFits && `/${name}`.endsWith(end) ? 'maybe' : 'no';
}

/** A star that reaches the program, as in `git push origin 'refs/heads/*'`, is expanded by it. */
function isGlobOf(wanted: string, given: string): boolean {
  const star = given.indexOf('*');
  return star >= 0 && wanted.startsWith(given.slice(0, star)) && wanted.endsWith(given.slice(star + 1));
}

/** A pattern's path starts at the workspace folder, or where the command runs. */
function wantedPaths(wanted: string, { call, resolver }: Candidate): string[] {
  return [...new Set([resolver.folder, call.cwd])].flatMap((cwd) => pathsOf(wanted, cwd, resolver));
}

function isSamePath(wanted: string, isStart: boolean, given: string, candidate: Candidate): boolean {
  if (!/[/\\]|^[.~]|^\$/.test(wanted) && !/[/\\]|^\./.test(given)) return false;
  const paths = pathsOf(given, candidate.call.cwd, candidate.resolver);
  const folder = isStart && /[/\\]$/.test(wanted) ? '/' : '';
  return wantedPaths(wanted, candidate).some((start) =>
    paths.some((path) => (isStart ? path.startsWith(start + folder) : path === start)),
  );
}

/** The part removes the path with a folder above it, or removes all that is in it. */
function removes(wanted: string, candidate: Candidate): boolean {
  const { part, resolver } = candidate;
  const removed = part.files.filter(removesTree);
  const emptied = removed.length > 0 ? part.globs.flatMap((glob) => /^(.*\/|)\*+\/?$/.exec(glob)?.[1] ?? []) : [];
  const folders = [...removed, ...emptied.map((path) => ({ path: path || '.', cwd: part.cwd }))];
  const paths = folders.length > 0 ? wantedPaths(wanted, candidate).filter((path) => resolver.typeOf(path)) : [];
  return paths.some((path) =>
    folders.some((each) => pathsOf(each.path, each.cwd, resolver).some((top) => below(top, path, false) !== undefined)),
  );
}
