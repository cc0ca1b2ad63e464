import {
  computedArgument,
  CONNECTS,
  IN_PLACE,
  mention,
  READS_ANYTHING,
  risk,
  RUNS,
  SHOWS_ENVIRONMENT,
  use,
  WRITES,
} from '../../table/effects';
import { type Arguments, has, valuesOf } from '../../table/flags';
import type { ProgramContext, Table } from '../../table/program';
import { reporter } from '../../table/rows';
import { isComputed, SPLITS, UNKNOWN } from '../../word';
import { awkEffects } from './awk-script';
import { scriptUnless } from './interpreters';
import { type SedEffect, sedEffects } from './sed-script';

const SCRIPT_FILE = 'runs a script file, which can write or run anything';
const UNREADABLE = 'has a script that could not be read, which may write or run something';

/** Programs that read files as a small script tells them to. */
export const SED_AND_AWK: Table = {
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
    runsAnything: true,
  }),
  'perl ruby': {
    values: '-e -E',
    attached: '-i -I -M -m -F -r',
    script: scriptUnless('-e', '-E'),
    inspect: inPlaceInterpreter,
  },
};

export function useInputs(args: Arguments, paths: readonly string[], context: ProgramContext): void {
  for (const path of paths) use(context, path, has(args, '-i') ? 'change' : 'read');
  if (args.operands.some((word) => word.includes(SPLITS))) use(context, UNKNOWN, 'read');
}

function sed(args: Arguments, context: ProgramContext): void {
  const operands = [...args.operands];
  // -l takes a number in GNU's sed and nothing in BSD's. Before anything else, the two read different scripts.
  if (has(args, '-l') && /^\d+$/.test(operands[0] ?? '')) operands.shift();
  else if (has(args, '-l')) {
    risk(context, 'sed -l', 'takes a value only in some versions, so its script is not known');
    applySed(sedEffects(operands[1] ?? ''), context);
  }
  // BSD sed takes the suffix of -i as a word of its own. No script looks like one.
  if (has(args, '-i') && !has(args, '-e', '-f') && /^(?:\.\w+)?$/.test(operands[0] ?? '-')) operands.shift();
  const script = has(args, '-e', '-f') ? valuesOf(args, '-e').join('\n') : (operands.shift() ?? '');
  const lateValues = args.lateFlags.flatMap(({ value }) => value ?? []);
  mention(context, lateValues);
  // Where every -e comes after an operand, BSD's sed takes that operand for the script.
  if (has(args, '-e') && valuesOf({ flags: args.lateFlags }, '-e').length === valuesOf(args, '-e').length) {
    applySed(sedEffects(operands[0] ?? ''), context);
  }
  useInputs(args, operands, context);
  // A suffix with a star is the whole path of the backup.
  for (const suffix of valuesOf(args, '-i').filter((each) => each.includes('*'))) {
    for (const path of operands) use(context, suffix.replaceAll('*', path), 'overwrite');
  }
  if (isComputed(script)) return computedArgument(context, 'sed');
  const effects = sedEffects(script);
  applySed(effects, context);
  if (effects.some(({ command }) => command === '?')) risk(context, 'sed', UNREADABLE);
}

function applySed(effects: readonly SedEffect[], context: ProgramContext): void {
  for (const { command, path } of effects) {
    if (path !== undefined) use(context, path, command === 'r' ? 'read' : 'overwrite');
    if (command === 'w') risk(context, 'sed w', WRITES);
    if (command === 'e') risk(context, 'sed e', RUNS);
  }
}

function awk(args: Arguments, context: ProgramContext): void {
  const operands = [...args.operands];
  const script = has(args, '-e', '-f') ? valuesOf(args, '-e').join('\n') : (operands.shift() ?? '');
  const inputs = operands.filter((word) => !/^\w+=/.test(word));
  useInputs(args, inputs, context);
  // mawk's `-W exec FILE` puts a file in the script's place.
  if (has(args, '-W')) mention(context, [script]);
  if (inputs.some((path) => /^\/inet[46]?\//.test(path))) risk(context, 'awk /inet', CONNECTS);
  for (const path of valuesOf(args, '-o', '-p', '-d')) use(context, path, 'overwrite');
  if (isComputed(script)) return computedArgument(context, 'awk');
  applyAwk(script, context);
  // macOS's awk skips the flags that only gawk has, and takes the next word for the script.
  const others = [...valuesOf(args, '--assign', '--field-separator'), ...operands.slice(0, has(args, '-e') ? 1 : 0)];
  for (const word of others) if (/[{(|<][^]/.test(word)) applyAwk(word, context);
}

function applyAwk(script: string, context: ProgramContext): void {
  const { runs, showsEnvironment, reads, writes, unreadable } = awkEffects(script);
  if (runs) risk(context, 'awk system', RUNS);
  if (showsEnvironment) risk(context, 'awk ENVIRON', SHOWS_ENVIRONMENT);
  if (reads.length > 0) risk(context, 'awk getline', READS_ANYTHING);
  if (writes.length > 0) risk(context, 'awk print >', WRITES);
  if (unreadable) risk(context, 'awk', UNREADABLE);
  for (const path of reads) if (path !== UNKNOWN) use(context, path, 'read');
  for (const path of writes) use(context, path, 'overwrite');
}

function inPlaceInterpreter(args: Arguments, context: ProgramContext): void {
  if (!has(args, '-i', '-p', '-n')) return;
  useInputs(args, args.operands.slice(has(args, '-e', '-E') ? 0 : 1), context);
}
