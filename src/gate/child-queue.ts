// Whether a child past `maxConcurrentChildren` may wait. It may only while some running child is likely to end.
import type { Verdict } from '../policy/verdict';
import { SILENCE_MS, type Child } from './children';
import type { PendingCall } from './pending-call';

/** A child with no event after this long has failed to launch. */
const LAUNCH_MS = 60_000;

export function isOverChildLimit({ decision, reasons }: Verdict): boolean {
  return decision === 'deny' && reasons.every(({ rule }) => rule === 'child-count');
}

/** `queued` are the session's other children that wait for a place, and `forPerson` its calls that wait for an answer. */
export function canGetPlace(
  pending: PendingCall,
  queued: readonly PendingCall[],
  forPerson: readonly PendingCall[],
): boolean {
  const { children } = pending.session;
  const withParents = (child: Child | undefined): Child[] =>
    child ? [child, ...withParents(children.running.find(({ id }) => id === child.parent))] : [];
  const sendersOf = (calls: readonly PendingCall[]): Child[] =>
    calls.flatMap(({ source }) => withParents(source.child && children.byChildId(source.child.id)));

  // An agent does not report the end of a child that was interrupted, so a silent one is not waited for.
  const asking = forPerson.filter((each) => each !== pending);
  const hasUnmarkedCard = asking.some(({ source, call }) => !source.child && call.action.kind !== 'child');
  const heardLately = ({ heard, allowedAt = 0 }: Child): boolean =>
    heard === undefined ? Date.now() - allowedAt < LAUNCH_MS : Date.now() - heard < SILENCE_MS;
  // Where the call holds up its batch, only a child that has sent its own id is known to have started.
  const started = children.running.filter(({ childId }) => childId !== undefined || !pending.call.holdsUpBatch);
  const atWork = started.filter((child) => heardLately(child) || (hasUnmarkedCard && !child.marked));
  const alive = new Set([...atWork.flatMap(withParents), ...sendersOf(asking)]);

  // A child that waits to start its own child cannot end, and nor can those above it.
  const waiting = [pending, ...queued];
  for (const child of sendersOf(waiting)) alive.delete(child);
  // Which children sent the unmarked calls is not known, only how many each holds up.
  return alive.size > waiting.reduce((held, { source, depth }) => held + (source.child ? 0 : depth), 0);
}
