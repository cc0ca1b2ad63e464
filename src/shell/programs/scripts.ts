import { awkEffects } from '../awk';
import { type Arguments, has, valuesOf } from '../flags';
import {
  CONNECTS,
  READS_ANYTHING,
  reporter,
  risk,
  RUNS,
  type Scene,
  SHOWS_ENVIRONMENT,
  type Table,
  unsure,
  use,
  WRITES,
} from '../program';
import { type SedEffect, sedEffects } from '../sed';
import { isComputed, SPLITS, UNKNOWN } from '../word';
import { scriptUnless } from './interpreters';

export const IN_PLACE = 'changes files in place';
const SCRIPT_FILE = 'runs a script file, which can write or run anything';
const UNREADABLE = 'has a script that could not be read, which may write or run something';

/** Programs that read files as a small script tells them to. */
export const SCRIPTS: Table = {
  'sed|gsed': reporter({
    flags: `-n|--quiet|--silent -E|-r|--regexp-extended -s|--separate -u|--unbuffered -z|--null-data -a -H -l --posix
      --sandbox --debug`,
    values: '-e|--expression --line-length',
    attached: '-i',
    reads: '-f|--file',
    risky: { '-i|--in-place|-I': IN_PLACE, '-f': SCRIPT_FILE },
    inspect: sed,
  }),
  'awk|gawk|mawk|nawk': reporter({
    ordered: true,
    flags: '-b|--characters-as-bytes -c|--traditional -P|--posix -M|--bignum -S|--sandbox -r|--re-interval -k|--csv',
    values: '-F -v --field-separator --assign -e|--source -l -W',
    attached: '-o -p -d -D',
    reads: '-f|--file|-E|--exec -i',
    risky: {
      '-f -l|--load -D|--debug -W': SCRIPT_FILE,
      '-i|--include': IN_PLACE,
      '-o|--pretty-print -p|--profile -d|--dump-variables': WRITES,
    },
    inspect: awk,
  }),
  'perl ruby': {
    values: '-e -E',
    attached: '-i -I -M -m -F -r',
    script: scriptUnless('-e', '-E'),
    inspect: inPlaceInterpreter,
  },
};

export function useInputs(args: Arguments, paths: readonly string[], scene: Scene): void {
  for (const path of paths) use(scene, path, has(args, '-i') ? 'change' : 'read');
  if (args.operands.some((word) => word.includes(SPLITS))) use(scene, UNKNOWN, 'read');
}

function sed(args: Arguments, scene: Scene): void {
  const operands = [...args.operands];
  // -l takes a number in GNU's sed and nothing in BSD's. Before anything else, the two read different scripts.
  if (has(args, '-l') && /^\d+$/.test(operands[0] ?? '')) operands.shift();
  else if (has(args, '-l')) {
    risk(scene, 'sed -l', 'takes a value only in some versions, so its script is not known');
    applySed(sedEffects(operands[1] ?? ''), scene);
  }
  // BSD sed takes the suffix of -i as a word of its own. No script looks like one.
  if (has(args, '-i') && !has(args, '-e', '-f') && /^(?:\.\w+)?$/.test(operands[0] ?? '-')) operands.shift();
  const script = has(args, '-e', '-f') ? valuesOf(args, '-e').join('\n') : (operands.shift() ?? '');
  const lateValues = args.late.flatMap(({ value }) => value ?? []);
  scene.part.mentions.push({ words: lateValues, cwd: scene.cwd });
  // Where every -e comes after an operand, BSD's sed takes that operand for the script.
  if (has(args, '-e') && valuesOf({ flags: args.late }, '-e').length === valuesOf(args, '-e').length) {
    applySed(sedEffects(operands[0] ?? ''), scene);
  }
  useInputs(args, operands, scene);
  // A suffix with a star is the whole path of the backup.
  for (const suffix of valuesOf(args, '-i').filter((each) => each.includes('*'))) {
    for (const path of operands) use(scene, suffix.replaceAll('*', path), 'overwrite');
  }
  if (isComputed(script)) return unsure(scene, 'sed');
  const effects = sedEffects(script);
  applySed(effects, scene);
  if (effects.some(({ command }) => command === '?')) risk(scene, 'sed', UNREADABLE);
}

function applySed(effects: readonly SedEffect[], scene: Scene): void {
  for (const { command, path } of effects) {
    if (path !== undefined) use(scene, path, command === 'r' ? 'read' : 'overwrite');
    if (command === 'w') risk(scene, 'sed w', WRITES);
    if (command === 'e') risk(scene, 'sed e', RUNS);
  }
}

function awk(args: Arguments, scene: Scene): void {
  const operands = [...args.operands];
  const script = has(args, '-e', '-f') ? valuesOf(args, '-e').join('\n') : (operands.shift() ?? '');
  const inputs = operands.filter((word) => !/^\w+=/.test(word));
  useInputs(args, inputs, scene);
  // mawk's `-W exec FILE` puts a file in the script's place.
  if (has(args, '-W')) scene.part.mentions.push({ words: [script], cwd: scene.cwd });
  if (inputs.some((path) => /^\/inet[46]?\//.test(path))) risk(scene, 'awk /inet', CONNECTS);
  for (const path of valuesOf(args, '-o', '-p', '-d')) use(scene, path, 'overwrite');
  if (isComputed(script)) return unsure(scene, 'awk');
  applyAwk(script, scene);
  // macOS's awk skips the flags that only gawk has, and takes the next word for the script.
  const others = [...valuesOf(args, '--assign', '--field-separator'), ...operands.slice(0, has(args, '-e') ? 1 : 0)];
  for (const word of others) if (/[{(|<][^]/.test(word)) applyAwk(word, scene);
}

function applyAwk(script: string, scene: Scene): void {
  const { runs, showsEnvironment, reads, writes, unreadable } = awkEffects(script);
  if (runs) risk(scene, 'awk system', RUNS);
  if (showsEnvironment) risk(scene, 'awk ENVIRON', SHOWS_ENVIRONMENT);
  if (reads.length > 0) risk(scene, 'awk getline', READS_ANYTHING);
  if (writes.length > 0) risk(scene, 'awk print >', WRITES);
  if (unreadable) risk(scene, 'awk', UNREADABLE);
  for (const path of reads) if (path !== UNKNOWN) use(scene, path, 'read');
  for (const path of writes) use(scene, path, 'overwrite');
}

function inPlaceInterpreter(args: Arguments, scene: Scene): void {
  if (!has(args, '-i', '-p', '-n')) return;
  useInputs(args, args.operands.slice(has(args, '-e', '-E') ? 0 : 1), scene);
}
