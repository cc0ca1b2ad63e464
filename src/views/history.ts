import * as z from 'zod/mini';
import type { CallResult } from '../common/results';
import type { LogEntry } from '../history/entry';
import type { DecisionFilter, SearchResult } from '../history/search';
import type { Kind } from '../policy/action';
import type { Layer, SettingName } from '../policy/policy';

/** The most rows that the view holds. Older entries are found by searching. */
export type MaxRows = 2000;
const MAX_ROWS: MaxRows = 2000;

const word = <T extends string>(): z.ZodMiniType<T> => z.custom<T>((value) => typeof value === 'string');

const query = z.object({
  search: z.optional(z.string()),
  agent: z.optional(z.string()),
  decision: z.optional(z.enum(['allow', 'ask', 'deny', 'automatic'] satisfies DecisionFilter[])),
  kind: z.optional(word<Kind>()),
  limit: z.int().check(z.gte(1), z.lte(MAX_ROWS)),
  /** The page says when days start, because in a remote window the extension host has another time zone. */
  days: z.array(z.number()),
});

/** The messages that the History view may send. */
export const historyMessage = z.discriminatedUnion('type', [
  z.object({ type: z.literal('query'), query }),
  z.object({ type: z.literal('undo'), id: z.string() }),
  z.object({ type: z.literal('openSetting'), setting: word<SettingName>(), layer: z.optional(word<Layer>()) }),
]);

export type HistoryMessage = z.infer<typeof historyMessage>;

export interface HistoryRow extends LogEntry {
  readonly subject: string;
  readonly result: CallResult;
}

/** The extension host sends the keys that changed. */
export interface HistoryState {
  readonly found?: Omit<SearchResult, 'entries'> & { readonly rows: readonly HistoryRow[] };
  /** The ids of the rows that can be undone. */
  readonly undoable?: readonly string[];
  /** Why the log cannot be read. */
  readonly problem?: string | null;
}
