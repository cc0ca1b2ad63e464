import { type Arguments, has, valuesOf } from '../flags';
import { RUNS, type Scene, type Table, use } from '../program';
import { somewhereIn, SPLITS, UNKNOWN } from '../word';

/** Programs that search the text of files. */
export const SEARCH: Table = {
  'grep egrep fgrep zgrep': {
    readOnly: true,
    operands: 'text',
    flags: `-r|-R|--recursive|--dereference-recursive --binary --color --line-buffered -n|--line-number --null -a -b -c -E
      -F -G -h -H -i -I -l -L -o -P -q -s -v -w -x -z`,
    values: `-e|--regexp -A|--after-context -B|--before-context -C -m|--max-count -d|--directories -D --include
      --exclude --exclude-dir --label`,
    reads: '-f|--file --exclude-from',
    inspect: (args, scene) => search(args, scene, has(args, '-r', '-d'), '--include'),
  },
  rg: {
    readOnly: true,
    operands: 'text',
    style: 'exact',
    only: `-a|--text -b|--byte-offset -c|--count --count-matches -F|--fixed-strings -H|--with-filename -h|--help
      -I|--no-filename -i|--ignore-case -L|--follow -l|--files-with-matches --files-without-match -N|--no-line-number
      -n|--line-number -o|--only-matching -P|--pcre2 -p|--pretty -q|--quiet -S|--smart-case -s|--case-sensitive
      -U|--multiline --multiline-dotall -u|--unrestricted -V|--version -v|--invert-match -w|--word-regexp
      -x|--line-regexp -0|--null -.|--hidden --binary --column --crlf --files --heading --no-heading --json --no-config
      --no-ignore --no-ignore-vcs --no-ignore-parent --no-messages --passthru --stats --trim --type-list --vimgrep
      --line-buffered --max-columns-preview --sort-files --glob-case-insensitive`,
    values: `-e|--regexp -A|--after-context -B|--before-context -C|--context -d|--max-depth -E|--encoding -g|--glob
      --iglob -j|--threads -M|--max-columns -m|--max-count -r|--replace -T|--type-not -t|--type --type-add --color
      --colors --engine --max-filesize --sort --sortr --context-separator --pre --pre-glob --hostname-bin`,
    reads: '-f|--file --ignore-file',
    risky: { '--pre --hostname-bin -z|--search-zip': RUNS },
    inspect: (args, scene) => search(args, scene, scene.place.stdin === undefined, '-g', '--iglob'),
  },
  diff: {
    readOnly: true,
    operands: 'read',
    flags: '-a -b -B -c -i -N -p -q|--brief -r -s -u|--unified -w -y|--side-by-side --color',
    values: '-C -U -I -x|--exclude -W|--width -L|--label -F',
    reads: '-X|--exclude-from --from-file --to-file',
  },
  'ag ack': { operands: ['text', 'read'] },
};

/** The first operand is the pattern, unless a flag gives one. A filter that names a file reads that file. */
function search(args: Arguments, scene: Scene, recursive: boolean, ...filters: string[]): void {
  const listsNames = has(args, '--files');
  const paths = args.operands.slice(listsNames || has(args, '-e', '-f') ? 0 : 1);
  for (const path of paths) use(scene, path, listsNames ? 'name' : 'read');
  if (listsNames) return;
  if (paths.length === 0 && recursive) use(scene, '.', 'read');
  if (recursive) scene.part.searches.push({ roots: paths.length > 0 ? paths : ['.'], cwd: scene.cwd });
  if (args.unsure && scene.part.words.some((word) => word.includes(SPLITS))) use(scene, UNKNOWN, 'read');
  for (const filter of valuesOf(args, ...filters)) {
    if (!filter.startsWith('!')) use(scene, somewhereIn(paths[0] ?? '.', filter), 'read');
  }
}
