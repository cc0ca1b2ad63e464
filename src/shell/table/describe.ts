import { MAX_DEPTH, positionWith, tooDeep } from '../analysis-state';
import type { Flow } from '../state';
import { isHarmlessAssignment } from '../harmless-variables';
import { asksForHelp, Invocation, nativePath, Part } from '../part';
import { findProgram } from '../programs';
import { DATABASES } from '../programs/development/databases';
import { expandHome, matchesOf } from '../programs/windows/paths';
import { ENVIRONMENT, isComputed, programName, setOf, SPLITS, UNKNOWN } from '../word';
import { computedArgument, mayRun, mention, risk, runScript, use, WHY } from './effects';
import { type Arguments, lateValues, parseArguments, rulesOf } from './flags';
import { asCmdletArguments, bindParameters, type CmdletArgument } from './parameters';
import { lookUp, type OperandUse, type Program, type ProgramContext, type Row, type Table } from './program';

/** The call that arguments are sorted into, and its index in the part's words if it stands there. */
type CallContext = ProgramContext & { readonly call: Invocation; readonly at: number | undefined };

/** What PowerShell has found a name to be, and for a cmdlet the arguments as it gets them. */
interface Resolved {
  readonly row: Row | undefined;
  readonly args?: readonly CmdletArgument[];
}

const UNKNOWN_PROGRAM: Program = {};

/** Subcommands that run a command in most programs that have them. */
const RUNNING_SUBCOMMANDS = setOf('run exec x shell activate watch with');

/**
 * Adds to the part what the table says of a program and of what it runs. `at` is the program's index in the part's
 * words, if it stands there. Only `eval` changes the shell's state, so only it returns a flow.
 */
export function describe(
  words: readonly string[],
  context: ProgramContext,
  at?: number,
  resolved?: Resolved,
): Flow | undefined {
  const { part, state, position, cwd, dialect } = context;
  const first = words[0] ?? '';
  const plain = programName(first);
  const found = resolved ? resolved.row : findProgram(plain, dialect);
  const name = found?.name ?? plain;
  const call = new Invocation(name, words, cwd, position.elevated);
  part.invocations.push(call);
  if (isComputed(name)) part.mayRun.push({ words: words.slice(1), cwd, computed: true });
  else if (!found) mayRun(context, words.slice(1));

  // A program that is given by its path has the risks of the bare name, but is never read-only.
  const isBare = dialect === 'bash' ? first === plain : !/[/\\]/.test(first);
  if (!isBare) {
    part.readOnly = false;
    // A name such as `python3` is looked up in PATH, not in the folder.
    mention(context, /^(?:\/|\w+$)/.test(first) ? words.slice(1) : words);
  }
  if (first === 'eval' && dialect === 'bash') {
    part.readOnly = false;
    return position.analysis.script(words.slice(1).join(' '), 'bash', state, positionWith(position, { parent: part }));
  }
  part.needsNoPattern ||= at === part.patternStart && isBare && name === 'cd';
  const inCall = { part, state, position, cwd, dialect, call, at: isBare ? at : undefined };
  const program = found?.program ?? UNKNOWN_PROGRAM;
  const args = words.slice(1);
  describeArguments(program, name, program.cmdlet ? boundWords(args, program, context, resolved) : args, inCall);

  if (part.readOnly && call === part.invocations.at(-1) && name !== 'test' && showsEnvironment(words, part))
    part.readOnly = false;
  return undefined;
}

function boundWords(
  words: readonly string[],
  program: Program,
  context: ProgramContext,
  resolved?: Resolved,
): readonly string[] {
  // A wrapper runs a program of that name, which the cmdlet's row only approximates.
  if (!resolved) context.part.readOnly = false;
  const args = resolved?.args ?? asCmdletArguments(words);
  const bound = bindParameters(args, program);
  if (bound.isClear) return bound.words;
  const values = args.flatMap((each) => each.values ?? []);
  mention(
    context,
    values.flatMap((value) => matchesOf(expandHome(value, context), context)),
  );
  if (program.runsAnything) mayRun(context, [...values, '']);
  return bound.words;
}

/** Looks a script up by its name, such as `manage.py`. Only its risks count for the part. */
function describeScript(words: readonly string[], context: ProgramContext): Invocation {
  const { state, position, cwd, dialect } = context;
  const name = programName(words[0] ?? '');
  const call = new Invocation(name, words, cwd, position.elevated);
  const part = new Part({}, '', cwd);
  part.invocations.push(call);
  const row = lookUp(DATABASES, name)?.program ?? UNKNOWN_PROGRAM;
  describeArguments(row, name, words.slice(1), { part, state, position, cwd, dialect, call, at: undefined });
  for (const { id, why } of part.risks) risk(context, id, why);
  return call;
}

/** A program may print any argument but the name of a file that it opens. */
function showsEnvironment(words: readonly string[], { files }: Part): boolean {
  let paths: Set<string> | undefined;
  return words.some(
    (word) => word.includes(ENVIRONMENT) && !(paths ??= new Set(files.map(({ path }) => path))).has(word),
  );
}

function describeArguments(program: Program, label: string, words: readonly string[], outer: CallContext): void {
  const { part, call } = outer;
  const args = parseArguments(words, program);
  const context = applyFlags(program, label, args, outer);
  const { flags, operands } = program.canonical?.(args, context) ?? args;
  for (const flag of flags) call.flags.push(flag);
  call.dashes ||= args.dashes !== undefined;
  for (const index of args.afterUnknown) call.unordered[call.operands.length + index] = true;
  part.network ||= program.network === true && !asksForHelp(call);
  if (program.risk) risk(context, label, program.risk);

  const next = args.operands[0];
  const hasInnerCommand = program.runs !== undefined || (program.sub !== undefined && next !== undefined);
  if (args.hasUnknownFlag) part.readOnly = false;
  if (args.mayHideFlag && flagsMatter(program)) computedArgument(context, label);
  if (hasInnerCommand && args.flags.length > 0) mention(outer, words.slice(0, words.length - args.operands.length));

  if (program.sub && next !== undefined) {
    const sub = lookUp(program.sub, next);
    call.operands.push(sub?.name ?? next);
    const row = (sub ?? lookUp(program.sub, '*'))?.program ?? UNKNOWN_PROGRAM;
    if (!sub) mention(context, [next]);
    if (!sub && RUNNING_SUBCOMMANDS.has(next)) mayRun(context, args.operands.slice(1));
    describeArguments(row, `${label} ${sub?.name ?? next}`, args.operands.slice(1), context);
    if (!sub && program.runsBinaries) runInner(args.operands, program, context);
    if (!sub && args.afterUnknown.includes(0)) describeLaterSubcommand(program.sub, label, args.operands, context);
    return;
  }

  const { readOnly = false } = program;
  part.readOnly &&= typeof readOnly === 'function' ? readOnly(args) : readOnly;
  const anyOrder = program.operands ?? program.goals ?? program.canonical;
  operands.forEach((operand, index) => {
    // What follows `--` is for another program, whose flags have no order.
    if (anyOrder ?? index >= (args.dashes ?? Infinity)) call.unordered[call.operands.length] = true;
    call.operands.push(operand);
  });
  if (program.operands) applyOperands(program.operands, args, context);
  else if (!program.runs) {
    mention(context, words);
    const running = args.operands.findIndex((word) => RUNNING_SUBCOMMANDS.has(word));
    if (running >= 0) mayRun(context, args.operands.slice(running + 1));
  }
  const script = program.script?.(args, context);
  if (script?.length) {
    call.script = describeScript(script, context);
    // A script may be a wrapper. One bare name after it is more often a file to work on.
    if (/[\s/]/.test(script.slice(1).join(' '))) mayRun(context, script.slice(1));
  }
  if (program.inspect) {
    const commands: (readonly string[])[] = [];
    program.inspect(args, context, commands);
    for (const command of commands) runInner(command, program, context);
  }
  if (program.runs) runWrapped(args, program, label, context);
}

/** What follows an unknown flag may be its value, as in `rclone --retries 3 sync`. Then the subcommand comes later. */
function describeLaterSubcommand(table: Table, label: string, words: readonly string[], context: CallContext): void {
  const at = words.findIndex(
    (word, index) => index > 0 && ![word, words[index - 1]].some((each) => each?.startsWith('-')),
  );
  const sub = lookUp(table, words[at] ?? '');
  if (!sub) return;
  const call = new Invocation(context.call.name, context.call.words, context.cwd, context.position.elevated);
  describeArguments(sub.program, `${label} ${sub.name}`, words.slice(at + 1), { ...context, call, at: undefined });
}

/** Whether a flag that is hidden in a computed word could change the verdict. */
function flagsMatter(program: Program): boolean {
  const { risky, safeFlags, sub, readOnly, reads, readsList, writes, runs, operands } = program;
  if ((risky ?? safeFlags ?? sub ?? runs) !== undefined) return true;
  // Where operands are read, a computed one asks as a path that is not known.
  const opensFiles = writes !== undefined || (operands !== 'read' && (reads ?? readsList) !== undefined);
  return !!readOnly && (opensFiles || operands === 'text');
}

/** Records the flags' risks and files. The context that it returns has the folder that they change to. */
function applyFlags(program: Program, label: string, args: Arguments, outer: CallContext): CallContext {
  if (args.flags.length === 0) return outer;
  let context = outer;
  const rules = rulesOf(program);
  for (const { name, value } of args.flags) {
    const rule = rules.get(name);
    if (rule?.why) risk(context, `${label} ${name}`, rule.why);
    if (value === undefined || !rule?.role) continue;
    if (rule.role === 'readsList') use(context, UNKNOWN, 'read');
    if (rule.role === 'reads' || rule.role === 'readsList') use(context, value, 'read');
    else if (rule.role === 'writes') {
      use(context, value, 'overwrite');
      if (program.readOnly) risk(context, `${label} ${name}`, WHY.WRITES);
    } else {
      use(context, value, 'name');
      const { machine } = context.position.analysis;
      const cwd = isComputed(value) ? null : machine.resolve(nativePath(value, context.dialect, machine), context.cwd);
      context.part.folders.push(cwd);
      context = { ...context, cwd };
    }
  }
  return context;
}

function applyOperands(operands: OperandUse | readonly OperandUse[], args: Arguments, context: ProgramContext): void {
  const { words } = args;
  const uses = typeof operands === 'string' ? [operands] : operands;
  const last = uses.at(-1) ?? 'text';
  args.operands.forEach((operand, index) => use(context, operand, uses[index] ?? last));
  // An unquoted variable anywhere can add operands.
  if (last !== 'text' && words.some((word) => word.includes(SPLITS))) use(context, UNKNOWN, last);
  const isFlag = (word: string): boolean => word.startsWith('-');
  if (args.hasUnknownFlag) mention(context, words.filter(isFlag));
  if (last === 'read' && args.lateFlags.length > 0) mention(context, lateValues(args));
}

/** Analyzes the command that a wrapper runs. Patterns are matched from where that command starts. */
function runWrapped(args: Arguments, program: Program, label: string, context: CallContext): void {
  const { part, call } = context;
  const words = args.operands.slice(program.skip ?? 0);
  if (args.afterUnknown.length > 0 && words.length > 1) {
    mayRun(context, words.slice(1));
    // A runner's pattern has to spell out all that comes before the program anyway.
    const [flag] = args.flags.filter(({ name }) => !rulesOf(program).has(name));
    if (flag && program.runs !== 'runner') risk(context, `${label} ${flag.name}`, WHY.UNKNOWN_FLAG);
  }
  if (program.runs === 'shell') {
    for (const line of program.rewrite?.(args, context) ?? []) runScript(context, line);
    return;
  }
  const command = program.rewrite?.(args, context) ?? words;
  const isWritten = context.at !== undefined && words.length > 0 && command[0] === words[0];
  const at = isWritten ? context.at + call.words.length - words.length : undefined;
  if (at !== undefined) {
    if (program.runs === 'transparent' && context.at === part.patternStart) part.patternStart = at;
    else if (program.runs !== 'runner') part.wrapped.push(at);
  }
  runInner(command, program, context, at);
}

function runInner(words: readonly string[], program: Program, context: ProgramContext, at?: number): void {
  const { part, state, position, cwd, dialect } = context;
  const start = words.findIndex((word) => !/^\w+=|^--?$/.test(word));
  if (start < 0) {
    part.readOnly = false;
    return;
  }
  if (start > 0) {
    const before = words.slice(0, start);
    part.readOnly &&= before.every(isHarmlessAssignment);
    mention(context, before);
  }
  if (position.depth >= MAX_DEPTH) return tooDeep(part);
  const elevated = position.elevated === true || program.runs === 'sudo';
  const inner = {
    part,
    state,
    position: positionWith(position, { depth: position.depth + 1, elevated }),
    cwd,
    dialect,
  };
  // Some take a whole command line as one word, as in `yarn exec 'tsc && jest'`.
  const isLine = program.runs !== 'sudo' && /^[\w.-]+\s/.test(words[start] ?? '');
  if (isLine) return runScript(inner, words.slice(start).join(' '));
  describe(words.slice(start), inner, at === undefined ? undefined : at + start);
}
