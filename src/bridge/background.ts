// How hooks find the one runtime that serves sessions with no window, and start it.
//
// The newest file in ~/.countersign/background names it. The files are numbered, and a hook may start a runtime only
// by creating the next number, which just one hook can. A runtime ends when its file is no longer the newest.
import { closeSync, existsSync, openSync, readdirSync, rmSync, statSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt, messageOf } from '../common/errors';
import { makeFolder, withFile, writePrivateFile } from '../common/writing';
import { exchange, isListening } from './client';
import { readFields, textOf } from './json';
import { PARENTS_VARIABLE, refusal, WINDOW_VARIABLE, type HookReply } from './message';
import { isRunning } from './registry';
import { removeSocket } from './socket-path';

/** Stands for the window of a session that has none. */
export const BACKGROUND = 'background';

/** Long, because a hundred hooks may be starting at the same time. */
const START_MS = 30_000;
const RETRY_MS = 50;
/** A request that ends the runtime must not start it again for ever. */
const MAX_DROPS = 3;

interface Claim {
  readonly number: number;
  readonly file: string;
  readonly written: number;
  readonly pid?: number;
  /** Set once it listens. */
  readonly socket?: string;
  /** Why it did not start. */
  readonly failure?: string;
}

export const backgroundFolder = (stateFolder: string): string => join(stateFolder, BACKGROUND);
const fileOf = (stateFolder: string, number: number): string => join(backgroundFolder(stateFolder), `${number}.json`);

/** The newest first. */
function numbersIn(stateFolder: string): number[] {
  const folder = backgroundFolder(stateFolder);
  const names = existsSync(folder) ? (attempt(() => readdirSync(folder)) ?? []) : [];
  return names.flatMap((name) => (/^\d+\.json$/.test(name) ? parseInt(name, 10) : [])).sort((a, b) => b - a);
}

function readClaim(stateFolder: string, number: number): Claim {
  const file = fileOf(stateFolder, number);
  const { pid, socket, failure } = readFields(file) ?? {};
  const written = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
  return {
    number,
    file,
    written,
    pid: typeof pid === 'number' ? pid : undefined,
    socket: textOf(socket),
    failure: textOf(failure),
  };
}

export function newestClaim(stateFolder: string): Claim | undefined {
  const [number] = numbersIn(stateFolder);
  return number === undefined ? undefined : readClaim(stateFolder, number);
}

export function writeClaim(file: string, fields: Pick<Claim, 'pid' | 'socket' | 'failure'>): void {
  writePrivateFile(file, JSON.stringify({ version: 1, shortcut: 1, ...fields }), { flush: false });
}

export function removeOlderClaims(stateFolder: string): void {
  for (const { file, socket } of numbersIn(stateFolder)
    .slice(1)
    .map((number) => readClaim(stateFolder, number))) {
    if (socket !== undefined) removeSocket(socket);
    rmSync(file, { force: true });
  }
}

/** The runtime notices within a second, and ends. */
export function stopBackground(stateFolder: string): void {
  for (const number of numbersIn(stateFolder)) rmSync(fileOf(stateFolder, number), { force: true });
}

/** Does nothing if another hook was first. */
function start(stateFolder: string, number: number, script: string, folder: string): void {
  const file = fileOf(stateFolder, number);
  const descriptor = withFile(file, 'written', () => {
    makeFolder(dirname(file), 0o700);
    try {
      return openSync(file, 'wx', 0o600);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EEXIST') return undefined;
      throw error;
    }
  });
  if (descriptor === undefined) return;
  // Loaded here, because nearly every hook does without it.
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const { spawn } = require('node:child_process') as typeof import('node:child_process');
  const child = spawn(process.execPath, [script, file, folder], {
    cwd: dirname(stateFolder),
    env: { ...process.env, [WINDOW_VARIABLE]: undefined, [PARENTS_VARIABLE]: undefined },
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe'],
    windowsHide: true,
  });
  // Through the descriptor, so that it cannot replace what the runtime has written meanwhile.
  writeSync(descriptor, JSON.stringify({ version: 1, pid: child.pid }));
  closeSync(descriptor);

  let printed = '';
  const fail = (failure: string): void => {
    if (existsSync(file) && readClaim(stateFolder, number).socket === undefined) writeClaim(file, { failure });
  };
  child.stderr.on('data', (chunk: Buffer) => (printed += chunk.toString()));
  child.on('error', (error) => fail(messageOf(error)));
  child.on('close', (status, signal) => {
    const line = /^\w*Error: (.+)/m.exec(printed)?.[1] ?? printed.trim().split('\n')[0];
    fail(line || `it ended with ${signal ?? `status ${status ?? 0}`}`);
  });
}

function isStarting({ socket, failure, pid, written }: Claim): boolean {
  const isYoung = Math.abs(Date.now() - written) < START_MS;
  return socket === undefined && failure === undefined && isYoung && (pid === undefined || isRunning(pid));
}

export interface BackgroundRequest {
  readonly stateFolder: string;
  /** Where the session began. */
  readonly folder: string;
  readonly request: Buffer;
  /** The runtime's script, or nothing if it is not to be started. Asked only if it is not running. */
  readonly script: () => string | undefined;
  readonly onReached: () => void;
}

/** Gets the runtime's reply, and starts it if need be. Nothing if it is not running and not to be started. */
export async function askBackground({
  stateFolder,
  folder,
  request,
  script,
  onReached,
}: BackgroundRequest): Promise<HookReply | undefined> {
  const advice = 'Tell the person. They can open the folder in the editor, or run "countersign watch" in it.';
  const refuse = (what: string): HookReply => refusal(`its background runtime ${what}. ${advice}`);
  const awaited = new Set<number>();
  let drops = 0;
  let deadline = Date.now() + START_MS;
  for (; Date.now() < deadline; await new Promise((resolve) => setTimeout(resolve, RETRY_MS))) {
    const claim = newestClaim(stateFolder);
    if (claim?.socket !== undefined) {
      const result = await exchange(
        claim.socket,
        request,
        onReached,
        `its background runtime does not answer. ${advice}`,
      );
      if (typeof result === 'object') return result;
      if (result === 'dropped') {
        if (++drops === MAX_DROPS) return refuse(`ended ${MAX_DROPS} times before it answered`);
        deadline = Date.now() + START_MS;
      }
      if (result === 'dropped' || (await isListening(claim.socket))) continue;
    }
    if (claim?.failure !== undefined && awaited.has(claim.number))
      return refuse(`cannot start: ${claim.failure.replace(/\.$/, '')}`);
    const path = script();
    if (path === undefined) return undefined;
    const number = claim && isStarting(claim) ? claim.number : (claim?.number ?? 0) + 1;
    if (number !== claim?.number) start(stateFolder, number, path, folder);
    awaited.add(number);
  }
  return refuse(`has not answered in ${START_MS / 1000} seconds`);
}
