import { RESULTS } from '../common/results';
import { forEachYielding } from '../common/yielding';
import type { LogEntry } from './entry';
import { describeSkipped, type LogReader, type Skipped } from './reader';
import { isRefusedCorrection, resultOf } from './result';
import { subjectOf, type Kind } from '../policy/action';

/**
 * What the decision filter offers and the chart counts. A card that was denied is both asked and denied. A call that
 * was withdrawn or stopped is neither allowed nor denied.
 */
export const DECISION_FILTERS = {
  allow: (entry: LogEntry): boolean => entry.decision === 'allow',
  ask: (entry: LogEntry): boolean => entry.waitedMs !== undefined && !isRefusedCorrection(entry),
  deny: (entry: LogEntry): boolean => ['denied', 'blocked'].includes(resultOf(entry)),
  automatic: (entry: LogEntry): boolean => ['automatic', 'passed'].includes(resultOf(entry)),
};

export type DecisionFilter = keyof typeof DECISION_FILTERS;

export interface Filter {
  /** Words that must all occur, in any letter case. */
  readonly search?: string;
  /** In any letter case. */
  readonly agent?: string;
  readonly decision?: DecisionFilter;
  readonly kind?: Kind;
}

function searchedText(entry: LogEntry): string {
  const { action, original, agent, session, folder, verdict } = entry;
  const row = [RESULTS[resultOf(entry)].word, action.kind, subjectOf(action), agent];
  const details = [original && subjectOf(original), action.agentName, action.tool, action.cwd, folder, session];
  const reasons = verdict.reasons.map(({ rule, message }) => `${rule} ${message}`);
  if (entry.sandboxed) row.push('confined');
  return [...row, ...details, ...reasons].join(' ').toLowerCase();
}

function matcher(filter: Filter): (entry: LogEntry) => boolean {
  const words = filter.search?.toLowerCase().match(/\S+/g);
  const agent = filter.agent?.toLowerCase();
  return (entry) => {
    if (filter.kind && entry.action.kind !== filter.kind) return false;
    if (filter.decision && !DECISION_FILTERS[filter.decision](entry)) return false;
    if (agent && entry.agent.toLowerCase() !== agent) return false;
    if (!words) return true;
    const text = searchedText(entry);
    return words.every((word) => text.includes(word));
  };
}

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

export interface SearchResult {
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
export async function* search(
  log: LogReader<LogEntry[]>,
  query: Query,
  signal?: AbortSignal,
): AsyncGenerator<SearchResult> {
  const matches = matcher(query);
  const days = (query.days ?? []).map((start) => ({ start, ask: 0, automatic: 0, deny: 0 }));
  const agents = new Set<string>();
  const pages: Skipped[] = [];
  let entries: LogEntry[] = [];
  let matching = 0;
  let total = 0;

  const trim = (): LogEntry[] => (entries = entries.sort((a, b) => b.time - a.time).slice(0, query.limit));
  const found = (complete: boolean): SearchResult => ({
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
    await forEachYielding(page.value, count, signal);
    if (performance.now() > due || (pages.length === 1 && matching >= query.limit)) {
      yield found(false);
      due = performance.now() + NEXT_RESULT_MS;
    }
  }
  yield found(true);
}
