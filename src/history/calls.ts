import type { Action } from '../policy/action';
import type { Context } from '../policy/context';
import { decide } from '../policy/decide';
import type { Policy } from '../policy/policy';
import { GATE_RULES } from '../policy/rules';
import type { Verdict } from '../policy/verdict';
import type { LogEntry } from './entry';
import { isRefusedCorrection } from './result';

/** As much of a card or a denial as is needed to decide it again. */
export interface PastCall {
  readonly time: number;
  readonly folder: string | undefined;
  readonly action: Action;
  /** `allowed` and `denied` are a person's answers. `blocked`: by a limit. `unanswered`: a card that got neither. */
  readonly result: 'allowed' | 'denied' | 'blocked' | 'unanswered';
  readonly shortened: boolean;
  readonly programs: LogEntry['programs'];
}

/** What replay and suggestions need from one span of the log. */
export interface PastCalls {
  /** How many calls each folder has, automatic ones included. */
  readonly entries: ReadonlyMap<string | undefined, number>;
  readonly calls: readonly PastCall[];
}

/** The policies that past calls are decided under. */
export interface ReplayPolicies {
  /** Undefined leaves that folder's entries out. */
  readonly policyOf: (folder: string | undefined) => Policy | undefined;
  readonly context: Context;
}

export function verdictOn({ folder, action }: PastCall, policies: ReplayPolicies): Verdict | undefined {
  const policy = policies.policyOf(folder);
  return policy && decide(action, policy, policies.context);
}

function pastResultOf({ verdict, decision, by, waitedMs, amended }: LogEntry): PastCall['result'] | undefined {
  // An amended call is not the one that the agent made.
  if (amended || verdict.reasons.some(({ rule }) => Object.hasOwn(GATE_RULES, rule))) return undefined;
  if (by === 'person') return decision === 'allow' ? 'allowed' : 'denied';
  if (verdict.decision === 'deny') return 'blocked';
  // With no window, a call that is left to the agent has had no card to wait on.
  return waitedMs === undefined && !(by === 'nobody' && decision === 'allow') ? undefined : 'unanswered';
}

export function pastCalls(segment: readonly LogEntry[]): PastCalls {
  const entries = new Map<string | undefined, number>();
  const calls: PastCall[] = [];
  for (const entry of segment) {
    if (isRefusedCorrection(entry)) continue;
    const { time, folder, action, shortened = false, programs } = entry;
    entries.set(folder, (entries.get(folder) ?? 0) + 1);
    const result = pastResultOf(entry);
    if (result) calls.push({ time, folder, action, result, shortened, programs });
  }
  return { entries, calls };
}

const MAX_REMEMBERED = 20_000;

/** Caches what `make` returns for each key, also `undefined`. A full cache starts afresh. */
export function remembered<K, V>(make: (key: K) => V): (key: K) => V {
  const known = new Map<K, V>();
  return (key) => {
    if (known.has(key)) return known.get(key) as V;
    if (known.size >= MAX_REMEMBERED) known.clear();
    const value = make(key);
    known.set(key, value);
    return value;
  };
}

/** Applies a change to each folder's policy, including those in the context. */
export function changedPolicies(policies: ReplayPolicies, change: (policy: Policy) => Policy): ReplayPolicies {
  const changed = remembered(change);
  return {
    policyOf: (folder) => {
      const policy = policies.policyOf(folder);
      return policy && changed(policy);
    },
    context: { ...policies.context, policies: policies.context.policies?.map(changed) },
  };
}
