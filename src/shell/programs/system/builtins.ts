import { checkEvaluated } from '../../bash/parameters';
import { notUnderstood } from '../../bash/supported-syntax';
import { isHarmlessAssignment, isPlainVariable } from '../../harmless-variables';
import { doubt } from '../../part';
import { computedArgument, risk, runScript, WHY } from '../../table/effects';
import { type Arguments, has, valuesOf } from '../../table/flags';
import type { Inspect, ProgramContext, Table } from '../../table/program';
import { noOperands, reporter } from '../../table/rows';
import { isComputed, SPLITS } from '../../word';

/** The shell's own commands. */
export const BUILTINS: Table = {
  'echo true false : exit break continue': reporter({ style: 'none' }),
  pwd: reporter({ flags: '-L|--logical -P|--physical' }),
  'cd pushd popd': reporter({ operands: 'name', flags: '-L -P' }),
  // With an operand these set what they otherwise show.
  'ulimit umask dirs jobs': reporter({ readOnly: noOperands, flags: '-a -H -l -n -p -s -S -u -v' }),
  wait: reporter({
    safeFlags: '-n -f',
    values: '-p',
    risky: { '-p': WHY.SETS_VARIABLE },
    inspect: (args, context) => checkNames(valuesOf(args, '-p'), context),
  }),
  printf: reporter({ ordered: true, values: '-v', risky: { '-v': WHY.SETS_VARIABLE }, inspect: printf }),
  'test|[': reporter({ style: 'none', inspect: test }),
  read: reporter({
    safeFlags: '-r -s',
    values: '-d -n -N -p -t -u',
    inspect: (args, context) => {
      if (!args.operands.every(isPlainVariable)) risk(context, 'read', WHY.SETS_VARIABLE);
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
  'mapfile|readarray': { values: '-C -c -d -n -O -s -u', inspect: evaluatesValueOf('-C') },
  'compgen complete': { values: '-C -W -A -F -G -o -P -S -X', inspect: evaluatesValueOf('-C', '-W', '-F') },
  alias: {
    inspect: ({ operands }, context) => {
      for (const word of operands) if (word.includes('=')) runScript(context, word.slice(word.indexOf('=') + 1));
    },
    runsAnything: true,
  },
  set: reporter({
    // Tracing would print the variables of later commands.
    safeFlags: '-e -u',
    values: '-o',
    readOnly: ({ flags, operands }) =>
      flags.length + operands.length > 0 &&
      operands.every((word) => /^\+[eux]+$/.test(word)) &&
      flags.every(({ value = 'errexit' }) => /^(?:errexit|nounset|pipefail)$/.test(value)),
    neverSuggest: true,
  }),
  'export declare': { inspect: declare, neverSuggest: true },
  'typeset local readonly': { inspect: declare },
  eval: { runsAnything: true },
  history: { dangers: { 'history-clear': (call) => has(call, '-c') } },
};

function declare(args: Arguments, context: ProgramContext): void {
  const { operands } = args;
  // With these, a value is evaluated: as arithmetic, as a list, or as another variable's name.
  const evaluates = has(args, '-i', '-a', '-A', '-n');
  if (evaluates) doubt(context.part, 'syntax', 'It declares a variable whose value can run commands.');
  if (evaluates && operands.some((word) => /[$`]/.test(word))) notUnderstood(context.part, 'an expansion in a value');
  const names = operands.map((word) => word.replace(/\+?=[^]*/, ''));
  checkNames(names, context);
  const unsafe = operands.filter((word) => word.includes('=') && !isHarmlessAssignment(word));
  if (unsafe.length > 0)
    risk(context, `export ${unsafe.map((word) => word.split('=', 1)).join(' ')}`, WHY.SETS_VARIABLE);
}

/** The subscript of a variable's name is arithmetic, which can run commands. */
function checkNames(names: readonly string[], context: ProgramContext): void {
  if (names.some((name) => /\[(?![\d@*]+\])/.test(name))) notUnderstood(context.part, 'a variable with a subscript');
  else if (names.some(isComputed)) computedArgument(context, context.part.invocations.at(-1)?.name ?? 'the shell');
}

function evaluatesValueOf(...flags: string[]): Inspect {
  return (args, context) => {
    if (args.mayHideFlag || has(args, ...flags)) notUnderstood(context.part, 'a builtin that evaluates its argument');
  };
}

/** `%n` sets a variable, and zsh evaluates the arguments of a numeric format. */
function printf(args: Arguments, context: ProgramContext): void {
  const [format = '', ...values] = args.operands;
  checkNames(valuesOf(args, '-v'), context);
  const conversions = format.replaceAll('%%', '').match(/%[^a-zA-Z%]*[hlLjzt]*[a-zA-Z]?/g) ?? [];
  if (conversions.some((each) => each.endsWith('n'))) risk(context, 'printf %n', WHY.SETS_VARIABLE);
  if (values.length > 0 && isComputed(format)) computedArgument(context, 'printf');
  const subscripted = values.filter((value) => /\w\[.*[$`]/s.test(value));
  if (conversions.some((each) => !/^[^*]*[sbqc]$/.test(each))) checkNames(subscripted, context);
}

/** `-v` takes a variable's name, and a computed word could be `-v`. */
function test({ operands }: Arguments, context: ProgramContext): void {
  const couldBeV = (word = ''): boolean =>
    word === '-v' || word === '-R' || (isComputed(word) && /^[^\w/.]/.test(word));
  const names = operands.filter((_, at) => couldBeV(operands[at - 1]));
  checkNames(names, context);
  if (operands.some((word) => word.includes(SPLITS))) computedArgument(context, 'test');
}
