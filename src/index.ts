import { libraryContext } from './library/context';
import { denyMalformed } from './library/malformed';
import type { Action } from './policy/action';
import type { Context } from './policy/context';
import { evaluate } from './policy/evaluate';
import type { Policy } from './policy/policy';
import type * as verdicts from './policy/verdict';

export { approveAll, type ApprovalRequest, type Approver } from './library/approver';
export { checkCommand } from './library/check-command';
export { createGate } from './library/gate';
export { defaultScopePolicy, type Scope, type ScopePolicy, type Tool } from './library/scope';
export { terminalApprover } from './library/terminal';
export type { AgentGate, AgentSession, GateOptions, ModeChange, Result } from './library/types';
export type { Action, CommandAction, EditAction, Kind, PlanAction, Shell } from './policy/action';
export type { Context, FileSystem, Grant } from './policy/context';
export type { CommandEntry } from './policy/patterns/entry';
export type { ApprovalMode, Layer, Policy, SettingName } from './policy/policy';
export type { Decision } from './policy/verdict';
export { policyFrom } from './settings/policy';

export type Reason = verdicts.Reason<string>;
export type PartVerdict = verdicts.PartVerdict<string>;
export type Verdict = verdicts.Verdict<string>;

/** Decides an action on this machine's disk, unless `context` gives another. It runs and changes nothing. */
export function decide(action: Action, policy: Policy, context?: Partial<Context>): Verdict {
  return denyMalformed(action) ?? evaluate(action, { own: policy }, libraryContext(context)).verdict;
}
