import { chmodSync, mkdtempSync, rmdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { attempt } from '../common/errors';
import { makeFolder, withFile } from '../common/writing';

/** macOS has room for 103 bytes and Linux for 107. A longer path is cut short without an error. */
const MAX_SOCKET_BYTES = 103;
const TEMP_PREFIX = 'countersign-';

/** A new path for a socket, in this folder if it fits. Only this user can enter the folder that it is in. */
export function newSocketPath(folder: string): string {
  if (process.platform === 'win32') return `\\\\.\\pipe\\countersign-${crypto.randomUUID()}`;
  const name = `${crypto.randomUUID().slice(0, 8)}.sock`;
  const fits = (parent: string): boolean => Buffer.byteLength(join(parent, name)) <= MAX_SOCKET_BYTES;
  withFile(folder, 'written', () => {
    makeFolder(folder, 0o700);
    chmodSync(folder, 0o700);
  });
  if (fits(folder)) return join(folder, name);
  const temp = fits(join(tmpdir(), `${TEMP_PREFIX}XXXXXX`)) ? tmpdir() : '/tmp';
  return join(mkdtempSync(join(temp, TEMP_PREFIX)), name);
}

export function removeSocket(path: string): void {
  if (!path.endsWith('.sock')) return;
  rmSync(path, { force: true });
  // The folder may be gone already, or hold something that is not ours.
  if (basename(dirname(path)).startsWith(TEMP_PREFIX)) attempt(() => rmdirSync(dirname(path)));
}
