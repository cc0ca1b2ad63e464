import type { Search } from './search/search';
import { isStream, reopensInput, UNKNOWN } from './word';

export type Dialect = 'bash' | 'powershell' | 'cmd';

/** `name`: only its name is shown or used. `change`: what the file held stays, at least in part. */
export type FileAccess = 'name' | 'read' | 'change' | 'overwrite' | 'remove';

export interface FileUse {
  /** As the program gets it; it may hold the marks that word.ts defines. */
  readonly path: string;
  readonly cwd: string | null;
  readonly how: FileAccess;
  /** A folder with its contents. */
  readonly recursive?: boolean;
  /** Removed from here only to be put elsewhere. */
  readonly moved?: boolean;
  readonly redirect?: boolean;
  /** A symbolic link to this target is made. */
  readonly linkTo?: string;
}

export interface Flag {
  /** The first of its spellings in the program's row, or else as written. */
  readonly name: string;
  readonly value?: string;
}

/** One program that a part runs, with its arguments sorted. */
export class Invocation {
  readonly flags: Flag[] = [];
  /** Subcommands first. */
  readonly operands: string[] = [];
  /** True at the index of each operand whose order does not matter: files, and what may be a flag's value. */
  readonly unordered: boolean[] = [];
  /** Whether `--` ends its flags. */
  dashes = false;
  /** The script file that an interpreter runs, as if it were called itself. */
  script: Invocation | undefined;

  constructor(
    readonly name: string,
    readonly words: readonly string[],
    readonly cwd: string | null,
    /** Under `sudo` or the like. */
    readonly elevated = false,
  ) {}
}

export interface Words {
  readonly words: readonly string[];
  readonly cwd: string | null;
  /** They are the arguments of a program whose name is computed. */
  readonly computed?: boolean;
}

export interface Risk {
  /** Such as `git push --force`. A pattern spells the risk out if it has the same id. */
  readonly id: string;
  /** Completes a sentence that starts with the id. */
  readonly why: string;
}

/** The id of the risk that a change to git's configuration has, unless its key is known to be harmless. */
export const CONFIGURES_GIT = 'git config';

/** What the analysis cannot follow, and no pattern covers. `unparsed` and `too-complex` are limits as well. */
export interface Doubt {
  readonly rule: 'syntax' | 'computed-argument' | 'unparsed' | 'too-complex';
  readonly message: string;
}

export const DEFINES_FUNCTION = 'It defines a function, which can stand in for any program.';

/** A simple command with its wrappers and redirects, or a piece of syntax that is analyzed by itself. */
export class Part {
  /** Its assignments and words, unquoted but not expanded. Where one expands to several, `undefined` pads the list. */
  readonly written: (string | undefined)[] = [];
  /** The same, expanded. */
  readonly words: string[] = [];
  /** The index of the first word that needs a pattern: after harmless variables, `time`, `timeout` and `nice`. */
  patternStart = 0;
  /** The indexes where a command starts that a wrapper such as `sudo` or `xargs` runs. */
  readonly wrapped: number[] = [];
  /** The program, then what it runs. */
  readonly invocations: Invocation[] = [];
  readonly files: FileUse[] = [];
  /** The folders that it searches or lists. */
  readonly searches: Search[] = [];
  /** Arguments whose use is not known. */
  readonly mentions: Words[] = [];
  /** Arguments that could be a command, given to a program that may run it. */
  readonly mayRun: Words[] = [];
  /** The folders that its programs are told to work in. */
  readonly folders: (string | null)[] = [];
  /** Its globs, before they were expanded. */
  readonly globs: string[] = [];
  readonly risks: Risk[] = [];
  readonly doubts: Doubt[] = [];
  /** Its programs change nothing and show nothing of the environment. Redirects are not counted. */
  readOnly = true;
  network = false;
  /** `cd`, or syntax with no program. */
  needsNoPattern = false;
  /** Its output goes to another part, through a pipe or a substitution. */
  isPiped = false;
  forkBomb = false;

  constructor(
    /** Shared by the parts of one piece of text, which has one for each iteration of a loop and each possible folder. */
    readonly origin: object,
    readonly text: string,
    readonly cwd: string | null,
    /** The part that runs this one as a script, as `sh -c` does. */
    readonly parent?: Part,
  ) {}
}

export interface Analysis {
  readonly parts: readonly Part[];
  /** Each folder that the shell may be in afterwards, those of success first. */
  readonly cwdsAfter: readonly (string | null)[];
}

/** All that the analysis sees of the machine. `null` is a folder that is not known. */
export interface MachineView {
  readonly home: string;
  readonly windows: boolean;
  readonly resolve: (path: string, cwd: string | null) => string | null;
  /** Follows links. */
  typeOf(path: string, cwd: string | null): 'file' | 'folder' | undefined;
  /** The matches of a glob whose literal characters are escaped. Undefined if there are too many to look at. */
  glob(pattern: string, cwd: string | null, dotFiles: boolean): string[] | undefined;
  /** For a variable that moves a protected or denied place: where that place is without it. */
  readonly usualPlace: (variable: string) => string | undefined;
  /** The top of the git checkout that holds a folder. */
  repositoryAt(cwd: string | null): string | undefined;
  /** The branch that is checked out there. UNKNOWN for a folder that is not known, or not made yet. */
  branchAt(cwd: string | null): string | undefined;
}

/** Adds the words that one written word expands to. */
export function addWords(part: Part, written: string, words: readonly string[]): void {
  const first = part.words.length;
  for (const word of words) {
    part.written.push(part.words.length === first ? written : undefined);
    part.words.push(word);
  }
}

export function doubt(part: Part, rule: Doubt['rule'], message: string): void {
  if (!part.doubts.some((each) => each.message === message)) part.doubts.push({ rule, message });
  if (rule !== 'computed-argument') part.readOnly = false;
}

/** A path of the shell, in the form that the machine's own paths have. */
export function nativePath(path: string, dialect: Dialect, { windows }: MachineView): string {
  if (windows) return dialect === 'bash' ? path.replace(/^\/([a-z])(?:\/|$)/i, '$1:/') : path;
  return dialect === 'bash' ? path : path.replaceAll('\\', '/').replace(/^[a-z]:/i, '/$&');
}

/** What a redirect does with its file, in any shell. */
export function redirectAccess(operator: string): FileAccess {
  if (operator === '<>' || operator.endsWith('>>')) return 'change';
  return operator.startsWith('<') ? 'read' : 'overwrite';
}

export function addFile(part: Part, file: FileUse, dialect: Dialect, machine: MachineView): void {
  const path = nativePath(file.path, dialect, machine);
  if (/^\/dev\/(?:tcp|udp)\//.test(path)) {
    part.network = true;
    doubt(part, 'syntax', 'A redirect here opens a network connection.');
  } else if (isWrite(file) && reopensInput(path)) {
    part.files.push({ ...file, path: UNKNOWN });
  } else if (path !== '' && !isStream(path, dialect !== 'bash')) {
    // Written out, so that all have one shape.
    const { cwd, how, recursive, moved, redirect, linkTo } = file;
    part.files.push({ path, cwd, how, recursive, moved, redirect, linkTo });
  }
}

/** It only asks the program for its help or its version. */
export function asksForHelp({ words }: Invocation): boolean {
  return words.length === 2 && /^(?:--help|--version|\/\?)$/.test(words[1] ?? '');
}

export function isWrite({ how }: FileUse): boolean {
  return how !== 'name' && how !== 'read';
}

export function removesTree({ how, recursive, moved }: FileUse): boolean {
  return how === 'remove' && recursive === true && !moved;
}

export function changesNothing(part: Part): boolean {
  return part.readOnly && !part.files.some(isWrite);
}

/** Whether some of what it runs is hidden from the analysis. */
export function hidesCommand({ rule }: Doubt): boolean {
  return rule === 'unparsed' || rule === 'too-complex';
}
