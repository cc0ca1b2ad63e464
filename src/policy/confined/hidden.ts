import { setOf } from '../../shell/word';
import { denialOf } from '../paths/denied';
import { below } from '../paths/path';
import type { PathForm, PathResolver } from '../paths/resolver';

/**
 * The folders of installed packages, in which the sandbox does not look for denied files. They are known by name
 * alone, since a command could add a marker file to hide a folder from the next search.
 */
export const INSTALLED_FOLDERS = setOf('node_modules .venv venv site-packages __pycache__');

export function isAmongPackages({ path, owner }: PathForm, resolver: PathResolver): boolean {
  const names = (owner && below(owner.root, path, resolver.windows)?.split('/')) ?? [];
  return names.some((name) => INSTALLED_FOLDERS.has(name));
}

/** Whether a real path is a denied file of the workspace that the sandbox takes care of. It lets `.git` be read. */
export function isHiddenInside(real: PathForm | undefined, resolver: PathResolver): boolean {
  return real?.owner !== undefined && !isAmongPackages(real, resolver) && denialOf(real, resolver) !== undefined;
}
