// A log of 100,000 varied entries: what writing, searching, replay and suggestions take, how long each holds up the
// event loop (and so a card), and how soon the History view shows its rows in the real editor.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import { stateFolder } from '../../src/common/state';
import { changedPolicies, pastCalls } from '../../src/history/calls';
import { LogReader } from '../../src/history/reader';
import { recentCalls } from '../../src/history/recent-calls';
import { entryOf } from '../../src/history/redact';
import { replay } from '../../src/history/replay';
import { search, type Query } from '../../src/history/search';
import { listSegments, logFolder } from '../../src/history/segments';
import { suggest } from '../../src/history/suggest';
import { LogWriter } from '../../src/history/writer';
import { withPatterns } from '../../src/policy/patterns/offer';
import type { Policy } from '../../src/policy/policy';
import { openWindow } from '../rig';
import { busyHistory, recordOf, rulesFor, scratch, writeLog } from '../support/history';

const ENTRIES = 100_000;
const [log, folder] = [scratch(), scratch()];
const rows: Record<string, object> = {};
const median = (times: number[]) => Math.round(times.sort((a, b) => a - b)[times.length >> 1]);

async function time(name: string, work: () => Promise<string>) {
  global.gc?.();
  const stalls = monitorEventLoopDelay({ resolution: 1 });
  stalls.enable();
  await setTimeout(5);
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  const result = await work();
  const [ms, { user, system }] = [Math.round(performance.now() - start), process.cpuUsage(cpu)];
  await setTimeout(5);
  stalls.disable();
  rows[name] = {
    ms,
    'CPU ms': Math.round((user + system) / 1000),
    'longest stall, ms': Math.round(stalls.max / 1e6),
    result,
  };
}

async function inProcess() {
  const entries = new LogReader(
    log,
    (all) => all,
    ({ length }) => length,
  );
  const find = async (query: Partial<Query>, toTheEnd = true) => {
    for await (const found of search(entries, { limit: 100, ...query })) {
      if (found.complete || !toTheEnd) return `${found.entries.length} rows of ${found.matching}`;
    }
    throw new Error('The search gave no result.');
  };
  await time('first rows', () => find({}, false));
  await time('then the whole log', () => find({}));
  await time('search, view open', () => find({ search: 'commit invoice' }));
}

async function replaying() {
  const reader = new LogReader(log, pastCalls, ({ calls }) => calls.length);
  const before = rulesFor(folder);
  const replayWith = async (change: (policy: Policy) => Policy) => {
    const after = changedPolicies(before, change);
    const { cardsSaved, cards } = await replay(reader.values(), { before, after });
    return `saves ${cardsSaved} of ${cards} cards`;
  };
  await time('replay, from the disk (aim: 3,000)', () =>
    replayWith((policy) => withPatterns(policy, ['pnpm test'], 'user')),
  );
  await time('replay, another rule', () => replayWith((policy) => withPatterns(policy, ['curl'], 'user')));
  await time('replay, a change to everything', () =>
    replayWith((policy) => ({ ...policy, approvalMode: { value: 'autoAll', layer: 'user' } })),
  );
  await time('suggestions', async () => {
    const calls = await recentCalls(reader.values(), before);
    return `${(await suggest(calls, before, 8)).length} suggestions`;
  });
}

/** From the command to rows on the screen. An empty log shows how much of that is the editor starting a webview. */
async function opening() {
  const window = await openWindow({ disconnected: true });
  const open = async (selector: string) => {
    const times = [];
    for (let round = 0; round < 11; round++) {
      const start = Date.now();
      await window.execute('countersign.showHistory');
      const shown = window.webviewTab.locator(selector).first();
      times.push(
        (await shown.evaluate(() => performance.timeOrigin + performance.getEntriesByName('shown')[0].startTime)) -
          start,
      );
      await window.webviewTab.getByRole('status').getByText('entries').waitFor();
      await window.execute('workbench.action.closeAllEditors');
      await setTimeout(1000);
    }
    return median(times);
  };
  try {
    const empty = await open('.empty');
    cpSync(log, logFolder(stateFolder(window.home)), { recursive: true, preserveTimestamps: true });
    const full = await open('.entry');
    rows['view opens (aim: 300)'] = {
      ms: full,
      result: `${(full / empty).toFixed(2)} times an empty log's ${empty} ms`,
    };
  } finally {
    await window.editor.stop();
  }
}

async function main() {
  writeLog(log, busyHistory(folder, ENTRIES, 60));
  const megabytes = (await listSegments(log)).reduce((sum, { bytes }) => sum + bytes, 0) / 2 ** 20;
  console.log(`${ENTRIES.toLocaleString('en')} entries over 60 days, ${megabytes.toFixed(0)} MB`);
  const record = recordOf('git add src/cart.ts && git commit -m "Mend the cart"', folder);
  const writer = new LogWriter(join(scratch(), 'log'), () => {});
  const start = performance.now();
  for (let index = 0; index < 2000; index++) writer.append(entryOf(record));
  rows['mask and write one entry'] = { ms: Number(((performance.now() - start) / 2000).toFixed(2)) };
  await inProcess();
  await replaying();
  if (!process.env.COUNTERSIGN_NO_EDITOR) await opening();
  console.table(rows);
}

void main();
