import { chmodSync, mkdtempSync, rmdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { makeFolder, withFile } from '../common/writing';
import { windowsFolder } from './registry';

/** macOS has room for 103 bytes and Linux for 107. A longer path is cut short without an error. */
const MAX_SOCKET_BYTES = 103;
const SPARE_PREFIX = 'countersign-';

/** A new path for a socket, in a folder that only this user can enter. */
export function newSocketPath(state: string): string {
  if (process.platform === 'win32') return `\\\\.\\pipe\\countersign-${crypto.randomUUID()}`;
  const name = `${crypto.randomUUID().slice(0, 8)}.sock`;
  const fits = (folder: string): boolean => Buffer.byteLength(join(folder, name)) <= MAX_SOCKET_BYTES;
  const folder = windowsFolder(state);
  withFile(folder, 'written', () => {
    makeFolder(folder, 0o700);
    chmodSync(folder, 0o700);
  });
  if (fits(folder)) return join(folder, name);
  const spare = fits(join(tmpdir(), `${SPARE_PREFIX}XXXXXX`)) ? tmpdir() : '/tmp';
  return join(mkdtempSync(join(spare, SPARE_PREFIX)), name);
}

export function removeSocket(path: string): void {
  if (!path.endsWith('.sock')) return;
  rmSync(path, { force: true });
  try {
    if (basename(dirname(path)).startsWith(SPARE_PREFIX)) rmdirSync(dirname(path));
  } catch {
    // It is gone already, or holds something that is not ours.
  }
}
