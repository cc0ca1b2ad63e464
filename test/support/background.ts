// Looks at the background runtime of a scratch home folder.
import { readdirSync, readFileSync } from 'node:fs';
import { backgroundFolder, newestClaim, stopBackground } from '../../src/bridge/background';
import { isRunning } from '../../src/bridge/registry';
import { getOrSet } from '../../src/common/collections';
import { attempt } from '../../src/common/errors';
import { logFolder } from '../../src/history/segments';
import { until } from '../rig/wait';
import { readLog } from './history';

/** The processes that have been seen to hold a claim, for each state folder. */
const claimants = new Map<string, Set<number>>();

/** Where there is no /proc. It misses a runtime that was replaced before anyone looked. */
function runningClaimants(state: string): number[] {
  const seen = getOrSet(claimants, state, () => new Set());
  const pid = newestClaim(state)?.pid;
  if (pid !== undefined && pid !== process.pid) seen.add(pid);
  // Windows soon gives the id to another process.
  for (const each of seen) if (!isRunning(each)) seen.delete(each);
  return [...seen];
}

/** The ids of the processes, as the system lists them. One that has ended has no command line. */
export function backgroundProcesses(state: string): number[] {
  if (process.platform !== 'linux') return runningClaimants(state);
  const isOne = (pid: string) =>
    attempt(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8'))?.includes(`background.js\0${backgroundFolder(state)}`);
  const found = readdirSync('/proc').filter(isOne);
  // Between its fork and its exec, a child such as git has the runtime's command line.
  const hasOtherParent = (pid: string) => {
    const parent = /^PPid:\s+(\d+)/m.exec(attempt(() => readFileSync(`/proc/${pid}/status`, 'utf8')) ?? '')?.[1];
    return parent !== undefined && !found.includes(parent);
  };
  return found.filter(hasOtherParent).map(Number);
}

export async function endBackground(state: string): Promise<void> {
  // While the claim still names the process.
  runningClaimants(state);
  stopBackground(state);
  await until('the background runtime to end', () => backgroundProcesses(state).length === 0);
}

/** Oldest first. */
export async function logEntries(state: string) {
  return (await readLog(logFolder(state))).entries.sort((a, b) => a.time - b.time);
}
