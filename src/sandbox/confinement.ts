import { selfAndParents } from '../common/paths';

export type Permission = 'writable' | 'read-only' | 'hidden';

/** What a command may do with files. Paths are real and exist. */
export interface Confinement {
  /** The nearest entry at or above a path applies, and read-only where there is none. Nothing is listed below `hidden`. */
  readonly paths: ReadonlyMap<string, Permission>;
  /** Folders that are writable only as a private copy, by where that copy is kept. */
  readonly privateCopies: ReadonlyMap<string, string>;
}

const STRICTNESS: readonly Permission[] = ['writable', 'read-only', 'hidden'];

export function permissionAt(paths: Confinement['paths'], path: string): Permission {
  for (const each of selfAndParents(path)) {
    const permission = paths.get(each);
    if (permission) return permission;
  }
  return 'read-only';
}

/** Lists each path once with its strictest permission, parents first, without the entries that change nothing. */
export function mergePermissions(lists: Readonly<Record<Permission, Iterable<string>>>): Map<string, Permission> {
  const all = new Map(STRICTNESS.flatMap((permission) => [...lists[permission]].map((path) => [path, permission])));
  const merged = new Map<string, Permission>();
  for (const [path, permission] of [...all].sort(([a], [b]) => a.length - b.length)) {
    const inherited = permissionAt(merged, path);
    if (inherited !== 'hidden' && inherited !== permission) merged.set(path, permission);
  }
  return merged;
}

/** The writable folders above the listed paths. Moving one would take a path away from its permission. */
export function foldersToPin({ paths }: Confinement, alsoAbove: readonly string[] = []): string[] {
  const above = new Set([...paths.keys(), ...alsoAbove].flatMap((path) => selfAndParents(path).slice(1)));
  return [...above].filter((folder) => !paths.has(folder) && permissionAt(paths, folder) === 'writable').sort();
}
