import { type Arguments, parseArguments, rulesOf } from './flags';
import { type Call, isAboutItself, newPart, type Part, spelled } from './part';
import {
  lookUp,
  mayRun,
  type Program,
  risk,
  runScript,
  type Scene,
  type Table,
  UNKNOWN_PROGRAM,
  unsure,
  use,
  WRITES,
} from './program';
import { findProgram } from './programs';
import { DATABASES } from './programs/databases';
import { MAX_DEPTH, tooDeep } from './run';
import type { Flow } from './state';
import { isHarmlessAssignment } from './variables';
import { ENVIRONMENT, isComputed, programName, setOf, SPLITS, UNKNOWN } from './word';

/** Subcommands that run a command in most programs that have them. */
const RUNNING_SUBCOMMANDS = setOf('run exec x shell activate watch with');

/**
 * Adds to the part what the table says of a program and of what it runs. `at` is the program's index in the part's
 * words, if it stands there. Returns a flow only for `eval`.
 */
export function describe(words: readonly string[], scene: Scene, at?: number): Flow | undefined {
  const { part, place, dialect } = scene;
  const [first = ''] = words;
  const plain = programName(first);
  const found = findProgram(plain, dialect);
  const name = found?.name ?? plain;
  const call = newCall(name, words, scene);
  part.calls.push(call);
  // In PowerShell a computed first word is an expression.
  if (isComputed(name) && dialect !== 'powershell')
    part.mayRun.push({ words: words.slice(1), cwd: scene.cwd, computed: true });
  else if (!found) mayRun(scene, words.slice(1));

  // A program given by path is limited like the bare name, but nothing good is assumed of it.
  const isBare = dialect === 'bash' ? first === plain : !/[/\\]/.test(first);
  if (!isBare) {
    part.readOnly = false;
    part.mentions.push({ words: first.startsWith('/') ? words.slice(1) : words, cwd: scene.cwd });
  }
  if (first === 'eval' && dialect === 'bash') {
    part.readOnly = false;
    return place.run.script(words.slice(1).join(' '), 'bash', scene.state, { ...place, parent: part });
  }
  part.free ||= at === part.start && isBare && name === 'cd';
  describeArguments(found?.program ?? UNKNOWN_PROGRAM, name, words.slice(1), call, scene, isBare ? at : undefined);

  if (part.readOnly && call === part.calls.at(-1) && name !== 'test' && showsEnvironment(words, part))
    part.readOnly = false;
  return undefined;
}

function newCall(name: string, words: readonly string[], { cwd, place }: Scene): Call {
  const elevated = place.elevated ?? false;
  return { name, words, flags: [], operands: [], loose: new Set(), dashes: false, script: undefined, cwd, elevated };
}

/** A script is known by its name, as `manage.py` is. It gives the part only its risks. */
function describeScript(words: readonly string[], scene: Scene): Call {
  const name = programName(words[0] ?? '');
  const call = newCall(name, words, scene);
  const part = newPart({}, '', scene.cwd);
  part.calls.push(call);
  const row = lookUp(DATABASES, name)?.program ?? UNKNOWN_PROGRAM;
  describeArguments(row, name, words.slice(1), call, { ...scene, part }, undefined);
  for (const { id, why } of part.risks) risk(scene, id, why);
  return call;
}

/** A program may print any argument but the name of a file that it opens. */
function showsEnvironment(words: readonly string[], { files }: Part): boolean {
  const secret = words.filter((word) => word.includes(ENVIRONMENT));
  if (secret.length === 0) return false;
  const paths = new Set(files.map(({ path }) => path));
  return secret.some((word) => !paths.has(word));
}

function describeArguments(
  program: Program,
  label: string,
  words: readonly string[],
  call: Call,
  outer: Scene,
  at: number | undefined,
): void {
  const { part } = outer;
  const args = parseArguments(words, program);
  const scene = applyFlags(program, label, args, outer);
  const { flags, operands } = program.canonical?.(args, scene) ?? args;
  for (const flag of flags) call.flags.push(flag);
  call.dashes ||= args.dashes !== undefined;
  for (const index of args.afterUnknown) call.loose.add(call.operands.length + index);
  part.network ||= program.network === true && !isAboutItself(call);
  if (program.risk) risk(scene, label, program.risk);

  const next = args.operands[0];
  const leadsOn = program.runs !== undefined || (program.sub !== undefined && next !== undefined);
  if (args.hasUnknownFlag) part.readOnly = false;
  if (args.unsure && isGuarded(program)) unsure(scene, label);
  if (leadsOn && args.flags.length > 0) {
    part.mentions.push({ words: words.slice(0, words.length - args.operands.length), cwd: outer.cwd });
  }

  if (program.sub && next !== undefined) {
    const sub = lookUp(program.sub, next);
    call.operands.push(sub?.name ?? next);
    const row = (sub ?? lookUp(program.sub, '*'))?.program ?? UNKNOWN_PROGRAM;
    if (!sub) part.mentions.push({ words: [next], cwd: scene.cwd });
    if (!sub && RUNNING_SUBCOMMANDS.has(next)) mayRun(scene, args.operands.slice(1));
    describeArguments(row, `${label} ${sub?.name ?? next}`, args.operands.slice(1), call, scene, at);
    if (!sub && program.runsBinaries) runInner(args.operands, program, scene);
    if (!sub && args.afterUnknown.includes(0)) describeLater(program.sub, label, args.operands, call, scene);
    return;
  }

  const { readOnly = false } = program;
  part.readOnly &&= typeof readOnly === 'function' ? readOnly(args) : readOnly;
  const anyOrder = program.operands ?? program.goals ?? program.canonical;
  for (const [index, operand] of operands.entries()) {
    // What follows `--` is for another program, whose flags have no order.
    if (anyOrder ?? index >= (args.dashes ?? Infinity)) call.loose.add(call.operands.length);
    call.operands.push(operand);
  }
  if (program.operands) applyOperands(program, args, words, scene);
  else if (!program.runs) {
    part.mentions.push({ words, cwd: scene.cwd });
    const running = args.operands.findIndex((word) => RUNNING_SUBCOMMANDS.has(word));
    if (running >= 0) mayRun(scene, args.operands.slice(running + 1));
  }
  const script = program.script?.(args, scene) ?? [];
  if (script.length > 0) call.script = describeScript(script, scene);
  // A script may be a wrapper. One bare name after it is more often a file to work on.
  if (/[\s/]/.test(script.slice(1).join(' '))) mayRun(scene, script.slice(1));
  if (program.inspect) {
    const commands: (readonly string[])[] = [];
    program.inspect(args, scene, commands);
    for (const command of commands) runInner(command, program, scene);
  }
  if (program.runs)
    runWrapped(args, program, label, scene, at === undefined ? undefined : { at, end: at + call.words.length });
}

/** What follows an unknown flag may be its value, as in `rclone --retries 3 sync`. Then the subcommand comes later. */
function describeLater(table: Table, label: string, words: readonly string[], call: Call, scene: Scene): void {
  const at = words.findIndex(
    (word, index) => index > 0 && ![word, words[index - 1]].some((each) => each?.startsWith('-')),
  );
  const sub = lookUp(table, words[at] ?? '');
  if (!sub) return;
  const reading = newCall(call.name, call.words, scene);
  describeArguments(sub.program, `${label} ${sub.name}`, words.slice(at + 1), reading, scene, undefined);
}

/** Whether a flag that is not in plain sight could change the verdict. */
function isGuarded({ risky, only, sub, readOnly, reads, lists, writes, runs, operands }: Program): boolean {
  if ((risky ?? only ?? sub ?? runs) !== undefined) return true;
  // Where operands are read, a computed one asks as a path that is not known.
  const opensFiles = writes !== undefined || (operands !== 'read' && (reads ?? lists) !== undefined);
  return !!readOnly && (opensFiles || operands === 'text');
}

/** Returns the scene in the folder that the flags lead to. */
function applyFlags(program: Program, label: string, args: Arguments, outer: Scene): Scene {
  let scene = outer;
  const rules = rulesOf(program);
  for (const { name, value } of args.flags) {
    const rule = rules.get(name);
    if (rule?.why) risk(scene, `${label} ${name}`, rule.why);
    if (value === undefined || !rule?.role) continue;
    if (rule.role === 'lists') use(scene, UNKNOWN, 'read');
    if (rule.role === 'reads' || rule.role === 'lists') use(scene, value, 'read');
    else if (rule.role === 'writes') {
      use(scene, value, 'overwrite');
      if (program.readOnly) risk(scene, `${label} ${name}`, WRITES);
    } else {
      use(scene, value, 'name');
      const { world } = scene.place.run;
      const cwd = isComputed(value) ? null : world.resolve(spelled(value, scene.dialect, world), scene.cwd);
      scene.part.folders.push(cwd);
      scene = { ...scene, cwd };
    }
  }
  return scene;
}

function applyOperands({ operands = 'text' }: Program, args: Arguments, words: readonly string[], scene: Scene): void {
  const uses = typeof operands === 'string' ? [operands] : operands;
  const last = uses.at(-1) ?? 'text';
  for (const [index, operand] of args.operands.entries()) use(scene, operand, uses[index] ?? last);
  // An unquoted variable anywhere can add operands.
  if (last !== 'text' && words.some((word) => word.includes(SPLITS))) use(scene, UNKNOWN, last);
  if (args.hasUnknownFlag) {
    scene.part.mentions.push({ words: words.filter((word) => word.startsWith('-')), cwd: scene.cwd });
  }
  if (last === 'read' && args.late.length > 0) {
    scene.part.mentions.push({ words: args.late.flatMap(({ value }) => value ?? []), cwd: scene.cwd });
  }
}

/** `span` is where the wrapper stands in the part's words. Patterns are matched from where its command starts. */
function runWrapped(
  args: Arguments,
  program: Program,
  label: string,
  scene: Scene,
  span?: { at: number; end: number },
): void {
  const { part } = scene;
  const words = args.operands.slice(program.skip ?? 0);
  if (args.afterUnknown.length > 0 && words.length > 1) {
    mayRun(scene, words.slice(1));
    // A runner's pattern has to spell out all that comes before the program anyway.
    const [flag] = args.flags.filter(({ name }) => !rulesOf(program).has(name));
    if (flag && program.runs !== 'runner')
      risk(scene, `${label} ${flag.name}`, 'is not known, and may change what runs');
  }
  if (program.runs === 'shell') {
    for (const line of program.rewrite?.(args, scene) ?? []) runScript(scene, line);
    return;
  }
  const command = program.rewrite?.(args, scene) ?? words;
  const at = span && words.length > 0 && command[0] === words[0] ? span.end - words.length : undefined;
  if (at !== undefined) {
    if (program.runs === 'clear' && span?.at === part.start) part.start = at;
    else if (program.runs !== 'runner') part.wrapped.push(at);
  }
  runInner(command, program, scene, at);
}

function runInner(words: readonly string[], program: Program, scene: Scene, at?: number): void {
  const { part, place } = scene;
  const start = words.findIndex((word) => !/^\w+=|^--?$/.test(word));
  if (start < 0) {
    part.readOnly = false;
    return;
  }
  if (start > 0) {
    const before = words.slice(0, start);
    part.readOnly &&= before.every(isHarmlessAssignment);
    part.mentions.push({ words: before, cwd: scene.cwd });
  }
  if (place.depth >= MAX_DEPTH) return tooDeep(part);
  const elevated = place.elevated === true || program.runs === 'sudo';
  const inner = { ...scene, place: { ...place, depth: place.depth + 1, elevated } };
  // Some take a whole command line as one word, as in `yarn exec 'tsc && jest'`.
  const isLine = program.runs !== 'sudo' && /^[\w.-]+\s/.test(words[start] ?? '');
  if (isLine) return runScript(inner, words.slice(start).join(' '));
  describe(words.slice(start), inner, at === undefined ? undefined : at + start);
}
