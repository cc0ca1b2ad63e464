import type { Arguments } from './flags';
import { addFile, type Dialect, doubt, type FileUse, type FileAccess, type Part, nativePath } from '../part';
import type { SyntaxPosition } from '../analysis-state';
import type { State } from '../bash/state';
import { isComputed, UNKNOWN } from '../word';

/** `text`: not a file at all. */
export type OperandUse = FileAccess | 'text';

/**
 * One row of the table of programs. A list of flags is one string: flags are separated by spaces, and the spellings
 * of one flag by `|`. A program that has no row is not read-only, and what it does with its arguments is unknown.
 */
export interface Program {
  /** It holds only while every flag is one that the row names. */
  readonly readOnly?: boolean | ((args: Arguments) => boolean);
  /** Flags without a value. */
  readonly flags?: string;
  /** The same, for a program whose other flags do more, so that a computed word which could be one asks. */
  readonly safeFlags?: string;
  readonly values?: string;
  /** Flags whose value is optional, and so must be in the same word. */
  readonly attached?: string;
  /** Flags whose value is a file that is read, a file that is written, or the folder to work in. */
  readonly reads?: string;
  readonly writes?: string;
  readonly chdir?: string;
  /** Flags whose value is a file that names the files to read. */
  readonly readsList?: string;
  /** Flags to the risk that they bring. Those that take a value are also listed above. */
  readonly risky?: Readonly<Record<string, string>>;
  /** The risk that it always has. */
  readonly risk?: string;
  /** What it does with each operand. The last entry holds for the rest. */
  readonly operands?: OperandUse | readonly OperandUse[];
  readonly network?: boolean;
  /**
   * `words`: -name is one flag. `exact`: long flags cannot be shortened. `apart`: each flag of a cluster takes its value
   * from the next word. `none`: all is an operand.
   */
  readonly style?: 'single-dash' | 'exact' | 'detached' | 'none';
  /** Flags end at the first operand. */
  readonly ordered?: boolean;
  /** By their names, separated by spaces, with `|` between the spellings of one. `*` stands for any other. */
  readonly sub?: Table;
  /**
   * It runs the command that follows. `clear` needs no pattern of its own. A `runner`'s pattern covers what it runs.
   * A `wrapper`'s does so only as far as it is spelled out, and `sudo` is a wrapper that elevates.
   * `shell` hands each line that `rewrite` gives to a shell.
   */
  readonly runs?: 'transparent' | 'runner' | 'wrapper' | 'sudo' | 'shell';
  /** A subcommand that `sub` does not name is a script or a package's program. Limits take it for the program. */
  readonly runsBinaries?: boolean;
  /** Its operands are goals, of which each is run wherever it stands. */
  readonly goals?: boolean;
  /** How many operands of its own come before that command. */
  readonly skip?: number;
  /** The command that it runs, where that is not simply its operands. */
  readonly rewrite?: (args: Arguments, context: ProgramContext) => readonly string[];
  /** For an interpreter: the script file that it runs, and the script's arguments. */
  readonly script?: (args: Arguments, context: ProgramContext) => readonly string[];
  /** Its arguments in the one spelling in which denied and ask patterns are compared with them. */
  readonly canonical?: (args: Arguments, context: ProgramContext) => Pick<Arguments, 'flags' | 'operands'>;
  /** For what the columns cannot say. It adds to `commands` what it finds the program to run. */
  readonly inspect?: (args: Arguments, context: ProgramContext, commands: (readonly string[])[]) => void;
}

export type Table = Readonly<Record<string, Program>>;

/** Where a program runs, and the part that its findings go to. */
export interface ProgramContext {
  readonly part: Part;
  readonly state: State;
  readonly position: SyntaxPosition;
  readonly cwd: string | null;
  readonly dialect: Dialect;
}

/** The two rows that most subcommands have. */
export const online: Program = { network: true };
export const query: Program = { readOnly: true, operands: 'text' };

/** Read-only programs whose operands are files that they read, files that they only name, or no files. */
export const reader = (more?: Program): Program => ({ readOnly: true, operands: 'read', ...more });
export const lister = (more?: Program): Program => ({ readOnly: true, operands: 'name', ...more });
export const reporter = (more?: Program): Program => ({ ...query, ...more });

export const RUNS = 'runs another program';
export const WRITES = 'writes a file';
export const CONNECTS = 'can connect to another machine';
export const READS_ANYTHING = 'can read any file';
export const DISCARDS = 'can discard uncommitted work';
export const SHOWS_ENVIRONMENT = 'can print the environment';

export function use(context: ProgramContext, path: string, how: OperandUse, more?: Partial<FileUse>): void {
  if (how === 'text' || (path === '-' && (how === 'read' || how === 'overwrite'))) return;
  const { analysis } = context.position;
  analysis.hasRemoved ||= how === 'remove';
  addFile(context.part, { path, cwd: context.cwd, how, ...more }, context.dialect, analysis.machine);
}

export function typeOf({ dialect, position, cwd }: ProgramContext, path: string): 'file' | 'folder' | undefined {
  const { machine } = position.analysis;
  return isComputed(path) ? undefined : machine.typeOf(nativePath(path, dialect, machine), cwd);
}

export function risk({ part }: ProgramContext, id: string, why: string): void {
  if (!part.risks.some((each) => each.id === id)) part.risks.push({ id, why });
  part.readOnly = false;
}

/** For a computed word that could make the program do more than it seems to. */
export function computedArgument({ part }: ProgramContext, program: string): void {
  doubt(part, 'computed-argument', `A computed argument could be a flag or script that makes "${program}" do more.`);
  part.readOnly = false;
}

/** For arguments of which any could start a command that the program runs. */
export function mayRun({ part, cwd }: ProgramContext, words: readonly string[]): void {
  if (words.length > 0) part.mayRun.push({ words, cwd });
}

/** Judges text that the program runs in a shell of its own. */
export function runScript(
  context: ProgramContext,
  text: string,
  dialect: Dialect = 'bash',
  args: readonly string[] = [],
): void {
  const { part, position, cwd } = context;
  part.readOnly = false;
  if (text === UNKNOWN) return computedArgument(context, 'the shell');
  const variables = new Map(args.slice(0, 10).map((value, index) => [String(index), value]));
  const state = { ...context.state, cwds: [cwd], variables };
  position.analysis.script(text, dialect, state, { ...position, parent: part, stdin: undefined });
}

/** Gives every subcommand the flags that may stand before or after it. */
export function withSubcommands(shared: Program, sub: Table): Program {
  const merged = (row: Program): Program => {
    const both = (column: 'flags' | 'values' | 'reads' | 'writes' | 'chdir'): string | undefined =>
      shared[column] === undefined ? row[column] : `${shared[column]} ${row[column] ?? ''}`;
    const columns = { flags: both('flags'), values: both('values'), reads: both('reads'), writes: both('writes') };
    return { style: shared.style, ...row, ...columns, chdir: both('chdir'), sub: row.sub && mergeAll(row.sub) };
  };
  const mergeAll = (table: Table): Table =>
    Object.fromEntries(Object.entries({ '*': {}, ...table }).map(([names, row]) => [names, merged(row)]));
  return { ...shared, sub: mergeAll(sub) };
}

const BLANK: Record<keyof Program, undefined> = {
  readOnly: undefined,
  safeFlags: undefined,
  flags: undefined,
  values: undefined,
  attached: undefined,
  reads: undefined,
  writes: undefined,
  chdir: undefined,
  readsList: undefined,
  risky: undefined,
  risk: undefined,
  operands: undefined,
  network: undefined,
  style: undefined,
  ordered: undefined,
  sub: undefined,
  runs: undefined,
  runsBinaries: undefined,
  goals: undefined,
  skip: undefined,
  rewrite: undefined,
  script: undefined,
  canonical: undefined,
  inspect: undefined,
};

export const UNKNOWN_PROGRAM: Program = BLANK;

const indexes = new WeakMap<Table, Map<string, { name: string; program: Program }>>();

/** A row by any of its names, with the first spelling of that name. */
export function lookUp(table: Table, name: string): { name: string; program: Program } | undefined {
  let index = indexes.get(table);
  if (!index) {
    index = new Map();
    for (const [names, row] of Object.entries(table)) {
      // Rows of one shape are read much faster.
      const program = { ...BLANK, ...row };
      for (const spellings of names.split(' ').map((each) => each.split('|'))) {
        for (const spelling of spellings) index.set(spelling, { name: spellings[0] ?? spelling, program });
      }
    }
    indexes.set(table, index);
  }
  return index.get(name);
}
