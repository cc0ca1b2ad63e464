import { type Arguments, has, valuesOf } from '../../table/flags';
import { checkEvaluated } from '../../bash/parameters';
import { doubt } from '../../part';
import { type Program, risk, runScript, type ProgramContext, type Table, computedArgument } from '../../table/program';
import { isHarmlessAssignment, isPlainVariable } from '../../bash/variables';
import { isComputed, SPLITS } from '../../word';
import { notUnderstood } from '../../bash/supported-syntax';

const prints = (more?: Program): Program => ({ readOnly: true, operands: 'text', ...more });
const SETS_VARIABLE = 'sets a variable, which can change what later commands do';

/** The shell's own commands. */
export const BUILTINS: Table = {
  'echo true false : exit break continue': prints({ style: 'none' }),
  pwd: prints({ flags: '-L|--logical -P|--physical' }),
  'cd pushd popd': prints({ operands: 'name', flags: '-L -P' }),
  // With an operand these set what they otherwise show.
  'ulimit umask dirs jobs': prints({
    readOnly: ({ operands }) => operands.length === 0,
    flags: '-a -H -l -n -p -s -S -u -v',
  }),
  wait: prints({ safeFlags: '-n -f', values: '-p', risky: { '-p': SETS_VARIABLE }, inspect: takesNames('-p') }),
  printf: prints({ ordered: true, values: '-v', risky: { '-v': SETS_VARIABLE }, inspect: printf }),
  'test|[': prints({ style: 'none', inspect: test }),
  read: prints({
    safeFlags: '-r -s',
    values: '-d -n -N -p -t -u',
    inspect: (args, context) => {
      if (!args.operands.every(isPlainVariable)) risk(context, 'read', SETS_VARIABLE);
      checkNames(args.operands, context);
    },
  }),
  'unset getopts': { inspect: ({ operands }, context) => checkNames(operands, context) },
  let: {
    style: 'none',
    inspect: ({ operands }, context) => {
      doubt(context.part, 'syntax', 'Arithmetic can set variables and run commands.');
      checkEvaluated(operands.join(' '), context);
      checkNames(operands, context);
    },
  },
  // Each runs or expands a text that it is given.
  'mapfile|readarray': { values: '-C -c -d -n -O -s -u', inspect: runsFlag('-C') },
  'compgen complete': { values: '-C -W -A -F -G -o -P -S -X', inspect: runsFlag('-C', '-W', '-F') },
  alias: {
    inspect: ({ operands }, context) => {
      for (const word of operands) if (word.includes('=')) runScript(context, word.slice(word.indexOf('=') + 1));
    },
  },
  set: prints({
    // Tracing would print the variables of later commands.
    safeFlags: '-e -u',
    values: '-o',
    readOnly: ({ flags, operands }) =>
      flags.length + operands.length > 0 &&
      operands.every((word) => /^\+[eux]+$/.test(word)) &&
      flags.every(({ value = 'errexit' }) => /^(?:errexit|nounset|pipefail)$/.test(value)),
  }),
  'export declare typeset local readonly': {
    inspect: (args, context) => {
      const { operands } = args;
      // With these, a value is evaluated: as arithmetic, as a list, or as another variable's name.
      const evaluates = has(args, '-i', '-a', '-A', '-n');
      if (evaluates) doubt(context.part, 'syntax', 'It declares a variable whose value can run commands.');
      if (evaluates && operands.some((word) => /[$`]/.test(word)))
        notUnderstood(context.part, 'an expansion in a value');
      checkNames(
        operands.map((word) => word.replace(/\+?=[^]*/, '')),
        context,
      );
      const names = operands
        .filter((word) => word.includes('=') && !isHarmlessAssignment(word))
        .map((word) => word.split('=', 1).join());
      if (names.length > 0) risk(context, `export ${names.join(' ')}`, SETS_VARIABLE);
    },
  },
};

/** The subscript of a variable's name is arithmetic, which can run commands. */
function checkNames(names: readonly string[], context: ProgramContext): void {
  if (names.some((name) => /\[(?![\d@*]+\])/.test(name))) notUnderstood(context.part, 'a variable with a subscript');
  else if (names.some(isComputed)) computedArgument(context, context.part.calls.at(-1)?.name ?? 'the shell');
}

function takesNames(flag: string): Program['inspect'] {
  return (args, context) => checkNames(valuesOf(args, flag), context);
}

function runsFlag(...flags: string[]): Program['inspect'] {
  return (args, context) => {
    if (args.mayHideFlag || has(args, ...flags)) notUnderstood(context.part, 'a builtin that evaluates its argument');
  };
}

/** `%n` sets a variable, and zsh evaluates the arguments of a numeric format. */
function printf(args: Arguments, context: ProgramContext): void {
  const [format = '', ...values] = args.operands;
  checkNames(valuesOf(args, '-v'), context);
  const conversions = format.replaceAll('%%', '').match(/%[^a-zA-Z%]*[hlLjzt]*[a-zA-Z]?/g) ?? [];
  if (conversions.some((each) => each.endsWith('n'))) risk(context, 'printf %n', SETS_VARIABLE);
  if (values.length > 0 && isComputed(format)) computedArgument(context, 'printf');
  if (conversions.some((each) => !/^[^*]*[sbqc]$/.test(each))) {
    checkNames(
      values.filter((value) => /\w\[.*[$`]/s.test(value)),
      context,
    );
  }
}

/** `-v` takes a variable's name, and a computed word could be `-v`. */
function test({ operands }: Arguments, context: ProgramContext): void {
  const couldBeV = (word = ''): boolean =>
    word === '-v' || word === '-R' || (isComputed(word) && /^[^\w/.]/.test(word));
  checkNames(
    operands.filter((_, at) => couldBeV(operands[at - 1])),
    context,
  );
  if (operands.some((word) => word.includes(SPLITS))) computedArgument(context, 'test');
}
