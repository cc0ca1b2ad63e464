// The peak memory of each reader of the log, in a process of its own, with 100,000 entries and with a million.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stateFolder } from '../../src/common/state';
import { pastCalls } from '../../src/history/calls';
import { LogReader } from '../../src/history/reader';
import { recentCalls } from '../../src/history/recent-calls';
import { search } from '../../src/history/search';
import { logFolder } from '../../src/history/segments';
import { suggest } from '../../src/history/suggest';
import { busyHistory, rulesFor, scratch, writeLog } from '../support/history';

const SEED_ENTRIES = 20_000;
const SEED_DAYS = 2;
const CLI = join(__dirname, '../../dist/cli.js');
const REPORT = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

/** As a window does, with its cache. */
const IN_WINDOW: Record<string, (log: string, folder: string) => Promise<unknown>> = {
  async history(log) {
    const reader = new LogReader(
      log,
      (all) => all,
      ({ length }) => length,
    );
    for await (const found of search(reader, { limit: 2000 })) if (found.complete) return found;
  },
  async suggestions(log, folder) {
    const reader = new LogReader(log, pastCalls, ({ calls }) => calls.length);
    return suggest(await recentCalls(reader.values(), rulesFor(folder)), rulesFor(folder), 8);
  },
};

/** Copies the seed's files to an earlier time, with other file names in their calls. */
function copy(seed: string, log: string, round: number): void {
  const shift = round * (SEED_DAYS + 1) * 86_400_000;
  for (const name of readdirSync(seed)) {
    const day = new Date(Date.parse(name.slice(0, 10)) - shift).toISOString().slice(0, 10);
    const text = readFileSync(join(seed, name), 'utf8')
      .replace(/(?<="time":)\d+/g, (time) => `${Number(time) - shift}`)
      .replace(/(?<=[a-z]-)\d+\b/g, `$&${round}`);
    writeFileSync(join(log, day + name.slice(10)), text);
  }
}

function main() {
  const [home, folder, seed] = [scratch(), scratch(), scratch()];
  const log = logFolder(stateFolder(home));
  mkdirSync(log, { recursive: true });
  writeLog(seed, busyHistory(folder, SEED_ENTRIES, SEED_DAYS));
  writeFileSync(join(home, 'new.json'), '{ "countersign.allowedCommands": ["pnpm test", "curl", "rm"] }');
  const readers = {
    log: [CLI, 'log'],
    'log --json': [CLI, 'log', '--json'],
    'log --summary': [CLI, 'log', '--summary'],
    replay: [CLI, 'replay', '--settings', join(home, 'new.json')],
    ...Object.fromEntries(
      Object.keys(IN_WINDOW).map((name) => [name, [...process.execArgv, __filename, name, log, folder]]),
    ),
  };
  const rows: Record<string, Record<string, string>> = {};
  let round = 0;
  for (const entries of [100_000, 1_000_000]) {
    while (round < entries / SEED_ENTRIES) copy(seed, log, round++);
    for (const [name, args] of Object.entries(readers)) {
      const start = Date.now();
      const { status, stderr } = spawnSync(process.execPath, ['--import', REPORT, ...args], {
        cwd: args[0] === CLI ? folder : undefined,
        env: { HOME: home },
        stdio: ['ignore', 'ignore', 'pipe'],
        encoding: 'utf8',
      });
      if (status !== 0) throw new Error(stderr);
      const megabytes = Math.round(Number(stderr.trim().split('\n').at(-1)) / 1024);
      (rows[name] ??= {})[entries] = `${megabytes} MB, ${Math.round((Date.now() - start) / 1000)} s`;
    }
  }
  console.table(rows);
}

const [reader, log, folder] = process.argv.slice(2);
if (reader) void IN_WINDOW[reader](log, folder);
else main();
