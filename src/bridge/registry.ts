// The files through which hooks find windows. The hook reads them each time it starts, so this imports no library.
import { existsSync, readdirSync, rmSync, statSync, type Stats } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { withFile, writePrivateFile } from '../common/writing';
import { isListening } from './client';
import { readFields, readText, textOf } from './json';
import { removeSocket } from './socket-path';

export interface Registration {
  readonly id: string;
  /** Absent once the window has closed. It may be reloading. */
  readonly pid?: number;
  readonly socket: string;
  /** Real paths. */
  readonly folders: readonly string[];
  /** Of two windows on one folder, the one used last gets a new session. */
  readonly focusedAt: number;
  /** The version of src/shortcut.pl that it serves. */
  readonly shortcut?: 1;
}

/** The window that a session stays with. */
export interface SessionWindow {
  readonly window: string;
  /** Where the session was when that window took it. */
  readonly cwd: string;
}

/** An open window writes its registration again this often, so one that is much older belongs to no process. */
export const RENEW_MS = 10_000;
const STALE_MS = 6 * RENEW_MS;
const BINDING_MS = 30 * 24 * 60 * 60 * 1000;

/** Starts the id of a window that is `countersign watch`. */
export const WATCH_PREFIX = 'watch-';
export const isWatch = (id: string): boolean => id.startsWith(WATCH_PREFIX);

export const windowsFolder = (stateFolder: string): string => join(stateFolder, 'windows');
export const sessionsFolder = (stateFolder: string): string => join(stateFolder, 'sessions');

/** An agent may send any text as an id. */
const fileName = (id: string, ending = 'json'): string => `${id.replace(/[^\w-]/g, '_').slice(0, 150)}.${ending}`;
export const registrationFile = (stateFolder: string, id: string): string =>
  join(windowsFolder(stateFolder), fileName(id));
export const sessionWindowFile = (stateFolder: string, session: string): string =>
  join(sessionsFolder(stateFolder), fileName(session));
/** Names the window's socket once more, to tell whether a damaged registration is that of an open window. */
const addressFile = (stateFolder: string, id: string): string =>
  join(windowsFolder(stateFolder), fileName(id, 'address'));

/** Throws where it cannot tell, as in a folder that may not be entered. */
const statsOf = (path: string): Stats | undefined =>
  withFile(path, 'read', () => statSync(path, { throwIfNoEntry: false }));

const remove = (path: string): void => rmSync(path, { force: true, recursive: true });

function write(file: string, value: object): void {
  // No flush: a call waits for this write, and the file need not survive a power cut.
  writePrivateFile(file, JSON.stringify({ version: 1, ...value }), { flush: false });
}

export function register(stateFolder: string, window: Registration): void {
  write(registrationFile(stateFolder, window.id), window);
  if (readSocketPath(stateFolder, window.id) !== window.socket)
    write(addressFile(stateFolder, window.id), { socket: window.socket });
}

function readSocketPath(stateFolder: string, id: string): string | undefined {
  return textOf(readFields(addressFile(stateFolder, id))?.socket);
}

const isPath = (value: unknown): value is string => typeof value === 'string' && isAbsolute(value);

/** Nothing if it is missing or damaged. Any version is tried, since a window that cannot serve this hook says so. */
export function readRegistration(stateFolder: string, id: string): Registration | undefined {
  const { pid, socket, folders, focusedAt } = readFields(registrationFile(stateFolder, id)) ?? {};
  if (!isPath(socket) || !Array.isArray(folders) || !folders.every(isPath)) return undefined;
  if (pid !== undefined && typeof pid !== 'number') return undefined;
  return { id, pid, socket, folders, focusedAt: Number(focusedAt) || 0 };
}

/** Every window that has left a file, whether or not that can be read. */
export function windowIds(stateFolder: string): string[] {
  const folder = windowsFolder(stateFolder);
  const names = statsOf(folder) ? withFile(folder, 'read', () => readdirSync(folder)) : [];
  return [...new Set(names.flatMap((name) => /^([\w-]+)\.(?:json|address)$/.exec(name)?.[1] ?? []))];
}

export function readRegistrations(stateFolder: string): Registration[] {
  return windowIds(stateFolder).flatMap((id) => readRegistration(stateFolder, id) ?? []);
}

const ageOf = (file: string): number => Math.abs(Date.now() - (statsOf(file)?.mtimeMs ?? -Infinity));

/** How long ago its window last renewed it. */
export const registrationAge = (stateFolder: string, id: string): number => ageOf(registrationFile(stateFolder, id));
const isStale = (stateFolder: string, id: string): boolean => registrationAge(stateFolder, id) > STALE_MS;

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** For a window whose socket does not answer. The age matters because process ids are used again. */
export function isAlive(stateFolder: string, window: Registration): boolean {
  return window.pid !== undefined && isRunning(window.pid) && !isStale(stateFolder, window.id);
}

/** Whether an open window other than this one has one of the folders. */
export function isOpenElsewhere(stateFolder: string, id: string, folders: readonly string[]): boolean {
  const others = readRegistrations(stateFolder).filter((other) => other.id !== id && isAlive(stateFolder, other));
  return others.some((other) => other.folders.some((folder) => folders.includes(folder)));
}

export function readSessionWindow(stateFolder: string, session: string): SessionWindow | 'damaged' | undefined {
  const file = sessionWindowFile(stateFolder, session);
  if (!statsOf(file)) return undefined;
  const fields = readFields(file);
  const window = textOf(fields?.window);
  const cwd = textOf(fields?.cwd);
  return window && cwd ? { window, cwd } : 'damaged';
}

export function bind(stateFolder: string, session: string, sessionWindow: SessionWindow): void {
  write(sessionWindowFile(stateFolder, session), sessionWindow);
}

export function unbind(stateFolder: string, session: string): void {
  rmSync(sessionWindowFile(stateFolder, session), { force: true });
}

/** Whether a registration that cannot be read belongs to an open window, and was not left by a dead one. */
export async function isOpenButDamaged(stateFolder: string, id: string): Promise<boolean> {
  if (readRegistration(stateFolder, id)) return false;
  const socket = readSocketPath(stateFolder, id);
  if (socket !== undefined) return isListening(socket);
  // With no address to try, use the file's age and any process id that is left in it.
  const pid = /"pid":\s*(\d+)\s*[,}]/.exec(readText(registrationFile(stateFolder, id)) ?? '')?.[1];
  return !isStale(stateFolder, id) && (pid === undefined || isRunning(Number(pid)));
}

/** Removes what dead windows and old sessions left behind. */
export function removeStaleFiles(stateFolder: string): void {
  for (const id of windowIds(stateFolder)) {
    const { pid, socket = readSocketPath(stateFolder, id) } = readRegistration(stateFolder, id) ?? {};
    // After the machine has slept, the registration of an open window is stale too.
    if (!isStale(stateFolder, id) || (pid !== undefined && isRunning(pid))) continue;
    for (const file of [addressFile(stateFolder, id), registrationFile(stateFolder, id)]) remove(file);
    if (socket !== undefined) removeSocket(socket);
  }
  const sessions = sessionsFolder(stateFolder);
  for (const name of existsSync(sessions) ? readdirSync(sessions) : []) {
    if (ageOf(join(sessions, name)) > BINDING_MS) remove(join(sessions, name));
  }
}
