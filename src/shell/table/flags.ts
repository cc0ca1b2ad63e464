import type { Flag } from '../part';
import { isComputed, SPLITS, UNKNOWN } from '../word';
import type { Program } from './program';

/** A program's arguments, sorted by its row. */
export interface Arguments {
  readonly words: readonly string[];
  readonly flags: readonly Flag[];
  readonly operands: readonly string[];
  /** How many operands come before `--`. Undefined without one. */
  readonly dashes: number | undefined;
  /** The indexes of the operands that follow a flag which the row does not name. */
  readonly afterUnknown: readonly number[];
  /** The flags after the first operand. BSD's programs take them, and their values, for more operands. */
  readonly lateFlags: readonly Flag[];
  /** A shortened flag counts too: it may be the whole name of one that the row lacks. */
  readonly hasUnknownFlag: boolean;
  /** A computed word could be a flag. */
  readonly mayHideFlag: boolean;
}

interface FlagRule {
  name: string;
  takes?: 'value' | 'attached';
  role?: 'reads' | 'readsList' | 'writes' | 'chdir';
  why?: string;
}

const compiled = new WeakMap<Program, ReadonlyMap<string, FlagRule>>();

/** Each spelling of each flag of a row. Risky ones come first, so that an ambiguous short form is read as one. */
export function rulesOf(program: Program): ReadonlyMap<string, FlagRule> {
  return compiled.get(program) ?? compile(program);
}

function compile(program: Program): ReadonlyMap<string, FlagRule> {
  const rules = new Map<string, FlagRule>();
  const add = (list: string | undefined, facts: Omit<FlagRule, 'name'>): void => {
    for (const flag of list?.match(/\S+/g) ?? []) {
      const spellings = flag.split('|');
      const name = spellings[0] ?? flag;
      const rule = rules.get(name) ?? { name, takes: undefined, role: undefined, why: undefined };
      for (const spelling of spellings) rules.set(spelling, Object.assign(rule, facts));
    }
  };
  for (const [list, why] of Object.entries(program.risky ?? {})) add(list, { why });
  for (const role of ['writes', 'readsList', 'reads', 'chdir'] as const) add(program[role], { takes: 'value', role });
  add(program.flags, {});
  add(program.safeFlags, {});
  add(program.attached, { takes: 'attached' });
  add(program.values, { takes: 'value' });
  compiled.set(program, rules);
  return rules;
}

function longRule(name: string, program: Program): FlagRule | undefined {
  const rules = rulesOf(program);
  const exact = rules.get(name);
  if (exact || program.style === 'exact') return exact;
  if (program.style === 'single-dash') return rules.get(name.slice(1));
  for (const [spelling, rule] of rules) if (spelling.startsWith(name)) return rule;
  return undefined;
}

/** Sorts a program's arguments the way getopt would: clusters, attached values, shortened long flags and `--`. */
export function parseArguments(words: readonly string[], program: Program): Arguments {
  const rules = rulesOf(program);
  const ordered = program.ordered ?? (program.sub !== undefined || program.runs !== undefined);
  const flags: Flag[] = [];
  const operands: string[] = [];
  const afterUnknown: number[] = [];
  let dashes: number | undefined;
  let flagsBeforeOperand: number | undefined;
  let hasUnknownFlag = false;
  let mayHideFlag = false;
  let takesFlags = program.style !== 'none';
  let at = 0;

  const add = (written: string, rule: FlagRule | undefined, attached: string | undefined): void => {
    const value = attached ?? (rule?.takes === 'value' ? words[++at] : undefined);
    flags.push(value === undefined ? { name: rule?.name ?? written } : { name: rule?.name ?? written, value });
    mayHideFlag ||= isComputed(written) || value?.includes(SPLITS) === true;
    hasUnknownFlag ||= !rule;
    if (!rule && value === undefined) afterUnknown.push(operands.length);
  };

  for (; at < words.length; at++) {
    const word = words[at] ?? '';
    if (!takesFlags || !word.startsWith('-') || word === '-') {
      mayHideFlag ||= takesFlags && (word.startsWith(UNKNOWN) || word.includes(SPLITS));
      operands.push(word);
      flagsBeforeOperand ??= flags.length;
      takesFlags &&= !ordered;
    } else if (word === '--') {
      dashes = operands.length;
      takesFlags = false;
    } else if (program.style === 'single-dash' && /^-\w[-+]?\d/.test(word) && rules.get(word.slice(0, 2))?.takes) {
      add(word.slice(0, 2), rules.get(word.slice(0, 2)), word.slice(2));
    } else if (word.startsWith('--') || program.style === 'single-dash' || (word.length > 2 && rules.has(word))) {
      const equals = word.indexOf('=');
      const name = equals < 0 ? word : word.slice(0, equals);
      add(name, longRule(name, program), equals < 0 ? undefined : word.slice(equals + 1));
      hasUnknownFlag ||= program.style !== 'single-dash' && !rules.has(name);
    } else {
      for (let index = 1; index < word.length; index++) {
        const name = `-${word.charAt(index)}`;
        const rule = rules.get(name);
        const rest = rule?.takes ? word.slice(index + 1) : '';
        if (rule?.takes && (program.style !== 'detached' || /^\d+$/.test(rest))) {
          add(name, rule, rest === '' ? undefined : program.style === 'exact' ? rest.replace(/^=/, '') : rest);
          break;
        }
        // A number, as in `head -5`, is a count.
        add(name, rule ?? (/\d/.test(name) ? { name } : undefined), undefined);
      }
    }
  }
  // Every program has these two.
  if (words.length === 1 && /^--(?:help|version)$/.test(words[0] ?? '')) hasUnknownFlag = false;
  const lateFlags = flagsBeforeOperand === undefined ? [] : flags.slice(flagsBeforeOperand);
  return { words, flags, operands, dashes, afterUnknown, lateFlags, hasUnknownFlag, mayHideFlag };
}

export function lateValues({ lateFlags }: Arguments): string[] {
  return lateFlags.flatMap(({ value }) => value ?? []);
}

export function has({ flags }: { readonly flags: readonly Flag[] }, ...names: string[]): boolean {
  return flags.some(({ name }) => names.includes(name));
}

export function valuesOf({ flags }: { readonly flags: readonly Flag[] }, ...names: string[]): string[] {
  const values: string[] = [];
  for (const { name, value } of flags) if (value !== undefined && names.includes(name)) values.push(value);
  return values;
}
