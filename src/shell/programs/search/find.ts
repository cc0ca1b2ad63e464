import { addSearch, adviseFlags, depthOf, type Search } from '../../search/search';
import { computedArgument, risk, use, WHY } from '../../table/effects';
import type { Arguments } from '../../table/flags';
import type { ProgramContext, Table } from '../../table/program';
import { reporter } from '../../table/rows';
import { isComputed, setOf, somewhereIn, SPLITS, UNKNOWN } from '../../word';
import { findFilter, hasAction, type Term } from './find-expression';

/** Options and operators that do not narrow which files are found. */
const WIDE = setOf(`
  -H -L -P -E -X -x -d -s -depth -xdev -mount -follow -noleaf -daystart -print -print0 -ls -true -false -quit -prune
  ( ) ! , -not -a -and -o -or -warn -nowarn -ignore_readdir_race -noignore_readdir_race --help -help --version -version
`);
const WIDE_WITH_VALUE = setOf('-type -xtype -maxdepth -mindepth -regextype -printf');
const TESTS = setOf('-empty -executable -readable -writable -nouser -nogroup -acl -sparse -xattr');
const TESTS_WITH_VALUE = setOf(`
  -name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -size -perm -user -group -uid -gid
  -links -inum -samefile -fstype -mtime -mmin -atime -amin -ctime -cmin -newer -anewer -cnewer -mnewer -Bmin -Btime -Bnewer
  -used -context -flags -xattrname
`);
/** Compares one of a file's times with another file's, or with a date. */
const NEWER = /^-newer[aBcm][aBcmt]$/;
const EXECUTES = setOf('-exec -execdir -ok -okdir');
const PRINTS_TO = setOf('-fprint -fprint0 -fprintf -fls');

export const FIND: Table = {
  'find|gfind': reporter({
    style: 'none',
    inspect: find,
    dangers: { 'sudo-rm': ({ elevated, words }) => elevated && words.includes('-delete') },
  }),
};

function find({ operands: words }: Arguments, context: ProgramContext, commands: (readonly string[])[]): void {
  let at = 0;
  const starts: string[] = [];
  for (; /^-(?:[HLPEXxds]+|O\d|[Df-])$/.test(words[at] ?? ''); at++) {
    // BSD's -f names a folder to start in, and GNU's -D what to explain.
    if (words[at] === '-f') starts.push(words[++at] ?? '');
    else if (words[at] === '-D') at++;
  }
  while (at < words.length && !/^(?:-.|[(!]$)/.test(words[at] ?? '')) starts.push(words[at++] ?? '');
  for (const start of starts) use(context, start, 'name');
  if (starts.length === 0) starts.push('.');
  if (starts.some((start) => start.startsWith(UNKNOWN)) || words.some((word) => word.includes(SPLITS)))
    computedArgument(context, 'find');

  let names: string[] = [];
  let narrowed = false;
  /** With no test, an action reaches all that the folder holds. */
  const foundIn = (start: string): string[] => {
    if (!narrowed) return [start];
    return names.length === 0 ? [somewhereIn(start)] : names.slice(0, 32).map((name) => somewhereIn(start, name));
  };
  const found = (): string[] => [...starts.slice(0, 32).flatMap(foundIn), ...(starts.length > 32 ? [UNKNOWN] : [])];

  const terms: Term[] = [];
  const handedOn: string[] = [];
  for (let actions = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    terms.push({ word, value: words[at + 1] });
    if (word === '-prune') [names, narrowed] = [[], false];
    if (WIDE.has(word)) continue;
    if (WIDE_WITH_VALUE.has(word)) at++;
    else if (TESTS.has(word)) narrowed = true;
    else if (TESTS_WITH_VALUE.has(word) || NEWER.test(word)) {
      const negated = words[at - 1] === '!' || words[at - 1] === '-not';
      const value = words[++at] ?? '';
      narrowed ||= !negated && value !== '*';
      if (!negated && /^-i?name$/.test(word)) names.push(value);
    } else if (PRINTS_TO.has(word)) {
      risk(context, `find ${word}`, WHY.WRITES);
      use(context, words[++at] ?? '', 'overwrite');
      if (word === '-fprintf') at++;
    } else if (word === '-delete') {
      risk(context, 'find -delete', WHY.REMOVES_FOUND);
      for (const path of actions++ < 8 ? found() : [UNKNOWN]) use(context, path, 'remove', { recursive: !narrowed });
    } else if (EXECUTES.has(word)) {
      risk(context, `find ${word}`, WHY.RUNS);
      const command: string[] = [];
      let paths = actions++ < 8 ? found() : [UNKNOWN];
      handedOn.push(...paths);
      while (++at < words.length && words[at] !== ';' && !(words[at] === '+' && words[at - 1] === '{}')) {
        const argument = words[at] ?? '';
        if (argument !== '{}') command.push(argument.replaceAll('{}', UNKNOWN));
        else command.push(...paths);
        if (argument === '{}') paths = paths.slice(0, 1);
      }
      commands.push(command);
    } else if (word.startsWith(UNKNOWN)) computedArgument(context, 'find');
    else context.part.readOnly = false;
  }
  // Another part may open what it lists.
  for (const path of names.length > 0 ? found() : []) if (!isComputed(path)) use(context, path, 'name');
  addSearch(context, { ...traversal(words, terms), roots: starts, listsAs: handedOn, listsLinks: true });
}

function traversal(words: readonly string[], terms: readonly Term[]): Partial<Search> {
  const given = (...names: string[]): boolean => words.some((word) => names.includes(word));
  const where = hasAction(terms) ? 'before each action' : given('-o', '-or') ? 'to each side of -o' : undefined;
  return {
    depth: depthOf(terms.findLast(({ word }) => word === '-maxdepth')?.value),
    followsLinks: words.some((word) => /^-(?:follow|[HPEXxds]*L[HLPEXxds]*)$/.test(word)),
    // With these, find has gone into a folder before it comes to -prune.
    ...findFilter(terms, !given('-depth', '-d', '-delete', '-mindepth')),
    advice: adviseFlags("! -name '%'", "! -path '*/%/*'", where),
  };
}
