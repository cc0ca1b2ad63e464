// The background runtime inherits the environment of whichever agent called first, and then serves every project.
import { existsSync, statSync } from 'node:fs';
import { delimiter, isAbsolute } from 'node:path';
import { attempt } from '../common/errors';
import { containsPath, realPath } from '../common/paths';

/** The variables that `os.tmpdir` reads. */
const TEMP_VARIABLES = ['TMPDIR', 'TMP', 'TEMP'];

/**
 * Takes a project's folders out of the variables, as direnv and virtual environments put them there. Otherwise its `git`
 * would take other projects' snapshots, and its temp and cache folders would be writable in their sandboxes.
 */
export function dropPathsIn(project: string, env: NodeJS.ProcessEnv): void {
  const isInside = (path: string): boolean =>
    isAbsolute(path) && [path, realPath(path)].some((each) => containsPath(project, each));
  for (const [name, value = ''] of Object.entries(env)) {
    const paths = value.split(delimiter);
    // A file permits nothing, and may be a login that snapshots must leave out.
    const kept = paths.filter((path) => !isInside(path) || attempt(() => statSync(path).isFile()));
    if (kept.length === 0) Reflect.deleteProperty(env, name);
    else if (kept.length < paths.length) env[name] = kept.join(delimiter);
  }
}

/** A shell may have a temp folder of its own, as nix-shell does, and remove it when it ends. */
export function dropMissingTemp(env: NodeJS.ProcessEnv): void {
  for (const name of TEMP_VARIABLES) if (!existsSync(env[name] ?? '')) Reflect.deleteProperty(env, name);
}
