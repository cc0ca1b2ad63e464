import { type Program, risk, RUNS, type Table, WRITES } from '../program';

const reads = (more?: Program): Program => ({ readOnly: true, operands: 'read', ...more });
const names = (more?: Program): Program => ({ readOnly: true, operands: 'name', ...more });

/** Programs that read files or show their names. */
export const READING: Table = {
  'cat tac rev zcat bzcat xzcat cksum sum': reads(),
  'md5sum md5 sha1sum sha224sum sha256sum sha384sum sha512sum b2sum': reads(),
  shasum: reads({ values: '-a|--algorithm' }),
  head: reads({ values: '-n|--lines -c|--bytes' }),
  tail: reads({ values: '-n|--lines -c|--bytes -s|--sleep-interval --pid' }),
  wc: reads({ reads: '--files0-from' }),
  nl: reads({ values: '-b -d -f -h -i -l -n -s -v -w' }),
  cut: reads({ values: '-b|--bytes -c|--characters -d|--delimiter -f|--fields --output-delimiter' }),
  paste: reads({ values: '-d|--delimiters' }),
  join: reads({ values: '-1 -2 -a -e -j -o -t -v' }),
  'comm cmp': reads(),
  'fold fmt': reads({ values: '-w|--width' }),
  'expand unexpand': reads({ values: '-t|--tabs' }),
  column: reads({ values: '-c -s -o -N' }),
  od: reads({ values: '-A -j -N -t' }),
  hexdump: reads({ values: '-e -n -s', reads: '-f' }),
  strings: reads({ values: '-n -t -e' }),
  base64: reads({ values: '-w|--wrap -b', writes: '-o|--output', flags: '-d|--decode|-D -i' }),
  xxd: reads({
    style: 'words',
    operands: ['read', 'overwrite'],
    values: '-c -g -l -o -s -n',
    inspect: secondIsOutput('xxd'),
  }),
  uniq: reads({
    operands: ['read', 'overwrite'],
    values: '-f|--skip-fields -s|--skip-chars -w|--check-chars',
    inspect: secondIsOutput('uniq'),
  }),
  sort: reads({
    only: `-b|--ignore-leading-blanks -c|--check -C -d|--dictionary-order -f|--ignore-case -g|--general-numeric-sort
      -h|--human-numeric-sort -i -M|--month-sort -m|--merge -n|--numeric-sort -R|--random-sort -r|--reverse
      -s|--stable -u|--unique -V|--version-sort -z|--zero-terminated`,
    values: '-k|--key -t|--field-separator -S|--buffer-size --parallel --compress-program',
    reads: '--random-source --files0-from',
    writes: '-o|--output -T|--temporary-directory',
    risky: { '--compress-program': RUNS, '--files0-from': 'reads the files that a list names' },
  }),
  shuf: reads({ values: '-n|--head-count -i|--input-range', reads: '--random-source', writes: '-o|--output' }),
  file: reads({
    only: '-b|--brief -i|--mime -I --mime-type --mime-encoding -L|--dereference -h -k -s -N',
    reads: '-f|--files-from -m|--magic-file',
    risky: { '-C|--compile': WRITES },
  }),
  'less more bat': { operands: 'read' },
  ls: names({ values: '-I|--ignore --hide --sort --time-style --format' }),
  stat: names({ values: '-c|--format --printf -f' }),
  du: names({ values: '-d|--max-depth -B -t --exclude', reads: '-X|--exclude-from --files0-from' }),
  'df readlink realpath': names(),
  tree: names({
    only: `-a -d -f -F -i -l -x -s -h -p -u -g -D -C -n -J -X -r -t -v -U -Q -N --du --dirsfirst --noreport --prune
      --gitignore --si --matchdirs --ignore-case`,
    values: '-L -I -P --filelimit --charset --sort',
    writes: '-o',
    risky: { '-R': WRITES },
  }),
};

function secondIsOutput(name: string): Program['inspect'] {
  return ({ operands: [, output = '-'] }, scene) => {
    if (output !== '-') risk(scene, `${name} INPUT OUTPUT`, WRITES);
  };
}
