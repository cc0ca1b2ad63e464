import { addSearch, adviseFlags, depthOf, hasInput, NARROW_THE_SEARCH } from '../../search/search';
import { wildcard } from '../../search/wildcards';
import { use, WHY } from '../../table/effects';
import { type Arguments, has, valuesOf } from '../../table/flags';
import type { ProgramContext, Table } from '../../table/program';
import { reporter } from '../../table/rows';
import { setOf, UNKNOWN } from '../../word';
import { TYPE_NAMES, typeMatcher } from './file-types';
import { readPaths, whereToAddFlags } from './grep-diff';

const SHARED = `-i|--ignore-case -S|--smart-case -v|--invert-match -w|--word-regexp -Q|--literal -c|--count -H -o -s
  -l|--files-with-matches -L|--files-without-matches -r|-R|--recurse -n|--no-recurse --break --nobreak --color --nocolor
  --column --nocolumn --heading --noheading --group --nogroup --nofollow --passthru --print0 --help --version
  ${TYPE_NAMES.map((type) => `--${type}`).join(' ')}`;

const SKIPPED_BY_ACK = setOf('.git .hg .svn node_modules __pycache__');

/** ack, and ag, which was made after it. */
export const ACK: Table = {
  ag: reporter({
    style: 'exact',
    safeFlags: `${SHARED} -0|--null -a|--all-types -t|--all-text -u|--unrestricted -U|--skip-vcs-ignores -f|--follow --hidden
      -F|--fixed-strings --case-sensitive --only-matching --ackmate --vimgrep --filename --nofilename --numbers
      --nonumbers --multiline --nomultiline --mmap --nommap --one-device --search-binary --search-files --silent --stats
      --stats-only --print-all-files --print-long-lines --passthrough --list-file-types --nopager --norecurse -D|--debug
      -z|--search-zip -h -V --after --before --context`,
    values: `-A -B -C -g|--filename-pattern -G|--file-search-regex -m|--max-count -W|--width --depth --workers
      --ignore|--ignore-dir --color-line-number --color-match --color-path --pager`,
    reads: '-p|--path-to-ignore',
    risky: { '--pager': WHY.RUNS },
    inspect: inspectAg,
  }),
  'ack|ack-grep': reporter({
    style: 'exact',
    safeFlags: `${SHARED} -f -g -I|--no-ignore-case --nosmart-case --with-filename -h|--no-filename --follow --colour --nocolour
      -P --underline --nounderline --flush --sort-files --show-types -k|--known-types --nopager --env --noenv --filter
      --nofilter --help-types --help-colors --help-rgb-colors --ignore-ack-defaults -x`,
    values: `-A|--after-context -B|--before-context -C|--context -m|--max-count --match --range-start --range-end
      -t|--type -T --ignore-dir|--ignore-directory --noignore-dir|--noignore-directory --ignore-file --color-filename
      --color-match --color-colno --color-lineno --proximate --pager --output`,
    reads: '--files-from --ackrc',
    risky: { '--pager --output --ackrc': WHY.RUNS, '-x --files-from': WHY.READS_LISTED },
    inspect: inspectAck,
  }),
};

/** The paths to search. -A, -B and -C take the next word only if it is a number. */
function rootsOf(
  args: Arguments,
  context: ProgramContext,
  patterns: number,
  lists: boolean,
  readsInput: boolean,
): string[] {
  const words = valuesOf(args, '-A', '-B', '-C').filter((value) => !/^\d+$/.test(value));
  if (words.some((word) => word.startsWith('-'))) context.part.readOnly = false;
  const given = words.length > 0 ? [...words, ...args.operands, '.'] : args.operands.slice(patterns);
  const roots = given.length > 0 || (readsInput && !lists) ? given : ['.'];
  if (lists) for (const path of given) use(context, path, 'name');
  else readPaths(args, context, roots);
  return roots;
}

function typesOf(args: Arguments): string[] {
  return TYPE_NAMES.filter((type) => has(args, `--${type}`));
}

function inspectAg(args: Arguments, context: ProgramContext): void {
  if (has(args, '-h', '--help', '-V', '--version', '--list-file-types')) return;
  const lists = has(args, '-g');
  const roots = rootsOf(args, context, lists ? 0 : 1, lists, hasInput(context) && !has(args, '--search-files'));
  // With these, ag follows neither ignore files nor --ignore.
  const widening = ['-u', '-a', '-t'].filter((flag) => has(args, flag));
  const ignored = widening.length > 0 ? [] : valuesOf(args, '--ignore').map((glob) => wildcard(glob));
  // A type that is not known adds files, and takes the place of -G.
  const types = args.hasUnknownFlag ? [UNKNOWN] : typesOf(args);
  const ending = /^\\(\.\w+)\$$/.exec(valuesOf(args, '-g', '-G').at(-1) ?? '')?.[1]?.toLowerCase() ?? '';
  const isWanted = types.length > 0 ? typeMatcher(types) : (name: string) => name.toLowerCase().endsWith(ending);
  const names = has(args, '-U') ? ['.ignore'] : ['.ignore', '.gitignore', '.git/info/exclude'];
  addSearch(context, {
    roots,
    depth: has(args, '-n', '--norecurse') && !has(args, '-r') ? 1 : depthOf(valuesOf(args, '--depth').at(-1), 1),
    followsLinks: has(args, '-f'),
    filter({ name, isFolder }) {
      const isHidden = name.startsWith('.') && !has(args, '-u', '--hidden');
      return isHidden || ignored.some((test) => test?.(name)) || !(isFolder || isWanted(name)) ? false : undefined;
    },
    ignoring: widening.length > 0 ? undefined : { reader: 'ag', names, parents: false, needsRepository: false },
    listsAs: lists ? [] : undefined,
    advice: (exclusions) =>
      (widening.length > 0 ? `drop ${widening.join(' ')} and ` : '') +
      adviseFlags('--ignore %', '--ignore %', whereToAddFlags(args))(exclusions),
  });
}

function inspectAck(args: Arguments, context: ProgramContext): void {
  if (has(args, '--help', '--version', '--help-types')) return;
  if (has(args, '-x', '--files-from')) use(context, UNKNOWN, 'read');
  const lists = has(args, '-f', '-g');
  const readsInput = hasInput(context) && !has(args, '--nofilter');
  const roots = rootsOf(args, context, has(args, '-f', '--match') ? 0 : 1, lists, readsInput);
  const exactly = (flag: string): string[] => valuesOf(args, flag).map((name) => name.replace(/^is:/, ''));
  const keepsDefaults = !has(args, '--noignore-dir', '--ignore-ack-defaults') && !args.hasUnknownFlag;
  const folders = has(args, '--noignore-dir') ? [] : exactly('--ignore-dir');
  const files = exactly('--ignore-file');
  const types = args.hasUnknownFlag || has(args, '-k') ? [] : [...typesOf(args), ...valuesOf(args, '-t')];
  const isOfTypes = typeMatcher(types);
  addSearch(context, {
    roots,
    depth: has(args, '-n') && !has(args, '-r') ? 1 : undefined,
    followsLinks: has(args, '--follow'),
    filter({ name, isFolder }) {
      if (isFolder) return !folders.includes(name) && !(keepsDefaults && SKIPPED_BY_ACK.has(name));
      // ack also tells a script's type by its first line.
      return !files.includes(name) && (types.length === 0 || isOfTypes(name) || !name.includes('.'));
    },
    listsAs: lists ? [] : undefined,
    advice: (exclusions) =>
      [...exclusions.files, ...exclusions.folders].join().includes('*') || has(args, '--noignore-dir')
        ? NARROW_THE_SEARCH
        : adviseFlags('--ignore-file=is:%', '--ignore-dir=%', whereToAddFlags(args))(exclusions),
  });
}
