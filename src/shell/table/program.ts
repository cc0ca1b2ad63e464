import type { SyntaxPosition } from '../analysis-state';
import type { State } from '../state';
import type { Invocation, Dialect, FileAccess, Part } from '../part';
import { setOf } from '../word';
import type { Arguments } from './flags';
import type { Cmdlet } from './parameters';

/**
 * Rows by program. In a key, spaces separate programs that share a row, and `|` the names of one program:
 * `'grep|ggrep egrep'`. Lists of flags are written in the same way: `'-n|--lines -c|--bytes'`.
 */
export type Table = Readonly<Record<string, Program>>;

/**
 * One row: all that is known of a program or a subcommand. Every column is optional. For example:
 * `peek: { readOnly: true, operands: 'read', flags: '-v|--verbose', values: '-k', secrets: { flags: '-k' } }`.
 * A program with no row, or with only `Traits`, is not read-only, and its arguments may be a command that it runs.
 */
export interface Program extends Traits {
  /** It changes nothing. A flag that the row does not name, or that is risky, cancels this. */
  readonly readOnly?: boolean | ((args: Arguments) => boolean);
  /** What it does with each operand. The last entry of a list holds for the rest. */
  readonly operands?: OperandUse | readonly OperandUse[];
  readonly network?: boolean;
  /** Flags without a value. */
  readonly flags?: string;
  /** Like `flags`, where the flags that are not listed may do harm. A computed word then asks, as it could be one. */
  readonly safeFlags?: string;
  /** Flags with a value. */
  readonly values?: string;
  /** Flags whose value is optional, and so must be in the same word: `-i.bak`. */
  readonly attached?: string;
  /** Flags whose value is a file to read, a file to write, a file that lists files to read, or the folder to work in. */
  readonly reads?: string;
  readonly writes?: string;
  readonly readsList?: string;
  readonly chdir?: string;
  /** Why flags are risky: `{ '-f|--force': 'deletes a tag' }`. List one that takes a value above as well. */
  readonly risky?: Readonly<Record<string, string>>;
  /** Why it is risky whatever its flags. */
  readonly risk?: string;
  /**
   * How its flags differ from getopt's. `exact`: long flags cannot be shortened. `single-dash`: `-name` is one flag.
   * `detached`: each flag of `-ab` takes its value from a later word. `none`: every word is an operand.
   */
  readonly style?: 'exact' | 'single-dash' | 'detached' | 'none';
  /** Flags end at the first operand. This is the default with `sub` or `runs`. */
  readonly ordered?: boolean;
  /** Its operands are goals, like make's: each is run, in any order. */
  readonly goals?: boolean;
  /** Its subcommands. The key `*` stands for any other. */
  readonly sub?: Table;
  /** A subcommand that `sub` does not name may be a package's program, as in `pnpm vitest`. */
  readonly runsBinaries?: boolean;
  /**
   * Its operands are a command that it runs. The value says which pattern covers that:
   * - `transparent`: the inner command's own, as with `nice`.
   * - `runner`: one for this program, as with `npx`.
   * - `wrapper`: one that spells out the inner command too, as with `env`. `sudo` is the same, as the superuser.
   * - `shell`: as for `sh -c`. Each line that `rewrite` returns is a script.
   */
  readonly runs?: 'transparent' | 'runner' | 'wrapper' | 'sudo' | 'shell';
  /** How many operands of its own come before that command: 1 in `timeout 5 make`. */
  readonly skip?: number;
  /** The command that it runs, where that is not simply its operands. */
  readonly rewrite?: (args: Arguments, context: ProgramContext) => readonly string[];
  /** For an interpreter: the script file that it runs, and the script's arguments. */
  readonly script?: (args: Arguments, context: ProgramContext) => readonly string[];
  /** Its arguments in the normal form that denied and ask patterns are compared with. */
  readonly canonical?: (args: Arguments, context: ProgramContext) => Pick<Arguments, 'flags' | 'operands'>;
  /** For what no column can say. It calls the functions of effects.ts, and adds what the program runs to `commands`. */
  readonly inspect?: Inspect;
  /** It is one of PowerShell's cmdlets, whose arguments are bound to its parameters first. */
  readonly cmdlet?: Cmdlet;
}

/** The columns that do not affect how the arguments are analyzed. They go in a program's row, not a subcommand's. */
export interface Traits {
  /** The dangerous categories that it is in, and when. */
  readonly dangers?: Readonly<Partial<Record<Danger, Condition | ((call: Invocation) => boolean)>>>;
  /**
   * When it cannot work in the sandbox: it needs the person's credentials, other processes, more of the network than a
   * proxy gives, or a folder that is read-only there. A pattern is tested on its subcommands and operands, without flags.
   */
  readonly outside?: Condition | ((call: Invocation) => boolean);
  /** Whatever a pattern for it spells out, one more argument can be a program or code, as with `ssh`. */
  readonly runsAnything?: Subcommands;
  /** It runs the code or file that it is given. A row with `script` or `runs` need not say so. */
  readonly interprets?: Subcommands;
  /** A pattern that ends here covers many commands, of which some change or publish things. */
  readonly hasManyCommands?: Subcommands;
  /** When no rule is suggested for it, because an added argument could destroy, send or reveal something. */
  readonly neverSuggest?: Condition;
  /** Options before the subcommand that a pattern may leave out: they choose a folder or how much is printed. */
  readonly neutral?: { readonly flags?: string; readonly values?: string };
  /** For a package manager whose `run` starts a script: the scripts that it also starts without `run`. */
  readonly scriptShortcuts?: readonly string[];
  /** Where it is given secrets, for the log to mask. Options with names such as `--password` need no entry. */
  readonly secrets?: Secrets;
}

export type Inspect = (args: Arguments, context: ProgramContext, commands: (readonly string[])[]) => void;
/** `text`: not a file. */
export type OperandUse = FileAccess | 'text';
/** Always, or when the arguments match. They are in lower case, with a space before and after each. */
export type Condition = true | RegExp;
/** The program itself, or these subcommands, separated by commas: `'exec, env run'`. */
export type Subcommands = true | string;

type Danger =
  | 'mkfs'
  | 'disk-overwrite'
  | 'git-reset-hard'
  | 'sudo-rm'
  | 'shutdown'
  | 'interface-down'
  | 'firewall-flush'
  | 'passwd'
  | 'crontab-clear'
  | 'history-clear';

/** Options are separated by spaces, with each spelling listed by itself. */
export interface Secrets {
  /** Options whose value is a secret. */
  readonly flags?: string;
  /** The same, where the value must be in the same word: `-psecret`. */
  readonly attached?: string;
  /** Options whose value is a name and then a secret, as in `me:secret`. */
  readonly pairs?: string;
  /** The letters of short options with no value, which may stand before one of those in the same word. */
  readonly switches?: string;
  /** The operands are secrets from this one on, counting from 0 after the subcommand. */
  readonly operands?: number;
  /** The last operand is a secret. */
  readonly last?: true;
  /** In any argument that matches, what follows the match is a secret. */
  readonly after?: RegExp;
  /** It reads a secret from its input: always, or when that input matches. */
  readonly input?: Condition;
  /** More secrets when the key's words follow the program in this order. `|` separates choices for a word. */
  readonly when?: Readonly<Record<string, Omit<Secrets, 'when'>>>;
}

/** Where a program runs, and the part that its effects are recorded in. */
export interface ProgramContext {
  readonly part: Part;
  readonly state: State;
  readonly position: SyntaxPosition;
  readonly cwd: string | null;
  readonly dialect: Dialect;
}

export function meets(condition: Condition | undefined, args: readonly string[]): boolean {
  if (typeof condition !== 'object') return condition === true;
  return condition.test(` ${args.slice(0, 63).join(' ').slice(0, 1024).toLowerCase()} `);
}

const TRAITS: Record<keyof Traits, true> = {
  dangers: true,
  outside: true,
  runsAnything: true,
  interprets: true,
  hasManyCommands: true,
  neverSuggest: true,
  neutral: true,
  scriptShortcuts: true,
  secrets: true,
};

const COLUMNS = setOf(`readOnly operands network flags safeFlags values attached reads writes readsList chdir risky risk
  style ordered goals sub runsBinaries runs skip rewrite script canonical inspect cmdlet`);
/** V8 reads rows faster when they all have the same columns in the same order. */
const BLANK_ROW = Object.fromEntries([...Object.keys(TRAITS), ...COLUMNS].map((column) => [column, undefined]));

export interface Row {
  /** The first of the program's names. */
  readonly name: string;
  readonly program: Program;
  /** It has more than `Traits`. */
  readonly describesArguments: boolean;
}

const indexes = new WeakMap<Table, Map<string, Row>>();

/** Finds a row by any of its names. */
export function lookUp(table: Table, name: string): Row | undefined {
  let index = indexes.get(table);
  if (!index) {
    index = new Map();
    for (const [names, row] of Object.entries(table)) {
      const program = { ...BLANK_ROW, ...row };
      const describesArguments = Object.keys(row).some((column) => !(column in TRAITS));
      for (const aliases of names.split(' ').map((each) => each.split('|'))) {
        for (const alias of aliases) index.set(alias, { name: aliases[0] ?? alias, program, describesArguments });
      }
    }
    indexes.set(table, index);
  }
  return index.get(name);
}
