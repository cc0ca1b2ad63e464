import { readFile } from 'node:fs/promises';
import { count } from '../common/text';
import { parseEntry, type LogEntry } from './entry';
import { listSegments, unlessMissing, type Segment } from './segments';

/** Counts of the lines that could not be read. */
export interface Skipped {
  readonly damaged: number;
  /** Written by a later version of Countersign. */
  readonly newer: number;
}

export interface Page<T> extends Skipped {
  readonly segment: Segment;
  readonly value: T;
}

/** Reads the log a segment at a time. It caches `digest` of each, so only changed segments are read again. */
export class LogReader<T> {
  private readonly cache = new Map<string, { readonly segment: Segment; readonly page: Promise<Page<T>> }>();

  constructor(
    private readonly folder: string,
    private readonly digest: (entries: LogEntry[]) => T,
  ) {}

  /** Newest first. */
  async *pages(): AsyncGenerator<Page<T>> {
    const segments = await listSegments(this.folder);
    const paths = new Set(segments.map(({ path }) => path));
    for (const path of this.cache.keys()) if (!paths.has(path)) this.cache.delete(path);
    for (const segment of segments) {
      let cached = this.cache.get(segment.path);
      if (cached?.segment.bytes !== segment.bytes || cached.segment.changed !== segment.changed) {
        cached = { segment, page: this.load(segment) };
        this.cache.set(segment.path, cached);
        cached.page.catch(() => this.cache.delete(segment.path));
      }
      yield await cached.page;
    }
  }

  async all(): Promise<Page<T>[]> {
    const pages: Page<T>[] = [];
    for await (const page of this.pages()) pages.push(page);
    return pages;
  }

  private async load(segment: Segment): Promise<Page<T>> {
    const text = (await readFile(segment.path, 'utf8').catch(unlessMissing)) ?? '';
    const entries: LogEntry[] = [];
    const skipped = { damaged: 0, newer: 0 };
    for (const line of text.split('\n').filter(Boolean)) {
      const entry = parseEntry(line);
      if (typeof entry === 'string') skipped[entry]++;
      else entries.push(entry);
    }
    return { ...skipped, segment, value: this.digest(entries.reverse()) };
  }
}

/** A sentence on the lines that were skipped, if any were. */
export function describeSkipped(pages: readonly Skipped[]): string | undefined {
  const describe = (key: keyof Skipped, kind: string): string[] => {
    const lines = pages.reduce((sum, page) => sum + page[key], 0);
    return lines === 0 ? [] : [`${count(lines, 'line')} ${kind}`];
  };
  const kinds = [...describe('damaged', 'with damage'), ...describe('newer', 'from a newer Countersign')];
  return kinds.length === 0 ? undefined : `Skipped in the decision log: ${kinds.join(' and ')}.`;
}
