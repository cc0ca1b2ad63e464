// Whether a child past `maxConcurrentChildren` may wait. It may only while some running child is likely to end.
import type { Verdict } from '../policy/verdict';
import { SILENCE_MS, type Child } from './children';
import type { PendingCall } from './pending-call';

/** A child with no event after this long has failed to launch. */
const LAUNCH_MS = 60_000;

export function isOverChildLimit({ decision, reasons }: Verdict): boolean {
  return decision === 'deny' && reasons.every(({ rule }) => rule === 'child-count');
}

/** Notes that the child which made a call is still at work. A call that starts an unmarked child may be the parent's. */
export function hearFromSender({ session, source, call }: PendingCall): void {
  if (source.child !== undefined || call.action.kind !== 'child') session.children.hear(source);
}

/** `queued` are the session's other children that wait for a place. */
export function canGetPlace(pending: PendingCall, queued: readonly PendingCall[]): boolean {
  const { children } = pending.session;
  const withParents = (child: Child | undefined): Child[] =>
    child ? [child, ...withParents(children.running.find(({ id }) => id === child.parent))] : [];

  // An agent does not report the end of a child that was interrupted, so a silent one is not waited for.
  const heardLately = ({ heard, allowedAt = 0 }: Child): boolean =>
    heard === undefined ? Date.now() - allowedAt < LAUNCH_MS : Date.now() - heard < SILENCE_MS;
  // Where the call holds up its batch, only a child that has sent its own id is known to have started.
  const started = children.running.filter(({ childId }) => childId !== undefined || !pending.call.holdsUpBatch);
  const alive = new Set(started.filter(heardLately).flatMap(withParents));

  // A child that waits to start its own child cannot end, and nor can those above it.
  const waiting = [pending, ...queued];
  const senders = waiting.map(({ source }) => source.child && children.byChildId(source.child.id));
  for (const child of senders.flatMap(withParents)) alive.delete(child);
  // Which children sent the unmarked calls is not known, only how many each holds up.
  return alive.size > waiting.reduce((held, { source, depth }) => held + (source.child ? 0 : depth), 0);
}
