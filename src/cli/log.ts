import { stateFolder } from '../common/state';
import type { LogEntry } from '../history/entry';
import { DECISION_FILTERS, type DecisionFilter, search, type SearchResult } from '../history/search';
import { LogReader } from '../history/reader';
import { resultOf } from '../history/result';
import { logFolder } from '../history/segments';
import { KINDS, subjectOf } from '../policy/action';
import { parseOptions } from './options';
import { escapedJson, localTime, print, table, warn } from './output';

const TABLE_ROWS = 50;
const DECISIONS = Object.keys(DECISION_FILTERS) as DecisionFilter[];

export const usage = `countersign log [--search WORDS] [--agent NAME] [--decision D] [--kind KIND] [--limit N] [--json]

Prints the decision log, the newest entry last. "confined" marks a command that was allowed and ran in the sandbox.

  --search WORDS  entries that hold all these words
  --agent NAME    one agent, such as "Claude Code"
  --decision D    allow or deny; ask for those that had a card; automatic for those that the policy allowed
  --kind KIND     ${KINDS.join(', ')}
  --limit N       only the latest N (default: ${TABLE_ROWS} in a table, all with --json)
  --json          print JSON Lines`;

const text = { type: 'string' } as const;
const OPTIONS = {
  search: { ...text, multiple: true },
  agent: text,
  decision: text,
  kind: text,
  limit: text,
  json: { type: 'boolean' },
} as const;

function oneOf<T extends string>(option: string, value: string | undefined, allowed: readonly T[]): T | undefined {
  const found = allowed.find((each) => each === value?.toLowerCase());
  if (value !== undefined && !found)
    throw new Error(`--${option} is "${value}". Expected one of ${allowed.join(', ')}.`);
  return found;
}

function limitOf(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new Error(`--limit is "${value}". Expected a whole number from 1.`);
  return Number(value);
}

/** A call that was withdrawn or stopped is stored as denied, though nobody judged it so. */
function decisionAndBy(entry: LogEntry): [string, string] {
  const result = resultOf(entry);
  if (result === 'stopped') return [result, 'person'];
  if (result === 'left') return [result, 'agent'];
  if (entry.sandboxed) return ['confined', entry.by];
  return [result === 'withdrawn' ? result : entry.decision, entry.by];
}

function rowOf(entry: LogEntry): string[] {
  const { time, agent, verdict, action } = entry;
  const reason = verdict.reasons.find(({ limit }) => limit) ?? verdict.reasons[0];
  return [localTime(time), agent, ...decisionAndBy(entry), reason?.rule ?? '', action.kind, subjectOf(action)];
}

function summaryOf({ entries, matching, total, agents }: SearchResult, agent: string | undefined): string | undefined {
  if (total === 0) return 'The decision log is empty.';
  if (matching === 0) return `No entry matches.${agent ? ` The agents in the log are ${agents.join(', ')}.` : ''}`;
  return matching > entries.length ? `The latest ${entries.length} of ${matching}; --limit shows more.` : undefined;
}

export async function run(args: string[]): Promise<number> {
  const { values } = parseOptions({ args, options: OPTIONS });
  const query = {
    search: values.search?.join(' '),
    agent: values.agent,
    decision: oneOf('decision', values.decision, DECISIONS),
    kind: oneOf('kind', values.kind, KINDS),
    limit: values.limit === undefined ? (values.json ? Infinity : TABLE_ROWS) : limitOf(values.limit),
  };
  for await (const found of search(new LogReader(logFolder(stateFolder()), (entries) => entries), query)) {
    if (!found.complete) continue;
    const entries = found.entries.toReversed();
    const heading = ['TIME', 'AGENT', 'DECISION', 'BY', 'RULE', 'KIND', 'ACTION'];
    const lines =
      values.json || entries.length === 0 ? entries.map(escapedJson) : table([heading, ...entries.map(rowOf)]);
    for (const line of lines) print(line);
    for (const notice of [found.skipped, summaryOf(found, values.agent)]) if (notice) warn(notice);
  }
  return 0;
}
