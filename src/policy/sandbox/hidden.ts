import { setOf } from '../../shell/word';
import { denialOf } from '../paths/denied';
import { below } from '../paths/path';
import type { PathForm, PathResolver } from '../paths/resolver';

/**
 * The folders of installed packages, in which the sandbox does not look for denied files. They are known by name
 * alone, since a command could add a marker file to hide a folder from the next search.
 */
export const INSTALLED_FOLDERS = setOf('node_modules .venv venv site-packages __pycache__');

/** Whether a real path is a denied file of the workspace that the sandbox takes care of. It lets `.git` be read. */
export function isHiddenInside(real: PathForm | undefined, resolver: PathResolver): boolean {
  const names = real?.owner && below(real.owner.root, real.path, resolver.windows)?.split('/');
  return !!names && !names.some((name) => INSTALLED_FOLDERS.has(name)) && denialOf(real, resolver) !== undefined;
}
