import { addSearch, adviseFlags, afterProgram, type NameFilter, hasInput, printedPath } from '../../search/search';
import { wildcard } from '../../search/wildcards';
import { typeOf, use, WHY } from '../../table/effects';
import { type Arguments, has, valuesOf } from '../../table/flags';
import type { Program, ProgramContext, Table } from '../../table/program';
import { reader, reporter } from '../../table/rows';
import { isComputed, lastName, somewhereIn, SPLITS, UNKNOWN } from '../../word';

const grep = (alwaysRecursive: boolean): Program =>
  reporter({
    safeFlags: `-E|--extended-regexp -F|--fixed-strings -G|--basic-regexp -P|--perl-regexp -i|-y|--ignore-case --no-ignore-case
    -w|--word-regexp -x|--line-regexp -v|--invert-match -s|--no-messages -V|--version --help -b|--byte-offset -u
    -n|--line-number --line-buffered -H|--with-filename -h|--no-filename -o|--only-matching -q|--quiet|--silent
    -a|--text -I -U|--binary -L|--files-without-match -l|--files-with-matches -c|--count -T|--initial-tab
    -z|--null-data -Z|--null --no-group-separator --color|--colour --context -r|--recursive -R|--dereference-recursive
    -S -O -p --mmap -J|--bz2decompress -M|--lzma -X|--xz --decompress`,
    values: `-e|--regexp -A|--after-context -B|--before-context -C -m|--max-count -d|--directories -D|--devices --label
    --binary-files --group-separator --include --exclude --include-dir --exclude-dir`,
    reads: '-f|--file --exclude-from',
    inspect: (args, context) => inspectGrep(args, context, alwaysRecursive),
  });

/** grep and diff. The programs that follow ignore files are in ripgrep.ts, ack-ag.ts and git/queries.ts. */
export const GREP_AND_DIFF: Table = {
  'grep|ggrep egrep fgrep zgrep': grep(false),
  rgrep: grep(true),
  'ugrep|ug pcregrep pcre2grep sift pt ucg': { inspect: searchEverything },
  diff: reader({
    safeFlags: `--normal -q|--brief -s|--report-identical-files -c --context -u --unified -e|--ed -f -n|--rcs
      -y|--side-by-side --left-column --suppress-common-lines -p|--show-c-function -t|--expand-tabs -T|--initial-tab
      --suppress-blank-empty -r|--recursive --no-dereference -N|--new-file -P|--unidirectional-new-file
      --ignore-file-name-case --no-ignore-file-name-case -i|--ignore-case -E|--ignore-tab-expansion
      -Z|--ignore-trailing-space -b|--ignore-space-change -w|--ignore-all-space -B|--ignore-blank-lines -a|--text
      --strip-trailing-cr --binary -d|--minimal -H|--speed-large-files --color -v|--version --help`,
    values: `-C -U -W|--width -F|--show-function-line -L|--label --tabsize -x|--exclude -S|--starting-file
      -I|--ignore-matching-lines -D|--ifdef --horizon-lines --palette -A|--algorithm --line-format --old-line-format
      --new-line-format --unchanged-line-format --old-group-format --new-group-format --changed-group-format
      --unchanged-group-format`,
    reads: '-X|--exclude-from --from-file --to-file',
    risky: { '-l|--paginate': WHY.RUNS },
    inspect: inspectDiff,
  }),
};

/** Marks a search's paths as read. A filter that names a file reads that file. */
export function readPaths(
  args: Arguments,
  context: ProgramContext,
  paths: readonly string[],
  includes: string[] = [],
): void {
  for (const path of paths) use(context, path, 'read');
  if (args.mayHideFlag && context.part.words.some((word) => word.includes(SPLITS))) use(context, UNKNOWN, 'read');
  for (const glob of includes) if (!glob.startsWith('!')) use(context, somewhereIn(paths[0] ?? '.', glob), 'read');
}

/** After `--`, a flag would be taken for a file. */
export function whereToAddFlags({ dashes }: Arguments): string | undefined {
  return dashes === undefined ? undefined : 'before the --';
}

function inspectGrep(args: Arguments, context: ProgramContext, alwaysRecursive: boolean): void {
  let recursive = alwaysRecursive;
  for (const { name, value = '' } of args.flags) {
    if (name === '-d') recursive = value.startsWith('rec') || isComputed(value);
    else recursive ||= name === '-r' || name === '-R';
  }
  const given = args.operands.slice(has(args, '-e', '-f') ? 0 : 1);
  const paths = given.length === 0 && recursive ? ['.'] : given;
  readPaths(args, context, paths, valuesOf(args, '--include'));
  // GNU's --context takes the next word, and BSD's does not.
  const shifted =
    recursive && given.length === 1 && args.flags.some((flag) => flag.name === '--context' && !flag.value);
  // A computed word could be -r.
  const roots = recursive ? paths : args.mayHideFlag ? paths.filter((path) => typeOf(context, path) === 'folder') : [];
  if (roots.length === 0) return;
  addSearch(context, {
    roots: shifted ? [...roots, '.'] : roots,
    followsLinks: has(args, '-R', '-S'),
    filter: grepFilter(args),
    advice: adviseFlags('--exclude=%', '--exclude-dir=%', whereToAddFlags(args)),
  });
}

/** For a grep whose flags are not known: it may open any file in its operands, or else in the working folder. */
function searchEverything(args: Arguments, context: ProgramContext): void {
  if (has(args, '--help', '--version')) return;
  const paths = args.operands.filter((word, at) => typeOf(context, word) ?? (at > 0 && isComputed(word)));
  const endsWithPath = args.operands.length > 1 && paths.at(-1) === args.operands.at(-1);
  const readsInput = hasInput(context) && !has(args, '-r', '-R', '--recursive');
  addSearch(context, { roots: endsWithPath || readsInput ? paths : [...paths, '.'], followsLinks: true });
}

/** The last option that matches a file decides. If none does, GNU's grep opens it unless the first is an --include. */
function grepFilter(args: Arguments): NameFilter {
  const folders = valuesOf(args, '--exclude-dir').map((glob) => wildcard(glob.replace(/(?<=[^/])\/$/, '')));
  const rules = args.flags
    .filter(({ name }) => /^--(?:include|exclude|exclude-from)$/.test(name))
    .map(({ name, value = '' }) => ({
      includes: name === '--include',
      test: name === '--exclude-from' ? undefined : wildcard(value, { crossesFolders: true }),
    }));
  return (entry) => {
    if (entry.isFolder) return !folders.some((test) => test?.(entry.name));
    // BSD's grep also tries the whole path.
    const last = rules.findLast(({ includes, test }) =>
      test ? test(entry.name) || (includes && test(printedPath(entry))) : includes,
    );
    return last?.includes ?? !rules[0]?.includes;
  };
}

/** Of two folders diff opens the files that both have, and without -r only those at the top. */
function inspectDiff(args: Arguments, context: ProgramContext): void {
  const paths = [...args.operands, ...valuesOf(args, '--from-file', '--to-file')];
  const isFolder = (path: string): boolean =>
    typeOf(context, path) === 'folder' || (has(args, '-r') && isComputed(path));
  const roots = paths.filter(isFolder).slice(0, 32);
  const files = paths.filter((path) => !isFolder(path)).slice(0, 32);
  for (const root of roots) for (const file of files) use(context, `${root}/${lastName(file)}`, 'read');
  // A path that does not exist yet may be a folder by the time diff runs.
  const unseen = paths.some((path) => typeOf(context, path) === undefined);
  if (roots.length < (unseen ? 1 : 2)) return;
  const excluded = valuesOf(args, '-x').map((glob) => wildcard(glob));
  const opensAll = unseen || has(args, '-N', '-P', '--ignore-file-name-case');
  addSearch(context, {
    roots,
    depth: has(args, '-r') ? undefined : 1,
    followsLinks: !has(args, '--no-dereference'),
    filter: ({ name, below }) =>
      !excluded.some((test) => test?.(name)) &&
      (opensAll || roots.filter((root) => typeOf(context, `${root}/${below}`)).length > 1),
    advice: adviseFlags('-x %', '-x %', afterProgram(context)),
  });
}
