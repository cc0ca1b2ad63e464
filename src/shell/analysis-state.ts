import type { ParsedScript } from './bash/parser';
import type { Flow, State } from './state';
import { type Dialect, doubt, type MachineView, Part } from './part';
import type { BranchSwitch } from './programs/git/current-branch';
import { shown } from './word';

export const MAX_DEPTH = 32;

/** One analysis of one command. */
export class AnalysisState {
  readonly parts: Part[] = [];
  /** A part so far removes something, so a folder that exists now may be gone. */
  hasRemoved = false;
  /** PowerShell may have made objects that stand for files, as `Get-Item` does. */
  hasFileObjects = false;
  /** The state at each `break` and `continue` of the iteration being analyzed. */
  jumps: State | undefined;
  /** An expansion so far has a likely value, such as the default in `${name:-.env}`. */
  hasLikelyValues = false;
  /** Set in the second pass, which takes the likely values. It holds the variables that they assign. */
  likelyValues: Map<string, string> | undefined;
  /** How many times a `cd` may have failed. */
  uncertainCds = 0;
  /** Each change of git's branch so far, whether or not it works. */
  branchSwitches: BranchSwitch[] = [];
  /** Both passes share the syntax trees, so that one piece of text gives parts with the same `origin`. */
  tree: ParsedScript | undefined;
  /** The same for the scripts in strings, by their text. */
  trees: Map<string, ParsedScript> | undefined;

  constructor(
    readonly machine: MachineView,
    /** How many more characters may be analyzed. Expansions, loops and scripts in strings use it up. */
    public budget: number,
    /** Analyzes a nested script. It is passed in, to avoid a cycle of imports. */
    readonly script: (text: string, dialect: Dialect, state: State, position: SyntaxPosition) => Flow,
  ) {}
}

/** Where in the command a piece of syntax stands. */
export interface SyntaxPosition {
  readonly analysis: AnalysisState;
  /** The text that its positions refer to. */
  readonly source: string;
  readonly depth: number;
  readonly parent?: Part;
  readonly elevated?: boolean;
  /** The text on its standard input. UNKNOWN from a pipe, unless the command spells it out. */
  readonly stdin?: string;
  /** Its output goes into a pipe or a substitution. */
  readonly isPiped?: boolean;
}

/** In place of a spread, whose results differ in shape. That slows down every function that reads a position. */
export function positionWith(position: SyntaxPosition, changes: Partial<SyntaxPosition>): SyntaxPosition {
  const { analysis, source, depth, parent, elevated, stdin, isPiped } = position;
  return Object.assign({ analysis, source, depth, parent, elevated, stdin, isPiped }, changes);
}

export function addPart(
  origin: object,
  text: string,
  cwd: string | null,
  { analysis, parent, isPiped }: SyntaxPosition,
): Part {
  const part = new Part(origin, parent ? shown(text) : text, cwd, parent);
  part.isPiped = isPiped === true;
  analysis.parts.push(part);
  analysis.budget -= text.length + 4;
  return part;
}

/** A part for syntax that runs no program itself. */
export function addSyntax(origin: object, text: string, state: State, position: SyntaxPosition): Part {
  const part = addPart(origin, text, state.cwds[0] ?? null, position);
  part.needsNoPattern = true;
  return part;
}

export function tooDeep(part: Part): void {
  doubt(part, 'too-complex', `It is nested more than ${MAX_DEPTH} levels deep.`);
}

export function tooLarge(part: Part): void {
  doubt(part, 'too-complex', 'It expands to more than can be checked.');
}
