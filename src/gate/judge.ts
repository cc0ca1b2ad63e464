import { isAbsolute, relative, sep } from 'node:path';
import { holds } from '../common/paths';
import type { Action } from '../policy/action';
import type { Context } from '../policy/context';
import { decide, decideLimits } from '../policy/decide';
import { effectsOf } from '../policy/effects';
import type { Policy } from '../policy/policy';
import { strictest, type Reason, type Verdict } from '../policy/verdict';
import type { Call } from './event';
import type { Judgement, Request } from './request';

/** Where the gate gets the policy from. Both are asked again for every decision. */
export interface Rules {
  policyAt(path?: string): Policy;
  context(): Context;
}

const FOLLOWED = 8;

/** Decides a request as things stand now. Where the host leaves something open, the strictest reading counts. */
export function judge(rules: Rules, request: Request, asked: Action = request.call.action): Judgement {
  const { session, call } = request;
  const context: Context = {
    ...rules.context(),
    planApproved: session.planApproved,
    grants: session.grants.map(({ grant }) => grant),
  };
  const judgeOne = (action: Action): Judgement => {
    const policy = policyFor(rules, action, session.cwd);
    return { action, policy, context, verdict: verdictOn(call, action, policy, context) };
  };
  const [likeliest = asked, ...others] = readings(request, asked, context);
  return others.map(judgeOne).reduce((held, { verdict }) => {
    return strictest(held.verdict.decision, verdict.decision) === held.verdict.decision ? held : { ...held, verdict };
  }, judgeOne(likeliest));
}

/** Notes where an allowed command leaves a shell that lasts. */
export function followShell({ session, call }: Request, { action, policy, context }: Judgement): void {
  if (action.kind !== 'command' || !call.keepsShell) return;
  const after = effectsOf(action, policy, context).cwdAfter;
  if (after !== action.cwd) session.shellFolders = [...session.shellFolders, after].slice(-FOLLOWED);
}

/** The actions that a call could be, the likeliest first. */
function readings({ session, source, call, depth }: Request, asked: Action, context: Context): Action[] {
  const stated = asked.cwd === undefined ? (source.cwd ?? session.cwd) : asked.cwd;
  // A `cd` to a folder that is not there failed. The host may also have opened a new shell, so `stated` stays in.
  const followed = call.keepsShell
    ? session.shellFolders.findLast((folder) => folder === null || context.files.typeOf(folder) !== undefined)
    : undefined;
  const folders = followed === undefined || followed === stated ? [stated] : [followed, stated];
  const names = [...new Set([asked.agentName ?? [], session.children.namesOver(source)].flat())];
  const counted: Action =
    asked.kind === 'child' ? { ...asked, depth: depth + 1, runningChildren: session.children.running.length } : asked;
  return folders.flatMap((cwd) =>
    (names.length > 0 ? names : [undefined]).map((agentName) => ({ ...counted, cwd, agentName })),
  );
}

/** The policy of the workspace folder that the action is in, or else of the session's. */
function policyFor(rules: Rules, action: Action, sessionFolder: string | undefined): Policy {
  const path = ('paths' in action ? action.paths[0] : undefined) ?? action.cwd;
  if (path && isAbsolute(path)) {
    const policy = rules.policyAt(path);
    if (policy.folder !== undefined && holds(policy.folder, path)) return policy;
  }
  return rules.policyAt(sessionFolder);
}

function verdictOn(call: Call, action: Action, policy: Policy, context: Context): Verdict {
  if (call.ruling) return withReason(decideLimits(action, policy, context), call.ruling);
  const verdict = decide(action, policy, context);
  if (call.needsPerson === undefined) return verdict;
  return withReason(verdict, { rule: 'needs-person', decision: 'ask', limit: true, message: call.needsPerson });
}

function withReason(verdict: Verdict, reason: Reason): Verdict {
  const decision = strictest(verdict.decision, reason.decision);
  return { ...verdict, decision, reasons: [reason, ...verdict.reasons].filter((each) => each.decision === decision) };
}
