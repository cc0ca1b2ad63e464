// bubblewrap mounts by name. A process that is already running can exchange a folder for a link at that moment, and so
// have a hidden folder mounted in its place. Then the command waits until the window has seen what was mounted.
import { readFileSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { dirname, join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt } from '../../common/errors';
import { selfAndParents } from '../../common/paths';
import { escapeControls } from '../../common/text';
import type { Confinement } from '../confinement';

/** Mounted last. It has this path only once the command's root is in place. */
export const LAST_MOUNT = '/run/countersign';

interface Mount {
  /** Its place in its file system. */
  readonly root: string;
  readonly point: string;
  readonly type: string;
}

/** A command that waits. */
export interface Unchecked {
  /** Has bubblewrap's `report`. Why the command may not start is left there, as `refusal`. */
  readonly scratch: string;
  /** The paths that it binds to themselves. */
  readonly bound: readonly string[];
  readonly confinement: Confinement;
}

const MAX_WAIT_MS = 100;

/** bubblewrap goes on when it reads a byte from the socket, or its end. So the socket is never closed from here. */
export async function checkMounts(
  socket: Socket,
  { scratch, bound, confinement }: Unchecked,
  session: { readonly proc: string; kill(pid: number): void },
): Promise<void> {
  for (let round = 0; ; round++) {
    await sleep(Math.min(1 + (round >> 4), MAX_WAIT_MS));
    if (socket.destroyed) return;
    const report = attempt(() => readFileSync(join(scratch, 'report'), 'utf8'));
    const pid = /"child-pid": *(\d+)\D/.exec(report ?? '')?.[1];
    const inside = pid === undefined ? undefined : mountsOf(join(session.proc, pid));
    if (!inside?.some(({ point }) => point === LAST_MOUNT)) continue;
    const moved = misplaced(bound, confinement, mountsOf('/proc/self') ?? [], inside);
    if (moved === undefined) socket.write('\n');
    else {
      const why = `Countersign: ${escapeControls(moved)} was moved as this started. Nothing ran. Send it again.`;
      attempt(() => writeFileSync(join(scratch, 'refusal'), why));
      session.kill(Number(pid));
    }
    return;
  }
}

/** Undefined once the process has ended. */
export function mountsOf(processFolder: string): Mount[] | undefined {
  const unescape = (path: string): string =>
    path.replace(/\\(\d{3})/g, (_, code: string) => String.fromCharCode(parseInt(code, 8)));
  const table = attempt(() => readFileSync(join(processFolder, 'mountinfo'), 'utf8'));
  return table
    ?.split('\n')
    .slice(0, -1)
    .map((line) => {
      const fields = line.split(' ');
      const [, , , root = '', point = ''] = fields;
      return { root: unescape(root), point: unescape(point), type: fields[fields.indexOf('-') + 1] ?? '' };
    });
}

/** The first of the paths bound to themselves that a process could have moved, and that is not mounted as it should be. */
function misplaced(
  bound: readonly string[],
  { paths }: Confinement,
  outside: readonly Mount[],
  inside: readonly Mount[],
): string | undefined {
  const byPoint = new Map(outside.map((mount) => [mount.point, mount]));
  const made = new Set(inside.map(({ root, point }) => `${root}\0${point}`));
  return bound.find((path) => {
    if (!selfAndParents(dirname(path)).some((folder) => paths.get(folder) === 'writable')) return false;
    const [holder] = selfAndParents(path).flatMap((each) => byPoint.get(each) ?? []);
    // NFS does not tell which of its folders is mounted.
    if (!holder || holder.type.startsWith('nfs')) return !inside.some(({ point }) => point === path);
    return !made.has(`${join(holder.root, relative(holder.point, path))}\0${path}`);
  });
}
