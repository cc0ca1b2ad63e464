// Mounts need paths, and the policy has globs. This finds the paths that match, reading only folders that have changed.
import { statSync, type Dirent } from 'node:fs';
import { AGENT_PATHS } from '../../agents/constants';
import { attempt } from '../../common/errors';
import { forEachYielding } from '../../common/yielding';
import type { Context } from '../../policy/context';
import { denialOf, writeDenialOf } from '../../policy/paths/denied';
import { childOf } from '../../policy/paths/path';
import { protectionOf } from '../../policy/paths/protected';
import { PathResolver } from '../../policy/paths/resolver';
import type { Policy } from '../../policy/policy';
import { INSTALLED_FOLDERS } from '../../policy/confined/hidden';
import { readFolder } from './listing';

export interface Found {
  /** Some files are denied only while they hold a secret, which `isDenied` tells. */
  readonly denied: string[];
  /** With those in `readOnlyPaths`. */
  readonly protected: string[];
  /** An editor's or an agent's own folders. They are read-only as a whole, so that no settings can appear in them. */
  readonly settingsFolders: string[];
  /** Anything named `.git`, and bare repositories. */
  readonly git: string[];
  /** Folders that cannot be read, and so may hold anything. */
  readonly unreadable: string[];
}

type Kind = Exclude<keyof Found, 'unreadable'>;

interface Entry {
  readonly path: string;
  readonly kinds: readonly Kind[];
  readonly isSearched: boolean;
}

interface Listing {
  /** Absent if the folder changed so recently that another change could leave the same time. */
  readonly stamp: string | undefined;
  /** By type and name. */
  readonly entries: ReadonlyMap<string, Entry>;
  /** Those that are of some kind, or searched. */
  readonly notable: readonly Entry[];
  readonly isBareRepository: boolean;
}

export const MAX_FOLDERS = 200_000;
const SETTINGS_FOLDERS = new Set(['.vscode', ...AGENT_PATHS.folders]);
/** A link in the place of one of these, or of a folder in one, decides where settings are read from. */
const LEADS_TO_SETTINGS = new RegExp(
  `/(?:${[...SETTINGS_FOLDERS, '.github', '.agents', '.pragma'].join('|').replaceAll('.', '\\.')})(?:/copilot)?$`,
);
/** The coarsest file times in use. */
const TIME_STEP_MS = 2000;

/** What one policy denies and protects on the disk. */
export class FolderIndex {
  private readonly listings = new Map<string, Listing>();

  constructor(
    readonly policy: Policy,
    readonly context: Context,
  ) {}

  /** Searches `trees` to any depth, and only the entries of `folders`. Rejects past `limit` folders. */
  async search(trees: readonly string[], folders: readonly string[] = [], limit = MAX_FOLDERS): Promise<Found> {
    const found: Found = { denied: [], protected: [], settingsFolders: [], git: [], unreadable: [] };
    const resolver = this.resolver({ contains: () => true });
    const take = (folder: string, searched?: Set<string>): void => {
      const listing = this.list(folder, resolver);
      if (listing === 'unreadable') found.unreadable.push(folder);
      if (typeof listing !== 'object') return;
      if (listing.isBareRepository && searched) {
        // A whole workspace folder is not made read-only. Without its HEAD, it is no repository.
        if (trees.includes(folder)) found.protected.push(childOf(folder, 'HEAD'));
        else found.git.push(folder);
      }
      for (const { path, kinds, isSearched } of listing.notable) {
        for (const kind of kinds) if (searched || kind === 'denied') found[kind].push(path);
        if (isSearched) searched?.add(path);
      }
    };
    const searched = new Set(trees);
    await forEachYielding(searched, (folder) => {
      if (searched.size > limit) throw new Error(`There are over ${limit} folders in ${trees.join(', ')}.`);
      take(folder, searched);
    });
    for (const folder of folders) if (!searched.has(folder)) take(folder);
    if (this.listings.size > 2 * MAX_FOLDERS) this.listings.clear();
    return found;
  }

  /** Whether each path is denied as it is now. */
  isDenied(): (path: string) => boolean {
    const resolver = this.resolver();
    return (path) => denialOf({ path, owner: resolver.ownerOf(path) }, resolver) !== undefined;
  }

  resolver(files?: Partial<Context['files']>): PathResolver {
    return new PathResolver(this.policy, { ...this.context, files: { ...this.context.files, ...files } });
  }

  private list(folder: string, resolver: PathResolver): Listing | 'unreadable' | undefined {
    const stats = attempt(() => statSync(folder, { throwIfNoEntry: false }));
    if (!stats?.isDirectory()) return undefined;
    const known = this.listings.get(folder);
    // Unlike the time of modification, a command cannot set this one.
    const stamp = `${stats.ino} ${stats.ctimeMs}`;
    if (known?.stamp === stamp) return known;

    const isSettled = Date.now() - stats.ctimeMs > TIME_STEP_MS;
    let failure: string | undefined;
    const dirents = attempt(
      () => readFolder(folder, stats),
      (error) => (failure = (error as NodeJS.ErrnoException).code),
    );
    if (!dirents) return failure === 'ENOENT' ? undefined : 'unreadable';
    const entries = new Map<string, Entry>();
    for (const dirent of dirents) {
      const key = `${dirent.isDirectory() ? 'folder' : dirent.isSymbolicLink() ? 'link' : 'file'}/${dirent.name}`;
      entries.set(key, known?.entries.get(key) ?? classify(childOf(folder, dirent.name), dirent, resolver));
    }
    const listing = {
      stamp: isSettled ? stamp : undefined,
      entries,
      notable: [...entries.values()].filter(({ kinds, isSearched }) => isSearched || kinds.length > 0),
      isBareRepository: isGitFolder(entries),
    };
    this.listings.set(folder, listing);
    return listing;
  }
}

/** As git tells, which also takes links for these. */
function isGitFolder(entries: Listing['entries']): boolean {
  const has = (name: string): boolean => ['file', 'folder', 'link'].some((type) => entries.has(`${type}/${name}`));
  return has('HEAD') && (has('commondir') || (has('objects') && has('refs')));
}

function classify(path: string, dirent: Dirent, resolver: PathResolver): Entry {
  if (dirent.name === '.git') return { path, kinds: ['git'], isSearched: false };
  const form = { path, owner: resolver.ownerOf(path) };
  const isFolder = dirent.isDirectory();
  const kinds: Kind[] = [];
  // A folder named `.env`, as many of Python's are, is denied without its contents.
  const deniedAs = isFolder ? { ...form, path: childOf(path, '…') } : form;
  if (denialOf(deniedAs, resolver) && !(isFolder && mayHoldException(path, resolver))) kinds.push('denied');
  const isLinkToSettings = dirent.isSymbolicLink() && LEADS_TO_SETTINGS.test(path);
  if (form.owner && (isLinkToSettings || protectionOf(form, resolver) || writeDenialOf(form, resolver)))
    kinds.push('protected');
  if (isFolder && SETTINGS_FOLDERS.has(dirent.name)) kinds.push('settingsFolders');
  return { path, kinds, isSearched: isFolder && !kinds.includes('denied') && !INSTALLED_FOLDERS.has(dirent.name) };
}

/** Such a folder's files are hidden one by one. */
function mayHoldException(folder: string, resolver: PathResolver): boolean {
  const { pathDeny } = resolver.policyOf({ path: folder, owner: resolver.ownerOf(folder) });
  const name = folder.slice(folder.lastIndexOf('/') + 1);
  return pathDeny.some(({ value }) => value.some((glob) => glob.trim().startsWith('!') && glob.includes(`${name}/`)));
}
