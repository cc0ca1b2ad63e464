// Makes the part for one PowerShell command.
import { addPart, positionWith } from '../analysis-state';
import { after, type Flow, inFolder, mayFail, mergeFlows } from '../state';
import { addWords, doubt, type FileAccess, redirectAccess } from '../part';
import { findCmdlet } from '../programs';
import { expandHome, usePath } from '../programs/windows/paths';
import { describe } from '../table/describe';
import { mention, risk } from '../table/effects';
import type { ProgramContext, Row } from '../table/program';
import { isComputed, programName, setOf, UNKNOWN } from '../word';
import { argumentsOf, type CommandArguments, writtenForm } from './arguments';
import { evaluate, evaluateWithBlocks } from './evaluate';
import type { Command, Redirect } from './parser/syntax';
import { argumentsFromInput, outputOf, textIn } from './pipeline';
import { describeProgram } from './program';
import { addNode, contextsOf, type Scope, textOf } from './scope';
import { afterCommand } from './state-changes';
import { itemsOf, type Stream, unknownFrom } from './values';

export interface Result {
  readonly output: Stream;
  /** Absent if it leaves the shell the same whether it succeeds or fails. */
  readonly flow?: Flow;
}

type Target = readonly [path: string, how: FileAccess];

/** On Linux and macOS these are the programs, and not aliases. */
const UNIX_PROGRAMS = setOf('cat cp diff kill ls mkdir mv ps rm rmdir sleep sort tee');
const CMDLET_NAME = new RegExp(
  '^(?:get|set|new|add|remove|clear|copy|move|rename|start|stop|restart|test|invoke|import|export|install|uninstall|' +
    'update|enable|disable|convert(?:to|from)?|select|format|out|write|read|wait|resolve|register)-\\w+$',
);
/** Functions that change the folder. */
const SHORTHAND = /^(?:cd(\.\.|\\|~)|([a-z]:))$/i;

export function targetsOf(redirects: readonly Redirect[], scope: Scope): Target[] {
  return redirects.flatMap(({ operator, target }) => {
    const items = itemsOf(evaluate(target, scope));
    return items.length === 0 ? [] : [[items.join(' ') || UNKNOWN, redirectAccess(operator)] as const];
  });
}

export function applyRedirects(targets: readonly Target[], context: ProgramContext): void {
  for (const [path, how] of targets) usePath(context, path, how, { redirect: true });
}

export function command(node: Command, input: Stream | undefined, scope: Scope): Result {
  if (node.name.type === 'block') return callBlock(node, input, scope);
  const { shell } = scope;
  const name = itemsOf(evaluate(node.name, scope)).join(' ');
  const row = findCmdlet(programName(name));
  const args = argumentsOf(node.args, scope, (each) =>
    row?.program.cmdlet?.runsBlocks
      ? evaluateWithBlocks(each, input ?? { value: UNKNOWN }, scope)
      : evaluate(each, scope),
  );
  const targets = targetsOf(node.redirects, scope);
  const position = input ? positionWith(scope.position, { stdin: textIn(input) }) : scope.position;
  const start = shell.state;
  const results = start.cwds.map((cwd) => {
    const part = addPart(node, textOf(node, scope), cwd, position);
    const context: ProgramContext = { part, state: inFolder(start, cwd), position, cwd, dialect: 'powershell' };
    if (node.operator === '.') addWords(part, '.', ['.']);
    // So that a pattern with either kind of slash covers a script.
    const program = expandHome(name, context).replaceAll('\\', '/');
    addWords(part, writtenForm(node.name, scope), [program]);
    for (const { written, words } of args.forProgram) addWords(part, written, words.length > 0 ? words : ['']);
    if (node.name.type !== 'text') doubt(part, 'syntax', "The program's name is computed.");
    applyRedirects(targets, context);
    const isProgram = describeCommand(program, row, args, input, { context, scope, isDotted: node.operator === '.' });
    const flow = afterCommand(context, isProgram, node.operator === '.');
    return { flow: targets.length > 0 ? mayFail(flow, context.state) : flow, ...outputOf(context, input, isProgram) };
  });
  const flow = results.map((each) => each.flow).reduce(mergeFlows);
  shell.state = after(flow) ?? start;
  const [first] = results;
  const isExact = first && results.length === 1 && targets.length === 0;
  const value = unknownFrom(results.map((each) => each.value));
  const listing = first?.listing && results.flatMap((each) => each.listing ?? []);
  return { flow, output: isExact ? first : { value, isText: first?.isText, listing } };
}

interface Place {
  readonly context: ProgramContext;
  readonly scope: Scope;
  /** It is run with `.`, in the shell's own scope. */
  readonly isDotted: boolean;
}

/** A name may be a cmdlet, a program, or either, depending on the system. Returns whether it can only be a program. */
function describeCommand(
  name: string,
  row: Row | undefined,
  { forCmdlet, forProgram }: CommandArguments,
  input: Stream | undefined,
  { context, scope, isDotted }: Place,
): boolean {
  const { part, position } = context;
  const lower = name.toLowerCase();
  const words = [name, ...forProgram.flatMap((each) => each.words)];
  const at = isDotted ? undefined : 0;
  if (isDotted) {
    part.readOnly = false;
    usePath(context, name, 'read');
  }
  const [, folder, drive] = SHORTHAND.exec(name.replace(/^cd\/$/i, 'cd\\')) ?? [];
  if (folder ?? drive) {
    describe(['cd', folder ?? UNKNOWN], context, undefined, {
      row: findCmdlet('cd'),
      args: [{ values: [folder ?? UNKNOWN] }],
    });
    return false;
  }
  if (!row && (CMDLET_NAME.test(lower) || isComputed(name))) {
    const flat = forCmdlet.flatMap((each) => [...(each.name ? [`-${each.name}`] : []), ...(each.values ?? [])]);
    describe([name, ...(flat.length < words.length ? words.slice(1) : flat)], context, at, { row });
    return false;
  }
  if (row) {
    const args = [...forCmdlet, ...argumentsFromInput(row, forCmdlet, input, context, scope)];
    describe(words, context, at, { row, args });
  }
  const isUnix = !position.analysis.machine.windows && UNIX_PROGRAMS.has(lower);
  if (!row || isUnix || lower === 'sc' || lower !== programName(name)) {
    describeProgram(words, context, row ? undefined : at);
    if (row) part.needsNoPattern = false;
  }
  // Version 7 has no such alias, so a pattern for Set-Content must not cover `sc delete NAME`.
  const verb = lower === 'sc' ? /^[a-z]+\d?$/i.exec(words[1] ?? '')?.[0] : undefined;
  if (verb) risk(context, `sc ${verb.toLowerCase()}`, "controls Windows' services in PowerShell 7");
  // A batch file or a script takes the items of a list one by one.
  const takesLists = row?.program.cmdlet !== undefined;
  for (const { values = [] } of forCmdlet) if (!takesLists && values.length > 1) mention(context, values);
  // Version 5.1 has these as aliases.
  if (/^(?:curl|wget)$/.test(lower) && forCmdlet.some((each) => /^(?:out|inf)/i.test(each.name ?? ''))) {
    describe(words, context, undefined, { row: findCmdlet('invoke-webrequest'), args: forCmdlet });
  }
  return !row && !lower.endsWith('.ps1');
}

/** `& { … }` */
function callBlock(node: Command, input: Stream | undefined, scope: Scope): Result {
  const part = addNode(node, scope);
  argumentsOf(node.args, scope, (each) => evaluate(each, scope));
  const targets = targetsOf(node.redirects, scope);
  for (const context of contextsOf(part, scope)) applyRedirects(targets, context);
  if (input ?? node.args.length > 0) doubt(part, 'syntax', 'Patterns do not cover a script block that is given input.');
  return { output: { value: unknownFrom([evaluateWithBlocks(node.name, scope.item, scope)]) } };
}
