import type { LogEntry } from './entry';
import { DECISION_FILTERS, matcher, type Filter } from './filter';
import { paced } from './pace';
import { describeSkipped, type LogReader, type Skipped } from './reader';

export interface Query extends Filter {
  /** How many of the newest matches to keep. */
  readonly limit: number;
  /** The moment at which each day of the chart starts, oldest first. The last day has no end. */
  readonly days?: readonly number[];
}

export interface Day {
  readonly start: number;
  readonly ask: number;
  readonly automatic: number;
  readonly deny: number;
}

export interface Found {
  /** Newest first. */
  readonly entries: readonly LogEntry[];
  readonly matching: number;
  readonly total: number;
  readonly agents: readonly string[];
  readonly days: readonly Day[];
  readonly skipped: string | undefined;
  /** The whole log has been read. */
  readonly complete: boolean;
}

const FIRST_RESULT_MS = 30;
const NEXT_RESULT_MS = 500;

/** Searches from the newest entry back. In a long log it yields what it has so far, and lastly the whole result. */
export async function* search(log: LogReader<LogEntry[]>, query: Query, signal?: AbortSignal): AsyncGenerator<Found> {
  const matches = matcher(query);
  const days = (query.days ?? []).map((start) => ({ start, ask: 0, automatic: 0, deny: 0 }));
  const agents = new Set<string>();
  const pages: Skipped[] = [];
  let entries: LogEntry[] = [];
  let matching = 0;
  let total = 0;

  const trim = (): LogEntry[] => (entries = entries.sort((a, b) => b.time - a.time).slice(0, query.limit));
  const found = (complete: boolean): Found => ({
    entries: [...trim()],
    matching,
    total,
    agents: [...agents].sort(),
    days: days.map((day) => ({ ...day })),
    skipped: describeSkipped(pages),
    complete,
  });
  const count = (entry: LogEntry): void => {
    total++;
    agents.add(entry.agent);
    if (!matches(entry)) return;
    matching++;
    if (entries.push(entry) > query.limit * 4) trim();
    const day = days.findLast(({ start }) => start <= entry.time);
    for (const key of ['ask', 'automatic', 'deny'] as const) if (day && DECISION_FILTERS[key](entry)) day[key]++;
  };

  let due = performance.now() + FIRST_RESULT_MS;
  for await (const page of log.pages()) {
    pages.push(page);
    await paced(page.value, count, signal);
    if (performance.now() > due || (pages.length === 1 && matching >= query.limit)) {
      yield found(false);
      due = performance.now() + NEXT_RESULT_MS;
    }
  }
  yield found(true);
}
