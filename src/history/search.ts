import { setImmediate } from 'node:timers/promises';
import { RESULTS } from '../common/results';
import type { LogEntry } from './entry';
import type { LogReader } from './reader';
import { isRefusedCorrection, resultOf } from './result';
import { describeSkipped, type Skipped } from './spans';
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
  readonly session?: string;
  /** In milliseconds since 1970. `before` is the first that is left out. */
  readonly since?: number;
  readonly before?: number;
}

function searchedText(entry: LogEntry): string {
  const { action, original, agent, session, folder, verdict } = entry;
  const row = [RESULTS[resultOf(entry)].word, action.kind, subjectOf(action), agent];
  const details = [original && subjectOf(original), action.agentName, action.tool, action.cwd, folder, session];
  const reasons = verdict.reasons.map(({ rule, message }) => `${rule} ${message}`);
  if (entry.sandboxed) row.push('confined');
  if (entry.succeeded === false) row.push('failed');
  return [...row, ...details, entry.branch, ...reasons].join(' ').toLowerCase();
}

export function matcher(filter: Filter): (entry: LogEntry) => boolean {
  const words = filter.search?.toLowerCase().match(/\S+/g);
  const agent = filter.agent?.toLowerCase();
  return (entry) => {
    if (entry.time < (filter.since ?? 0) || entry.time >= (filter.before ?? Infinity)) return false;
    if (filter.session !== undefined && entry.session !== filter.session) return false;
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

/** What one span holds. */
export interface Tally extends Skipped {
  readonly total: number;
  readonly matching: number;
  readonly agents: readonly string[];
  /** The times of the oldest and the newest match. */
  readonly first: number;
  readonly last: number;
}

export function tallyOf(entries: readonly LogEntry[], matches: readonly LogEntry[]): Omit<Tally, keyof Skipped> {
  const times = matches.map(({ time }) => time);
  const agents = [...new Set(entries.map(({ agent }) => agent))];
  return {
    total: entries.length,
    matching: matches.length,
    agents,
    first: Math.min(...times),
    last: Math.max(...times),
  };
}

export interface Totals {
  readonly matching: number;
  readonly total: number;
  readonly agents: readonly string[];
  readonly skipped: string | undefined;
}

export function totalsOf(tallies: readonly Tally[]): Totals {
  return {
    matching: tallies.reduce((sum, { matching }) => sum + matching, 0),
    total: tallies.reduce((sum, { total }) => sum + total, 0),
    agents: [...new Set(tallies.flatMap(({ agents }) => agents))].sort(),
    skipped: describeSkipped(tallies),
  };
}

export interface SearchResult extends Totals {
  /** Newest first. */
  readonly entries: readonly LogEntry[];
  readonly days: readonly Day[];
  /** The whole log has been read. */
  readonly complete: boolean;
}

type ChartedTally = Tally & { readonly days: readonly Day[] };

/** Each span's tally for one query, by the span's key. */
export type Tallies = Map<string, ChartedTally>;

const CHARTED = ['ask', 'automatic', 'deny'] as const;
const FIRST_RESULT_MS = 30;
const NEXT_RESULT_MS = 500;

function chartOf(matches: readonly LogEntry[], starts: readonly number[] = []): Day[] {
  const days = starts.map((start) => ({ start, ask: 0, automatic: 0, deny: 0 }));
  for (const entry of matches) {
    const day = days.findLast(({ start }) => start <= entry.time);
    for (const key of CHARTED) if (day && DECISION_FILTERS[key](entry)) day[key]++;
  }
  return days;
}

/**
 * Searches from the newest entry back. In a long log it yields what it has so far, and lastly the whole result.
 * Given the `known` tallies of an earlier search for the same query, it reads only what has changed or is shown.
 */
export async function* search(
  log: LogReader<LogEntry[]>,
  query: Query,
  signal?: AbortSignal,
  known: Tallies = new Map(),
): AsyncGenerator<SearchResult> {
  const matches = matcher(query);
  const tallies: ChartedTally[] = [];
  let entries: LogEntry[] = [];
  const found = (complete: boolean): SearchResult => {
    const days = (query.days ?? []).map((start, at) => {
      const sum = (key: keyof Day): number => tallies.reduce((total, each) => total + (each.days[at]?.[key] ?? 0), 0);
      return { start, ask: sum('ask'), automatic: sum('automatic'), deny: sum('deny') };
    });
    return { ...totalsOf(tallies), entries, days, complete };
  };

  const spans = await log.spans();
  const keys = new Set(spans.map(({ key }) => key));
  for (const key of known.keys()) if (!keys.has(key)) known.delete(key);
  let due = performance.now() + FIRST_RESULT_MS;
  for (const span of spans) {
    const isShown = ({ last }: Tally): boolean => last > (entries[query.limit - 1]?.time ?? -1);
    let tally = known.get(span.key);
    if (!tally || isShown(tally)) {
      const { value, damaged, newer } = await log.page(span);
      // A cached page comes at once, so without this a search would hold up cards.
      await setImmediate();
      signal?.throwIfAborted();
      const own = value.filter(matches);
      known.set(span.key, (tally = { ...tallyOf(value, own), damaged, newer, days: chartOf(own, query.days) }));
      if (isShown(tally)) entries = [...entries, ...own].sort((a, b) => b.time - a.time).slice(0, query.limit);
    }
    tallies.push(tally);
    if (performance.now() > due || (tallies.length === 1 && tally.matching >= query.limit)) {
      yield found(false);
      due = performance.now() + NEXT_RESULT_MS;
    }
  }
  yield found(true);
}
