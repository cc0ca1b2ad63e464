import { analyze } from '../../shell/analyze';
import type { Dialect, MachineView, Part } from '../../shell/part';
import { UNKNOWN } from '../../shell/word';
import { nameMatcher } from '../paths/globs';
import { gitFolderOf, gitText } from '../paths/repository';
import { VARIABLES } from '../paths/variables';
import { childOf, join, tidy } from '../paths/path';
import type { PathResolver } from '../paths/resolver';

/** For all the globs of one command together. */
const MAX_NAMES_SEEN = 20_000;
const MAX_MATCHES = 5000;
/** A longer folder or glob counts as unknown, which keeps a chain of `cd`s cheap. */
const MAX_LENGTH = 1024;
/** Before Bash 5.2, as on macOS, a glob such as `.?` or `.*` also matches `..`. */
const MATCHES_PARENT = /^\.\**(?:[*?.]|\[[^!^\]]*\.[^\]]*\]|\[[!^][^.\]]+\])\**$/;

function resolve(path: string, cwd: string | null, windows: boolean): string | null {
  const joined = join(cwd, path, windows);
  return joined === undefined || joined.length > MAX_LENGTH ? null : tidy(joined, windows);
}

/** A machine with nothing on its disk, for judging text alone. */
export function emptyMachine(home: string, windows: boolean): MachineView {
  return {
    home,
    windows,
    resolve: (path, cwd) => resolve(path, cwd, windows),
    typeOf: () => undefined,
    glob: () => [],
    usualPlace(variable) {
      const row = Object.hasOwn(VARIABLES, variable) ? VARIABLES[variable] : undefined;
      return (typeof row === 'string' ? row : row?.place)?.replace(/^~/, () => home);
    },
    repositoryAt: () => undefined,
    branchAt: () => undefined,
  };
}

/** The parts of a command that is only text, such as an entry of a setting. */
export function partsOfText(text: string, dialect: Dialect, cwd: string | null = '/'): readonly Part[] {
  return analyze(text, dialect, cwd, emptyMachine('/', false)).parts;
}

function repositoryAt(cwd: string | null, resolver: PathResolver): string | undefined {
  for (let folder = cwd, last; folder !== null && folder !== last; folder = resolve('..', folder, resolver.windows)) {
    last = folder;
    if (resolver.typeOf(childOf(folder, '.git')) !== undefined) return folder;
  }
  return undefined;
}

function branchAt(cwd: string | null, resolver: PathResolver): string | undefined {
  if (cwd === null || resolver.typeOf(cwd) === undefined) return UNKNOWN;
  const folder = repositoryAt(cwd, resolver);
  if (folder === undefined) return undefined;
  return /^ref: refs\/heads\/(.+)/.exec(gitText(childOf(gitFolderOf(folder, resolver), 'HEAD'), resolver))?.[1];
}

export function machineViewOf(resolver: PathResolver): MachineView {
  const { home, windows } = resolver;
  const left = { names: MAX_NAMES_SEEN, matches: MAX_MATCHES };
  const typeOf: MachineView['typeOf'] = (path, cwd) => {
    const joined = join(cwd, path, windows);
    const type =
      joined === undefined || joined.length > MAX_LENGTH ? undefined : resolver.typeOf(resolver.real(joined));
    return type === 'link' ? undefined : type;
  };

  const glob: MachineView['glob'] = (pattern, cwd, dot) => {
    if (pattern.length > MAX_LENGTH) return undefined;
    const onDisk = (path: string): string => join(cwd, path || '.', windows) ?? '';
    const inside = (folder: string, name: string): string => (folder === '' ? name : childOf(folder, name));
    const list = (folder: string): readonly string[] => {
      const names = left.names < 0 || onDisk(folder) === '' ? [] : resolver.list(onDisk(folder));
      left.names -= names.length + 1;
      return names;
    };
    /** zsh and PowerShell go down through `**`, and Bash takes it for `*`. This finds what either would. */
    const tree = (top: string): string[] => {
      const folders = [top];
      for (const folder of folders) {
        if (folder !== top && resolver.typeOf(onDisk(folder)) !== 'folder') continue;
        for (const name of list(folder)) if (dot || !name.startsWith('.')) folders.push(inside(folder, name));
      }
      return folders;
    };

    const [root = ''] = /^(?:\/+|[a-z]:\/)/i.exec(pattern) ?? [];
    const steps = pattern.slice(root.length).split('/');
    let paths = [root];
    let listed = false;
    for (const [index, step] of steps.entries()) {
      listed = /(?<!\\)[*?[]/.test(step);
      if (step === '**' && index < steps.length - 1) paths = paths.flatMap(tree);
      else if (!listed) paths = paths.map((path) => inside(path, step.replace(/\\(.)/g, '$1')));
      else {
        const fold = (name: string): string => (windows ? name.toLowerCase() : name);
        const test = nameMatcher(fold(step), { dot, nobrace: true });
        const up = MATCHES_PARENT.test(step) && steps[index + 1] ? ['..'] : [];
        paths = paths.flatMap((path) =>
          [...up, ...list(path).filter((name) => test(fold(name)))].map((name) => inside(path, name)),
        );
      }
      left.names -= listed ? 0 : paths.length;
      if (left.names < 0) return undefined;
    }
    if (!listed) paths = paths.filter((path) => typeOf(path, cwd) !== undefined && resolver.typeOf(onDisk(path)));
    left.matches -= paths.length;
    return left.matches < 0 ? undefined : paths.sort();
  };
  const { resolve, usualPlace } = emptyMachine(home, windows);
  return {
    home,
    windows,
    resolve,
    usualPlace,
    typeOf,
    glob,
    repositoryAt: (cwd) => repositoryAt(cwd, resolver),
    branchAt: (cwd) => branchAt(cwd, resolver),
  };
}
