import { typeOf, use } from '../../table/effects';
import { type Arguments, has, valuesOf } from '../../table/flags';
import type { Program, ProgramContext, Table } from '../../table/program';
import { versioned } from '../../table/rows';
import { SPLITS, UNKNOWN } from '../../word';

export const isInput = (file = '-'): boolean => file === '-' || file === '/dev/stdin';

/** A script and its arguments. With none named, it is the FILE of `sh < FILE`, `cat FILE | sh` or `sh <(cat FILE)`. */
export function scriptOrInput(words: readonly string[], { part, position }: ProgramContext): readonly string[] {
  const [name, ...rest] = words;
  if (!isInput(name) && !name?.startsWith('/dev/fd/')) return words;
  const cat = position.analysis.parts
    .slice(-2)
    .find(({ isPiped, invocations }) => isPiped && invocations[0]?.name === 'cat');
  const file = part.files.find(({ redirect, how }) => redirect && how === 'read') ?? cat?.files[0];
  return file ? [file.path, ...rest] : [];
}

/** The script file is its first operand, unless one of these flags gives it code instead. */
export function scriptUnless(...flags: string[]): (args: Arguments, context: ProgramContext) => readonly string[] {
  return (args, context) => {
    const { operands, afterUnknown } = args;
    if (has(args, ...flags)) return [];
    // After a flag that is not known, a word that looks like no file is that flag's value.
    const isValue = afterUnknown.includes(0) && !/[./]/.test(operands[0] ?? '') && operands[0] !== '-';
    const at = isValue ? operands.findIndex((word) => /^[^-].*\.\w+$/.test(word)) : 0;
    return scriptOrInput(operands.slice(Math.max(0, at)), context);
  };
}

/** Node finds `seed.js` by the name `seed`. */
function nodeScript(args: Arguments, context: ProgramContext): readonly string[] {
  const [name, ...rest] = scriptUnless('-e', '-p')(args, context);
  if (name === undefined) return [];
  return [[name, `${name}.js`, `${name}.ts`].find((path) => typeOf(context, path) === 'file') ?? name, ...rest];
}

/** The files that a script works on, which -i changes in place. */
export function useInputs(args: Arguments, paths: readonly string[], context: ProgramContext): void {
  for (const path of paths) use(context, path, has(args, '-i') ? 'change' : 'read');
  if (args.operands.some((word) => word.includes(SPLITS))) use(context, UNKNOWN, 'read');
}

function interpreter(code: string, values = ''): Program {
  const script = scriptUnless(...code.split(' ').map((spellings) => spellings.replace(/\|.*/, '')));
  return { ordered: true, style: 'exact', values: `${code} ${values}`, script };
}

const node: Program = {
  ...interpreter('-e|--eval -p|--print', '-r|--require --import --loader --env-file --tsconfig -P|--project'),
  script: nodeScript,
};

/** Programs that run a script file, which denied and ask patterns can name. Shells are in shells.ts. */
export const INTERPRETERS: Table = {
  'python|py pypy ipython': {
    ...interpreter('-c', '-W -X'),
    flags: '-u -B -E -I -O -s -S',
    attached: '-m',
    script: (args, context) => {
      if (!has(args, '-m')) return scriptUnless('-c')(args, context);
      const [module, ...rest] = [...valuesOf(args, '-m'), ...args.operands];
      return module === undefined ? [] : [`${module.replaceAll('.', '/')}.py`, ...rest];
    },
    inspect: (args, _, commands) => {
      if (has(args, '-m')) commands.push([...valuesOf(args, '-m'), ...args.operands]);
    },
  },
  'node|nodejs ts-node vite-node zx': node,
  tsx: { ...node, runsAnything: 'watch' },
  'perl ruby': {
    values: '-e -E',
    attached: '-i -I -M -m -F -r',
    script: scriptUnless('-e', '-E'),
    inspect: (args, context) => {
      if (has(args, '-i', '-p', '-n')) useInputs(args, args.operands.slice(has(args, '-e', '-E') ? 0 : 1), context);
    },
  },
  php: { ...interpreter('-r', '-c -d'), flags: '-f', runsAnything: 'artisan tinker' },
  'lua luajit julia rscript groovy tclsh expect': interpreter('-e'),
  osascript: { ...interpreter('-e'), outside: true },
  r: { interprets: true },
  java: { ...versioned('-version --version'), style: 'single-dash', interprets: true },
};
