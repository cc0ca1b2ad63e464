import { isAbsolute } from 'node:path';
import { containsPath } from '../common/paths';
import type { Action } from '../policy/action';
import { withCall, type Context } from '../policy/context';
import { decide, decideLimits } from '../policy/decide';
import { effectsOf } from '../policy/commands/effects';
import type { Policy } from '../policy/policy';
import { reasonFor } from '../policy/reason';
import { mergeVerdicts, withReason, type Reason, type Verdict } from '../policy/verdict';
import type { Call } from './event';
import type { Judgement, PendingCall } from './pending-call';
import type { Session } from './session';

/** Where the gate gets the policy from. It is asked again for every decision. */
export interface PolicySource {
  policyAt(path?: string): Policy;
  context(): Context;
  /** The limits of folders that the action reaches into, and that the window does not have open. */
  neighbourLimits?(action: Action, policy: Policy, context: Context): Reason[];
}

const FOLLOWED = 8;

/** Decides a request as things stand now. Where the host leaves something open, the strictest reading counts. */
export function judge(rules: PolicySource, request: PendingCall, asked: Action = request.call.action): Judgement {
  const { session, call } = request;
  const context: Context = {
    ...withCall(rules.context(), call.context),
    planApproved: session.planApproved,
    grants: session.grants.map(({ grant }) => grant),
  };
  const judgeOne = (action: Action): Judgement => {
    const policy = policyFor(rules, action, session.cwd);
    const limits = rules.neighbourLimits?.(action, policy, context) ?? [];
    return { action, policy, context, verdict: limits.reduce(withReason, verdictOn(call, action, policy, context)) };
  };
  const [likeliest = asked, ...others] = readings(request, asked, context);
  const judged = judgeOne(likeliest);
  return { ...judged, verdict: others.map((each) => judgeOne(each).verdict).reduce(mergeVerdicts, judged.verdict) };
}

/** Notes where an allowed command leaves a shell that lasts. */
export function followShell({ session, call }: PendingCall, { action, policy, context }: Judgement): void {
  if (action.kind !== 'command' || !call.keepsShell) return;
  const followed = shellFolders(session, context);
  const before = followed.length > 0 ? followed : [action.cwd ?? null];
  const after = before.flatMap((cwd) => effectsOf({ ...action, cwd }, policy, context).cwdsAfter);
  const folders = [...new Set(call.mayGetOwnShell ? [...before, ...after] : after)];
  session.shellFolders = folders.length > FOLLOWED ? [null] : folders;
}

/** A `cd` to a folder that is not there failed. */
function shellFolders(session: Session, { files }: Context): (string | null)[] {
  return session.shellFolders.filter((folder) => folder === null || files.typeOf(folder) !== undefined);
}

/** The actions that a call could be, the likeliest first. */
function readings({ session, source, call, depth }: PendingCall, asked: Action, context: Context): Action[] {
  const stated = asked.cwd === undefined ? (source.cwd ?? session.cwd) : asked.cwd;
  // The host may also have opened a new shell, so `stated` stays in.
  const folders = [...new Set([...(call.keepsShell ? shellFolders(session, context) : []), stated])];
  const names = [...new Set([asked.agentName ?? [], session.children.agentNamesFor(source)].flat())];
  const counted: Action =
    asked.kind === 'child' ? { ...asked, depth: depth + 1, runningChildren: session.children.running.length } : asked;
  return folders.flatMap((cwd) =>
    (names.length > 0 ? names : [undefined]).map((agentName) => ({ ...counted, cwd, agentName })),
  );
}

/** The policy of the workspace folder that the action is in, or else of the session's. */
function policyFor(rules: PolicySource, action: Action, sessionFolder: string | undefined): Policy {
  const path = ('paths' in action ? action.paths[0] : undefined) ?? action.cwd;
  if (path && isAbsolute(path)) {
    const policy = rules.policyAt(path);
    if (policy.folder !== undefined && containsPath(policy.folder, path)) return policy;
  }
  return rules.policyAt(sessionFolder);
}

function verdictOn({ ruling, needsPerson }: Call, action: Action, policy: Policy, context: Context): Verdict {
  // A ruling stands in for the mode and the lists, and none of those can approve a plan.
  const applies = ruling && (ruling.decision === 'deny' || action.kind !== 'plan');
  const verdict = applies ? withReason(decideLimits(action, policy, context), ruling) : decide(action, policy, context);
  if (needsPerson === undefined) return verdict;
  return withReason(verdict, reasonFor('needs-person', needsPerson));
}
