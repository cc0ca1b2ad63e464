import type { FileAccess } from '../../part';
import { risk, typeOf, use, WHY } from '../../table/effects';
import { type Arguments, has, valuesOf } from '../../table/flags';
import type { Program, ProgramContext, Table } from '../../table/program';
import { usesOperands } from '../../table/rows';
import { isComputed, isStream, lastName, reopensInput, SPLITS, UNKNOWN } from '../../word';

const TARGET = { values: '-t|--target-directory -S|--suffix', operands: 'text' } as const;
const ZIP_PASSWORD = { flags: '-P', switches: 'ejoqr' };

/** One more argument could destroy something. Unless the row says what its operands are, `inspect` does. */
const destructive = (more: Program): Program => ({ operands: 'text', neverSuggest: true, ...more });

/** Programs that write the files that their operands name. */
export const WRITERS: Table = {
  'rm|grm': destructive({
    flags: '-f|--force -v|--verbose -d|--dir',
    risky: { '-r|-R|--recursive': WHY.REMOVES_TREES },
    inspect: (args, context) => remove(args.operands, has(args, '-r'), context),
    dangers: { 'sudo-rm': ({ elevated }) => elevated },
  }),
  'rimraf del-cli trash trash-put': destructive({
    risk: WHY.REMOVES_TREES,
    inspect: ({ operands }, context) => remove(operands, true, context),
  }),
  'rmdir unlink': destructive({ operands: 'remove' }),
  shred: destructive({
    operands: 'overwrite',
    values: '-n|--iterations -s|--size',
    risk: 'destroys what a file holds',
  }),
  truncate: destructive({ operands: 'overwrite', values: '-s|--size', reads: '-r|--reference' }),
  touch: { operands: 'change', values: '-d|--date -t -r|--reference' },
  'mkdir mkfifo': { operands: 'change', values: '-m|--mode', flags: '-p|--parents' },
  tee: destructive({
    readOnly: (args) => args.operands.every((path) => isStream(path, false) && !reopensInput(path)),
    flags: '-a|--append -i|--ignore-interrupts -p --output-error',
    inspect: usesOperands((args) => (has(args, '-a') ? 'change' : 'overwrite')),
  }),
  sponge: { operands: 'overwrite' },
  cp: destructive({
    ...TARGET,
    flags: '-r|-R|--recursive -f|--force -T|--no-target-directory -l|--link',
    inspect: (args, context) => transferBy(has(args, '-l') ? 'hard-link' : 'copy')(args, context),
  }),
  mv: destructive({ ...TARGET, flags: '-f|--force -T|--no-target-directory', inspect: transferBy('move') }),
  install: {
    ...TARGET,
    values: `${TARGET.values} -m|--mode -o|--owner -g|--group`,
    flags: '-d|--directory',
    inspect: (args, context) => {
      if (has(args, '-d')) for (const path of args.operands) use(context, path, 'change');
      else transferBy('copy')(args, context);
    },
  },
  ln: destructive({
    ...TARGET,
    flags: '-s|--symbolic -f|--force -T|--no-target-directory|-n|--no-dereference -r|--relative',
    inspect: (args, context) => {
      const operands = args.operands.length === 1 ? [...args.operands, '.'] : args.operands;
      const symbolic = has(args, '-r') ? 'copy' : 'link';
      transferBy(has(args, '-s') ? symbolic : 'hard-link')({ ...args, operands }, context);
    },
  }),
  'chmod chown chgrp chattr': destructive({
    flags: '-R|--recursive -v|--verbose -f|--silent -c|--changes -h --no-preserve-root --preserve-root',
    values: '--reference',
    inspect: (args, context) => {
      // In `chmod -x file` the mode looks like a flag.
      const hasMode = has(args, '--reference', '-r', '-w', '-x', '-i');
      for (const path of args.operands.slice(hasMode ? 0 : 1)) use(context, path, 'change');
    },
  }),
  dd: destructive({
    inspect: ({ operands }, context) => {
      for (const word of operands) {
        if (word.startsWith('if=')) use(context, word.slice(3), 'read');
        else if (word.startsWith('of=')) use(context, word.slice(3), 'overwrite');
        if (word.startsWith(UNKNOWN) || word.includes(SPLITS)) use(context, UNKNOWN, 'overwrite');
      }
    },
  }),
  'gzip gunzip bzip2 bunzip2 xz unxz zstd': {
    operands: 'text',
    flags: '-c|--stdout -t|--test -l|--list',
    inspect: usesOperands((args) => (has(args, '-c', '-t', '-l') ? 'read' : 'change')),
  },
  zip: { operands: 'text', style: 'none', inspect: zip, secrets: ZIP_PASSWORD },
  unzip: destructive({
    // After the archive, `-l` is one more name to unpack.
    readOnly: (args) => has(args, '-l') && args.lateFlags.length === 0 && !args.mayHideFlag,
    operands: ['read', 'text'],
    flags: '-l -q -v',
    values: '-d',
    inspect: (args, context) => {
      if (!has(args, '-l', '-p', '-t', '-Z')) unpackInto(context, valuesOf(args, '-d')[0] ?? '.', 'change');
    },
    secrets: ZIP_PASSWORD,
  }),
  zipcloak: { secrets: ZIP_PASSWORD },
  '7z 7za 7zz rar unrar': { secrets: { attached: '-p -hp' } },
  tar: destructive({
    readOnly: listsArchive,
    flags: '-c|--create -x|--extract|--get -t|--list -r|--append -u|--update -v|--verbose -z|--gzip -j|--bzip2 -J|--xz',
    values: `-f|--file -C|--directory --exclude -I --to-command --checkpoint-action --strip-components -F --rsh-command
      --rmt-command`,
    writes: '--index-file --volno-file',
    reads: '-T|--files-from -X|--exclude-from',
    risky: {
      '-I|--use-compress-program --to-command --checkpoint-action': WHY.RUNS,
      '-F|--info-script|--new-volume-script --rsh-command --rmt-command': WHY.RUNS,
      '--remove-files': 'deletes what it packs',
    },
    inspect: tar,
  }),
  patch: destructive({
    operands: ['change', 'read'],
    values: '-p|--strip -F',
    reads: '-i|--input',
    writes: '-o|--output',
    chdir: '-d|--directory',
  }),
  split: { operands: ['read', 'change'], values: '-a -b -C -l -n --filter', risky: { '--filter': WHY.RUNS } },
  iconv: { operands: 'read', values: '-f|--from-code -t|--to-code', writes: '-o|--output' },
  'dos2unix unix2dos': { operands: 'change' },
  qpdf: { secrets: { when: { '--encrypt': { after: /^(?!-|(?:40|128|256)$|.*\.pdf$)/ } } } },
  'pdftotext pdfinfo pdftoppm pdfimages pdftohtml': { secrets: { flags: '-upw -opw' } },
};

export function remove(paths: readonly string[], recursive: boolean, context: ProgramContext): void {
  for (const path of paths) use(context, path, 'remove', { recursive });
}

function transferBy(way: Way): (args: Arguments, context: ProgramContext) => void {
  return (args, context) => {
    const [folder] = valuesOf(args, '-t');
    if (folder !== undefined) transfer(way, args.operands, `${folder}/`, context);
    else transfer(way, args.operands.slice(0, -1), args.operands.at(-1), context, has(args, '-T'));
  };
}

type Way = 'copy' | 'move' | 'link' | 'hard-link';

/** A source lands inside a target that is a folder, and otherwise takes its place. */
export function transfer(
  way: Way,
  sources: readonly string[],
  target: string | undefined,
  context: ProgramContext,
  exact = false,
): void {
  if (target === undefined) return;
  const into = !exact && (sources.length > 1 || /[/\\]$/.test(target) || typeOf(context, target) === 'folder');
  if (sources.length === 0) use(context, target, target.includes(SPLITS) ? 'overwrite' : 'read');
  for (const source of sources) {
    const path = into
      ? `${target.replace(/[/\\]$/, '')}/${lastName(context.dialect === 'bash' ? source : source.replaceAll('\\', '/'))}`
      : target;
    if (way === 'link') {
      // A link's target is relative to the folder that the link is in.
      use(context, /^[/\\]/.test(source) ? source : path.slice(0, path.lastIndexOf('/') + 1) + source, 'read');
      use(context, path, 'overwrite', { recursive: true, linkTo: source });
    } else {
      if (way === 'move') use(context, source, 'remove', { recursive: true, moved: true });
      // A write to a hard link is a write to its source, and no later decision can tell.
      else use(context, source, way === 'hard-link' ? 'change' : 'read');
      // A source that does not exist yet may be a folder by then.
      use(context, path, 'overwrite', { recursive: typeOf(context, source) !== 'file' });
    }
  }
}

/** Unpacks an archive or a commit, whose files are not known. Any folder but `.` counts as written throughout. */
export function unpackInto(context: ProgramContext, path: string, how: FileAccess): void {
  use(context, path, how, { recursive: !/^\.\/?$/.test(path) });
}

function zip({ operands: words }: Arguments, context: ProgramContext): void {
  const excludes = words.findIndex((word) => word === '-x' || word === '--exclude');
  const paths = words.slice(0, excludes < 0 ? undefined : excludes).filter((word) => !/^-./.test(word));
  for (const [index, path] of paths.entries()) use(context, path, index === 0 ? 'overwrite' : 'read');
}

/** Only the plain forms, `tar tzf FILE` and `tar -tzf FILE`. An archive named `host:file` is on another machine. */
function listsArchive({ flags, operands }: Arguments): boolean {
  if (flags.length > 0 && operands.length > 0) return false;
  const letters = flags.length > 0 ? flags.map(({ name }) => name.slice(1)).join('') : (operands[0] ?? '');
  const words = [...operands, ...valuesOf({ flags }, '-f')];
  return /^[vzjJf]*t[vzjJf]*$/.test(letters) && !words.some((word) => word.includes(':') || isComputed(word));
}

function tar(args: Arguments, context: ProgramContext): void {
  const operands = [...args.operands];
  // The old style has its flags in a first word without a dash.
  const letters = has(args, '-c', '-x', '-t', '-r', '-u') ? '' : (operands.shift() ?? '');
  const archives = [...operands.splice(0, letters.split('f').length - 1), ...valuesOf(args, '-f')];
  const packs = has(args, '-c', '-r', '-u') || /[cru]/.test(letters);
  const [folder] = valuesOf(args, '-C');
  for (const path of archives) use(context, path, packs ? 'overwrite' : 'read');
  if (archives.some((path) => /^[^/\\]{2,}:/.test(path))) risk(context, 'tar -f HOST:FILE', WHY.CONNECTS);
  for (const letter of ['I', 'F']) if (letters.includes(letter)) risk(context, `tar -${letter}`, WHY.RUNS);
  if (has(args, '-x') || letters.includes('x')) unpackInto(context, folder ?? '.', 'change');
  if (!packs) return;
  for (const path of operands)
    use(context, folder === undefined || path.startsWith('/') ? path : `${folder}/${path}`, 'read');
}
