// What windows and hooks leave on disk to find each other. The hook reads it on every call, so it needs no library.
import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readFields, textOf } from './json';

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

export const windowsFolder = (state: string): string => join(state, 'windows');
export const sessionsFolder = (state: string): string => join(state, 'sessions');

/** An id is any text that an agent sends. */
const fileName = (id: string): string => `${id.replace(/[^\w-]/g, '_').slice(0, 150)}.json`;
export const registrationFile = (state: string, id: string): string => join(windowsFolder(state), fileName(id));

function write(file: string, value: object): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${process.pid}`;
  writeFileSync(draft, JSON.stringify({ version: 1, ...value }), { mode: 0o600 });
  renameSync(draft, file);
}

export function register(state: string, window: Registration): void {
  write(registrationFile(state, window.id), window);
}

/** Any version is tried: if the window is too new for this hook, the window says so. */
export function readRegistration(state: string, id: string): Registration | undefined {
  const { pid, socket, folders, focusedAt } = readFields(registrationFile(state, id)) ?? {};
  if (typeof socket !== 'string' || !Array.isArray(folders)) return undefined;
  return {
    id,
    pid: typeof pid === 'number' ? pid : undefined,
    socket,
    folders: folders.filter((folder) => typeof folder === 'string'),
    focusedAt: Number(focusedAt) || 0,
  };
}

export function readRegistrations(state: string): Registration[] {
  if (!statSync(windowsFolder(state), { throwIfNoEntry: false })) return [];
  return readdirSync(windowsFolder(state))
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => readRegistration(state, name.slice(0, -'.json'.length)) ?? []);
}

/** How long ago a file was written; for a registration, its window's last sign of life. */
export function ageOf(file: string): number {
  return Math.abs(Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? -Infinity));
}

export function isStale(state: string, id: string): boolean {
  return ageOf(registrationFile(state, id)) > STALE_MS;
}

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

export function readBinding(state: string, session: string): Binding | undefined {
  const fields = readFields(join(sessionsFolder(state), fileName(session)));
  const window = textOf(fields?.window);
  const cwd = textOf(fields?.cwd);
  return window && cwd ? { window, cwd } : undefined;
}

export function bind(state: string, session: string, binding: Binding): void {
  write(join(sessionsFolder(state), fileName(session)), binding);
}

export function unbind(state: string, session: string): void {
  rmSync(join(sessionsFolder(state), fileName(session)), { force: true });
}
