import { type Arguments, has, valuesOf } from '../flags';
import type { Program, Table } from '../program';

/** The script file is its first operand, unless one of these flags gives it code instead. */
export function scriptUnless(...flags: string[]): (args: Arguments) => readonly string[] {
  return (args) => {
    const { operands, afterUnknown } = args;
    if (has(args, ...flags)) return [];
    // After a flag that is not known, a word that looks like no file is that flag's value.
    const isValue = afterUnknown.includes(0) && !/[./]/.test(operands[0] ?? '');
    return isValue
      ? operands.slice(
          Math.max(
            0,
            operands.findIndex((word) => /^[^-].*\.\w+$/.test(word)),
          ),
        )
      : operands;
  };
}

function interpreter(code: string, values = ''): Program {
  const script = scriptUnless(...code.split(' ').map((spellings) => spellings.replace(/\|.*/, '')));
  return { ordered: true, style: 'exact', values: `${code} ${values}`, script };
}

/** Programs that run a script file. Limits know the script by its name. Shells are in shells.ts. */
export const INTERPRETERS: Table = {
  'python|py pypy ipython': {
    ...interpreter('-c', '-W -X'),
    flags: '-u -B -E -I -O -s -S',
    attached: '-m',
    script: (args) => {
      if (!has(args, '-m')) return scriptUnless('-c')(args);
      const [module, ...rest] = [...valuesOf(args, '-m'), ...args.operands];
      return module === undefined ? [] : [`${module.replaceAll('.', '/')}.py`, ...rest];
    },
    inspect: (args, _, commands) => {
      if (has(args, '-m')) commands.push([...valuesOf(args, '-m'), ...args.operands]);
    },
  },
  'node|nodejs tsx ts-node vite-node zx': interpreter(
    '-e|--eval -p|--print',
    '-r|--require --import --loader --env-file --tsconfig -P|--project',
  ),
  php: { ...interpreter('-r', '-c -d'), flags: '-f' },
  'lua luajit julia rscript groovy tclsh expect osascript': interpreter('-e'),
};
