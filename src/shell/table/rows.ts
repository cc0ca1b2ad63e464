// Common kinds of row, to build others from.
import { risk, runScript, use } from './effects';
import { type Arguments, has, valuesOf } from './flags';
import type { Inspect, OperandUse, Program, Table } from './program';

export const online: Program = { network: true };
export const query: Program = { readOnly: true, operands: 'text' };
/** A program of which it is only known that its arguments are not a command. */
export const runsNothing: Program = { flags: '' };

/** Read-only programs whose operands are files that they read, files that they only name, or not files. */
export const reader = (more?: Program): Program => ({ readOnly: true, operands: 'read', ...more });
export const lister = (more?: Program): Program => ({ readOnly: true, operands: 'name', ...more });
export const reporter = (more?: Program): Program => ({ ...query, ...more });

export const noOperands = ({ operands }: Arguments): boolean => operands.length === 0;

/** An `inspect` for a program that gives the value of a flag to a shell. */
export function runsValueOf(flag: string): Inspect {
  return (args, context) => valuesOf(args, flag).forEach((script) => runScript(context, script));
}

/** An `inspect` for a program whose flags decide what it does with its operands. */
export function usesOperands(how: (args: Arguments) => OperandUse): Inspect {
  return (args, context) => args.operands.forEach((path) => use(context, path, how(args)));
}

/** An `inspect` for a risk that depends on more than one flag. */
export function riskWhen(id: string, why: string, test: (args: Arguments) => boolean): Inspect {
  return (args, context) => {
    if (test(args)) risk(context, id, why);
  };
}

/** A tool that is read-only when it is given one of these flags and nothing else. */
export function versioned(flags: string): Program {
  const names = flags.split(' ').map((spellings) => spellings.replace(/\|.*/, ''));
  const readOnly = (args: Arguments): boolean =>
    noOperands(args) && args.flags.length === 1 && has(args, ...names) && args.flags[0]?.value === undefined;
  return { style: 'exact', flags, readOnly };
}

export const VERSIONED = versioned('--version');

/** For a program whose flags may also follow a subcommand. It adds them to the row of each. */
export function withGlobalFlags(shared: Program): Program {
  const merged = (row: Program): Program => {
    const both = (column: 'flags' | 'values' | 'reads' | 'writes' | 'chdir'): string | undefined =>
      shared[column] === undefined ? row[column] : `${shared[column]} ${row[column] ?? ''}`;
    const columns = { flags: both('flags'), values: both('values'), reads: both('reads'), writes: both('writes') };
    return { style: shared.style, ...row, ...columns, chdir: both('chdir'), sub: row.sub && mergeAll(row.sub) };
  };
  const mergeAll = (table: Table): Table =>
    Object.fromEntries(Object.entries({ '*': {}, ...table }).map(([names, row]) => [names, merged(row)]));
  return { ...shared, sub: mergeAll(shared.sub ?? {}) };
}
