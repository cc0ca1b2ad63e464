import type { LogEntry } from './entry';
import { SEGMENT_BYTES, type Segment } from './segments';
import { listSpans, readSpan, type Skipped, type Span } from './spans';

export interface Page<T> extends Skipped {
  readonly segment: Segment;
  readonly value: T;
}

interface Cached<T> {
  readonly segment: Segment;
  readonly page: Promise<Page<T>>;
  /** About how much of the log's text it stands for. */
  bytes: number;
}

const CACHE_BYTES = 32 * 2 ** 20;

/** Reads the log a span at a time, and gives `digest` of each. */
export class LogReader<T> {
  private readonly cache = new Map<string, Cached<T>>();
  private cachedBytes = 0;

  /** `entriesIn` says how many entries a digest holds. With it, the newest digests are cached, up to a fixed size. */
  constructor(
    private readonly folder: string,
    private readonly digest: (entries: LogEntry[]) => T,
    private readonly entriesIn?: (value: T) => number,
  ) {}

  /** Newest first. */
  async spans(): Promise<Span[]> {
    const spans = await listSpans(this.folder);
    const keys = new Set(spans.map(({ key }) => key));
    for (const key of this.cache.keys()) if (!keys.has(key)) this.forget(key);
    return spans;
  }

  /** Newest first. */
  async *pages(): AsyncGenerator<Page<T>> {
    for (const span of await this.spans()) yield await this.page(span);
  }

  /** The digests, newest first. `onPage` can note what was skipped. */
  async *values(onPage?: (page: Omit<Page<T>, 'value'>) => void): AsyncGenerator<T> {
    for await (const { value, ...page } of this.pages()) {
      onPage?.(page);
      yield value;
    }
  }

  page(span: Span): Promise<Page<T>> {
    const known = this.cache.get(span.key);
    if (known) return known.page;
    const { segment, key } = span;
    const page = readSpan(span).then(({ entries, ...skipped }) => {
      const value = this.digest(entries);
      const share = (this.entriesIn?.(value) ?? 0) / Math.max(entries.length, 1);
      this.weigh(key, Math.ceil(share * Math.min(segment.bytes, SEGMENT_BYTES)));
      return { ...skipped, segment, value };
    });
    if (this.entriesIn) this.cache.set(key, { segment, page, bytes: 0 });
    page.catch(() => this.forget(key));
    return page;
  }

  private weigh(key: string, bytes: number): void {
    const cached = this.cache.get(key);
    if (!cached) return;
    this.cachedBytes += bytes - cached.bytes;
    cached.bytes = bytes;
    while (this.cachedBytes > CACHE_BYTES) {
      const [oldest] = [...this.cache].reduce((a, b) => (a[1].segment.changed < b[1].segment.changed ? a : b));
      this.forget(oldest);
    }
  }

  private forget(key: string): void {
    this.cachedBytes -= this.cache.get(key)?.bytes ?? 0;
    this.cache.delete(key);
  }
}
