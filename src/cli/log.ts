import { stateFolder } from '../common/state';
import type { LogEntry } from '../history/entry';
import { resultOf } from '../history/result';
import { DECISION_FILTERS, type DecisionFilter, type Filter, type Totals } from '../history/search';
import { logFolder } from '../history/segments';
import { select, type Selection } from '../history/selection';
import { KINDS, subjectOf } from '../policy/action';
import { periodOf } from './log/period';
import { findSession } from './log/sessions';
import { parseOptions } from './options';
import { aligned, escapedJson, localTime, printInTurn, warn, widthsWith } from './output';
import { styled, wrapped } from './text';

const TABLE_ROWS = 50;
const MIN_ACTION_COLUMNS = 25;
const HEADING = ['TIME', 'AGENT', 'DECISION', 'BY', 'RULE', 'KIND', 'ACTION'];
const DECISIONS = Object.keys(DECISION_FILTERS) as DecisionFilter[];

export const usage = `countersign log [OPTIONS]

Prints the decision log, the newest entry last. "confined" marks a command that
was allowed and ran in the sandbox.

  --search WORDS  entries that hold all these words
  --agent NAME    one agent, such as "Claude Code"
  --decision D    allow or deny; ask for those that had a card; automatic for
                  those that the policy allowed
${wrapped(KINDS.join(', '), '  --kind KIND     ')}
  --since WHEN    from a day (2026-01-05), a time ("2026-01-05 14:30") or so
                  long ago (30m, 2h, 7d)
  --until WHEN    up to and including that day or time
  --session ID    one session, by its ID from --json or a unique start of it
  --limit N       only the latest N (default: ${TABLE_ROWS} in a table, all with --json)
  --json          print JSON Lines
  --summary       print one session as Markdown: what ran, was asked, was denied
                  and changed (default: this project's latest session)`;

const text = { type: 'string' } as const;
const OPTIONS = {
  search: { ...text, multiple: true },
  agent: text,
  decision: text,
  kind: text,
  since: text,
  until: text,
  session: text,
  limit: text,
  json: { type: 'boolean' },
  summary: { type: 'boolean' },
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

/** For a narrow terminal, which would break nearly every action in the middle. */
function inTwoLines(row: readonly string[], widths: readonly number[]): string {
  const at = HEADING.indexOf('KIND');
  const [first, second] = [aligned(row.slice(0, at), widths), aligned(row.slice(at), widths.slice(at))];
  return `${first.trimEnd()}\n  ${styled('bold', second)}`;
}

async function printTable(selection: Selection): Promise<void> {
  if (selection.matching === 0) return;
  let widths = widthsWith([], HEADING);
  for await (const entry of selection.entries()) widths = widthsWith(widths, rowOf(entry));
  const columns = (process.stdout.isTTY && process.stdout.columns) || Infinity;
  const room = columns - aligned(HEADING, widths).indexOf('ACTION');
  const format = room < MIN_ACTION_COLUMNS ? inTwoLines : aligned;
  await printInTurn(format(HEADING, widths));
  for await (const entry of selection.entries()) await printInTurn(format(rowOf(entry), widths));
}

function remarkOn({ matching, total, agents }: Totals, { agent }: Filter, limit: number): string | undefined {
  if (total === 0) return 'The decision log is empty.';
  if (matching === 0) return `No entry matches.${agent ? ` The agents in the log are ${agents.join(', ')}.` : ''}`;
  return matching > limit ? `The latest ${limit} of ${matching}; --limit shows more.` : undefined;
}

export async function run(args: string[]): Promise<number> {
  const { values } = parseOptions({ args, options: OPTIONS });
  const folder = logFolder(stateFolder());
  const limit = values.limit === undefined ? (values.json ? Infinity : TABLE_ROWS) : limitOf(values.limit);
  // A summary that left calls out would pass for the whole.
  const other = (['search', 'decision', 'kind', 'limit', 'json'] as const).find((name) => values[name] !== undefined);
  if (values.summary && other) throw new Error(`--summary cannot be combined with --${other}.`);
  const filter: Filter = {
    search: values.search?.join(' '),
    agent: values.agent,
    decision: oneOf('decision', values.decision, DECISIONS),
    kind: oneOf('kind', values.kind, KINDS),
    ...periodOf(values),
    session: values.session === undefined ? undefined : await findSession(folder, values.session),
  };
  if (values.summary) return (await import('./log/summary')).printSummary(folder, filter);

  const selection = await select(folder, filter, limit);
  if (values.json) for await (const entry of selection.entries()) await printInTurn(escapedJson(entry));
  else await printTable(selection);
  for (const notice of [selection.skipped, remarkOn(selection, filter, limit)]) if (notice) warn(notice);
  return 0;
}
