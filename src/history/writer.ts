import { appendFileSync, closeSync, existsSync, mkdirSync, openSync, readSync, truncateSync, writeSync } from 'node:fs';
import { attempt } from '../common/errors';
import type { LogEntry } from './entry';
import { newSegmentPath, SEGMENT_BYTES, utcDay } from './segments';

/** Where an entry was written. */
export interface Place {
  readonly path: string;
  readonly end: number;
}

/** Ends an allowed call's line. All three values take the same room, so that one can be written over another. */
const ending = (succeeded: boolean | null): string => `,"succeeded":${String(succeeded).padEnd(5)}}\n`;

function lineOf({ succeeded, ...entry }: LogEntry): string {
  const json = JSON.stringify(entry);
  return succeeded === undefined ? `${json}\n` : json.slice(0, -1) + ending(succeeded);
}

/** Fills in how a call ended. Does nothing if its entry has been removed. */
export function writeResult({ path, end }: Place, succeeded: boolean): void {
  if (!existsSync(path)) return;
  const file = openSync(path, 'r+');
  try {
    const found = Buffer.alloc(ending(null).length);
    readSync(file, found, 0, found.length, end - found.length);
    if (found.toString() === ending(null)) writeSync(file, ending(succeeded), end - found.length);
  } finally {
    closeSync(file);
  }
}

/** Appends entries to segments of its own. Nothing is buffered, so a crash can lose only the entry being written. */
export class LogWriter {
  private segment: { readonly path: string; readonly day: string; bytes: number } | undefined;

  /** `onNewSegment` is the moment to prune. */
  constructor(
    private readonly folder: string,
    private readonly onNewSegment: () => void,
  ) {}

  /** Throws if the entry could not be written. The next one is tried afresh. */
  append(entry: LogEntry, now = Date.now()): Place {
    const line = Buffer.from(lineOf(entry));
    // Removing the folder is how a person clears the log.
    if (this.segment?.bytes && !existsSync(this.segment.path)) this.abandonSegment();
    if (this.segment?.day !== utcDay(now) || this.segment.bytes + line.length > SEGMENT_BYTES) {
      this.segment = { path: newSegmentPath(this.folder, now), day: utcDay(now), bytes: 0 };
      this.onNewSegment();
    }
    const segment = this.segment;
    if (segment.bytes === 0) mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    try {
      appendFileSync(segment.path, line, { mode: 0o600 });
      return { path: segment.path, end: (segment.bytes += line.length) };
    } catch (error) {
      // A full disk can take half a line, which would spoil the next one too.
      attempt(() => truncateSync(segment.path, segment.bytes), this.abandonSegment);
      throw error;
    }
  }

  private readonly abandonSegment = (): void => (this.segment = undefined);
}
