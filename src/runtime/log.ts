import { basename } from 'node:path';
import { count } from '../common/text';
import { messageOf } from '../common/errors';
import type { ActionRecord, CallEnd } from '../gate/record';
import { changedPolicies, pastCalls, remembered, type PastCalls, type ReplayPolicies } from '../history/calls';
import type { LogEntry } from '../history/entry';
import { originOf } from '../history/origin';
import { LogReader, type Page } from '../history/reader';
import { recentCalls } from '../history/recent-calls';
import { entryOf } from '../history/redact';
import { latestSubjects, replay } from '../history/replay';
import { logFolder, prune } from '../history/segments';
import { describeSkipped } from '../history/spans';
import { suggest } from '../history/suggest';
import { LogWriter, writeResult, type Place } from '../history/writer';
import { idOfRule } from '../policy/allow-rule';
import type { Policy } from '../policy/policy';
import type { Estimate, Warning } from '../views/panel';
import type { Services } from './services';

const MAX_SUGGESTIONS = 8;
const MAX_DENIED_SHOWN = 5;
/** Suggestions wait for a pause between answers. */
const QUIET_MS = 1000;
/** An agent does not report the end of every call, so the oldest are given up. */
const MAX_UNENDED = 1000;
const DISMISSED = 'history.dismissedSegments';

type Damage = Omit<Page<PastCalls>, 'value'>;
type WarningId = 'log-write' | 'log-prune' | 'log-read' | 'log-damaged';

/** Writes the decision log, prunes it, and computes estimates and suggestions from it. */
export class DecisionLog {
  readonly folder: string;
  private readonly writer: LogWriter;
  private readonly reader: LogReader<PastCalls>;
  private readonly warnings = new Map<string, Warning>();
  /** The entries of the allowed calls whose end has not been reported, by session and key. */
  private readonly unended = new Map<string, Place>();
  private lost = 0;
  private damaged: string[] = [];
  private refreshing = new AbortController();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly services: Services) {
    const { host, policies, subscriptions } = services;
    this.folder = logFolder(policies.stateFolder);
    this.writer = new LogWriter(this.folder, () => this.prune());
    this.reader = new LogReader(this.folder, pastCalls, ({ calls }) => calls.length);
    subscriptions.push(
      { dispose: () => this.cancelRefresh() },
      policies.onChange(() => this.refresh(0)),
      // Another window may have added to the log meanwhile.
      host.onFocus(() => this.refresh(QUIET_MS)),
      policies.onRefresh(() => this.prune()),
    );
    services.panel.on('fix', ({ id }) => this.dismiss(id));
    this.prune();
    this.refresh(QUIET_MS);
  }

  record(record: ActionRecord): void {
    const isAllowed = record.decision === 'allow';
    const place = this.append(() => ({
      ...entryOf(record),
      ...originOf(record),
      ...(isAllowed && { succeeded: null }),
    }));
    if (place && isAllowed) this.unended.set(`${record.session} ${record.key}`, place);
    const [oldest = ''] = this.unended.keys();
    if (this.unended.size > MAX_UNENDED) this.unended.delete(oldest);
    // After a denial the suggestions refresh at once, so that none offers to allow what was just denied.
    if (record.by === 'person') this.refresh(record.decision === 'deny' ? 0 : QUIET_MS);
  }

  recordEnd({ session, key, succeeded }: CallEnd): void {
    const place = this.unended.get(`${session} ${key}`);
    this.unended.delete(`${session} ${key}`);
    try {
      if (place && succeeded !== undefined) writeResult(place, succeeded);
    } catch (error) {
      this.report('log-write', 'How a call ended could not be written to the decision log', error);
    }
  }

  /** A failure to make or write the entry becomes a warning. */
  append(entry: () => LogEntry): Place | undefined {
    try {
      return this.writer.append(entry());
    } catch (error) {
      const entries = count(++this.lost, 'entry', 'entries');
      this.report('log-write', `The decision log has lost ${entries}, because it could not be written`, error);
      return undefined;
    }
  }

  async estimate(change: (policy: Policy) => Policy, signal?: AbortSignal): Promise<Estimate> {
    const before = this.currentPolicies();
    const after = changedPolicies(before, change);
    const replayed = await replay(this.reader.values(), { before, after }, signal);
    const { entries, cardsSaved, unsure, deniedCount, denied } = replayed;
    return { entries, cardsSaved, unsure, deniedCount, denied: latestSubjects(denied, MAX_DENIED_SHOWN) };
  }

  /** Covers only this window's folders, since the current policies of others are not known here. */
  private currentPolicies(): ReplayPolicies {
    const { policies } = this.services;
    const policyOf = remembered((folder: string | undefined) => {
      const policy = policies.at(folder);
      return policy.folder === folder ? policy : undefined;
    });
    return { policyOf, context: { ...policies.context(), autoApprove: false } };
  }

  private prune(): void {
    const { host, policies } = this.services;
    // A command that only reads the log leaves this to the windows, which know the person's limits.
    if (host.windowId === undefined || !policies.knowsStorageLimits()) return;
    prune(this.folder, { days: policies.preference('logDays'), megabytes: policies.preference('logMegabytes') }).then(
      () => this.clear('log-prune'),
      (error: unknown) => this.report('log-prune', 'Old entries of the decision log could not be removed', error),
    );
  }

  private cancelRefresh(): void {
    clearTimeout(this.timer);
    this.refreshing.abort();
  }

  private refresh(delay: number): void {
    if (this.services.host.unattended) return;
    this.cancelRefresh();
    const { signal } = (this.refreshing = new AbortController());
    const run = async (): Promise<void> => {
      const pages: Damage[] = [];
      const policies = this.currentPolicies();
      const calls = await recentCalls(
        this.reader.values((page) => pages.push(page)),
        policies,
        signal,
      );
      this.clear('log-read');
      this.reportDamage(pages);
      const found = await suggest(calls, policies, MAX_SUGGESTIONS, signal);
      const suggestions = found.map((each) => ({ ...each, id: idOfRule(each.rule) }));
      if (!signal.aborted) this.services.panel.update({ suggestions });
    };
    const fail = (error: unknown): void => {
      if (!signal.aborted) this.report('log-read', 'The decision log could not be read', error);
    };
    this.timer = setTimeout(() => void run().catch(fail), delay);
  }

  /** Reports the broken lines that a crashed window left, until the person dismisses the warning in any window. */
  private reportDamage(pages: readonly Damage[]): void {
    const dismissed = this.services.host.globalStorage.get<string[]>(DISMISSED, []);
    const damaged = pages.filter((page) => page.damaged > 0);
    this.damaged = damaged.map(({ segment }) => basename(segment.path));
    const skipped = describeSkipped(damaged.filter(({ segment }) => !dismissed.includes(basename(segment.path))));
    if (skipped) this.show('log-damaged', `${skipped} A crash can cut a line short. The other entries are whole.`);
  }

  private report(id: WarningId, what: string, error: unknown): void {
    this.show(id, `${what}: ${messageOf(error)}`);
  }

  private show(id: WarningId, message: string): void {
    if (!this.warnings.has(id)) this.services.host.output.warn(message);
    this.warnings.set(id, { id, message, fix: 'Dismiss' });
    this.services.warn('log', [...this.warnings.values()]);
  }

  private clear(id: string): void {
    if (this.warnings.delete(id)) this.services.warn('log', [...this.warnings.values()]);
  }

  private async dismiss(id: string): Promise<void> {
    this.clear(id);
    if (id === 'log-write') this.lost = 0;
    if (id === 'log-damaged') await this.services.host.globalStorage.update(DISMISSED, this.damaged);
  }
}
