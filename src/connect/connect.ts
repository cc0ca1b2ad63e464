import { accessSync, constants, existsSync, lstatSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { AGENT_IDS, type AgentId } from '../agents/constants';
import type { Machine } from '../agents/descriptor';
import { stopBackground } from '../bridge/background';
import { attempt, messageOf } from '../common/errors';
import { readRegularFile } from '../common/files';
import { stateFolder } from '../common/state';
import { makeFolder, plainCause, replaceFile } from '../common/writing';
import { AGENTS, hookFiles } from './agents';
import { changeConnections, readConnections, type Connection } from './connections';
import { addEntries, entriesState, removeEntries, sameIgnoringSpace } from './entries';
import { LAUNCHER_MARK } from './hook-command';
import { removeLauncher } from './launcher';

const MAX_FILE_BYTES = 4 * 1024 * 1024;

/** Nothing for a file that is not there. Throws for one that could not be written back as it is. */
export function readSettings(file: string): string | undefined {
  if (!lstatSync(file, { throwIfNoEntry: false })) return undefined;
  if (!existsSync(file)) throw new Error('it is a link to a file that does not exist');
  const bytes = readRegularFile(file);
  if (bytes.length > MAX_FILE_BYTES) throw new Error('it is over the limit of 4 MiB');
  return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
}

/** Follows a link and keeps the mode. A rename would get past a read-only mode, so that is checked first. */
function writeSettings(file: string, text: string): void {
  if (existsSync(file)) accessSync(file, constants.W_OK);
  replaceFile(file, text);
}

const takesPlugin = (agent: AgentId): boolean => AGENTS[agent].hooks.plugin !== undefined;
const blankFile = (agent: AgentId): string => AGENTS[agent].hooks.blank ?? (takesPlugin(agent) ? '' : '{}\n');
const unchanged = (file: string, error: unknown): string => `${file} was left as it is: ${plainCause(error)}.`;

function withoutHook(agent: AgentId, text: string, connection: Connection | undefined): string {
  if (takesPlugin(agent)) return text.includes(LAUNCHER_MARK) ? '' : text;
  return removeEntries(text, connection?.empties ?? {});
}

/** Gives the record to store, unless the earlier one is still right. */
function connectFile(agent: AgentId, file: string, earlier: Connection | undefined): Connection | undefined {
  const found = readSettings(file);
  const original = found?.trim() ? found : blankFile(agent);
  const state = entriesState(original, agent);
  if (state === 'current' && earlier) return undefined;

  const { text, empties } = addEntries(withoutHook(agent, original, earlier), agent);
  const connection: Connection = {
    agent,
    empties,
    blank: found?.trim() ? undefined : found,
    createdFile: found === undefined,
    createdFolder: makeFolder(dirname(file)) ?? earlier?.createdFolder,
  };
  if (state !== 'current') writeSettings(file, text);
  return state === 'none' || !earlier ? connection : undefined;
}

/** Adds the agent's hook entries, or brings them up to date. Throws an error that names the file and the cause. */
export function connect(agent: AgentId, machine: Machine): void {
  const known = readConnections(machine.home).files;
  for (const file of hookFiles(agent, machine)) {
    let connection: Connection | undefined;
    try {
      connection = connectFile(agent, file, known[file]);
    } catch (error) {
      throw new Error(unchanged(file, error), { cause: error });
    }
    if (connection) changeConnections(machine.home, ({ files }) => ({ files: { ...files, [file]: connection } }));
  }
}

function removeEmptyFolders(folder: string, top: string): void {
  for (let each = folder; each.startsWith(top) && readdirSync(each).length === 0; each = dirname(each)) rmdirSync(each);
}

/** Whether there was anything to remove. */
function disconnectFile(agent: AgentId, file: string, connection: Connection | undefined): boolean {
  const found = readSettings(file);
  if (!found?.includes(LAUNCHER_MARK)) return false;
  const text = withoutHook(agent, found, connection);
  if (text === found) return false;

  const { blank, createdFile = file.endsWith('countersign.json'), createdFolder } = connection ?? {};
  const isBlank = sameIgnoringSpace(text, blankFile(agent));
  if ((createdFile || (takesPlugin(agent) && blank === undefined)) && isBlank && !lstatSync(file).isSymbolicLink()) {
    rmSync(file);
    if (createdFolder) removeEmptyFolders(dirname(file), createdFolder);
  } else {
    writeSettings(file, isBlank ? (blank ?? text) : text);
  }
  return true;
}

/**
 * Removes what connecting added, from the recorded files and from those that connecting would use now. A problem
 * with one file does not stop the others.
 */
export function disconnect(
  machine: Machine,
  agents: readonly AgentId[] = AGENT_IDS,
): { removed: string[]; problems: string[] } {
  const removed: string[] = [];
  const problems: string[] = [];
  const note = (error: unknown): unknown => problems.push(messageOf(error));

  const known = attempt(() => readConnections(machine.home).files, note);
  const left = new Map(Object.entries(known ?? {}));
  for (const agent of agents) {
    const recorded = [...left].filter(([, connection]) => connection.agent === agent).map(([file]) => file);
    for (const file of new Set([...recorded, ...hookFiles(agent, machine)])) {
      try {
        if (disconnectFile(agent, file, left.get(file))) removed.push(file);
        left.delete(file);
      } catch (error) {
        problems.push(unchanged(file, error));
      }
    }
  }
  if (known) attempt(() => changeConnections(machine.home, () => ({ files: Object.fromEntries(left) })), note);
  if (AGENT_IDS.every((agent) => agents.includes(agent))) attempt(() => removeLauncher(machine.home), note);
  if (left.size === 0) attempt(() => stopBackground(stateFolder(machine.home)), note);
  return { removed, problems };
}
