import { forEachYielding } from '../common/yielding';
import { subjectOf } from '../policy/action';
import { evaluate } from '../policy/evaluate';
import { affectedBy, unquoted } from './affected';
import { remembered, type PastCall, type PastCalls, type ReplayPolicies } from './calls';
import { GAP } from './entry';

export interface Replayed {
  readonly entries: number;
  readonly cards: number;
  readonly cardsSaved: number;
  /** The calls that the person or a limit denied and that would now run, newest first. */
  readonly denied: readonly PastCall[];
  /** Cards and denials of which the log has too little to tell. */
  readonly unsure: number;
}

/** Of more cards than this, an even sample stands for all. Every denial is decided, however many there are. */
const MOST_DECIDED = 3000;

/** Whether a call runs without a card. Agents repeat themselves, so each distinct call is decided once. */
function runner({ policyOf, context }: ReplayPolicies): (call: PastCall) => boolean {
  const files = {
    ...context.files,
    typeOf: remembered((path: string) => context.files.typeOf(path)),
    readLink: remembered((path: string) => context.files.readLink(path)),
    contains: (path: string, pattern: RegExp) => context.files.contains?.(path, pattern) ?? false,
    list: remembered((path: string) => context.files.list(path)),
    worktrees: remembered((path: string) => context.files.worktrees(path)),
  };
  const settled = { ...context, files, autoApprove: false, planApproved: false, grants: [] };
  const known = new Map<string, boolean>();
  return ({ folder, action }) => {
    const key = JSON.stringify([folder, action]);
    const policy = policyOf(folder);
    const runs =
      known.get(key) ??
      (policy !== undefined && evaluate(action, { own: policy }, settled).verdict.decision === 'allow');
    known.set(key, runs);
    return runs;
  };
}

/** A pattern that goes on where the log has a gap may or may not have covered what stood there. */
function patternReachesGap({ folder, action }: PastCall, rules: ReplayPolicies): boolean {
  if (action.kind !== 'command' || !action.command.includes(GAP)) return false;
  const starts = unquoted(action.command)
    .split(/[;&|\n]/)
    .flatMap((part) => (part.includes(GAP) ? [part.slice(0, part.indexOf(GAP)).trimStart()] : []));
  const patterns = rules.policyOf(folder)?.allowedCommands.flatMap(({ value }) => value.map(unquoted)) ?? [];
  return starts.some((start) => start !== '' && patterns.some((pattern) => pattern.startsWith(start)));
}

/**
 * Decides past cards and denials again. What `before` already lets run is not put down to the change; without it the
 * comparison is with what happened. It is an estimate: the disk is today's, and an agent answered otherwise would have
 * gone on otherwise.
 */
export async function replay(
  history: readonly PastCalls[],
  { before, after }: { before?: ReplayPolicies; after: ReplayPolicies },
  signal?: AbortSignal,
): Promise<Replayed> {
  const runsAfter = runner(after);
  const ranBefore = before ? runner(before) : () => false;
  const affected = remembered((folder: string | undefined) => {
    const [old, changed] = [before?.policyOf(folder), after.policyOf(folder)];
    return old && changed ? affectedBy(old, changed) : () => true;
  });
  const denied: PastCall[] = [];
  const savable: PastCall[] = [];
  const counts = { entries: 0, cards: 0, unsure: 0 };
  for (const [folder, entries] of history.flatMap(({ entries }) => [...entries])) {
    if (after.policyOf(folder)) counts.entries += entries;
  }
  const visit = (call: PastCall): void => {
    if (!after.policyOf(call.folder)) return;
    const { result, shortened } = call;
    const wasDenied = result === 'denied' || result === 'blocked';
    if (result !== 'blocked') counts.cards++;
    if (shortened) {
      counts.unsure++;
      // It is never counted as saved. But if all that the log has of a refused call would run, the person should know.
      if (result === 'denied' && runsAfter(call) && !ranBefore(call)) denied.push(call);
    } else if (!wasDenied) {
      if (affected(call.folder)(call.action)) savable.push(call);
    } else if (!runsAfter(call)) {
      if (patternReachesGap(call, after)) counts.unsure++;
    } else if (!ranBefore(call)) denied.push(call);
  };
  await forEachYielding(
    history.flatMap(({ calls }) => calls),
    visit,
    signal,
  );

  const sample = savable.filter((_, at) => at % Math.ceil(savable.length / MOST_DECIDED) === 0);
  let saved = 0;
  await forEachYielding(sample, (call) => runsAfter(call) && !ranBefore(call) && saved++, signal);
  const cardsSaved = saved && Math.round((saved * savable.length) / sample.length);
  return { ...counts, cardsSaved, denied: denied.sort((a, b) => b.time - a.time) };
}

/** The distinct subjects of the latest calls. */
export function latestSubjects(calls: readonly PastCall[], most: number): string[] {
  return [...new Set(calls.map(({ action }) => subjectOf(action)))].slice(0, most);
}
