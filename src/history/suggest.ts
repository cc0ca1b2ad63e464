import { forEachYielding } from '../common/yielding';
import { withRule, type AllowRule } from '../policy/allow-rule';
import { changedPolicies, verdictOn, type PastCall, type ReplayPolicies } from './calls';
import { habitsIn } from './habits';
import { MAX_CARDS, MIN_CARDS } from './rank';
import { suggestPatterns } from './suggest-patterns';

export interface Suggestion {
  readonly rule: AllowRule;
  /** With the suggestions before it in place. */
  readonly cardsSaved: number;
}

/** For all but commands. Each count comes from the policy itself. */
async function suggestOthers(
  calls: readonly PastCall[],
  policies: ReplayPolicies,
  signal?: AbortSignal,
): Promise<Suggestion[]> {
  const others = calls.filter(({ action }) => action.kind !== 'command');
  const allowed = others.filter(
    ({ result, shortened, folder }) => result === 'allowed' && !shortened && policies.policyOf(folder),
  );
  const asking: PastCall[] = [];
  const collect = (call: PastCall): void => {
    const verdict = verdictOn(call, policies);
    if (verdict?.decision === 'ask' && !verdict.reasons.some(({ limit }) => limit)) asking.push(call);
  };
  await forEachYielding(allowed.slice(0, MAX_CARDS), collect, signal);

  const denied = others.filter(({ result }) => result === 'denied');
  const suggestions: Suggestion[] = [];
  for (const { rule, calls: cards } of habitsIn(asking, denied)) {
    if (cards.length < MIN_CARDS) continue;
    const trial = changedPolicies(policies, (policy) => withRule(policy, rule));
    let cardsSaved = 0;
    await forEachYielding(cards, (call) => verdictOn(call, trial)?.decision === 'allow' && cardsSaved++, signal);
    if (cardsSaved >= MIN_CARDS) suggestions.push({ rule, cardsSaved });
  }
  return suggestions.sort((a, b) => b.cardsSaved - a.cardsSaved);
}

/** The narrow rules that save most of the cards that the person keeps allowing. `calls` is newest first. */
export async function suggest(
  calls: readonly PastCall[],
  policies: ReplayPolicies,
  most: number,
  signal?: AbortSignal,
): Promise<Suggestion[]> {
  const bundles = await suggestPatterns(calls, policies, most, signal);
  const others = await suggestOthers(calls, policies, signal);
  // Patterns keep their order, since each bundle's count assumes those before it.
  const all: Suggestion[] = [];
  for (const { patterns, cards } of bundles) {
    while ((others[0]?.cardsSaved ?? 0) > cards) all.push(...others.splice(0, 1));
    all.push({ rule: { kind: 'command', names: patterns }, cardsSaved: cards });
  }
  return [...all, ...others].slice(0, most);
}
