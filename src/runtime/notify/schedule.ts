// When to run `notifyCommand`: once for each card or pause that has waited, and once for all of a burst.
import { messageOf } from '../../common/errors';
import type { Gate } from '../../gate/gate';
import { NOTIFY_AFTER_SECONDS } from '../../settings/schema/preferences';
import type { Services } from '../services';

/** Cards that come this soon after one another are told of together. */
const GATHER_MS = 1000;
/** From the end of one run to the start of the next. */
const REST_MS = 30_000;
const WARNING_ID = 'notify';

export function registerNotify({ host, panel, policies, subscriptions, warn }: Services, gate: Gate): void {
  /** By the id of a card, or of a paused session. */
  const timers = new Map<string, NodeJS.Timeout>();
  const due = new Set<string>();
  const closing = new AbortController();
  let next: NodeJS.Timeout | undefined;
  /** A failure is warned of once, until the program has worked or the setting has changed. */
  let failed: string | undefined;

  function sync(): void {
    const { cards, pauses } = panel.state;
    const waiting = new Set([...cards.map(({ id }) => id), ...pauses.map(({ session }) => session)]);
    for (const [id, timer] of timers) {
      if (waiting.has(id)) continue;
      clearTimeout(timer);
      timers.delete(id);
      due.delete(id);
    }
    for (const id of waiting) {
      if (timers.has(id)) continue;
      const hasWaited = (): void => {
        due.add(id);
        next ??= setTimeout(() => void run(), GATHER_MS);
      };
      timers.set(id, setTimeout(hasWaited, NOTIFY_AFTER_SECONDS * 1000));
    }
  }

  async function run(): Promise<void> {
    const command = policies.preference('notifyCommand');
    const ids = new Set(due);
    due.clear();
    if (ids.size === 0 || command.length === 0) {
      next = undefined;
      return;
    }
    try {
      const [{ summaryOf }, { runProgram }] = await Promise.all([import('./summary'), import('./program')]);
      const summary = summaryOf(gate, ids, host);
      const folders = policies.workspace.folders.map(({ path }) => path);
      if (summary) {
        await runProgram(command, `${JSON.stringify(summary)}\n`, { home: host.home, folders, signal: closing.signal });
        forget();
      }
    } catch (error) {
      const message = `countersign.notifyCommand did not tell you of a waiting card: ${messageOf(error)}`;
      if (failed !== JSON.stringify(command)) warn('notify', [{ id: WARNING_ID, message, fix: 'Dismiss' }]);
      failed = JSON.stringify(command);
    }
    if (!closing.signal.aborted) next = setTimeout(() => void run(), REST_MS);
  }

  function forget(): void {
    if (failed !== undefined) warn('notify', []);
    failed = undefined;
  }

  panel.on('fix', ({ id }) => id === WARNING_ID && warn('notify', []));
  subscriptions.push(
    panel.onChange(sync),
    policies.onRefresh(() => failed !== JSON.stringify(policies.preference('notifyCommand')) && forget()),
    {
      dispose() {
        closing.abort();
        for (const timer of [next, ...timers.values()]) clearTimeout(timer);
      },
    },
  );
}
