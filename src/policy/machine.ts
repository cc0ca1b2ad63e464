import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { readRegularFile } from '../common/files';
import { isObject } from '../common/objects';
import { connectionsFile, stateFolder } from '../common/state';
import type { Context } from './context';
import { disk } from './paths/disk';
import { type Move, movesIn } from './paths/env-moves';

/** Each agent's variable, and its value as the path of a connected hook file gives it away. */
const CONNECTED = new Map<unknown, (file: string) => Move>([
  ['claude', (file) => ['CLAUDE_CONFIG_DIR', dirname(file)]],
  ['codex', (file) => ['CODEX_HOME', dirname(file)]],
  ['copilot', (file) => ['COPILOT_HOME', dirname(dirname(file))]],
  ['gemini', (file) => ['GEMINI_CLI_HOME', dirname(dirname(file))]],
]);

/** The homes that agents were connected in, perhaps from a terminal with other variables than this process has. */
function connectedHomes(home: string): Move[] {
  let stored: unknown;
  try {
    stored = JSON.parse(new TextDecoder().decode(readRegularFile(connectionsFile(stateFolder(home)))));
  } catch {
    // Nothing is connected, or the file is damaged, which Connect reports.
    return [];
  }
  return Object.entries(isObject(stored) && isObject(stored.files) ? stored.files : {}).flatMap(([file, entry]) => {
    const moveOf = isObject(entry) && CONNECTED.get(entry.agent);
    return moveOf ? [moveOf(file)] : [];
  });
}

export function machineContext(home: string = homedir()): Context {
  const moves = [...movesIn(process.env, ['.']), ...connectedHomes(home)];
  return { files: disk, home, platform: process.platform === 'win32' ? 'win32' : 'posix', moves };
}
