// Where the organisation's policy has the sandbox on, no card can let a command out of it.
import { changesNothing, type Part } from '../../shell/part';
import { isCoveredBy } from '../commands/permissions';
import type { PathResolver } from '../paths/resolver';
import type { Policy } from '../policy';
import { reasonFor } from '../reason';
import type { Reason, Verdict } from '../verdict';
import { isSteeredByProject } from './places';

export function requiresSandbox({ sandbox }: Policy): boolean {
  return sandbox.value && sandbox.layer === 'organisation';
}

/** The denial of a command that would run unconfined, unless the organisation lists it. `why` says why it would. */
export function unconfinedLimit(parts: readonly Part[], why: string, resolver: PathResolver): Reason | undefined {
  const { policy } = resolver;
  if (!requiresSandbox(policy)) return undefined;
  const others = parts.filter((part) => !isCoveredBy(policy.unsandboxedCommands, part, resolver));
  if (others.length < parts.length && others.every((part) => changesNothing(part) && !isSteeredByProject(part)))
    return undefined;
  return reasonFor('sandbox-required', `${why} Commands may run only in the sandbox.`, {
    setting: 'sandbox',
    layer: 'organisation',
  });
}

/** Denies the whole command. Its parts keep their own verdicts. */
export function deniedFor(reason: Reason | undefined, verdict: Verdict): Verdict {
  return reason && verdict.decision !== 'deny'
    ? { decision: 'deny', reasons: [reason], parts: verdict.parts }
    : verdict;
}
