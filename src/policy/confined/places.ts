// Where a confined command can write. This follows the mounts, but leaves out the caches, which commands seldom name.
import type { FileUse, Part } from '../../shell/part';
import { isExact, knownStart, setOf, UNKNOWN } from '../../shell/word';
import { formsOf } from '../commands/paths';
import { denialOf } from '../paths/denied';
import { childOf } from '../paths/path';
import type { PathForm, PathResolver } from '../paths/resolver';
import { isOfMachine } from '../policy';
import { isAmongPackages } from './hidden';

const TEMP_FOLDERS = ['/tmp', '/var/tmp'];

/** The real path that a use changes, or the folder that it is known to be in. Undefined if nothing of it is known. */
export function targetOf(file: FileUse, resolver: PathResolver): PathForm | undefined {
  if (file.path.startsWith(UNKNOWN)) return undefined;
  const isKnown = isExact(file.path);
  const forms = formsOf(isKnown ? file : { ...file, path: `${knownStart(file.path)}/…` }, resolver);
  const [, folder, name] = /^(.*\/|)(?!\.\.?$)([^/]+)$/s.exec(file.path) ?? [];
  if (!isKnown || name === undefined || (file.how !== 'remove' && file.linkTo === undefined)) return forms.at(-1);
  // Removing or making a link leaves what it leads to.
  const parent = resolver.writtenAndReal(`${folder ?? ''}.`, file.cwd).at(-1);
  const path = parent && childOf(parent.path, name);
  return path === undefined ? undefined : { path, owner: resolver.ownerOf(path) };
}

/** The workspace and the home folder are not part of a temp folder that they lie in. */
export function isTemporary({ path, owner }: PathForm, resolver: PathResolver): boolean {
  if (owner) return false;
  const { home, context } = resolver;
  const isHome = (folder: string): boolean => resolver.isIn(home, path) && resolver.isIn(folder, resolver.real(home));
  return [...TEMP_FOLDERS, context.tempFolder ?? []]
    .flat()
    .some((folder) => resolver.isIn(folder, path) && !isHome(folder));
}

/** In a temp folder, and neither that folder itself nor one that holds the workspace or the home folder. */
export function isScratch(form: PathForm, resolver: PathResolver): boolean {
  if (!isTemporary(form, resolver)) return false;
  const { policy, context, home } = resolver;
  const open = [policy, ...(context.policies ?? [])].flatMap(({ folder }) => folder ?? []);
  const kept = [
    ...TEMP_FOLDERS,
    context.tempFolder ?? [],
    home,
    open,
    open.flatMap((each) => context.files.worktrees(each)),
  ];
  return !kept.flat().some((folder) => resolver.isIn(form.path, resolver.real(folder)));
}

export function isWritable(form: PathForm, resolver: PathResolver): boolean {
  if (form.owner !== undefined || isTemporary(form, resolver)) return true;
  return resolver.policy.sandboxWritable.some(
    ({ value, layer }) =>
      isOfMachine(layer) && value.some((folder) => resolver.isIn(resolver.expandHome(folder), form.path)),
  );
}

/** The real path of a folder that a part works in. Undefined if it is not known. */
export function realFolder(folder: string | null, resolver: PathResolver): PathForm | undefined {
  return folder === null ? undefined : resolver.writtenAndReal(folder, null).at(-1);
}

/** The workspace's folders that are often on an agent's PATH. */
const PROGRAM_FOLDERS = ['node_modules/.bin', '.venv/bin', 'venv/bin'];

/**
 * Whether a part could run what a confined command has left: a program of the same name, or git's settings in a
 * folder where those are not watched.
 */
export function mayRunLeftovers({ needsNoPattern, cwd, folders, invocations }: Part, resolver: PathResolver): boolean {
  const isUnwatched = (folder: string | null): boolean => {
    const real = realFolder(folder, resolver);
    if (!real || isTemporary(real, resolver)) return true;
    // The search goes into no denied folder, and none whose name is not UTF-8.
    const isSkipped = real.path.includes('\uFFFD') || denialOf({ ...real, path: childOf(real.path, '…') }, resolver);
    return real.owner !== undefined && (isAmongPackages(real, resolver) || Boolean(isSkipped));
  };
  const isInstalledHere = (name: string): boolean =>
    PROGRAM_FOLDERS.some((folder) => resolver.typeOf(`${resolver.folder ?? ''}/${folder}/${name}`) !== undefined);
  // Many programs run git.
  const names = ['git', ...invocations.map(({ name }) => name)];
  return !needsNoPattern && ([cwd, ...folders].some(isUnwatched) || names.some(isInstalledHere));
}

/** A file of the project's, such as `rust-toolchain.toml` or `.yarnrc.yml`, can name the program that these start. */
const STEERED_BY_PROJECT = setOf(`cargo rustc rustdoc rustfmt rustup go npm npx yarn pnpm corepack bun deno mvn gradle
  sbt bazel dotnet bundle composer poetry pipenv uv mix swift`);

/** Whether a part that only reads, even one that prints a version, could run a program of the workspace's. */
export function isSteeredByProject({ invocations }: Part): boolean {
  return invocations.some(({ name }) => STEERED_BY_PROJECT.has(name));
}
