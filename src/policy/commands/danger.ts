import { traitsOf } from '../../shell/programs';
import { has } from '../../shell/table/flags';
import { meets } from '../../shell/table/program';
import { type Invocation, changesNothing, type FileUse, asksForHelp, isWrite, type Part } from '../../shell/part';
import { isComputed } from '../../shell/word';
import { below, tidy } from '../paths/path';
import type { DangerousCategory } from '../rules';

/** The root, the folders of the system and the big ones in them, and anybody's home folder. */
const SYSTEM = [
  /^\/(?:bin|boot|dev|etc|home|lib\w*|media|mnt|opt|proc|root|run|sbin|snap|srv|sys|usr|var)?$/,
  /^\/(?:applications|library|private|system|users|volumes)$/i,
  /^\/(?:bin|boot|etc|home|lib\w*|sbin|usr|system|users)\/[^/]+$/i,
  /^(?:\/private)?\/(?:etc|var|var\/(?:db|lib|log|spool))$/,
  /^\/?[a-z]:(?:\/(?:windows(?:\/(?:system32|syswow64))?|program files(?: \(x86\))?|programdata|users(?:\/[^/]+)?)?)?$/i,
  /^\/mnt\/[a-z](?:\/(?:windows|users(?:\/[^/]+)?))?$/i,
];
const DISK = /^\/dev\/(?:[shv]d[a-z]|xvd[a-z]|nvme\d|mmcblk\d|r?disk|md\/?\d|dm-\d|mapper\/|loop\d|root$|k?mem$)/;
/** For the word as written, since `\\.\C:` cannot be resolved like a path. */
const WINDOWS_DISK = /^[\\/]{2}\.[\\/](?:physicaldrive\d+|[a-z]:)$/i;

/** The root, a system folder, or a home folder. */
export function isSystemOrHome(path: string, home: string): boolean {
  return below(path, home, true) !== undefined || SYSTEM.some((pattern) => pattern.test(path));
}

/** What the categories that depend on a path need to know of the machine. */
export interface PathChecks {
  /** The absolute paths that a use reaches. */
  pathsOf(file: FileUse): readonly string[];
  isSystemOrHome(path: string): boolean;
  isFolder(path: string): boolean;
}

export function dangersOf(part: Part, checks: PathChecks): DangerousCategory[] {
  if (changesNothing(part)) return [];
  const found: DangerousCategory[] = part.forkBomb ? ['fork-bomb'] : [];
  for (const file of part.files) {
    const category = isWrite(file) && !isComputed(file.path) ? fileDanger(file, part, checks) : undefined;
    if (category) found.push(category);
  }
  if (part.globs.length > 0) found.push(...contentsDangers(part, checks));
  for (const call of part.invocations) found.push(...callDangers(call));
  return found.length > 1 ? [...new Set(found)] : found;
}

/** The categories that the program's row gives it. `mkfs.ext4` counts as `mkfs`. */
function callDangers(call: Invocation): DangerousCategory[] {
  const { dangers } = traitsOf(/^(?:mkfs\.|newfs_)/.test(call.name) ? 'mkfs' : call.name);
  if (!dangers || asksForHelp(call)) return [];
  return (Object.keys(dangers) as (keyof typeof dangers)[]).filter((category) => {
    const when = dangers[category];
    return typeof when === 'function' ? when(call) : meets(when, call.words.slice(1));
  });
}

/** The category that a use is in when its path is a system or home folder. */
function systemFolderDanger({ how, moved, redirect }: FileUse, { invocations }: Part): DangerousCategory | undefined {
  if (how === 'remove' && !moved) return 'rm-root';
  return !redirect && invocations.some(({ name }) => /^ch(?:mod|own|grp)$/.test(name)) ? 'chmod-root' : undefined;
}

/** On Windows `/dev/sda` resolves to a folder on the current drive, but Git Bash takes it for the disk. */
function pathsWithGitBash(file: FileUse, checks: PathChecks): readonly string[] {
  const paths = checks.pathsOf(file);
  return file.path.startsWith('/') ? [...paths, tidy(file.path, false)] : paths;
}

function fileDanger(file: FileUse, part: Part, checks: PathChecks): DangerousCategory | undefined {
  const paths = pathsWithGitBash(file, checks);
  const category = systemFolderDanger(file, part);
  const isRecursive = file.recursive === true || part.invocations.some((call) => has(call, '-R'));
  // Without recursion `rm` cannot remove a folder, so one that is given a folder has it from `find`.
  const isTop = (path: string): boolean =>
    path.lastIndexOf('/') === 0 || (category === 'rm-root' && checks.isFolder(path));
  if (category && paths.some((path) => checks.isSystemOrHome(path) && (isRecursive || isTop(path)))) return category;
  if (paths.some((path) => path === '/etc/passwd' || path === '/etc/shadow')) return 'passwd';
  const isDisk = WINDOWS_DISK.test(file.path) || paths.some((path) => DISK.test(path));
  if (isDisk && category !== 'chmod-root') return 'disk-overwrite';
  if (file.how === 'change') return undefined;
  if (paths.some((path) => /\/(?:\.(?:bash|zsh)_history|ConsoleHost_history\.txt)$/.test(path))) return 'history-clear';
  return undefined;
}

/** `/*` is as bad as `/`, whatever it matches now. */
function contentsDangers(part: Part, checks: PathChecks): DangerousCategory[] {
  return [...new Set(part.globs)].slice(0, 64).flatMap((glob) => {
    const folder = /^(.*\/|)(?:\.?\*{1,2}|\*\.\*)\/?$/.exec(glob)?.[1];
    if (folder === undefined) return [];
    const file = part.files.find(
      (each) => each.path.replaceAll('\\', '/').startsWith(folder) && systemFolderDanger(each, part),
    );
    const category = file && systemFolderDanger(file, part);
    return category &&
      pathsWithGitBash({ ...file, path: `${folder}./` }, checks).some((path) => checks.isSystemOrHome(path))
      ? [category]
      : [];
  });
}
