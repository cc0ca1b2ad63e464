import type { Action } from '../policy/action';
import { reasonFor } from '../policy/reason';
import type { Reason } from '../policy/verdict';

export type Scope =
  'read_only' | 'write' | 'filesystem' | 'process' | 'external_network' | 'external_process' | 'admin';

/** A tool of the caller's own agent. */
export interface Tool {
  readonly name: string;
  /** Any other text is a scope that Countersign does not know. */
  readonly scope?: Scope | (string & {});
}

/**
 * `allow` skips the mode, the lists and the approver; `approve` goes on to them. Limits apply to all three.
 * A plan goes to the approver even after `allow`.
 */
export type ScopePolicy = (
  tool: string,
  scope: string | undefined,
  agent: string | undefined,
) => 'allow' | 'approve' | 'reject';

/** The scopes that need approval, each with the kind that a call has when the caller gives no action. */
const GUARDED = new Map<string | undefined, 'network' | 'mcp' | 'other'>([
  ['write', 'other'],
  ['filesystem', 'other'],
  ['process', 'other'],
  ['admin', 'other'],
  ['external_network', 'network'],
  ['external_process', 'mcp'],
]);

export const defaultScopePolicy: ScopePolicy = (_tool, scope) => (GUARDED.has(scope) ? 'approve' : 'allow');

export function actionOf({ name, scope }: Tool): Action {
  return { kind: GUARDED.get(scope) ?? (scope === 'read_only' ? 'note' : 'other'), tool: name };
}

/** The scope policy's decision, or undefined for `approve`. An answer that is not understood rejects the call. */
export function scopeReason(policy: ScopePolicy, { name, scope }: Tool, agent: string | undefined): Reason | undefined {
  const answer = policy(name, scope, agent);
  if (answer === 'approve') return undefined;
  if (answer === 'allow') return reasonFor('scope-policy', `The scope policy allows ${name}.`, { decision: 'allow' });
  return reasonFor('scope-policy', `The scope policy rejects ${name} (scope: ${scope ?? 'none'}).`);
}
