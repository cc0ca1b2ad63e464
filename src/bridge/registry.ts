// The files through which hooks find windows. The hook reads them on every call, so this imports no library.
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
}

/** The window that a session stays with. */
export interface Binding {
  readonly window: string;
  /** Where the session was when that window took it. */
  readonly cwd: string;
}

/** An open window writes its registration again this often, so one that is much older belongs to no process. */
export const RENEW_MS = 10_000;
const STALE_MS = 6 * RENEW_MS;
const BINDING_MS = 30 * 24 * 60 * 60 * 1000;

export const windowsFolder = (state: string): string => join(state, 'windows');
export const sessionsFolder = (state: string): string => join(state, 'sessions');

/** An agent may send any text as an id. */
const fileName = (id: string, ending = 'json'): string => `${id.replace(/[^\w-]/g, '_').slice(0, 150)}.${ending}`;
export const registrationFile = (state: string, id: string): string => join(windowsFolder(state), fileName(id));
export const bindingFile = (state: string, session: string): string => join(sessionsFolder(state), fileName(session));
/** Names the window's socket once more, to tell whether a damaged registration is that of an open window. */
const addressFile = (state: string, id: string): string => join(windowsFolder(state), fileName(id, 'address'));

/** Throws where it cannot tell, as in a folder that may not be entered. */
const statsOf = (path: string): Stats | undefined =>
  withFile(path, 'read', () => statSync(path, { throwIfNoEntry: false }));

const remove = (path: string): void => rmSync(path, { force: true, recursive: true });

function write(file: string, value: object): void {
  // No flush: a call waits for this write, and the file need not survive a power cut.
  writePrivateFile(file, JSON.stringify({ version: 1, ...value }), { flush: false });
}

export function register(state: string, window: Registration): void {
  write(registrationFile(state, window.id), window);
  if (readSocketPath(state, window.id) !== window.socket)
    write(addressFile(state, window.id), { socket: window.socket });
}

function readSocketPath(state: string, id: string): string | undefined {
  return textOf(readFields(addressFile(state, id))?.socket);
}

const isPath = (value: unknown): value is string => typeof value === 'string' && isAbsolute(value);

/** Nothing if it is missing or damaged. Any version is tried, since a window that cannot serve this hook says so. */
export function readRegistration(state: string, id: string): Registration | undefined {
  const { pid, socket, folders, focusedAt } = readFields(registrationFile(state, id)) ?? {};
  if (!isPath(socket) || !Array.isArray(folders) || !folders.every(isPath)) return undefined;
  if (pid !== undefined && typeof pid !== 'number') return undefined;
  return { id, pid, socket, folders, focusedAt: Number(focusedAt) || 0 };
}

/** Every window that has left a file, whether or not that can be read. */
export function windowIds(state: string): string[] {
  const folder = windowsFolder(state);
  const names = statsOf(folder) ? withFile(folder, 'read', () => readdirSync(folder)) : [];
  return [...new Set(names.flatMap((name) => /^([\w-]+)\.(?:json|address)$/.exec(name)?.[1] ?? []))];
}

export function readRegistrations(state: string): Registration[] {
  return windowIds(state).flatMap((id) => readRegistration(state, id) ?? []);
}

const ageOf = (file: string): number => Math.abs(Date.now() - (statsOf(file)?.mtimeMs ?? -Infinity));

/** How long ago its window last renewed it. */
export const registrationAge = (state: string, id: string): number => ageOf(registrationFile(state, id));
const isStale = (state: string, id: string): boolean => registrationAge(state, id) > STALE_MS;

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** For a window whose socket does not answer. The age matters because process ids are used again. */
export function isAlive(state: string, window: Registration): boolean {
  return window.pid !== undefined && isRunning(window.pid) && !isStale(state, window.id);
}

/** Whether an open window other than this one has one of the folders. */
export function isOpenElsewhere(state: string, id: string, folders: readonly string[]): boolean {
  const others = readRegistrations(state).filter((other) => other.id !== id && isAlive(state, other));
  return others.some((other) => other.folders.some((folder) => folders.includes(folder)));
}

export function readBinding(state: string, session: string): Binding | 'damaged' | undefined {
  const file = bindingFile(state, session);
  if (!statsOf(file)) return undefined;
  const fields = readFields(file);
  const window = textOf(fields?.window);
  const cwd = textOf(fields?.cwd);
  return window && cwd ? { window, cwd } : 'damaged';
}

export function bind(state: string, session: string, binding: Binding): void {
  write(bindingFile(state, session), binding);
}

export function unbind(state: string, session: string): void {
  rmSync(bindingFile(state, session), { force: true });
}

/** Whether a registration that cannot be read belongs to an open window, and was not left by a dead one. */
export async function isOpenButDamaged(state: string, id: string): Promise<boolean> {
  if (readRegistration(state, id)) return false;
  const socket = readSocketPath(state, id);
  if (socket !== undefined) return isListening(socket);
  // With no address to try, use the file's age and any process id that is left in it.
  const pid = /"pid":\s*(\d+)\s*[,}]/.exec(readText(registrationFile(state, id)) ?? '')?.[1];
  return !isStale(state, id) && (pid === undefined || isRunning(Number(pid)));
}

/** Removes what dead windows and old sessions left behind. */
export function removeStaleFiles(state: string): void {
  for (const id of windowIds(state)) {
    const { pid, socket = readSocketPath(state, id) } = readRegistration(state, id) ?? {};
    // After the machine has slept, the registration of an open window is stale too.
    if (!isStale(state, id) || (pid !== undefined && isRunning(pid))) continue;
    for (const file of [addressFile(state, id), registrationFile(state, id)]) remove(file);
    if (socket !== undefined) removeSocket(socket);
  }
  const sessions = sessionsFolder(state);
  for (const name of existsSync(sessions) ? readdirSync(sessions) : []) {
    if (ageOf(join(sessions, name)) > BINDING_MS) remove(join(sessions, name));
  }
}
