// Turns the verdict that a command gets with the sandbox off into the one that it gets with it on.
import { groupBy } from '../../common/collections';
import { changesNothing, type Part } from '../../shell/part';
import type { CommandAction } from '../action';
import { isCoveredBy } from '../commands/permissions';
import type { PathResolver } from '../paths/resolver';
import type { Policy } from '../policy';
import { reasonFor, setPart, settingOf, shorten, verdictOf } from '../reason';
import { isHiddenBySandbox } from '../search/limits';
import type { Reason, Verdict } from '../verdict';
import { missingGround } from './grounds';
import { canLoseWork } from './lost-work';
import { asksToLeave } from './needs';
import { whyOutside } from './outside';
import { isSteeredByProject, mayRunLeftovers } from './places';
import { deniedFor, unconfinedLimit } from './required';

const RUNS_OUTSIDE = 'It will run outside the sandbox';

/** `policies` are the command's own and those of the folders where its parts run. One of them has the sandbox on. */
export function withSandbox(
  verdict: Verdict,
  action: CommandAction,
  parts: readonly Part[],
  policies: readonly Policy[],
  resolver: PathResolver,
): Verdict {
  if (verdict.decision === 'deny') return verdict;
  const isBash = (action.shell ?? 'bash') === 'bash' && !action.otherShells;
  const obstacle = resolver.context.cannotConfine ?? (isBash ? undefined : 'Only Bash commands can be confined.');
  if (obstacle !== undefined) {
    const reason = reasonFor('sandbox-unavailable', `It will not run in the sandbox. ${obstacle}`);
    return deniedFor(unconfinedLimit(parts, obstacle, resolver), explained(verdict, [reason]));
  }
  const outside = outsideVerdict(verdict, action, parts, policies, resolver);
  if (!outside) return confinedVerdict(verdict, parts, policies, resolver);
  const why = outside.reasons.find(({ rule }) => rule === 'outside-sandbox')?.message ?? `${RUNS_OUTSIDE}.`;
  return deniedFor(unconfinedLimit(parts, why.replace(RUNS_OUTSIDE, 'It would run outside'), resolver), outside);
}

/** Undefined if the command stays inside. */
function outsideVerdict(
  verdict: Verdict,
  action: CommandAction,
  parts: readonly Part[],
  policies: readonly Policy[],
  resolver: PathResolver,
): Verdict | undefined {
  const confining = policies.filter(({ sandbox }) => sandbox.value);
  const listed = new Set(
    parts.filter((part) => confining.every((policy) => isCoveredBy(policy.unsandboxedCommands, part, resolver))),
  );
  const needs = new Map<string, string>();
  for (const part of parts) {
    const why = asksToLeave(part)
      ? 'asks to leave it'
      : listed.has(part)
        ? 'is in unsandboxedCommands'
        : whyOutside(part, parts, resolver);
    if (why !== undefined) needs.set(part.text, why);
  }
  if (needs.size === 0) {
    const reason = reasonFor('outside-sandbox', `${RUNS_OUTSIDE}, as was asked.`);
    return action.outside ? withAsks(verdict, [reason]) : undefined;
  }
  const isTrusted = parts.every(
    (part) =>
      !asksToLeave(part) &&
      (listed.has(part) || (changesNothing(part) && !isSteeredByProject(part))) &&
      !mayRunLeftovers(part, resolver),
  );
  const reasons = [...needs].map(([text, why]) => {
    const message = `${RUNS_OUTSIDE}, because "${shorten(text)}" ${why}.`;
    const reason = reasonFor('outside-sandbox', message, isTrusted ? { limit: false } : undefined);
    setPart(reason, text);
    return reason;
  });
  return isTrusted ? explained(verdict, reasons) : withAsks(verdict, reasons);
}

function confinedVerdict(
  verdict: Verdict,
  parts: readonly Part[],
  policies: readonly Policy[],
  resolver: PathResolver,
): Verdict {
  const confined: Verdict = { ...verdict, sandboxed: true };
  const isPermitted =
    verdict.decision === 'ask' &&
    policies.every(({ sandbox, allowSandboxedCommands }) => sandbox.value && allowSandboxedCommands.value) &&
    verdict.reasons.every((reason) => !reason.limit || isHiddenBySandbox(reason)) &&
    !parts.some((part) => canLoseWork(part, resolver));
  if (!isPermitted) return confined;
  const missing = missingGround(resolver);
  if (missing) return explained(confined, [missing]);

  const reasons = [reasonFor('sandboxed', settingOf(resolver.policy, 'allowSandboxedCommands'))];
  const allowed = verdict.parts?.map((part) =>
    part.decision === 'allow' ? part : { ...part, decision: 'allow' as const, reasons },
  );
  return { decision: 'allow', reasons, parts: allowed, sandboxed: true };
}

/** Adds to the reasons of a verdict that asks anyway. */
function explained(verdict: Verdict, reasons: readonly Reason[]): Verdict {
  return verdict.decision === 'ask' ? withAsks(verdict, reasons) : verdict;
}

/** Adds reasons that ask, also to the parts that they are about. */
function withAsks(verdict: Verdict, reasons: readonly Reason[]): Verdict {
  const byPart = groupBy(reasons, ({ part }) => part);
  const parts = verdict.parts?.map((part) => {
    const own = byPart.get(part.text);
    return own ? { ...part, ...verdictOf([...own, ...part.reasons]) } : part;
  });
  return { ...verdict, ...verdictOf([...reasons, ...verdict.reasons]), parts };
}
