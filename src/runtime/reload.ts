import type { Gate } from '../gate/gate';
import { unanswered } from '../gate/outcome';
import type { PendingCall } from '../gate/pending-call';
import { isWithdrawn, recordOf } from '../gate/record';
import { MAX_RECENT } from '../gate/session';
import { KEPT_MS } from '../gate/session-format';
import { parseEntry, type LogEntry } from '../history/entry';
import { originOf } from '../history/origin';
import { LogReader } from '../history/reader';
import { entryOf } from '../history/redact';
import type { DecisionLog } from './log';
import type { Services } from './services';
import type { SavedCall, SessionFiles } from './session-files';

/** A little longer than a hook waits for its window to come back. */
const RESEND_MS = 35_000;

/**
 * Brings the panel's rows back from the log, after a reload or with a session from another window. A call that was
 * waiting shows as withdrawn. It is logged only when its agent can no longer send it again, so that no call is
 * logged twice.
 */
export class ReloadRecovery {
  /** The calls from before the reload that may still be sent again. */
  private interrupted: SavedCall[] = [];
  private readonly savedCalls = new WeakMap<PendingCall, SavedCall>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly services: Services,
    private readonly gate: Gate,
    private readonly log: DecisionLog,
    private readonly files: SessionFiles,
  ) {
    services.subscriptions.push(
      { dispose: () => clearTimeout(this.timer) },
      gate.onChange(() => this.save()),
      files.onTakeOver((calls) => this.recover(calls)),
    );
    this.recover(files.waiting);
    this.save();
  }

  private recover(calls: readonly SavedCall[]): void {
    this.interrupted.push(...calls);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.logInterrupted(), RESEND_MS);
    // The log itself warns when it cannot be read.
    if (!this.services.host.unattended) this.restoreRows().catch(() => undefined);
  }

  private async restoreRows(): Promise<void> {
    const logged = new Map(this.gate.sessions().map(({ id }): [string, LogEntry[]] => [id, []]));
    if (logged.size === 0 && this.interrupted.length === 0) return;
    const waiting = new Set(entriesOf(this.interrupted).map(({ id }) => id));
    const ended = new Set<string>();
    for await (const entries of new LogReader(this.log.folder, (all) => all).values()) {
      const recent = entries.filter(({ time }) => Date.now() - time < KEPT_MS);
      if (recent.length === 0) break;
      for (const { id } of recent) if (waiting.has(id)) ended.add(id);
      for (const [id, kept] of logged) {
        const own = [...kept, ...recent.filter(({ session }) => session === id)];
        logged.set(id, own.sort((a, b) => b.time - a.time).slice(0, MAX_RECENT));
      }
    }
    this.interrupted = this.interrupted.filter((call) => entriesOf([call]).some(({ id }) => !ended.has(id)));
    const withdrawn = this.interrupted.flatMap((call) =>
      entriesOf([call]).map((entry) => ({ ...entry, callId: call.callId })),
    );
    this.gate.restoreRecords([...withdrawn, ...[...logged.values()].flat()].sort((a, b) => b.time - a.time));
  }

  private save(): void {
    const { gate } = this;
    const pending = gate.pendingCalls();
    if (this.interrupted.length > 0) {
      const answered = gate.sessions().flatMap(({ recent }) => recent.filter((record) => !isWithdrawn(record)));
      const sentAgain = new Set([...pending.map(({ call }) => call.id), ...answered.map(({ callId }) => callId)]);
      this.interrupted = this.interrupted.filter(({ callId }) => !sentAgain.has(callId));
    }
    const calls = [...this.interrupted, ...pending.map((each) => this.savedCall(each))];
    const stored = this.files.waiting;
    if (calls.length === stored.length && calls.every((call, index) => call === stored[index])) return;
    this.files.waiting = calls;
    this.files.save(gate.sessions());
  }

  private savedCall(pending: PendingCall): SavedCall {
    let saved = this.savedCalls.get(pending);
    if (!saved) {
      const card = this.gate.card(pending.id);
      const record = recordOf(card ?? pending, unanswered(this.gate.verdictOf(pending.id)), 'nobody', card);
      const line = JSON.stringify({ ...entryOf(record), ...originOf(record) });
      this.savedCalls.set(pending, (saved = { session: pending.session.id, callId: pending.call.id, line }));
    }
    return saved;
  }

  private logInterrupted(): void {
    for (const entry of entriesOf(this.interrupted.splice(0))) this.log.append(() => entry);
    this.save();
  }
}

function entriesOf(calls: readonly SavedCall[]): LogEntry[] {
  return calls.map(({ line }) => parseEntry(line)).filter((entry) => typeof entry !== 'string');
}
