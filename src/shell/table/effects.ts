// What a row's functions call to record what a program does.
import { positionWith } from '../analysis-state';
import { addFile, type Dialect, doubt, type FileUse, nativePath } from '../part';
import { isComputed, UNKNOWN } from '../word';
import type { OperandUse, ProgramContext } from './program';

/** Why a program or a flag is risky, where several rows agree. Each completes a sentence that starts with its name. */
export const WHY = {
  RUNS: 'runs another program',
  WRITES: 'writes a file',
  CONNECTS: 'can connect to another machine',
  READS_ANYTHING: 'can read any file',
  READS_LISTED: 'reads the files that a list names',
  IN_PLACE: 'changes files in place',
  RUNS_SCRIPT_FILE: 'runs a script file, which can write or run anything',
  UNREADABLE: 'has a script that could not be read, which may write or run something',
  DISCARDS: 'can discard uncommitted work',
  REMOVES_TREES: 'deletes folders with all that they hold',
  REMOVES_FOUND: 'deletes what it finds',
  SETS_VARIABLE: 'sets a variable, which can change what later commands do',
  GIT_RUNS: 'can make git run another program',
  LOADS_CODE: 'loads a library, which can run anything',
  ARGUMENTS_FROM_FILE: 'takes more arguments from a file',
  UNKNOWN_FLAG: 'is not known, and may change what runs',
  SCRIPT_SHOWS_ENVIRONMENT: 'runs a script file, which can print the environment',
  READS_VARIABLES: 'can read any file or variable',
  SHOWS_ENVIRONMENT: 'can print the environment',
};

/** Records what the program does with a path. */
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

/** Records a risk. Only a pattern that spells out the risk with this id covers the command. */
export function risk({ part }: ProgramContext, id: string, why: string): void {
  if (!part.risks.some((each) => each.id === id)) part.risks.push({ id, why });
  part.readOnly = false;
}

/** Records that a computed word could make the program do more than it seems to. */
export function computedArgument({ part }: ProgramContext, program: string): void {
  doubt(part, 'computed-argument', `A computed argument could be a flag or script that makes "${program}" do more.`);
  part.readOnly = false;
}

/** Records arguments whose use is not known, so that a denied path among them still asks. */
export function mention({ part, cwd, dialect, position }: ProgramContext, given: readonly string[]): void {
  const words = dialect === 'bash' ? given : given.map((word) => nativePath(word, dialect, position.analysis.machine));
  part.mentions.push({ words, cwd });
}

/** Records arguments of which any could start a command that the program runs. */
export function mayRun({ part, cwd }: ProgramContext, words: readonly string[]): void {
  if (words.length > 0) part.mayRun.push({ words, cwd });
}

/** Analyzes text that the program runs in a shell of its own. */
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
  const state = { cwds: [cwd], variables, switched: context.state.switched };
  position.analysis.script(text, dialect, state, positionWith(position, { parent: part, stdin: undefined }));
}
