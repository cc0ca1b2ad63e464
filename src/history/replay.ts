import { isDeepStrictEqual } from 'node:util';
import { forEachYielding } from '../common/yielding';
import { type Action, subjectOf } from '../policy/action';
import { evaluate } from '../policy/evaluate';
import type { CommandEntry } from '../policy/patterns/entry';
import { patternList } from '../policy/patterns/pattern';
import { startsOf } from '../policy/patterns/whole-part';
import type { Policy } from '../policy/policy';
import { remembered, type PastCall, type PastCalls, type ReplayPolicies } from './calls';
import { GAP } from './entry';

export interface Replayed {
  readonly entries: number;
  readonly cards: number;
  readonly cardsSaved: number;
  /** The latest calls that the person or a limit denied and that would now run, newest first. */
  readonly denied: readonly PastCall[];
  /** How many such calls there are. */
  readonly deniedCount: number;
  /** Cards and denials that the log has shortened too much to decide again. */
  readonly unsure: number;
}

/** With more cards than this, an even sample of them is decided. Every denial is decided, however many there are. */
const MAX_DECIDED = 3000;

export const MAX_DENIED = 10_000;

const FOR_COMMANDS: readonly string[] = ['allowedCommands', 'commandMatching', 'allowReadOnlyCommands'];

const unquoted = (text: string): string => text.replace(/['"\\]/g, '');

/** How the commands that these entries match begin. */
function startsIn(entries: readonly CommandEntry[]): string[] {
  const { all, whole } = patternList(entries);
  return [...all, ...whole].flatMap(startsOf).map(({ text }) => unquoted(text));
}

/** Matches the actions that a change of policy could allow. It is far quicker than deciding them. */
function affectedBy(before: Policy, after: Policy): (action: Action) => boolean {
  const names = Object.keys(after) as (keyof Policy)[];
  const changed = names.filter((name) => !isDeepStrictEqual(before[name], after[name]));
  if (!changed.every((name) => FOR_COMMANDS.includes(name))) return () => true;
  if (changed.some((name) => name !== 'allowedCommands')) return ({ kind }) => kind === 'command';

  const old = new Set(before.allowedCommands.flatMap(({ value }) => value));
  const added = after.allowedCommands.flatMap(({ value }) => value).filter((pattern) => !old.has(pattern));
  const programs = [...new Set(startsIn(added).map((start) => start.toLowerCase().split(' ')[0] ?? ''))];
  return (action) => {
    if (action.kind !== 'command') return false;
    const command = unquoted(action.command).toLowerCase();
    return programs.some((program) => command.includes(program));
  };
}

/** Gives a test of whether a call runs without a card. Agents repeat themselves, so results are cached. */
function runsUnder({ policyOf, context }: ReplayPolicies): (call: PastCall) => boolean {
  const files = {
    ...context.files,
    typeOf: remembered((path: string) => context.files.typeOf(path)),
    readLink: remembered((path: string) => context.files.readLink(path)),
    list: remembered((path: string) => context.files.list(path)),
    worktrees: remembered((path: string) => context.files.worktrees(path)),
  };
  const withoutSession = { ...context, files, autoApprove: false, planApproved: false, grants: [] };
  const runs = remembered((call: string) => {
    const { folder, action } = JSON.parse(call) as PastCall;
    const own = policyOf(folder);
    return own !== undefined && evaluate(action, { own }, withoutSession).verdict.decision === 'allow';
  });
  return ({ folder, action }) => runs(JSON.stringify({ folder, action }));
}

/** An even sample of a series whose length is not known beforehand. */
class Sample<T> {
  seen = 0;
  private kept: T[] = [];
  private step = 1;

  add(item: T): void {
    if (this.seen++ % this.step !== 0 || this.kept.push(item) <= MAX_DECIDED * 4) return;
    this.kept = this.kept.filter((_, at) => at % 2 === 0);
    this.step *= 2;
  }

  items(): T[] {
    return this.kept.filter((_, at) => at % Math.ceil(this.kept.length / MAX_DECIDED) === 0);
  }
}

/** Whether an allowed pattern continues into text that the log has left out, so that it may have matched. */
function patternReachesGap({ folder, action }: PastCall, policies: ReplayPolicies): boolean {
  if (action.kind !== 'command' || !action.command.includes(GAP)) return false;
  const starts = unquoted(action.command)
    .split(/[;&|\n]/)
    .flatMap((part) => (part.includes(GAP) ? [part.slice(0, part.indexOf(GAP)).trimStart()] : []));
  const patterns = policies.policyOf(folder)?.allowedCommands.flatMap(({ value }) => startsIn(value)) ?? [];
  return starts.some((start) => start !== '' && patterns.some((pattern) => pattern.startsWith(start)));
}

/**
 * Decides past cards and denials again under `after`. Calls that `before` already lets run are not counted. The result
 * is an estimate: it uses today's disk, and an agent that got other answers would have made other calls.
 */
export async function replay(
  history: Iterable<PastCalls> | AsyncIterable<PastCalls>,
  { before, after }: { before?: ReplayPolicies; after: ReplayPolicies },
  signal?: AbortSignal,
): Promise<Replayed> {
  const runsAfter = runsUnder(after);
  const ranBefore = before ? runsUnder(before) : () => false;
  const affected = remembered((folder: string | undefined) => {
    const [old, changed] = [before?.policyOf(folder), after.policyOf(folder)];
    return old && changed ? affectedBy(old, changed) : () => true;
  });
  let denied: PastCall[] = [];
  const savable = new Sample<PastCall>();
  const counts = { entries: 0, cards: 0, unsure: 0, deniedCount: 0 };
  const latestDenied = (): PastCall[] => denied.sort((a, b) => b.time - a.time).slice(0, MAX_DENIED);
  const noteDenied = (call: PastCall): void => {
    counts.deniedCount++;
    if (denied.push(call) > MAX_DENIED * 2) denied = latestDenied();
  };
  const visit = (call: PastCall): void => {
    if (!after.policyOf(call.folder)) return;
    const { result, shortened } = call;
    const wasDenied = result === 'denied' || result === 'blocked';
    if (result !== 'blocked') counts.cards++;
    if (shortened) {
      counts.unsure++;
      // A shortened call never counts as saved. But if what is left of a denied one would run, the person should know.
      if (result === 'denied' && runsAfter(call) && !ranBefore(call)) noteDenied(call);
    } else if (!wasDenied) {
      if (affected(call.folder)(call.action)) savable.add(call);
    } else if (!runsAfter(call)) {
      if (patternReachesGap(call, after)) counts.unsure++;
    } else if (!ranBefore(call)) noteDenied(call);
  };
  for await (const { entries, calls } of history) {
    signal?.throwIfAborted();
    for (const [folder, number] of entries) if (after.policyOf(folder)) counts.entries += number;
    await forEachYielding(calls, visit, signal);
  }

  const sample = savable.items();
  let saved = 0;
  await forEachYielding(sample, (call) => runsAfter(call) && !ranBefore(call) && saved++, signal);
  const cardsSaved = saved && Math.round((saved * savable.seen) / sample.length);
  return { ...counts, cardsSaved, denied: latestDenied() };
}

/** The distinct subjects of the latest calls. */
export function latestSubjects(calls: readonly PastCall[], max: number): string[] {
  return [...new Set(calls.map(({ action }) => subjectOf(action)))].slice(0, max);
}
