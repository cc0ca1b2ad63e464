// Has git read its own files.
import { execFile } from 'node:child_process';
import { statSync } from 'node:fs';
import { promisify } from 'node:util';
import { attempt } from '../../common/errors';

const TIMEOUT_MS = 5000;

export async function git(args: readonly string[]): Promise<string> {
  // The system's git comes first, since a confined command may be able to write a folder on the PATH.
  const PATH = [...(process.platform === 'linux' ? ['/usr/bin'] : []), process.env.PATH ?? '/usr/bin'].join(':');
  // With no protocol, a partial clone fetches nothing.
  const options = { cwd: '/', env: { PATH, GIT_ALLOW_PROTOCOL: '' }, timeout: TIMEOUT_MS, maxBuffer: Infinity };
  return (await promisify(execFile)('git', args, options)).stdout;
}

/** Reads each file once for as long as it stays the same. A missing file gives nothing. */
export function whileUnchanged<T>(
  read: (file: string) => Promise<T[]>,
  onFailure: T[],
): (file: string) => Promise<T[]> {
  const known = new Map<string, { stamp: string; result: Promise<T[]> }>();
  return (file) => {
    const stats = attempt(() => statSync(file, { throwIfNoEntry: false }));
    if (!stats?.isFile()) return Promise.resolve(stats ? onFailure : []);
    const stamp = `${stats.ino} ${stats.ctimeMs} ${stats.size}`;
    const last = known.get(file);
    if (last?.stamp === stamp) return last.result;
    const result = read(file).catch(() => {
      // The cause may lie in another file.
      known.delete(file);
      return onFailure;
    });
    known.set(file, { stamp, result });
    return result;
  };
}
