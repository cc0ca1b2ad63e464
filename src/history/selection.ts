// Gives any number of entries in the order of their time. Windows write side by side, and a card is logged when it is
// answered, so that is not the order of the files.
import type { LogEntry } from './entry';
import { matcher, tallyOf, totalsOf, type Filter, type Tally, type Totals } from './search';
import { listSpans, readSpan, type Span } from './spans';

export interface Selection extends Totals {
  /** Oldest first. Each call reads them again. */
  entries(): AsyncGenerator<LogEntry>;
}

type Tallied = Tally & { readonly span: Span; readonly order: number };

/** `order` and `line` settle equal times, by which was written first. */
interface Placed {
  readonly entry: LogEntry;
  readonly order: number;
  readonly line: number;
}

/** How many entries are sorted at a time. */
const BATCH = 10_000;

const compare = (a: Placed, b: Placed): number => a.entry.time - b.entry.time || a.order - b.order || a.line - b.line;

/** The spans that can hold one of the newest `limit` matches. */
function newestOf(tallies: readonly Tallied[], limit: number): Tallied[] {
  const matching = tallies.filter((each) => each.matching > 0).sort((a, b) => b.first - a.first);
  let found = 0;
  const from = matching.find((each) => (found += each.matching) >= limit)?.first ?? 0;
  return matching.filter(({ last }) => last >= from).reverse();
}

/** The oldest matches that come after `cursor`. `spans` is in the order of their first match. */
async function batchAfter(cursor: Placed | undefined, spans: readonly Tallied[], filter: Filter): Promise<Placed[]> {
  const matches = matcher(filter);
  let batch: Placed[] = [];
  let end = Infinity;
  for (const { span, order, first, last } of spans) {
    if (first > end) break;
    if (cursor && last < cursor.entry.time) continue;
    const placed = (await readSpan(span)).entries.reverse().map((entry, line) => ({ entry, order, line }));
    for (const each of placed) if (matches(each.entry) && (!cursor || compare(each, cursor) > 0)) batch.push(each);
    if (batch.length < BATCH) continue;
    batch = batch.sort(compare).slice(0, BATCH);
    end = batch.at(-1)?.entry.time ?? end;
  }
  return batch.sort(compare);
}

/** The newest `limit` entries that match. */
export async function select(folder: string, filter: Filter, limit = Infinity): Promise<Selection> {
  const tallies: Tallied[] = [];
  const matches = matcher(filter);
  for (const [order, span] of (await listSpans(folder)).reverse().entries()) {
    const { entries, ...skipped } = await readSpan(span);
    tallies.push({ ...skipped, ...tallyOf(entries, entries.filter(matches)), span, order });
  }
  const spans = newestOf(tallies, limit);
  async function* entries(): AsyncGenerator<LogEntry> {
    let tooOld = spans.reduce((sum, { matching }) => sum + matching, 0) - limit;
    let batch: Placed[] = [];
    do {
      batch = await batchAfter(batch.at(-1), spans, filter);
      for (const { entry } of batch) if (tooOld-- <= 0) yield entry;
    } while (batch.length === BATCH);
  }
  return { ...totalsOf(tallies), entries };
}
