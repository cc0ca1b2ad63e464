// How a program searches folders. Its row describes the search, and the policy repeats it on the disk.
import { nativePath, type Part } from '../part';
import type { ProgramContext } from '../table/program';

/** A file or a folder that a search comes to. */
export interface SearchEntry {
  readonly name: string;
  /** The folder where the search started, as it was given. */
  readonly root: string;
  /** The path from there. */
  readonly below: string;
  readonly isFolder: boolean;
  /** A link that is not followed. */
  readonly isLink?: boolean;
}

/** True takes an entry and false skips it. Undefined leaves it to the next step. */
export type NameFilter = (entry: SearchEntry) => boolean | undefined;

/** The ignore files that a program follows. */
export interface IgnoreFiles {
  /** The program whose rules apply, since they read ignore files differently. */
  readonly reader: 'git' | 'rg' | 'ag';
  /** Their paths in a folder, in order of precedence. */
  readonly names: readonly string[];
  /** Also those in the folders above the root. */
  readonly parents: boolean;
  /** git's files count only in their own repository. */
  readonly needsRepository: boolean;
  /** Further files, with the lowest precedence. */
  readonly more?: readonly string[];
}

/** What to leave out so that no denied file is opened: globs for names, safe in single quotes. */
export interface Exclusions {
  readonly files: readonly string[];
  readonly folders: readonly string[];
}

export type Advice = (exclusions: Exclusions) => string;

/** The advice where no names can be left out. */
export const NARROW_THE_SEARCH = 'search a folder or a kind of file that has no denied file';

/** As a root: the top folder of the repository. */
export const REPOSITORY = ':/';

export interface Search {
  readonly roots: readonly string[];
  readonly cwd: string | null;
  /** 1 is the roots' own files. */
  readonly depth?: number;
  readonly followsLinks?: boolean;
  /** The next four apply in this order. What an ignore file or `types` takes is opened even if it is hidden. */
  readonly filter?: NameFilter;
  readonly ignoring?: IgnoreFiles;
  readonly types?: NameFilter;
  readonly skipsHidden?: boolean;
  /** It opens the files in git's index. Unless `untracked` is set, it opens no others. */
  readonly tracked?: { readonly submodules: boolean; readonly untracked: boolean };
  /** It only lists. What it lists is opened if the command reads one of these paths, or a path that is not known. */
  readonly listsAs?: readonly string[];
  /** It also lists the links that it does not follow. */
  readonly listsLinks?: boolean;
  /** Whether it may list a folder that it comes to. */
  readonly listsFolder?: (entry: SearchEntry) => boolean;
  /** Completes "To leave it out, …". Absent if the program cannot exclude a name. */
  readonly advice?: Advice;
}

export function addSearch({ part, cwd, dialect, position }: ProgramContext, search: Omit<Search, 'cwd'>): void {
  const roots = search.roots.map((root) => nativePath(root, dialect, position.analysis.machine));
  part.searches.push(Object.assign({}, search, { roots, cwd }));
}

/** The path as the program prints it. */
export function printedPath({ root, below }: SearchEntry): string {
  return below === '' || root.endsWith('/') ? root + below : `${root}/${below}`;
}

/** Advice to add flags. In each template, `%` stands for a name. */
export function adviseFlags(forFile: string, forFolder: string, where = 'at its end'): Advice {
  const fill = (template: string, name: string): string =>
    template.replace('%', name.includes('*') && !template.includes("'") ? `'${name}'` : name);
  return ({ files, folders }) => {
    const flags = [...files.map((name) => fill(forFile, name)), ...folders.map((name) => fill(forFolder, name))];
    return `add ${flags.join(' ')} ${where}`;
  };
}

/** Where to add the advised flags, if at the end they would be taken for something else. */
export function afterProgram({ part }: ProgramContext): string {
  return `after "${part.invocations.at(-1)?.words[0] ?? ''}"`;
}

/** A depth from a flag's value. Anything but a plain number means no limit. */
export function depthOf(value: string | undefined, added = 0): number | undefined {
  return value !== undefined && /^\d+$/.test(value) ? Number(value) + added : undefined;
}

/** Whether the part's program is given, as its arguments, what arrives on the standard input. */
export function getsArgumentsFromInput({ invocations }: Part): boolean {
  return invocations.some(({ name }) => name === 'xargs' || name === 'parallel');
}

/** Whether the program has text on its standard input, which it then searches instead of the folder. */
export function hasInput({ position, part }: ProgramContext): boolean {
  // A redirect from a device takes the input away, and one with a number is for another descriptor.
  if (getsArgumentsFromInput(part) || /<\s*(?:["']?\/dev\/|&)|\d</.test(part.text)) return false;
  return position.stdin !== undefined || part.files.some(({ how, redirect }) => redirect && how === 'read');
}
