import { randomBytes } from 'node:crypto';
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { FileError, plainCause } from '../common/writing';

/** One file of the log. Only the process that made it writes to it, and only on that day, so nothing needs a lock. */
export interface Segment {
  readonly path: string;
  readonly bytes: number;
  readonly changed: number;
  /** The start of its day, in UTC. */
  readonly day: number;
}

export interface LogLimits {
  readonly days: number;
  readonly megabytes: number;
}

/** Small enough to be parsed without holding up a card. */
export const SEGMENT_BYTES = 256 * 1024;
const DAY_MS = 86_400_000;
const NAME = /^(\d{4}-\d\d-\d\d)-[0-9a-f]+\.jsonl$/;

export function logFolder(stateFolder: string): string {
  return join(stateFolder, 'log');
}

export function utcDay(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

export function newSegmentPath(folder: string, time: number): string {
  return join(folder, `${utcDay(time)}-${randomBytes(6).toString('hex')}.jsonl`);
}

/** For `catch`: the log may not exist yet, and another window may prune a segment at any moment. */
export function unlessMissing(error: unknown): undefined {
  const { code, path = 'The decision log' } = error as NodeJS.ErrnoException;
  if (code !== 'ENOENT') throw new FileError(`${path} cannot be read: ${plainCause(error)}.`, { cause: error });
}

/** Newest first. */
export async function listSegments(folder: string): Promise<Segment[]> {
  const names = (await readdir(folder).catch(unlessMissing)) ?? [];
  const segments = await Promise.all(
    names.map(async (name) => {
      const path = join(folder, name);
      const day = Date.parse(NAME.exec(name)?.[1] ?? '');
      const stats = Number.isNaN(day) ? undefined : await stat(path).catch(unlessMissing);
      return stats?.isFile() ? [{ path, day, bytes: stats.size, changed: stats.mtimeMs }] : [];
    }),
  );
  return segments.flat().sort((a, b) => b.day - a.day || b.changed - a.changed);
}

/** Removes what is too old, and the oldest of the rest until there is room for a new segment. */
export async function prune(folder: string, limits: LogLimits, now = Date.now()): Promise<void> {
  let room = limits.megabytes * 1024 * 1024 - SEGMENT_BYTES;
  for (const segment of await listSegments(folder)) {
    room -= segment.bytes;
    if (room < 0 || segment.day + DAY_MS <= now - limits.days * DAY_MS) await rm(segment.path, { force: true });
  }
}
