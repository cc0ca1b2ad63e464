// What tests do differently on Windows.
import assert from 'node:assert/strict';
import { statSync } from 'node:fs';

export const WINDOWS = process.platform === 'win32';
/** Wine gives this variable to every process. */
export const WINE = WINDOWS && 'WINECONFIGDIR' in process.env;

export const LAUNCHER = WINDOWS ? 'hook.ps1' : 'hook.sh';
export const EXE = WINDOWS ? '.exe' : '';

/** Node's options for running a TypeScript file. Under Wine they are those that this process has. */
export const TYPESCRIPT = WINE ? process.execArgv : ['--require', 'tsx/cjs'];

const { SystemRoot = '', TEMP = '' } = process.env;

/** The variables that make a folder the home. Windows reads another one, and its programs need two more. */
export function homeAt(home: string): { HOME: string } & Record<string, string> {
  return { HOME: home, ...(WINDOWS && { USERPROFILE: home, SystemRoot, TEMP }) };
}

/** A path with forward slashes, as the policy shows it and as Bash needs it. */
export const slashed = (path: string): string => (WINDOWS ? path.replaceAll('\\', '/') : path);

/** Windows has no such modes. */
export function assertMode(path: string, mode: number): void {
  if (!WINDOWS) assert.equal(statSync(path).mode & 0o777, mode);
}

/** On Windows, a test that throws this is skipped, with the message as the reason. */
export class Unavailable extends Error {}
