import type { CallResult } from '../common/results';
import type { Verdict } from '../policy/verdict';

interface Ending {
  readonly by: 'policy' | 'person' | 'nobody';
  readonly decision: 'allow' | 'deny';
  readonly verdict: Verdict<string>;
  readonly amended?: boolean;
  readonly byAutoEdits?: boolean;
}

/** How a call ended, in the word that its row shows. */
export function resultOf({ by, decision, verdict, byAutoEdits }: Ending): CallResult {
  if (by === 'nobody') return decision === 'allow' ? 'left' : 'withdrawn';
  if (by === 'person') return decision === 'allow' ? 'allowed' : 'denied';
  if (decision === 'allow') return byAutoEdits ? 'passed' : 'automatic';
  return verdict.reasons.some(({ rule }) => rule === 'stopped') ? 'stopped' : 'blocked';
}

/** A correction that the policy denied. Its card went on waiting, and has an entry of its own. */
export function isRefusedCorrection({ by, amended }: Pick<Ending, 'by' | 'amended'>): boolean {
  return by === 'policy' && amended === true;
}
