// A confinement as bubblewrap's mounts. A later mount covers an earlier one.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt } from '../../common/errors';
import { containsPath, realPath, selfAndParents } from '../../common/paths';
import { foldersToPin, permissionAt, type Confinement } from '../confinement';
import { mountsOf } from './mount-check';

const uid = process.getuid?.() ?? 0;
const RUNTIME_FOLDER = `/run/user/${uid}`;
/** /run is replaced, since sockets keep appearing in it. These hold programs and files, and are put back. */
const KEPT_IN_RUN = [
  ...['current-system', 'booted-system', 'wrappers', 'opengl-driver', 'media'].map((name) => `/run/${name}`),
  `${RUNTIME_FOLDER}/fnm_multishells`,
];

const statOf = (path: string): fs.Stats | undefined => attempt(() => fs.lstatSync(path, { throwIfNoEntry: false }));

/** Numbers the masks, since a command's mounts may be listed more than once. */
let masks = 0;

/** `scratch` is for the files that cover what is hidden. */
export function mountArguments(confinement: Confinement, scratch: string): string[] {
  const { paths, privateCopies } = confinement;
  const isListedInRun = (path: string): boolean =>
    [...KEPT_IN_RUN, ...paths.keys()].some((each) => each.startsWith('/run/') && containsPath(each, path));
  const isVisible = (path: string): boolean =>
    permissionAt(paths, path) !== 'hidden' && (!/^\/(?:run|dev)\//.test(path) || isListedInRun(dirname(path)));
  const sockets = socketFiles().filter(isVisible);
  const hide = (path: string): string[] => {
    const stats = statOf(path);
    if (!stats || !canReach(path)) return [];
    // In a writable folder, bubblewrap would make a path that has gone, and leave it there. This makes it fail first.
    const mustExist = permissionAt(paths, dirname(path)) === 'writable' ? ['--ro-bind', path, path] : [];
    return [...mustExist, '--ro-bind', makeMask(join(scratch, `mask-${masks++}`), stats), path];
  };
  const mount = ([path, permission]: [string, string]): string[] => {
    if (permission === 'hidden') return hide(path);
    // Skipping a read-only path that has gone would let the command make it anew, unwatched.
    return canReach(path) ? [permission === 'writable' ? '--bind-try' : '--ro-bind', path, path] : [];
  };
  const pinned = foldersToPin(confinement, sockets).filter(statOf);
  return [
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    // Root needs no privilege to change the kernel's settings, some of which name a program to run.
    ...(uid === 0 ? ['--remount-ro', '/proc'] : []),
    // A mount point cannot be renamed, even once it is covered. Covering these keeps renames across them working.
    ...pinned.flatMap((folder) => mount([folder, 'read-only'])),
    ...['--tmpfs', '/run', '--perms', '0700', '--dir', RUNTIME_FOLDER],
    ...KEPT_IN_RUN.flatMap((folder) => ['--ro-bind-try', folder, folder]),
    ...[...paths].flatMap(mount),
    ...[...privateCopies].flatMap(([folder, copy]) => (isVisible(folder) ? ['--bind', copy, folder] : [])),
    ...sockets.flatMap(hide),
  ];
}

/** The paths that those arguments bind to themselves. */
export function boundIn(mounts: readonly string[]): string[] {
  return mounts.filter((path, at) => /^--(?:ro-)?bind/.test(mounts[at - 1] ?? '') && mounts[at + 1] === path);
}

/** Nothing can open it. It has the size and the time of the real file, so that git sees no change. */
function makeMask(mask: string, real: fs.Stats): string {
  if (real.isDirectory()) {
    fs.mkdirSync(mask, { mode: 0 });
    return mask;
  }
  const descriptor = fs.openSync(mask, 'w', real.isFile() ? real.mode & 0o100 : 0);
  try {
    fs.ftruncateSync(descriptor, real.size);
    fs.futimesSync(descriptor, real.atime, Math.floor(real.mtimeMs / 1000));
  } finally {
    fs.closeSync(descriptor);
  }
  return mask;
}

/** Inside, root cannot enter other users' private folders, and bubblewrap would fail to mount anything there. */
function canReach(path: string): boolean {
  const canEnter = (stats: fs.Stats | undefined): boolean =>
    !stats || stats.uid === 0 || (stats.mode & (stats.gid === 0 ? 0o010 : 0o001)) !== 0;
  return uid !== 0 || selfAndParents(dirname(path)).every((folder) => canEnter(statOf(folder)));
}

/** A read-only mount does not stop a connection. These are the machine's own sockets, and those mounted into it. */
function socketFiles(): string[] {
  const bound = fs.readFileSync('/proc/net/unix', 'utf8').matchAll(/^(?:\S+ +){7}(\/.*)$/gm);
  const mounted = (mountsOf('/proc/self') ?? []).flatMap(({ root, point }) => (root === '/' ? [] : point));
  // ssh binds a shared connection's socket with a random ending, and then takes that off.
  const names = (path: string): string[] => (statOf(path) ? [path] : [path.replace(/\.[^./]+$/, '')]);
  const paths = [...[...new Set([...bound].map(([, path = '']) => path))].flatMap(names), ...mounted];
  return [...new Set([...new Set(paths)].filter((path) => statOf(path)?.isSocket()).map(realPath))];
}
