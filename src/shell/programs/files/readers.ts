import { addSearch, depthOf, type Search } from '../../search/search';
import { use, WHY } from '../../table/effects';
import { type Arguments, has, valuesOf } from '../../table/flags';
import type { Program, ProgramContext, Table } from '../../table/program';
import { lister, reader, riskWhen } from '../../table/rows';
import { UNKNOWN } from '../../word';

const ZERO = '-z|--zero-terminated';

const checksum = (more: string, values?: string): Program =>
  reader({
    flags: `-b|--binary -t|--text -c|--check -w|--warn -z|--zero -q|--quiet --tag --status --strict --ignore-missing ${more}`,
    values,
    inspect: (args, context) => {
      // It then reads the files that its operands name.
      if (has(args, '-c')) use(context, UNKNOWN, 'read');
    },
  });

/**
 * Programs that read files or show their names, with the flags of GNU's and BSD's versions. A flag that takes a value
 * in only one of them is listed as taking none, so that the next word is still analyzed.
 */
export const READERS: Table = {
  cat: reader({
    flags: `-A|--show-all -b|--number-nonblank -E|--show-ends -n|--number -s|--squeeze-blank -T|--show-tabs
      -v|--show-nonprinting -e -t -u`,
  }),
  tac: reader({ flags: '-b|--before -r|--regex', values: '-s|--separator' }),
  'rev tsort': reader(),
  pr: reader({
    flags: '-a|--across -d|--double-space -m|--merge -t|--omit-header -T|--omit-pagination',
    values: '-h|--header -l|--length -o|--indent -w|--width',
    attached: '-n|--number-lines -s|--separator',
  }),
  diff3: reader({
    flags: '-a|--text -A|--show-all -e|--ed -E|--show-overlap -m|--merge -T|--initial-tab -x|--overlap-only',
    values: '-L|--label --diff-program',
    risky: { '--diff-program': WHY.RUNS },
  }),
  basenc: reader({
    flags: '-d|--decode -i|--ignore-garbage --base16 --base32 --base32hex --base64 --base64url --z85',
    values: '-w|--wrap',
  }),
  'zcat gzcat bzcat xzcat zstdcat': reader({
    flags: '-c|--stdout -d|--decompress -f|--force -q|--quiet -v|--verbose -l|--list -t|--test',
    risky: { '-r|--recursive -S|--suffix --files --files0 --filelist': WHY.READS_ANYTHING },
  }),
  'md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum': checksum('', '-l|--length'),
  shasum: checksum('-s -U|--UNIVERSAL -0|--01', '-a|--algorithm'),
  cksum: checksum('--untagged --base64 --raw', '-a|--algorithm -l|--length -o'),
  'md5 sha1 sha256 sha512': reader({ flags: '-p -q -r', values: '-s' }),
  sum: reader({ flags: '-r -s|--sysv' }),
  head: reader({ flags: `-q|--quiet|--silent -v|--verbose ${ZERO}`, values: '-n|--lines -c|--bytes' }),
  tail: reader({
    flags: `-f|--follow -F -r -b -q|--quiet|--silent -v|--verbose --retry ${ZERO}`,
    values: '-n|--lines -c|--bytes -s|--sleep-interval --pid --max-unchanged-stats',
  }),
  wc: reader({
    flags: '-c|--bytes -m|--chars -l|--lines -w|--words -L|--max-line-length --total',
    readsList: '--files0-from',
  }),
  nl: reader({
    flags: '-p|--no-renumber',
    values: `-b|--body-numbering -d|--section-delimiter -f|--footer-numbering -h|--header-numbering -i|--line-increment
      -l|--join-blank-lines -n|--number-format -s|--number-separator -v|--starting-line-number -w|--number-width`,
  }),
  cut: reader({
    flags: `-n -w -s|--only-delimited --complement ${ZERO}`,
    values: '-b|--bytes -c|--characters -d|--delimiter -f|--fields --output-delimiter',
  }),
  paste: reader({ flags: `-s|--serial ${ZERO}`, values: '-d|--delimiters' }),
  join: reader({
    flags: `-i|--ignore-case --check-order --nocheck-order --header ${ZERO}`,
    values: '-1 -2 -a -e -j -o -t -v',
  }),
  comm: reader({ flags: `-i --check-order --nocheck-order --total ${ZERO}`, values: '--output-delimiter' }),
  cmp: reader({
    flags: '-b|--print-bytes -l|--verbose -s|--quiet|--silent -h -x -z',
    values: '-i|--ignore-initial -n|--bytes',
  }),
  fold: reader({ flags: '-b|--bytes -s|--spaces', values: '-w|--width' }),
  fmt: reader({
    flags: '-c|--crown-margin -s|--split-only -t|--tagged-paragraph -u|--uniform-spacing -m -n -p',
    values: '-w|--width -g|--goal --prefix',
  }),
  'expand unexpand': reader({ flags: '-i|--initial -a|--all --first-only', values: '-t|--tabs' }),
  column: reader({
    flags: '-t|--table -x|--fillrows -J|--json -d|--table-noheadings -e -n -L|--keep-empty-lines',
    values: `-c|--output-width -s|--separator -o|--output-separator -N|--table-columns -R|--table-right -H|--table-hide
      -T|--table-truncate -W|--table-wrap -O|--table-order -l|--table-columns-limit`,
  }),
  od: reader({
    flags: '-a -b -c -d -f -h -i -l -o -s -x -v|--output-duplicates',
    values: '-A|--address-radix -j|--skip-bytes -N|--read-bytes -t|--format --endian',
    attached: '-w|--width -S|--strings',
  }),
  'hexdump hd': reader({
    flags: '-b -c -C|--canonical -d -o -x -v|--no-squeezing',
    values: '-e|--format -n|--length -s|--skip',
    reads: '-f|--format-file',
  }),
  // macOS's -i names the input. GNU's takes no value, and then the next word is the input too.
  'base64 base32': filter('base64', {
    flags: '-d|--decode|-D --ignore-garbage',
    values: '-w|--wrap -b|--break',
    reads: '-i|--input',
    writes: '-o|--output',
    secrets: { input: true },
  }),
  xxd: filter('xxd', {
    style: 'single-dash',
    ordered: true,
    flags: '-a|-autoskip -b|-bits -C|-capitalize -d -E -e -i|-include -p|-ps|-plain|-postscript -r|-revert -u',
    values: '-c|-cols -g|-groupsize -l|-len -o -s|-seek -n|-name -R',
  }),
  uniq: filter('uniq', {
    flags: `-c|--count -d|--repeated -D|--all-repeated -i|--ignore-case -u|--unique --group ${ZERO}`,
    values: '-f|--skip-fields -s|--skip-chars -w|--check-chars',
  }),
  sort: reader({
    flags: `-b|--ignore-leading-blanks -c|--check -C -d|--dictionary-order -f|--ignore-case -g|--general-numeric-sort
      -h|--human-numeric-sort -i|--ignore-nonprinting -M|--month-sort -m|--merge -n|--numeric-sort -R|--random-sort
      -r|--reverse -s|--stable -u|--unique -V|--version-sort --debug ${ZERO}`,
    values: '-k|--key -t|--field-separator -S|--buffer-size --sort --parallel --batch-size --compress-program',
    reads: '--random-source',
    readsList: '--files0-from',
    writes: '-o|--output -T|--temporary-directory',
    risky: { '--compress-program': WHY.RUNS, '--files0-from': WHY.READS_LISTED },
  }),
  shuf: reader({
    flags: `-e|--echo -r|--repeat ${ZERO}`,
    values: '-n|--head-count -i|--input-range',
    reads: '--random-source',
    writes: '-o|--output',
  }),
  file: reader({
    flags: `-b|--brief -i|--mime -I --mime-type --mime-encoding --extension -L|--dereference -h|--no-dereference
      -k|--keep-going -s|--special-files -N|--no-pad -r|--raw -0|--print0 -E`,
    values: '-F|--separator -e|--exclude -m|--magic-file|-M',
    readsList: '-f|--files-from',
    risky: { '-C|--compile': WHY.WRITES, '-z|--uncompress -Z|--uncompress-noreport': WHY.RUNS },
    inspect: (args, context) => {
      for (const path of valuesOf(args, '-m').flatMap((list) => list.split(':'))) use(context, path, 'read');
    },
  }),
  zipinfo: reader({ operands: ['read', 'text'], flags: '-s -m -l -v -h -t -T -z' }),
  'less more bat': { operands: 'read' },
  'ls dir vdir': lister({
    flags: `-a|--all -A|--almost-all -b|--escape -B|--ignore-backups -d|--directory -F|--classify -G|--no-group
      -h|--human-readable -H|--dereference-command-line -i|--inode -k|--kibibytes -L|--dereference -n|--numeric-uid-gid
      -N|--literal -q|--hide-control-chars -Q|--quote-name -r|--reverse -R|--recursive -s|--size -Z|--context -c -C -e -f
      -g -l -m -o -O -p -P -S -t -T -u -U -v -W -x -X -@ -% -, --author --color --file-type --full-time --hyperlink --si
      --group-directories-first --show-control-chars --zero`,
    values: `--ignore --hide --sort --time --time-style --format --block-size --indicator-style --quoting-style --tabsize
      --width`,
    attached: '-I -D -w',
    inspect: (args, context) => {
      const how = { depth: has(args, '-R') ? undefined : 1, skipsHidden: !has(args, '-a', '-A', '-f') };
      if (!has(args, '-d', '-l')) listsNames(args, context, how);
    },
  }),
  stat: lister({
    flags: '-L|--dereference -F -l -n -q -r -s -x --file-system --terse',
    values: '-c|--format --printf --cached',
    attached: '-f -t',
  }),
  du: lister({
    flags: `-a|--all -A|--apparent-size -b|--bytes -c|--total -D|--dereference-args -h|--human-readable -L|--dereference
      -l|--count-links -P|--no-dereference -S|--separate-dirs -s|--summarize -x|--one-file-system -0|--null -g -H -k -m
      --inodes --si --time`,
    values: '-d|--max-depth -B|--block-size -t|--threshold -I --exclude --time-style',
    reads: '-X|--exclude-from --files0-from',
    inspect: (args, context) => listsNames(args, context, { filter: ({ isFolder }) => isFolder || has(args, '-a') }),
  }),
  df: lister({
    flags: `-a|--all -h|--human-readable -H|--si -i|--inodes -l|--local -P|--portability -T|--print-type -b -c -g -I -k -m
      -n -Y --output --total`,
    values: '-B|--block-size -x|--exclude-type --type',
    attached: '-t',
  }),
  'readlink realpath': lister({
    flags: `-f|--canonicalize -e|--canonicalize-existing -m|--canonicalize-missing -n|--no-newline -q|--quiet -v|--verbose
      -s|--silent|--strip|--no-symlinks -L|--logical -P|--physical -z|--zero`,
    values: '--relative-to --relative-base',
  }),
  namei: lister({ flags: '-l|--long -m|--modes -n|--nosymlinks -o|--owners -v|--vertical -x|--mountpoints' }),
  lsattr: lister({ flags: '-R -a -d -l -p -v' }),
  getfacl: lister({
    flags: '-a|--access -c|--omit-header -d|--default -e -n|--numeric -p|--absolute-names -R|--recursive -t|--tabular',
  }),
  getcap: lister({ flags: '-n -r -v' }),
  xattr: lister({ flags: '-l -p -r -s -v -x' }),
  'eza exa': lister({
    flags: `-a|--all -A -d -D|--only-dirs -f|--only-files -F -g|--group -h|--header -l|--long -r|--reverse -R|--recurse
      -T|--tree --color --git --git-ignore --group-directories-first --icons --oneline`,
    values: '-I|--ignore-glob -L|--level -s|--sort',
  }),
  tree: lister({
    style: 'detached',
    flags: `-a -A -c -d -f -F -i -l -x -s -S -h -p -q -u -g -D -C -n -J -X -r -t -v -U -Q -N --du --dirsfirst --filesfirst
      --noreport --prune --gitignore --si --matchdirs --ignore-case --inodes --device --metafirst --info --nolinks
      --fromfile --fromtabfile`,
    values: '-L -I -P -H -T --filelimit --charset --sort --timefmt',
    reads: '--gitfile --infofile --hintro --houtro',
    writes: '-o',
    risky: { '-R': WHY.WRITES },
    inspect: (args, context) => {
      if (has(args, '--fromfile', '--fromtabfile')) for (const path of args.operands) use(context, path, 'read');
      else listsNames(args, context, { depth: depthOf(valuesOf(args, '-L').at(-1)), skipsHidden: !has(args, '-a') });
    },
  }),
};

function listsNames(args: Arguments, context: ProgramContext, how: Partial<Search>): void {
  addSearch(context, {
    roots: args.operands.length > 0 ? args.operands : ['.'],
    ...how,
    listsAs: [],
    listsLinks: true,
    listsFolder: ({ below }) => below !== '',
  });
}

/** A program whose second operand is its output. */
function filter(name: string, more: Program): Program {
  const inspect = riskWhen(`${name} INPUT OUTPUT`, WHY.WRITES, ({ operands: [, output = '-'] }) => output !== '-');
  return reader({ operands: ['read', 'overwrite'], ...more, inspect });
}
