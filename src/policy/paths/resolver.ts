import { getOrSet } from '../../common/collections';
import type { Context, FolderEntry } from '../context';
import { absolute, below, childOf, CLIMBS, join, native, rootOf, tidy } from './path';
import { isOfMachine, type Policy } from '../policy';

/** A workspace folder, or one of its worktrees, with the policy that judges what is in it. */
export interface Owner {
  readonly policy: Policy;
  readonly root: string;
  /** The root with its links followed. */
  readonly real: string;
}

/** One form of a path: as written, or with its links followed. */
export interface PathForm {
  readonly path: string;
  readonly owner: Owner | undefined;
}

const MAX_LINKS = 40;
/** Where these lead depends on the process that opens them. /dev/fd and /dev/stdin are links to them. */
const LINK_OF_PROCESS = /^\/proc\/[^/]+\/(?:task\/\d+\/)?(?:cwd|fd\/\d+)(?:\/|$)/;

/** The disk and the workspace as one decision sees them. Lookups are cached for that decision only. */
export class PathResolver {
  readonly windows: boolean;
  readonly home: string;
  /** The policy's folder. */
  readonly folder: string | null;
  private readonly types = new Map<string, NonNullable<FolderEntry['type']> | null>();
  private readonly formsByCwd = new Map<string | null, Map<string, readonly PathForm[]>>();
  private readonly realPaths = new Map<string, string>();
  private readonly realPlaces = new Map<string, string>();
  private folders: Owner[] | undefined;
  private worktrees: Owner[] | undefined;
  private assumedLinks: Map<string, string> | undefined;

  constructor(
    readonly policy: Policy,
    readonly context: Context,
    readonly agentName?: string,
  ) {
    this.windows = context.platform === 'win32';
    this.home = absolute(context.home, this.windows);
    this.folder = policy.folder === undefined ? null : absolute(policy.folder, this.windows);
  }

  /** The workspace folders. An action without a path never needs them. */
  private get owners(): readonly Owner[] {
    if (this.folders) return this.folders;
    const { policy, context } = this;
    const owners = this.folder === null ? [] : this.spellings(policy, this.folder);
    for (const other of context.policies ?? []) {
      if (other.folder !== undefined && other.folder !== policy.folder)
        owners.push(...this.spellings(other, other.folder));
    }
    return (this.folders = owners);
  }

  /** Where an action's relative paths start. */
  start(cwd: string | null | undefined): string | null {
    if (cwd === undefined || cwd === this.folder) return this.folder;
    return cwd === null ? null : (this.resolve(cwd, this.folder) ?? null);
  }

  resolve(path: string, cwd: string | null): string | undefined {
    const joined = join(cwd, path, this.windows);
    return joined === undefined ? undefined : tidy(joined, this.windows);
  }

  /** A path from a tool or a setting, where `~` is the home folder. */
  expandHome(path: string): string {
    return /^~(?:$|[/\\])/.test(path) ? this.home + path.slice(1) : path;
  }

  /** The path as written, first, and its real path where that differs. Empty if it cannot be resolved. */
  writtenAndReal(path: string, cwd: string | null): readonly PathForm[] {
    const known = getOrSet(this.formsByCwd, cwd, () => new Map());
    return getOrSet(known, path, () => {
      const joined = join(cwd, path, this.windows);
      if (joined === undefined) return [];
      const written = tidy(joined, this.windows);
      const real = this.real(written);
      const paths = real === written ? [written] : [written, real];
      // After a link, `..` leads one way for the system and another for a tool that tidies the path first.
      const physical = !this.windows && written !== joined && CLIMBS.test(joined) ? this.real(joined) : real;
      if (physical !== real && physical !== written) paths.push(physical);
      const isKnown = !paths.some((each) => LINK_OF_PROCESS.test(each));
      return isKnown ? paths.map((each) => this.formOf(each)) : [];
    });
  }

  typeOf(path: string): FolderEntry['type'] {
    let type = this.types.get(path);
    if (type === undefined)
      this.types.set(path, (type = this.context.files.typeOf(native(path, this.windows)) ?? null));
    return type ?? undefined;
  }

  /** Quicker than resolving the path. True only if it starts with a name that the workspace folder does not hold. */
  isMissing(path: string, cwd: string | null): boolean {
    if (cwd !== this.owners[0]?.real || this.windows || this.assumedLinks || CLIMBS.test(path)) return false;
    const name = /^(?:\.\/)?([\w-][^/]*)/.exec(path)?.[1];
    return name !== undefined && this.typeOf(childOf(cwd, name)) === undefined;
  }

  isFolder(path: string): boolean {
    return this.typeOf(this.real(path)) === 'folder';
  }

  list(folder: string): readonly string[] {
    return this.context.files.list(native(folder, this.windows));
  }

  entries(folder: string): readonly FolderEntry[] {
    const entryOf = (name: string): FolderEntry => ({ name, type: this.typeOf(childOf(folder, name)) });
    return this.context.files.entries?.(native(folder, this.windows)) ?? this.list(folder).map(entryOf);
  }

  read(path: string, maxBytes: number): Buffer | undefined {
    const bytes = this.context.files.read?.(native(path, this.windows), maxBytes);
    return bytes && Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Follows, from now on, a link that an earlier part of the command makes. */
  assumeLink(path: string, target: string): void {
    // The link must not move a worktree, which would bring its target into the workspace.
    this.worktrees ??= this.findWorktrees();
    const at = this.real(path);
    (this.assumedLinks ??= new Map()).set(at, target);
    this.formsByCwd.clear();
    this.realPaths.clear();
  }

  /** Follows every link, also for a file that does not exist yet. */
  real(path: string): string {
    return getOrSet(this.realPaths, path, () => {
      for (const { root, real } of this.owners) {
        const rest = below(root, path, this.windows);
        if (rest === undefined) continue;
        return root === real && this.isPlain(path, root.length) ? path : this.follow(real, rest);
      }
      return path.startsWith('/') && this.isPlain(path, 0) ? path : this.followFromRoot(path);
    });
  }

  /** The real path of one that the policy names. Cached, since every path of the action is compared with it. */
  realPlace(path: string): string {
    return getOrSet(this.realPlaces, path, () => this.followFromRoot(path));
  }

  ownerOf(path: string): Owner | undefined {
    const owner = this.deepest(this.owners, path);
    // A worktree inside its repository matters only to globs that are anchored at the folder.
    if (owner && !hasGlobs(owner.policy)) return owner;
    return this.deepest((this.worktrees ??= this.findWorktrees()), path, owner);
  }

  /** The policy that judges a path: that of its folder, or else the one that decides. */
  policyOf(form: PathForm): Policy {
    const hasOnePolicy = this.owners.every(({ policy }) => policy === this.policy);
    return hasOnePolicy ? this.policy : (form.owner?.policy ?? this.policy);
  }

  /** In a workspace folder, or in a folder that the user approved for the named agent that asks. */
  isInside({ path, owner }: PathForm): boolean {
    if (owner) return true;
    const { agentName } = this;
    if (agentName === undefined) return false;
    return this.policy.agentFolders.some(({ layer, value }) => {
      if (!isOfMachine(layer) || !Object.hasOwn(value, agentName)) return false;
      return value[agentName]?.some((folder) => folder.trim() !== '' && this.isIn(this.expandHome(folder), path));
    });
  }

  /** Whether `path` is `folder` or in it, under either name of the folder. */
  isIn(folder: string, path: string, ignoreCase = this.windows): boolean {
    const resolved = this.resolve(folder, this.folder);
    if (resolved === undefined) return false;
    return [resolved, this.realPlace(resolved)].some((each) => below(each, path, ignoreCase) !== undefined);
  }

  /** A path as people see it: relative to the workspace folder or to `~` where possible. */
  show(path: string): string {
    const inFolder = this.folder === null ? undefined : below(this.folder, path, this.windows);
    if (inFolder !== undefined) return inFolder || '.';
    const inHome = below(this.home, path, this.windows);
    return inHome === undefined ? path : `~/${inHome}`;
  }

  private formOf(path: string): PathForm {
    if (this.deepest(this.owners, path)) return { path, owner: this.ownerOf(path) };
    // Outside the workspace folders it takes git's files to find the owner, and most reads never ask for it.
    const find = (): Owner | undefined => this.ownerOf(path);
    return {
      path,
      get owner() {
        return find();
      },
    };
  }

  private findWorktrees(): Owner[] {
    return [...new Set(this.owners.map(({ policy }) => policy))].flatMap((policy) =>
      this.context.files.worktrees(policy.folder ?? '').flatMap((worktree) => this.spellings(policy, worktree)),
    );
  }

  private spellings(policy: Policy, folder: string): Owner[] {
    const root = folder === this.folder ? folder : absolute(folder, this.windows);
    // Most decisions get here, and one `realpath` is quicker than an `lstat` for each name.
    if (this.context.files.isReal?.(native(root, this.windows))) this.realPlaces.set(root, root);
    const real = this.realPlace(root);
    const owner = { policy, root, real };
    return real === root ? [owner] : [owner, { policy, root: real, real }];
  }

  private deepest(owners: readonly Owner[], path: string, found?: Owner): Owner | undefined {
    for (const owner of owners) {
      if (owner.root.length > (found?.root.length ?? 0) && below(owner.root, path, this.windows) !== undefined) {
        found = owner;
      }
    }
    return found;
  }

  /** Quicker than following the path. True only if it is tidy and has no link after its first `end` characters. */
  private isPlain(path: string, end: number): boolean {
    if (this.windows || this.assumedLinks || path.startsWith('/proc') || tidy(path, false) !== path) return false;
    let type: FolderEntry['type'] = 'folder';
    while (type === 'folder' && end < path.length) {
      end = path.indexOf('/', end + 1);
      if (end < 0) end = path.length;
      type = this.typeOf(path.slice(0, end));
    }
    if (type === undefined) this.types.set(path, null);
    return type !== 'link';
  }

  private followFromRoot(path: string, links = 0): string {
    const root = rootOf(path, this.windows);
    return this.follow(`${root}/`, path.slice(root.length), links);
  }

  private follow(start: string, rest: string, links = 0): string {
    let current = start;
    // How many of the last names do not exist, so that nothing below them need be looked up.
    let missing = 0;
    const mayReachProc = start.length < 2 || start.startsWith('/proc') || rest.includes('..');
    for (let from = 0, end; from < rest.length; from = end + 1) {
      end = rest.indexOf('/', from);
      if (end < 0) end = rest.length;
      const name = rest.slice(from, end);
      if (name === '' || name === '.') continue;
      if (name === '..') {
        current = current.slice(0, Math.max(current.lastIndexOf('/'), rootOf(current, this.windows).length + 1));
        missing = Math.max(0, missing - 1);
        continue;
      }
      const next = childOf(current, name);
      if (mayReachProc && LINK_OF_PROCESS.test(next)) return next;
      const type = missing > 0 ? undefined : this.typeOf(next);
      const target =
        this.assumedLinks?.get(next) ??
        (type === 'link' ? this.context.files.readLink(native(next, this.windows)) : undefined);
      if (target !== undefined && links < MAX_LINKS) {
        return this.followFromRoot((join(current, target, this.windows) ?? target) + rest.slice(end), links + 1);
      }
      if (type === undefined) missing++;
      current = next;
    }
    if (missing > 1) this.types.set(current, null);
    return current;
  }
}

function hasGlobs({ pathDeny, pathAllow, writeScope, alwaysAskPaths, readOnlyPaths, allowedEdits }: Policy): boolean {
  return [pathDeny, pathAllow, writeScope, alwaysAskPaths, readOnlyPaths, allowedEdits].some(
    ({ length }) => length > 0,
  );
}
