// Turns a policy and what is on the disk into one command's confinement.
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { getOrSet } from '../../common/collections';
import { realPath, selfAndParents } from '../../common/paths';
import { stateFolder } from '../../common/state';
import { makeFolder } from '../../common/writing';
import { credentialPathsIn } from '../../policy/paths/credential-paths';
import { writeDenialOf } from '../../policy/paths/denied';
import { baseOf, globList } from '../../policy/paths/globs';
import { below } from '../../policy/paths/path';
import { restrictedPathsIn } from '../../policy/paths/protected';
import type { PathForm, PathResolver } from '../../policy/paths/resolver';
import { isOfMachine, type Policy } from '../../policy/policy';
import { mergePermissions, permissionAt, type Confinement } from '../confinement';
import type { CacheFolders } from './caches';
import type { FolderIndex } from './folder-index';
import { linksOnWayTo } from './links';
import type { WorkspaceContents } from './workspace';

export interface PlanOptions {
  /** The policy that allowed the command. */
  readonly policy: Policy;
  readonly writesGit: boolean;
  readonly caches: CacheFolders;
  /** Countersign's own files outside its state folder. */
  readonly ownFiles: readonly string[];
}

/** How many of the folders beside a workspace folder are looked into for denied files. */
const MAX_NEIGHBOURS = 200;

/** The folders that hold the listed logins. They are the same for as long as an index is. */
const credentialFolders = new WeakMap<FolderIndex, readonly string[]>();

/** For paths that are already resolved, which makes it much quicker than `containsPath`. */
const holds = (folder: string, path: string): boolean => below(folder, path, false) !== undefined;
const existing = (paths: readonly string[]): string[] => paths.filter((path) => existsSync(path)).map(realPath);

export async function planConfinement(
  index: FolderIndex,
  { roots, found, repositories, ownRepositories, protected: guarded, onTheWay }: WorkspaceContents,
  { policy, writesGit, caches, ownFiles }: PlanOptions,
): Promise<Confinement> {
  const resolver = index.resolver();
  const home = realPath(resolver.home);
  const state = stateFolder(home);
  const holdsRoot = (path: string): boolean => roots.some((root) => holds(path, root));

  const named = ['/tmp', '/var/tmp', tmpdir(), ...namedWritable(policy, roots, resolver)];
  const open = mergePermissions({
    writable: [...roots, ...existing([...named, ...caches.shared])],
    'read-only': [home],
    hidden: [],
  });
  // A command could have made such a link, to widen the next one's sandbox.
  const isGenuine = (path: string): boolean =>
    !linksOnWayTo(path).some((link) => permissionAt(open, link) === 'writable');
  const further = existing(named.filter(isGenuine));
  const protectedInFurther = [...new Set(further)]
    .filter((folder) => !roots.some((root) => holds(root, folder)))
    .flatMap((path) => restrictedPathsIn({ path, owner: undefined }, resolver))
    .filter((path) => !holdsRoot(path) && !resolver.ownerOf(path));
  const gitFolders = (of: typeof repositories): string[] => of.flatMap((each) => [each.gitFolder, each.commonFolder]);

  const elsewhere = await index.search(...placesOfSecrets(index, roots, resolver));
  const denied = [...found.denied, ...elsewhere.denied];
  const isDenied = index.isDenied();
  const hidden = existing(denied.filter((path) => isDenied(path) || isDenied(join(path, '…'))));

  const paths = mergePermissions({
    writable: [
      ...roots,
      ...further,
      ...existing([...caches.shared.filter(isGenuine), ...(writesGit ? gitFolders(ownRepositories) : [])]),
    ],
    'read-only': existing([
      home,
      ...ownFiles.filter((path) => !holdsRoot(path)),
      ...protectedInFurther,
      ...readOnlyPlaces([...roots, ...further], resolver),
      ...found.settingsFolders,
      ...[...guarded.keys()].filter((path) => !onTheWay.has(path)),
      ...(writesGit ? [] : gitFolders(repositories)),
    ]),
    hidden: [realPath(state), ...hidden.filter((path) => !holdsRoot(path)), ...found.unreadable],
  });
  const copyOf = (folder: string): [string, string] => {
    const copy = join(state, 'caches', basename(folder));
    makeFolder(copy, 0o700);
    return [folder, copy];
  };
  return { paths, privateCopies: new Map(existing(caches.private).map(copyOf)) };
}

/** The read-only paths that a search of the workspace misses: whole writable folders, and those in `node_modules`. */
function readOnlyPlaces(writable: readonly string[], resolver: PathResolver): string[] {
  const policies = resolver.context.policies ?? [resolver.policy];
  if (policies.every(({ readOnlyPaths }) => readOnlyPaths.length === 0)) return [];
  const formOf = (path: string): PathForm => ({ path, owner: resolver.ownerOf(path) });
  return writable
    .flatMap((path) => [path, ...restrictedPathsIn(formOf(path), resolver)])
    .filter((path) => writeDenialOf(formOf(path), resolver));
}

/** Only the user or the organisation can name a folder outside the workspace, whatever links lie on the way. */
function namedWritable({ sandboxWritable }: Policy, roots: readonly string[], resolver: PathResolver): string[] {
  return sandboxWritable.flatMap(({ layer, value }) =>
    value.flatMap((text) => {
      const written = resolver.resolve(resolver.expandHome(text.trim()), resolver.folder);
      if (written === undefined || !isOfMachine(layer)) return [];
      return roots.some((root) => holds(root, written)) || resolver.ownerOf(written) ? [] : written;
    }),
  );
}

/** Outside the workspace: the trees that `pathDeny` names, and the folders whose own entries are likely to be denied. */
function placesOfSecrets(
  index: FolderIndex,
  roots: readonly string[],
  resolver: PathResolver,
): [trees: string[], folders: string[]] {
  const policies = resolver.context.policies ?? [resolver.policy];
  const bases = policies
    .flatMap(({ pathDeny, folder = null }) =>
      pathDeny.flatMap(({ value }) => globList(value).globs.flatMap((glob) => baseOf(glob, folder, resolver) ?? [])),
    )
    .filter((base) => !resolver.ownerOf(base));
  const neighbours = roots.flatMap((root) =>
    resolver
      .list(dirname(root))
      .slice(0, MAX_NEIGHBOURS)
      .map((name) => join(dirname(root), name)),
  );
  const credentials = getOrSet(credentialFolders, index, () => [
    ...new Set(credentialPathsIn({ path: '/', owner: undefined }, resolver).map((path) => dirname(path))),
  ]);
  const folders = [
    resolver.home,
    ...credentials,
    ...bases.map((path) => dirname(path)),
    ...roots.flatMap((root) => selfAndParents(dirname(root))),
    ...neighbours,
  ];
  // All of the home folder would take too long.
  const isHuge = (base: string): boolean => holds(base, resolver.home);
  const trees = bases.filter((base) => !isHuge(base));
  return [trees, [...new Set([...folders, ...bases.filter(isHuge)])]];
}
