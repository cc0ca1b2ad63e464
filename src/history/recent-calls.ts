import type { PastCall, PastCalls, ReplayPolicies } from './calls';

const MAX_CALLS = 20_000;

/** What suggestions are made from, newest first: the latest cards of the open folders, and denials in any folder. */
export async function recentCalls(
  history: AsyncIterable<PastCalls>,
  { policyOf }: ReplayPolicies,
  signal?: AbortSignal,
): Promise<PastCall[]> {
  const kept: PastCall[] = [];
  const denied = new Set<string>();
  for await (const { calls } of history) {
    signal?.throwIfAborted();
    for (const call of calls) {
      if (call.result !== 'denied') {
        if (kept.length - denied.size < MAX_CALLS && policyOf(call.folder)) kept.push(call);
      } else if (denied.size < MAX_CALLS) {
        const key = JSON.stringify([call.folder, call.action, call.programs]);
        if (!denied.has(key)) kept.push(call);
        denied.add(key);
      }
    }
  }
  return kept;
}
