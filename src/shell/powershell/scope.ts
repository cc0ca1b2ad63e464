// What is known at one point of a PowerShell script, and how branches and loops change that.
import { addSyntax, positionWith, type SyntaxPosition, tooLarge } from '../analysis-state';
import { merge, type State } from '../state';
import { addWords, changesNothing, doubt, type Part } from '../part';
import type { ProgramContext } from '../table/program';
import { isComputed } from '../word';
import type { Span, Statement } from './parser/syntax';
import { itemsOf, mayBeSecret, type Stream, unknownFrom, type Value } from './values';

/** Expressions can change the shell too, so all of a script's syntax shares one of these. */
export class Shell {
  /** What was true at every point since the innermost block began. */
  private visited: State;

  constructor(private current: State) {
    this.visited = current;
  }

  get state(): State {
    return this.current;
  }

  set state(state: State) {
    this.current = state;
    this.visited = merge(this.visited, state) ?? state;
  }

  /** For code that may not run, or may be left at any point, by an error or a jump. */
  maybe<T>(run: () => T): T {
    const outer = this.visited;
    this.visited = this.current;
    const result = run();
    const end = this.visited;
    this.visited = outer;
    this.state = end;
    return result;
  }
}

export interface Scope {
  readonly position: SyntaxPosition;
  readonly shell: Shell;
  /** What `$_` holds: one item of a stream. */
  readonly item: Stream;
  /** What a statement gives is kept or tested, and not printed. */
  readonly isCaptured: boolean;
  /** It stands inside a script block or brackets. */
  readonly isNested: boolean;
  /** Analyzes statements. It is passed in, to avoid a cycle of imports. */
  readonly walk: (body: readonly Statement[], scope: Scope) => Value;
}

/** With more items than this, a loop is analyzed for an item that is not known. */
const MAX_ITEMS = 200;

export function capturing(scope: Scope): Scope {
  return { ...scope, isCaptured: true, position: positionWith(scope.position, { isPiped: true }) };
}

export function textOf({ pos, end }: Span, { position }: Scope): string {
  return position.source.slice(pos, end);
}

/** Adds a part for syntax that runs no program. */
export function addNode(node: Span, scope: Scope, end = node.end): Part {
  return addSyntax(node, textOf({ pos: node.pos, end }, scope).trim(), scope.shell.state, scope.position);
}

/** Adds a part for syntax that no pattern covers. */
export function refuse(node: Span, scope: Scope, message: string, end?: number): Part {
  const part = addNode(node, scope, end);
  doubt(part, 'syntax', message);
  // A denied pattern can name syntax too, as `[IO.File]::Delete*` does.
  for (const word of part.text.slice(0, 200).replace(/['"]/g, '').split(/\s+/)) addWords(part, word, [word]);
  return part;
}

/** One for each folder that the shell may be in. */
export function contextsOf(part: Part, { shell: { state }, position }: Scope): ProgramContext[] {
  return state.cwds.map((cwd) => ({ part, state, position, cwd, dialect: 'powershell' }));
}

/** Analyzes the inside of a script block or of brackets, which is permitted only if it changes nothing. */
export function walkNested(body: readonly Statement[], scope: Scope): Value {
  const { parts } = scope.position.analysis;
  const first = parts.length;
  const value = scope.shell.maybe(() => scope.walk(body, { ...scope, isNested: true }));
  for (const part of parts.slice(first)) {
    if (changesNothing(part) || part.doubts.length > 0) continue;
    doubt(part, 'syntax', 'In a script block or in brackets, only what is known to change nothing is covered.');
  }
  return value;
}

/** Analyzes code that may run many times, until another run would start from the same knowledge. */
export function repeat<T>(node: Span, scope: Scope, run: () => T): T {
  const { shell, position } = scope;
  const { analysis } = position;
  for (;;) {
    const [before, hadFiles] = [shell.state, analysis.hasFileObjects];
    const result = shell.maybe(run);
    const { cwds, variables } = shell.state;
    const moved = !before.cwds.includes(null) && cwds.some((cwd) => !before.cwds.includes(cwd));
    const changed = [...before.variables].some(([name, value]) => variables.get(name) !== value);
    if (!moved && !changed && hadFiles === analysis.hasFileObjects) return result;
    if (moved && !cwds.includes(null)) shell.state = { ...shell.state, cwds: [...cwds, null] };
    analysis.budget -= node.end - node.pos;
    if (analysis.budget >= 0) continue;
    tooLarge(addNode(node, scope));
    return result;
  }
}

/** The items to analyze a body for: each one if they are known and few, and otherwise one that stands for all. */
export function itemsFor(value: Value, { pos, end }: Span, { position: { analysis } }: Scope): readonly string[] {
  const items = itemsOf(value);
  const cost = (items.length - 1) * (end - pos);
  if (items.length === 0 || items.length > MAX_ITEMS || cost > analysis.budget / 4) return [unknownFrom([value])];
  analysis.budget -= cost;
  return items;
}

/** Whether a value may be one of the objects that `Get-Item` gives, and not only text. */
export function mayBeFile(value: Value, { position }: Scope): boolean {
  return mayBeSecret(value) || (position.analysis.hasFileObjects && itemsOf(value).some(isComputed));
}
