import { appendFileSync, mkdirSync, truncateSync } from 'node:fs';
import { attempt } from '../common/errors';
import type { LogEntry } from './entry';
import { newSegmentPath, SEGMENT_BYTES, utcDay } from './segments';

/** Appends entries to segments of its own. Nothing is buffered, so a crash can lose only the entry being written. */
export class LogWriter {
  private segment: { readonly path: string; readonly day: string; bytes: number } | undefined;

  /** `onNewSegment` is the moment to prune. */
  constructor(
    private readonly folder: string,
    private readonly onNewSegment: () => void,
  ) {}

  /** Throws if the entry could not be written. The next one is tried afresh. */
  append(entry: LogEntry, now = Date.now()): void {
    const line = Buffer.from(`${JSON.stringify(entry)}\n`);
    if (this.segment?.day !== utcDay(now) || this.segment.bytes + line.length > SEGMENT_BYTES) {
      this.segment = { path: newSegmentPath(this.folder, now), day: utcDay(now), bytes: 0 };
      this.onNewSegment();
    }
    const segment = this.segment;
    // Each time, because removing the folder is how a person clears the log.
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    try {
      appendFileSync(segment.path, line, { mode: 0o600 });
      segment.bytes += line.length;
    } catch (error) {
      // A full disk can take half a line, which would spoil the next one too.
      attempt(() => truncateSync(segment.path, segment.bytes), this.abandonSegment);
      throw error;
    }
  }

  private readonly abandonSegment = (): void => (this.segment = undefined);
}
