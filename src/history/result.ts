import type { Verdict } from '../policy/verdict';

/** `passed`: left to VS Code's own check. `withdrawn`: the agent gave up while the call waited. */
export type CallResult = 'allowed' | 'automatic' | 'passed' | 'denied' | 'blocked' | 'stopped' | 'withdrawn';

interface Ending {
  readonly by: 'policy' | 'person' | 'nobody';
  readonly decision: 'allow' | 'deny';
  readonly verdict: Verdict<string>;
  readonly byAutoEdits?: boolean;
}

/** How a call ended, in the word that its row shows. */
export function resultOf({ by, decision, verdict, byAutoEdits }: Ending): CallResult {
  if (by === 'nobody') return 'withdrawn';
  if (by === 'person') return decision === 'allow' ? 'allowed' : 'denied';
  if (decision === 'allow') return byAutoEdits ? 'passed' : 'automatic';
  return verdict.reasons.some(({ rule }) => rule === 'stopped') ? 'stopped' : 'blocked';
}
