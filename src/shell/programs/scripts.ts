import { type Arguments, has, valuesOf } from '../flags';
import { risk, RUNS, type Scene, SHOWS_ENVIRONMENT, type Table, typeOf, unsure, use, WRITES } from '../program';
import { sedEffects } from '../sed';
import { isComputed, SPLITS, UNKNOWN } from '../word';

const IN_PLACE = 'changes files in place';
const SCRIPT_FILE = 'runs a script file, which can write or run anything';

/** Programs that read files as a small script tells them to. */
export const SCRIPTS: Table = {
  'sed|gsed': {
    readOnly: true,
    operands: 'text',
    only: '-n|--quiet|--silent -E|-r|--regexp-extended -s|--separate -u|--unbuffered -z|--null-data --posix --sandbox',
    values: '-e|--expression -l|--line-length',
    attached: '-i',
    reads: '-f|--file',
    risky: { '-i|--in-place|-I': IN_PLACE, '-f': SCRIPT_FILE },
    inspect: sed,
  },
  'awk|gawk|mawk|nawk': {
    readOnly: true,
    operands: 'text',
    ordered: true,
    only: '',
    values: '-F|--field-separator -v|--assign -e|--source -i -l',
    reads: '-f|--file|-E|--exec',
    risky: {
      '-f -l|--load': SCRIPT_FILE,
      '-i|--include': IN_PLACE,
      '-o|--pretty-print -p|--profile -d|--dump-variables': WRITES,
    },
    inspect: awk,
  },
  jq: {
    readOnly: true,
    operands: 'text',
    style: 'none',
    inspect: jq,
  },
  yq: {
    readOnly: true,
    operands: 'text',
    style: 'exact',
    only: '-r|--unwrapScalar -P|--prettyPrint -C -M -N|--no-doc -e|--exit-status -n|--null-input -j -y -c',
    values: '-o|--output-format -p|--input-format -I|--indent',
    risky: { '-i|--inplace|--in-place': IN_PLACE, '-s|--split-exp': WRITES },
    inspect: yq,
  },
  'perl ruby': { values: '-e -E', attached: '-i -I -M -m -F -r', inspect: inPlaceInterpreter },
};

function useInputs(args: Arguments, paths: readonly string[], scene: Scene): void {
  for (const path of paths) use(scene, path, has(args, '-i') ? 'change' : 'read');
  if (args.operands.some((word) => word.includes(SPLITS))) use(scene, UNKNOWN, 'read');
}

function sed(args: Arguments, scene: Scene): void {
  const operands = [...args.operands];
  // BSD sed takes the suffix of -i as a word of its own. No script looks like one.
  if (has(args, '-i') && !has(args, '-e', '-f') && /^(?:\.\w+)?$/.test(operands[0] ?? '-')) operands.shift();
  const script = has(args, '-e', '-f') ? valuesOf(args, '-e').join('\n') : (operands.shift() ?? '');
  useInputs(args, operands, scene);
  if (isComputed(script)) return unsure(scene, 'sed');
  for (const { command, path } of sedEffects(script)) {
    if (path !== undefined) use(scene, path, command === 'r' ? 'read' : 'overwrite');
    if (command === 'w') risk(scene, 'sed w', WRITES);
    if (command === 'e') risk(scene, 'sed e', RUNS);
    if (command === '?') risk(scene, 'sed', 'has a script that could not be read, which may write or run something');
  }
}

/** A string, or a regular expression where no division can stand. */
const AWK_LITERAL = /"(?:[^"\\\n]|\\[^])*"?|(?<=(?:^|[(,~!{};&|=?:\n]|\bprintf?) {0,8})\/(?:[^/\\\n]|\\.)*\/?|#.*/g;

function awk(args: Arguments, scene: Scene): void {
  const operands = [...args.operands];
  const script = has(args, '-e', '-f') ? valuesOf(args, '-e').join('\n') : (operands.shift() ?? '');
  useInputs(
    args,
    operands.filter((word) => !/^\w+=/.test(word)),
    scene,
  );
  if (isComputed(script)) return unsure(scene, 'awk');
  const code = script.replace(AWK_LITERAL, '""');
  if (/\bsystem\s*\(/.test(script) || /(?<!\|)\|(?!\|)|@/.test(code)) risk(scene, 'awk system', RUNS);
  if (/\b(?:ENVIRON|SYMTAB)\b/.test(script)) risk(scene, 'awk ENVIRON', SHOWS_ENVIRONMENT);
  if (/\bARGV\b/.test(script) || (/\bgetline\b/.test(script) && code.includes('<'))) {
    risk(scene, 'awk getline', 'can read any file');
  }
  if (!printsToFile(code)) return;
  risk(scene, 'awk print >', WRITES);
  const paths = [...script.matchAll(/> ?"([^"\\]+)"\s?(?=[;}\n]|$)/g)].map(([, path = UNKNOWN]) => path);
  for (const path of paths.length > 0 ? paths : [UNKNOWN]) use(scene, path, 'overwrite');
}

/** In a print statement, a `>` outside parentheses is a redirect. */
function printsToFile(code: string): boolean {
  let depth: number | undefined;
  for (const [token] of code.matchAll(/\bprintf?\b|[,\\&|?:][ \t]*\n|[()>;}\n]/g)) {
    if (token.startsWith('print')) depth = 0;
    else if (depth === undefined) continue;
    else if (token === '(') depth++;
    else if (token === ')') depth--;
    else if (token === '>' && depth <= 0) return true;
    else if (token.length === 1 && token !== '>' && depth <= 0) depth = undefined;
  }
  return false;
}

/** Also for the `--jq` flag of other programs. */
export function checkJq(filter: string, scene: Scene): void {
  if (isComputed(filter)) return unsure(scene, 'jq');
  // A string is only text, unless it interpolates.
  const code = filter.includes('\\(') || filter.includes('#') ? filter : filter.replace(/"(?:[^"\\]|\\.)*"?/g, '""');
  if (/\$ENV\b|(?<![.\w$])env\b(?!\s?:)/.test(code)) risk(scene, 'jq env', SHOWS_ENVIRONMENT);
  if (/(?<![.\w$])(?:import|include)\s*"/.test(code)) risk(scene, 'jq import', 'can read any file');
}

/** How many words each flag takes. jq does not follow getopt. */
const JQ_VALUES: Readonly<Record<string, number>> = {
  '--arg': 2,
  '--argjson': 2,
  '--slurpfile': 2,
  '--rawfile': 2,
  '--argfile': 2,
  '--indent': 1,
  '-L': 1,
};

function jq({ operands: words }: Arguments, scene: Scene): void {
  const operands: string[] = [];
  let [fromFile, onlyText] = [false, false];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    if (!/^-[-a-zA-Z]/.test(word)) {
      if (!onlyText || operands.length === 0) operands.push(word);
      continue;
    }
    at += JQ_VALUES[word] ?? 0;
    if (/^--(?:slurp|raw|arg)file$/.test(word)) use(scene, words[at] ?? '', 'read');
    fromFile ||= /^(?:--from-file|-[a-zA-Z]*f[a-zA-Z]*)$/.test(word);
    onlyText ||= word === '--args' || word === '--jsonargs';
  }
  if (fromFile) risk(scene, 'jq -f', 'runs a script file, which can print the environment');
  else checkJq(operands.shift() ?? '', scene);
  for (const path of operands) use(scene, path, 'read');
  if (words.some((word) => word.includes(SPLITS))) use(scene, UNKNOWN, 'read');
}

function yq(args: Arguments, scene: Scene): void {
  const operands = args.operands.slice(/^(?:e|ea|eval|eval-all)$/.test(args.operands[0] ?? '') ? 1 : 0);
  // A lone operand may be the file.
  const [first = ''] = operands;
  const isFile = operands.length === 1 && (/\w\.(?:ya?ml|json|toml)$/.test(first) || typeOf(scene, first) === 'file');
  const filter = isFile ? '' : (operands.shift() ?? '');
  checkJq(filter, scene);
  if (/(?<![.\w])(?:strenv|envsubst|load\w*|eval|system)\b/.test(filter))
    risk(scene, 'yq load', 'can read any file or variable');
  useInputs(args, operands, scene);
}

function inPlaceInterpreter(args: Arguments, scene: Scene): void {
  if (!has(args, '-i', '-p', '-n')) return;
  useInputs(args, args.operands.slice(has(args, '-e', '-E') ? 0 : 1), scene);
}
