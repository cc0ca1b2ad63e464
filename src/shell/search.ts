// How a program goes through folders. The tables describe it, and the policy follows it on the disk.
import { spelled } from './part';
import type { Scene } from './program';

/** A file or a folder that a search comes to. */
export interface Entry {
  readonly name: string;
  /** The folder where the search started, as it was given. */
  readonly root: string;
  /** The path from there. */
  readonly below: string;
  readonly isFolder: boolean;
}

/** True takes an entry and false skips it. Undefined leaves it to the next step. */
export type Filter = (entry: Entry) => boolean | undefined;

/** The ignore files that a program follows. */
export interface Ignoring {
  /** Whose reading of them. */
  readonly reader: 'git' | 'rg' | 'ag';
  /** Their paths in a folder, the strongest first. */
  readonly names: readonly string[];
  /** Also those in the folders above the root. */
  readonly parents: boolean;
  /** git's files count only in their own repository. */
  readonly needsRepository: boolean;
  /** Further files, which are the weakest. */
  readonly more?: readonly string[];
}

/** What to leave out so that no denied file is opened: globs for names, safe in single quotes. */
export interface Obstacles {
  readonly files: readonly string[];
  readonly folders: readonly string[];
}

/** As a root: the top folder of the repository. */
export const REPOSITORY = ':/';

export interface Search {
  readonly roots: readonly string[];
  readonly cwd: string | null;
  /** 1 is the roots' own files. */
  readonly depth?: number;
  readonly followsLinks?: boolean;
  /** The next four apply in this order. What an ignore file or `types` takes is opened even if it is hidden. */
  readonly filter?: Filter;
  readonly ignoring?: Ignoring;
  readonly types?: Filter;
  readonly skipsHidden?: boolean;
  /** It opens the files in git's index. Unless `untracked` is set, it opens no others. */
  readonly tracked?: { readonly cached: boolean; readonly submodules: boolean; readonly untracked: boolean };
  /** It only lists. What it lists is opened if the command reads one of these paths, or a path that is not known. */
  readonly listsAs?: readonly string[];
  /** Completes "To leave that out, …". */
  readonly advice: (obstacles: Obstacles) => string;
}

export function addSearch({ part, cwd, dialect, place }: Scene, search: Omit<Search, 'cwd'>): void {
  const roots = search.roots.map((root) => spelled(root, dialect, place.run.world));
  part.searches.push({ ...search, roots, cwd });
}

/** The path as the program prints it. */
export function printed({ root, below }: Entry): string {
  return root.endsWith('/') ? root + below : `${root}/${below}`;
}

/** Advice to add flags. In each template, `%` stands for a name. */
export function adding(forFile: string, forFolder: string, where = 'at its end'): Search['advice'] {
  const fill = (template: string, name: string): string =>
    template.replace('%', name.includes('*') && !template.includes("'") ? `'${name}'` : name);
  return ({ files, folders }) => {
    const flags = [...files.map((name) => fill(forFile, name)), ...folders.map((name) => fill(forFolder, name))];
    return `add ${flags.join(' ')} ${where}`;
  };
}

/** A depth from a flag's value. One that is not a plain number bounds nothing. */
export function depthOf(value: string | undefined, added = 0): number | undefined {
  return value !== undefined && /^\d+$/.test(value) ? Number(value) + added : undefined;
}

/** Whether text is piped into the program, which then searches that instead of the folder. */
export function hasInput({ place, part }: Scene): boolean {
  // xargs keeps the input for itself, and a redirect can take it away.
  const isTaken = part.calls.some(({ name }) => name === 'xargs' || name === 'parallel');
  return place.stdin !== undefined && !isTaken && !/<\s*(?:["']?\/dev\/|&)|\d<</.test(part.text);
}
