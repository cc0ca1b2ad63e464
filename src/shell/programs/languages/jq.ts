import { computedArgument, risk, typeOf, use, WHY } from '../../table/effects';
import { type Arguments, has, valuesOf } from '../../table/flags';
import type { ProgramContext, Table } from '../../table/program';
import { reporter } from '../../table/rows';
import { isComputed, setOf, SPLITS, UNKNOWN } from '../../word';
import { useInputs } from './interpreters';

/** Programs that take a filter in jq's language or one like it. */
export const JQ: Table = {
  jq: reporter({ style: 'none', inspect: jq }),
  // Two programs have this name. One has a language of its own, and the other hands its arguments on to jq.
  yq: reporter({
    style: 'exact',
    flags: `-r|--unwrapScalar -P|--prettyPrint -C|--colors -M|--no-colors -N|--no-doc -e|--exit-status -n|--null-input
      -j|--tojson -y|--yaml-output -Y|--yaml-roundtrip -c -S -V`,
    values: '-o|--output-format -p|--input-format -I|--indent --expression',
    reads: '--from-file --split-exp-file',
    risky: {
      '-i|--inplace|--in-place': WHY.IN_PLACE,
      '-s|--split-exp --split-exp-file': WHY.WRITES,
      '-f --from-file --run-tests': WHY.SCRIPT_SHOWS_ENVIRONMENT,
    },
    inspect: yq,
  }),
};

/** Also for the `--jq` flag of other programs. */
export function checkJq(filter: string, context: ProgramContext): void {
  if (isComputed(filter)) return computedArgument(context, 'jq');
  // A string is only text, unless it interpolates.
  const isPlain = !filter.includes('\\(') && !filter.includes('#');
  const code = isPlain ? withoutKeys(filter.replace(/"(?:[^"\\]|\\[^])*"?/g, '""')) : filter;
  if (/\$[\s#][^]*\bENV\b|\$ENV\b|(?<![.\w$])env\b/.test(code)) risk(context, 'jq env', WHY.SHOWS_ENVIRONMENT);
  if (!/(?<![.\w$])(?:(?:import|include)\s*["#]|modulemeta\b)/.test(code)) return;
  risk(context, 'jq import', WHY.READS_ANYTHING);
  for (const [, name = ''] of filter.matchAll(/\bimport\s*"([^"]+)"/g)) use(context, `${name}.json`, 'read');
}

/** Drops `env:` where it is an object's key. In square brackets it starts a slice. */
function withoutKeys(code: string): string {
  if (!code.includes('env')) return code;
  const open: string[] = [];
  return code.replace(/[[\]{}]|\benv\s?:/g, (token) => {
    if (token.startsWith('env')) return open.at(-1) === '{' ? '' : token;
    if (token === '[' || token === '{') open.push(token);
    else open.pop();
    return token;
  });
}

// jq does not follow getopt: some flags take two words.
const JQ_ONE_VALUE = setOf('--indent --library-path -L');
const JQ_TWO_VALUES = setOf('--arg --argjson --slurpfile --rawfile --argfile');
const JQ_FLAGS = setOf(`--null-input --raw-input --slurp --compact-output --raw-output --raw-output0 --join-output
  --ascii-output --sort-keys --color-output --monochrome-output --tab --unbuffered --stream --stream-errors --seq
  --exit-status --binary --args --jsonargs --help --version --build-configuration`);

function jq({ operands: words }: Arguments, context: ProgramContext): void {
  const operands: string[] = [];
  let [open, fromFile, onlyText] = [true, false, false];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    if (!open || !/^-[-a-zA-Z]/.test(word)) {
      if (!onlyText || operands.length === 0) operands.push(word);
    } else if (word === '--') open = false;
    else if (JQ_ONE_VALUE.has(word)) at++;
    else if (JQ_TWO_VALUES.has(word)) {
      at += 2;
      if (word.endsWith('file')) use(context, words[at] ?? '', 'read');
    } else if (/^(?:--from-file|--run-tests|-[a-zA-Z]*f[a-zA-Z]*)$/.test(word)) {
      fromFile = true;
      if (word === '--run-tests') use(context, words[at + 1] ?? '', 'read');
    } else if (isComputed(word)) computedArgument(context, 'jq');
    else {
      context.part.readOnly &&= JQ_FLAGS.has(word) || /^-[nRscrjaSCMebhV]+$/.test(word);
      onlyText ||= word === '--args' || word === '--jsonargs';
    }
  }
  if (fromFile) risk(context, 'jq -f', WHY.SCRIPT_SHOWS_ENVIRONMENT);
  else checkJq(operands.shift() ?? '', context);
  for (const path of operands) use(context, path, 'read');
  if (words.some((word) => word.includes(SPLITS))) use(context, UNKNOWN, 'read');
}

function yq(args: Arguments, context: ProgramContext): void {
  const operands = args.operands.slice(/^(?:e|ea|eval|eval-all)$/.test(args.operands[0] ?? '') ? 1 : 0);
  // The first operand is a file if there is one of that name. After a flag that is not known, any may be the filter.
  const [first = ''] = operands;
  const isName = /^[\w./-]*\w\.(?:ya?ml|json|toml)$/.test(first) && operands.length === 1 && !has(args, '-n');
  const filters = args.hasUnknownFlag ? operands : isName ? [] : [first];
  for (const filter of [...filters, ...valuesOf(args, '--expression')]) {
    checkJq(filter, context);
    if (!/(?<![.\w])(?:strenv|envsubst|(?:str_?|xml_?)?load\w*|eval|system)\b/.test(filter)) continue;
    risk(context, 'yq load', WHY.READS_VARIABLES);
    for (const [, path = ''] of filter.matchAll(/load\w{0,8}\s*\(\s*"([^"]+)"/g)) use(context, path, 'read');
  }
  useInputs(args, operands.slice(isName || typeOf(context, first) === 'file' ? 0 : 1), context);
}
