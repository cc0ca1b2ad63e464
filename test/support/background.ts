// Looks at the background runtime of a scratch home folder.
import { readdirSync, readFileSync } from 'node:fs';
import { backgroundFolder, stopBackground } from '../../src/bridge/background';
import { attempt } from '../../src/common/errors';
import { logFolder } from '../../src/history/segments';
import { until } from '../rig/wait';
import { readLog } from './history';

/** The ids of the processes, as the system lists them. One that has ended has no command line. */
export function backgroundProcesses(state: string): number[] {
  const isOne = (pid: string) =>
    attempt(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8'))?.includes(`background.js\0${backgroundFolder(state)}`);
  return readdirSync('/proc').filter(isOne).map(Number);
}

export async function endBackground(state: string): Promise<void> {
  stopBackground(state);
  await until('the background runtime to end', () => backgroundProcesses(state).length === 0);
}

/** Oldest first. */
export async function logEntries(state: string) {
  return (await readLog(logFolder(state))).entries.sort((a, b) => a.time - b.time);
}
