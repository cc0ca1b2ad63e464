// Follows a search through the disk to the denied files that it would open.
import { getOrSet } from '../../common/collections';
import { type SearchEntry, REPOSITORY, type Search } from '../../shell/search/search';
import { lastName, setOf } from '../../shell/word';
import type { FolderEntry } from '../context';
import { denialOf, denialOfAny } from '../paths/denied';
import { repositoryOf, type Tracked, trackedIn } from './git-index';
import { Ignores } from './ignore-files';
import { below, childOf } from '../paths/path';
import type { Layer } from '../policy';
import type { PathForm, PathResolver } from '../paths/resolver';
import { isHiddenInside } from '../confined/hidden';

/** For all the searches of one decision together. A folder counts once, however often it is searched. */
export const MAX_NAMES = 50_000;
/** A step is one visit to one entry. */
const MAX_STEPS = 500_000;
/** Testing an ignore rule, or a path in git's index, costs only a fraction of a step. */
const CHECKS_PER_STEP = 50;
/** Large folders that tools generate. Only the first `MAX_GENERATED_NAMES` of each kind are checked. */
const GENERATED_FOLDERS = setOf('node_modules .git .venv venv');
const MAX_GENERATED_NAMES = 5000;

export interface Findings {
  /** The nearest denied file. */
  first?: { readonly path: string; readonly layer: Layer };
  /** The names to leave out so that it opens none. */
  readonly files: Set<string>;
  readonly folders: Set<string>;
  /** The folders that a listing names, if they were asked for. */
  readonly listed: string[];
  /** A bound was reached, so there may be more. */
  truncated: boolean;
  /** It may open a denied file that the sandbox does not hide. */
  exposed: boolean;
}

/** A folder's entries, without the files that are not denied. */
interface Listing {
  readonly size: number;
  readonly entries: readonly FolderEntry[];
  readonly hidden: ReadonlySet<string>;
}

interface Visit {
  /** First the path by which the search reaches it, and last its real path. */
  readonly forms: readonly PathForm[];
  readonly below: string;
  readonly depth: number;
  readonly parent?: Visit;
  readonly ignores: Ignores | undefined;
  readonly generated: string | undefined;
}

/** One search from one of its roots. */
interface Walk {
  readonly search: Search;
  readonly root: string;
  readonly forms: readonly PathForm[];
  readonly found: Findings;
  readonly wantsFolders: boolean;
}

const realOf = (forms: readonly PathForm[]): string => forms.at(-1)?.path ?? '';

/** The searches of one decision, which share their bounds and what they learn of the disk. */
export class Walker {
  private names = 0;
  private steps = 0;
  private readonly listings = new Map<string, Listing>();
  private readonly indexes = new Map<string, readonly Tracked[] | undefined>();

  constructor(private readonly resolver: PathResolver) {}

  follow(search: Search, wantsFolders = false): Findings {
    const { resolver } = this;
    const found: Findings = { files: new Set(), folders: new Set(), listed: [], truncated: false, exposed: false };
    const { cwd, tracked } = search;
    const usesGit = tracked !== undefined || search.roots.includes(REPOSITORY);
    const top = usesGit && cwd !== null ? repositoryOf(resolver.real(cwd), resolver) : undefined;
    for (const root of tracked && top === undefined ? [] : search.roots) {
      const forms = resolver.writtenAndReal(root === REPOSITORY ? (top ?? '.') : root, cwd);
      const walk = { search, root, forms, found, wantsFolders };
      if (forms.length === 0) continue;
      this.steps++;
      if (this.isOverBudget(found)) break;
      // If the index cannot be read, any file may be in it.
      if (tracked && top !== undefined && !this.walkIndex(walk, top)) this.walkDisk(walk, false);
      else if (!tracked || tracked.untracked) this.walkDisk(walk, true);
    }
    const isOutside = (root: string): boolean => !resolver.writtenAndReal(root, cwd).at(-1)?.owner;
    found.exposed ||= found.truncated && (search.followsLinks === true || search.roots.some(isOutside));
    return found;
  }

  private isOverBudget(found: Findings): boolean {
    return (found.truncated ||= this.names > MAX_NAMES || this.steps > MAX_STEPS);
  }

  private walkIndex(walk: Walk, top: string): boolean {
    const { search, root, forms, found } = walk;
    if (!this.indexes.has(top)) this.indexes.set(top, trackedIn(top, this.resolver));
    const index = this.indexes.get(top);
    const start = realOf(forms);
    this.steps += (index?.length ?? 0) / CHECKS_PER_STEP;
    for (const { path, type } of index ?? []) {
      const whole = childOf(top, path);
      if (type === 'submodule' && search.tracked?.submodules && this.resolver.typeOf(childOf(whole, '.git'))) {
        if (!this.walkIndex(walk, whole)) return false;
      }
      const rest = below(start, whole, this.resolver.windows);
      if (!rest || type === 'submodule' || (type === 'link' && !search.listsLinks)) continue;
      this.steps++;
      if (this.isOverBudget(found)) break;
      if (search.depth !== undefined && rest.split('/').length > search.depth) continue;
      const own = type === 'link' ? this.resolver.writtenAndReal(whole, null) : this.formsBelow(forms, rest);
      const layer = denialOfAny(own, this.resolver)?.layer;
      const entry = { name: lastName(rest), root, below: rest, isFolder: false };
      if (layer && search.filter?.(entry) !== false) this.recordDenied(walk, rest, layer, own);
    }
    return index !== undefined;
  }

  /** Breadth first. */
  private walkDisk(walk: Walk, followsIgnores: boolean): void {
    const { search, root, forms, found } = walk;
    const { resolver } = this;
    const start = realOf(forms);
    if (resolver.typeOf(start) !== 'folder') return;
    this.list(walk, { name: lastName(root), root, below: '', isFolder: true });
    const how = followsIgnores ? search.ignoring : undefined;
    const ignores = how && Ignores.above(start, root, search.cwd, how, resolver);
    const shownNames = resolver.show(start).split('/');
    const generated = shownNames.find((name) => GENERATED_FOLDERS.has(name));
    const queue: Visit[] = [{ forms, below: '', depth: 0, ignores, generated }];
    const generatedNames = new Map<string, number>();
    for (const visit of queue) {
      if (visit.depth >= (search.depth ?? Infinity) || this.isLeftOut(visit.below, found)) continue;
      if (visit.generated !== undefined && (generatedNames.get(visit.generated) ?? 0) > MAX_GENERATED_NAMES) continue;
      const listing = this.listingOf(visit);
      if (visit.generated !== undefined)
        generatedNames.set(visit.generated, (generatedNames.get(visit.generated) ?? 0) + listing.size);
      const inside = visit.ignores?.enter(childOf(start, visit.below), true, (name) => listing.hidden.has(name));
      this.steps += 1 + listing.entries.length * (1 + (inside?.size ?? 0) / CHECKS_PER_STEP);
      if (this.isOverBudget(found)) return;
      for (const entry of listing.entries) {
        const next = this.visitEntry(walk, visit, entry, inside);
        if (next) queue.push(next);
      }
    }
  }

  /** Returns the visit to the entry, if it is a folder that the search goes into. */
  private visitEntry(
    walk: Walk,
    visit: Visit,
    { name, type }: FolderEntry,
    ignores: Ignores | undefined,
  ): Visit | undefined {
    const { search, root } = walk;
    const isLink = type === 'link' && !search.followsLinks;
    if (isLink && !search.listsLinks) return undefined;
    const rest = visit.below === '' ? name : `${visit.below}/${name}`;
    const forms =
      type === 'link'
        ? this.resolver.writtenAndReal(name, visit.forms[0]?.path ?? null)
        : this.formsBelow(visit.forms, name);
    const target = type === 'link' ? this.resolver.typeOf(realOf(forms)) : type;
    const entry = { name, root, below: rest, isFolder: target === 'folder' && !isLink, isLink };
    if (!target || !takes(search, entry, ignores, childOf(realOf(walk.forms), rest))) return undefined;
    if (target !== 'folder') {
      const layer = denialOfAny(forms, this.resolver)?.layer;
      if (layer) this.recordDenied(walk, rest, layer, forms);
      return undefined;
    }
    this.list(walk, entry);
    if (isLink || (type === 'link' && isAbove(realOf(forms), visit))) return undefined;
    const generated = visit.generated ?? (GENERATED_FOLDERS.has(name) ? name : undefined);
    return { forms, below: rest, depth: visit.depth + 1, parent: visit, ignores, generated };
  }

  private list({ search, root, found, wantsFolders }: Walk, entry: SearchEntry): void {
    if (wantsFolders && search.listsFolder?.(entry)) found.listed.push(entry.below ? childOf(root, entry.below) : root);
  }

  private listingOf({ forms, generated }: Visit): Listing {
    const key = forms.map(({ path }) => path).join('\0');
    return getOrSet(this.listings, key, () => {
      const all = this.resolver.entries(realOf(forms));
      if (generated === undefined) this.names += all.length;
      else this.steps += all.length;
      const isDenied = (name: string): boolean =>
        forms.some(({ path, owner }) => denialOf({ path: childOf(path, name), owner }, this.resolver));
      const entries = all.filter(({ name, type }) => type !== 'file' || isDenied(name));
      const hidden = new Set(all.map(({ name }) => name).filter((name) => name.startsWith('.')));
      return { size: all.length, entries: entries.sort((a, b) => (a.name < b.name ? -1 : 1)), hidden };
    });
  }

  private formsBelow(forms: readonly PathForm[], rest: string): PathForm[] {
    return forms.map((form) => childOf(form.path, rest)).map((path) => ({ path, owner: this.resolver.ownerOf(path) }));
  }

  private isLeftOut(folder: string, { folders }: Findings): boolean {
    return folders.size > 0 && folder.split('/').some((name) => folders.has(name));
  }

  /** Records the name to exclude: the file's own, or that of a denied or generated folder above it. */
  private recordDenied({ search, forms, found }: Walk, rest: string, layer: Layer, own: readonly PathForm[]): void {
    // git can read a tracked file from its own records.
    found.exposed ||= (!!search.tracked && !search.listsAs) || !isHiddenInside(own.at(-1), this.resolver);
    const start = forms[0]?.path ?? '';
    found.first ??= { path: childOf(start, rest), layer };
    const names = rest.split('/').slice(0, -1);
    if (this.isLeftOut(names.join('/'), found)) return;
    const isDenied = (at: number): boolean =>
      denialOfAny(this.resolver.writtenAndReal(names.slice(0, at + 1).join('/'), start), this.resolver) !== undefined;
    const folder = names.find((name, at) => GENERATED_FOLDERS.has(name) || isDenied(at));
    if (folder === undefined) found.files.add(lastName(rest));
    else found.folders.add(folder);
  }
}

function takes(search: Search, entry: SearchEntry, ignores: Ignores | undefined, path: string): boolean {
  const filtered = search.filter?.(entry);
  if (filtered !== undefined) return filtered;
  const byFile = ignores?.takes(path, entry.name, entry.isFolder);
  if (byFile === false) return false;
  return search.types?.(entry) ?? byFile ?? !(search.skipsHidden && entry.name.startsWith('.'));
}

/** A link to a folder that the search is already in leads in a circle. */
function isAbove(real: string, visit: Visit | undefined): boolean {
  return visit !== undefined && (realOf(visit.forms) === real || isAbove(real, visit.parent));
}
