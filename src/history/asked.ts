// How often a policy would have asked. Unlike replay, this also decides the calls that had no card.
import { getOrSet } from '../common/collections';
import { forEachYielding } from '../common/yielding';
import { evaluate } from '../policy/evaluate';
import type { ReplayPolicies } from './calls';
import type { LogEntry } from './entry';
import { LogReader } from './reader';

export type LoggedCall = Pick<LogEntry, 'folder' | 'action'>;

const MAX_CALLS = 1000;

/** The latest calls in these folders, of those that the log holds in full. */
export async function latestCalls(log: string, folders: readonly (string | undefined)[]): Promise<LoggedCall[]> {
  const reader = new LogReader(log, (entries) =>
    entries.flatMap(({ folder, action, shortened }) =>
      folders.includes(folder) && !shortened ? { folder, action } : [],
    ),
  );
  const calls: LoggedCall[] = [];
  for await (const { value } of reader.pages()) if (calls.push(...value) >= MAX_CALLS) break;
  return calls.slice(0, MAX_CALLS);
}

export async function countAsked(calls: readonly LoggedCall[], { policyOf, context }: ReplayPolicies): Promise<number> {
  const known = new Map<string, boolean>();
  const asks = ({ folder, action }: LoggedCall): boolean => {
    const own = policyOf(folder);
    return own !== undefined && evaluate(action, { own }, context).verdict.decision === 'ask';
  };
  let asked = 0;
  await forEachYielding(calls, (call) => getOrSet(known, JSON.stringify(call), () => asks(call)) && asked++);
  return asked;
}
