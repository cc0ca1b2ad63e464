import { type Arguments, has, valuesOf } from '../flags';
import { risk, RUNS, type Scene, type Table, unsure, use, WRITES } from '../program';
import { adding, addSearch, depthOf } from '../search';
import { wildcard } from '../wildcards';
import { isComputed, setOf, somewhereIn, SPLITS, UNKNOWN } from '../word';
import { findFilter, hasAction, type Term } from './find-expression';

/** What leaves the set of files found as wide as the folder. */
const WIDE = setOf(`
  -H -L -P -E -X -x -d -s -depth -xdev -mount -follow -noleaf -daystart -print -print0 -ls -true -false -quit -prune
  ( ) ! , -not -a -and -o -or
`);
const WIDE_WITH_VALUE = setOf('-type -xtype -maxdepth -mindepth -regextype -printf');
const TESTS = setOf('-empty -executable -readable -writable -nouser -nogroup');
const TESTS_WITH_VALUE = setOf(`
  -name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -size -perm -user -group -uid -gid
  -links -inum -samefile -fstype -mtime -mmin -atime -amin -ctime -cmin -newer -anewer -cnewer -newermt -newerat -newerct
`);
const EXECUTES = setOf('-exec -execdir -ok -okdir');
const PRINTS_TO = setOf('-fprint -fprint0 -fprintf -fls');

export const FIND: Table = {
  'find|gfind': { readOnly: true, operands: 'text', style: 'none', inspect: find },
  'fd|fdfind': {
    readOnly: true,
    operands: ['text', 'name'],
    style: 'exact',
    only: `-H|--hidden -I|--no-ignore -u|--unrestricted -s|--case-sensitive -i|--ignore-case -g|--glob -F|--fixed-strings
      -a|--absolute-path -L|--follow -p|--full-path -0|--print0 -1 -l|--list-details`,
    values: `-e|--extension -t|--type -d|--max-depth --min-depth -E|--exclude -S|--size -c|--color --max-results
      --changed-within --changed-before`,
    risky: { '-x|--exec|-X|--exec-batch': RUNS },
    inspect: fd,
  },
};

function fd(args: Arguments, scene: Scene, commands: (readonly string[])[]): void {
  const { words } = scene.part;
  const at = words.findIndex((word) => /^(?:-[xX]|--exec(?:-batch)?)$/.test(word));
  const command = at < 0 ? [] : words.slice(at + 1);
  if (at >= 0) commands.push([...command.filter((word) => word !== '{}'), `./${UNKNOWN}`]);

  const [pattern = '', ...roots] = args.operands.filter((word) => !command.includes(word));
  // Only a plain word is sure to mean itself.
  const word = /^\w+$/.test(pattern) && !has(args, '-p') ? pattern.toLowerCase() : '';
  const endings = valuesOf(args, '-e').map((ending) => (isComputed(ending) ? '' : ending.toLowerCase()));
  const excluded = valuesOf(args, '-E').map((glob) => wildcard(glob));
  const isWanted = (name: string): boolean =>
    name.includes(word) && (endings.length === 0 || endings.some((ending) => name.endsWith(ending)));
  const names = has(args, '-I', '-u') || args.hasUnknownFlag ? [] : ['.fdignore', '.ignore', '.gitignore'];
  addSearch(scene, {
    roots: roots.length > 0 ? roots : ['.'],
    depth: depthOf(valuesOf(args, '-d').at(-1)),
    followsLinks: true,
    filter: ({ name, isFolder }) =>
      excluded.some((test) => test?.(name)) || !(isFolder || isWanted(name.toLowerCase())) ? false : undefined,
    ignoring: { reader: 'rg', names, parents: true, needsRepository: true },
    skipsHidden: !has(args, '-H', '-u'),
    listsAs: [`./${UNKNOWN}`],
    advice: adding('-E %', '-E %', 'after "fd"'),
  });
}

function find({ operands: words }: Arguments, scene: Scene, commands: (readonly string[])[]): void {
  let at = 0;
  while (/^-[HLPEXxds]$/.test(words[at] ?? '')) at++;
  const starts: string[] = [];
  while (at < words.length && !/^(?:-.|[(!]$)/.test(words[at] ?? '')) starts.push(words[at++] ?? '');
  for (const start of starts) use(scene, start, 'name');
  if (starts.length === 0) starts.push('.');
  if (starts.some((start) => start.startsWith(UNKNOWN)) || words.some((word) => word.includes(SPLITS)))
    unsure(scene, 'find');

  let names: string[] = [];
  let narrowed = false;
  /** With no test, an action reaches all that the folder holds. */
  const found = (): string[] =>
    starts
      .slice(0, 32)
      .flatMap((start) => {
        if (!narrowed) return [start];
        return names.length === 0 ? [somewhereIn(start)] : names.slice(0, 32).map((name) => somewhereIn(start, name));
      })
      .concat(starts.length > 32 ? [UNKNOWN] : []);

  const terms: Term[] = [];
  const handedOn: string[] = [];
  for (let actions = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    terms.push({ word, value: words[at + 1] });
    if (word === '-prune') [names, narrowed] = [[], false];
    if (WIDE.has(word)) continue;
    if (WIDE_WITH_VALUE.has(word)) at++;
    else if (TESTS.has(word)) narrowed = true;
    else if (TESTS_WITH_VALUE.has(word)) {
      const negated = words[at - 1] === '!' || words[at - 1] === '-not';
      const value = words[++at] ?? '';
      narrowed ||= !negated && value !== '*';
      if (!negated && /^-i?name$/.test(word)) names.push(value);
    } else if (PRINTS_TO.has(word)) {
      risk(scene, `find ${word}`, WRITES);
      use(scene, words[++at] ?? '', 'overwrite');
      if (word === '-fprintf') at++;
    } else if (word === '-delete') {
      risk(scene, 'find -delete', 'deletes what it finds');
      for (const path of actions++ < 8 ? found() : [UNKNOWN]) use(scene, path, 'remove', { recursive: !narrowed });
    } else if (EXECUTES.has(word)) {
      risk(scene, `find ${word}`, RUNS);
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
    } else if (word.startsWith(UNKNOWN)) unsure(scene, 'find');
    else scene.part.readOnly = false;
  }
  // Another part may open what it lists.
  for (const path of names.length > 0 ? found() : []) if (!isComputed(path)) use(scene, path, 'name');
  addListing(scene, words, starts, terms, handedOn);
}

function addListing(scene: Scene, words: readonly string[], roots: string[], terms: Term[], listsAs: string[]): void {
  const given = (...names: string[]): boolean => words.some((word) => names.includes(word));
  const where = hasAction(terms) ? 'before each action' : given('-o', '-or') ? 'to each side of -o' : undefined;
  addSearch(scene, {
    roots,
    depth: depthOf(terms.findLast(({ word }) => word === '-maxdepth')?.value),
    followsLinks: given('-L', '-follow'),
    // With these, find has gone into a folder before it comes to -prune.
    filter: findFilter(terms, !given('-depth', '-d', '-delete', '-mindepth')),
    listsAs,
    advice: adding("! -name '%'", "! -path '*/%/*'", where),
  });
}
