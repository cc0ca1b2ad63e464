// Binds a cmdlet's arguments to its parameters, and spells them out so that its row can be read like any other.
import { getOrSet } from '../../common/collections';
import type { Invocation } from '../part';
import { isComputed } from '../word';
import { rulesOf } from './flags';
import type { Program } from './program';

/** What a cmdlet's row has beyond a program's. */
export interface Cmdlet {
  /** The parameters that need no name, in order. */
  readonly positional: string;
  /** The parameters whose values are the row's operands. Without it, the first of `positional`. */
  readonly subject?: string;
  /**
   * What it does with its input. `values`: it only looks at it. `paths`: each item is a path. `files`: it opens the items
   * that are files. Without this, input is not understood.
   */
  readonly input?: 'values' | 'paths' | 'files';
  /** It does no more with its paths than read them. */
  readonly onlyReads?: boolean;
  /**
   * What it gives. `data`: objects that are not files. `revealing`: objects that lead to code or to the environment.
   * `input`: some of its input. `selection`: the same, unless it picks properties. `listing`: the files that its
   * searches list. Without this, any object.
   */
  readonly output?: 'text' | 'data' | 'revealing' | 'input' | 'selection' | 'listing';
  /** Its output, where the arguments tell. */
  readonly gives?: (call: Invocation) => string | undefined;
  /** It runs the script blocks that it is given at once, for each item of its input. */
  readonly runsBlocks?: boolean;
}

/** A value or a list, a parameter, or both as in `-Path:a`. */
export interface CmdletArgument {
  readonly name?: string | undefined;
  readonly values?: readonly string[] | undefined;
  /** It comes from the pipeline, which is bound last. */
  readonly isPiped?: boolean;
}

/** For words whose quotes are no longer known, such as those that a wrapper is given. */
export function asCmdletArguments(words: readonly string[]): CmdletArgument[] {
  return words.map((word) => {
    const [, name, value] = /^-([a-z]\w*)(?::(.*))?$/is.exec(word) ?? [];
    return name === undefined ? { values: word.split(',') } : { name, values: value?.split(',') };
  });
}

interface Parameter {
  readonly name: string;
  readonly takes?: string;
  readonly why?: string;
}

/** Every cmdlet has these, and prefers its own to them. */
const COMMON = /^-(?:Verbose|WhatIf|Confirm|OutBuffer|(?:Error|Warning|Information|Out|Pipeline)(?:Action|Variable))$/;
/** With fewer letters, a common parameter could be one of the cmdlet's own that its row leaves out. */
const COMMON_LETTERS = 5;

const spellings = new WeakMap<Program, readonly (readonly [string, Parameter])[]>();

/** Any start of a name will do. Where several fit, PowerShell takes the one that the row has first, or refuses. */
export const parameterOf = (program: Program, written: string): Parameter | undefined => fitting(program, written)[0];

function fitting(program: Program, written: string): Parameter[] {
  const all = getOrSet(spellings, program, () => {
    const order = `${program.flags ?? ''} ${program.values ?? ''}`.split(/[\s|]+/);
    const rules = [...rulesOf(program)].sort(([a], [b]) => order.indexOf(a) - order.indexOf(b));
    return rules.map(([spelling, rule]) => [spelling.slice(1).toLowerCase(), rule] as const);
  });
  const start = written.toLowerCase();
  const fits = all.filter(([spelling]) => spelling.startsWith(start));
  const choices = [
    fits.filter(([spelling]) => spelling === start),
    fits.filter(([, { name }]) => !COMMON.test(name)),
    fits.filter(([, { why }]) => start.length >= COMMON_LETTERS || why !== undefined),
  ];
  return [...new Set(choices.find(({ length }) => length > 0)?.map(([, parameter]) => parameter))];
}

interface Bound {
  /** Each parameter in full before each of its values, and then the operands. */
  readonly words: readonly string[];
  /** Each name fits one known parameter, which has its value. */
  readonly isClear: boolean;
}

export function bindParameters(args: readonly CmdletArgument[], program: Program): Bound {
  const positional: string[] = program.cmdlet?.positional.match(/\S+/g) ?? [];
  const subject = program.cmdlet?.subject?.split(' ') ?? positional.slice(0, 1);
  const [words, operands] = [[] as string[], [] as string[]];
  const bound = new Set<string>();
  const bind = (name: string, values: readonly string[]): void => {
    for (const value of values) {
      if (subject.includes(name)) operands.push(value);
      else words.push(name, value);
    }
  };
  const loose: { values: readonly string[]; isUnsure: boolean }[] = [];
  let hasUnknown = false;
  let lacksValue = false;
  for (let at = 0; at < args.length; at++) {
    const { name, values, isPiped } = args[at] ?? {};
    const parameter = name === undefined ? undefined : parameterOf(program, name);
    if (name === undefined) loose.push({ values: values ?? [], isUnsure: hasUnknown });
    else if (!parameter) {
      hasUnknown = true;
      words.push(`-${name.toLowerCase()}`);
      if (values) loose.push({ values, isUnsure: true });
    } else if (!parameter.takes) words.push(values ? `${parameter.name}=${values.join()}` : parameter.name);
    else {
      const next = args[at + 1];
      // A word that looks like a parameter is a value if the cmdlet has none of that name.
      const isValue = next && (next.name === undefined || !parameterOf(program, next.name));
      lacksValue ||= !values && (!next || next.name !== undefined);
      if (!values && isValue) at++;
      if (!values && next?.name !== undefined && isValue) words.push(`-${next.name.toLowerCase()}`);
      bind(parameter.name, values ?? (isValue ? (next.values ?? [`-${next.name ?? ''}`]) : []));
      if (isPiped === true || !(values ?? isValue)) continue;
      for (const each of subject.includes(parameter.name) ? subject : [parameter.name]) bound.add(each);
    }
  }
  const free = positional.filter((name) => !bound.has(name));
  for (const { values, isUnsure } of loose) {
    const name = free.shift();
    if (name !== undefined) bind(name, values);
    // After a parameter that is not known, any value may be the one that the cmdlet works on.
    const isSpare = name === undefined || (isUnsure && !subject.includes(name));
    if (isSpare) for (const value of values) operands.push(value);
  }
  const isAmbiguous = args.some(({ name }) => name !== undefined && fitting(program, name).length > 1);
  const needsDashes = operands.some((word) => word.startsWith('-') || isComputed(word));
  return {
    words: [...words, ...(needsDashes ? ['--'] : []), ...operands],
    isClear: !hasUnknown && !lacksValue && !isAmbiguous,
  };
}
