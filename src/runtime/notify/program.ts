// Starts the person's own program. An agent can write to the workspace, so nothing is found or run there.
import { spawn } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { basename, delimiter, isAbsolute, join, parse } from 'node:path';
import { attempt } from '../../common/errors';
import { containsPath, realParentPath, realPath } from '../../common/paths';

export const TIMEOUT_SECONDS = 20;

interface Place {
  readonly home: string;
  /** The workspace's. */
  readonly folders: readonly string[];
  /** Ends the program. */
  readonly signal: AbortSignal;
}

function isInside(path: string, folders: readonly string[]): boolean {
  const spellings = [path, realParentPath(path), realPath(path)];
  return folders.some((folder) =>
    spellings.some((each) => containsPath(folder, each) || containsPath(realPath(folder), each)),
  );
}

function isProgram(file: string): boolean {
  return attempt(() => (accessSync(file, constants.X_OK), statSync(file).isFile())) ?? false;
}

function find(name: string, searched: readonly string[], { home, folders }: Place): string {
  const path = /^~[\\/]/.test(name) ? join(home, name.slice(2)) : name;
  if (!isAbsolute(path) && basename(path) !== path)
    throw new Error(`"${name}" is a relative path. Give the program's name, or its full path.`);
  const endings = process.platform === 'win32' ? ['', '.exe'] : [''];
  const places = isAbsolute(path) ? [path] : searched.map((folder) => join(folder, path));
  const file = places.flatMap((place) => endings.map((ending) => place + ending)).find(isProgram);
  if (file === undefined)
    throw new Error(isAbsolute(path) ? `${path} is missing, or is not a program.` : `"${name}" is not on the PATH.`);
  if (isInside(file, folders)) throw new Error(`${file} is in the workspace, where an agent could change it.`);
  return file;
}

/** Rejects with the cause, unless the program ends in time and with status 0. */
export async function runProgram([name = '', ...args]: readonly string[], input: string, place: Place): Promise<void> {
  const { home, folders, signal } = place;
  signal.throwIfAborted();
  // The program gets this PATH too, or a script's `#!/usr/bin/env node` could find one in the workspace.
  const searched = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((each) => isAbsolute(each) && !isInside(each, folders));
  const cwd = parse(home).root;
  const PATH = searched.length > 0 ? searched.join(delimiter) : undefined;
  const env = { ...process.env, PATH, PWD: cwd, ELECTRON_RUN_AS_NODE: undefined };
  // In a group of its own it cannot reach the terminal that shows the cards, and its children end with it.
  const detached = process.platform !== 'win32';
  const child = spawn(find(name, searched, place), args, {
    cwd,
    env,
    detached,
    stdio: ['pipe', 'ignore', 'ignore'],
    windowsHide: true,
  });
  const kill = (): unknown => attempt(() => child.pid && process.kill(detached ? -child.pid : child.pid, 'SIGKILL'));
  // It need not read its input.
  child.stdin.on('error', () => undefined).end(input);
  let timer: NodeJS.Timeout | undefined;
  signal.addEventListener('abort', kill);
  try {
    await new Promise<void>((resolve, reject) => {
      const fail = (how: string): void => reject(new Error(`${name} ${how}.`));
      timer = setTimeout(() => {
        kill();
        fail(`was ended after ${TIMEOUT_SECONDS} seconds`);
      }, TIMEOUT_SECONDS * 1000);
      child.on('error', ({ message }) => fail(`could not be started: ${message}`));
      child.on('exit', (status, by) =>
        status === 0 ? resolve() : fail(`ended with ${by ?? `status ${status ?? ''}`}`),
      );
    });
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', kill);
  }
}
