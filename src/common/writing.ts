// Writing a file whole or not at all, and saying in plain words why the system refused.
import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { attempt, messageOf } from './errors';
import { realPath, selfAndParents } from './paths';

const CAUSES: Readonly<Record<string, string>> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EROFS: 'the file system is read-only',
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  EBUSY: 'it is in use by another program',
  EISDIR: 'it is a folder',
  ENOTDIR: 'a file is in the place of a folder',
};

/** Why a file operation failed, in words that can follow a colon. */
export function plainCause(error: unknown): string {
  return CAUSES[(error as NodeJS.ErrnoException | undefined)?.code ?? ''] ?? messageOf(error);
}

/** Its message is one sentence, which names the file and the cause. */
export class FileError extends Error {}

/** Runs `work`, and makes a `FileError` of whatever it throws. */
export function withFile<T>(file: string, done: 'read' | 'written' | 'removed', work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw new FileError(`${file} cannot be ${done}: ${plainCause(cause)}.`, { cause });
  }
}

/** Returns the topmost folder that it created. Node's `recursive` option would report a read-only disk as ENOENT. */
export function makeFolder(folder: string, mode?: number): string | undefined {
  const missing = selfAndParents(folder).filter((each) => !fs.existsSync(each));
  // Windows would report a file in a folder's place as ENOENT.
  const nearest = selfAndParents(folder)[missing.length];
  if (process.platform === 'win32' && nearest !== undefined && fs.statSync(nearest).isFile())
    throw Object.assign(new Error(`${nearest} is a file, not a folder`), { code: 'ENOTDIR' });
  for (const each of missing.toReversed()) {
    try {
      fs.mkdirSync(each, { mode });
    } catch (error) {
      // Another process may have made it meanwhile.
      if (!fs.existsSync(each)) throw error;
    }
  }
  return missing.at(-1);
}

/** Long enough for a reader, an indexer or a virus scanner to let go of a file. */
const IN_USE_MS = 1000;

/** Windows gives the same codes for a file that is open, a read-only file and a folder. */
function seemsInUse(error: unknown, target: fs.PathLike): boolean {
  if (process.platform !== 'win32') return false;
  const stats = attempt(() => fs.lstatSync(target));
  if (stats && (stats.isDirectory() || !(stats.mode & 0o200))) return false;
  return ['EPERM', 'EACCES', 'EBUSY'].includes((error as NodeJS.ErrnoException).code ?? '');
}

/**
 * Puts a file in another's place. Windows refuses while any program has either one open, so this waits a little.
 * `beforeRetry` can stop it by throwing.
 */
export function renameOver(from: fs.PathLike, to: fs.PathLike, beforeRetry?: () => void): void {
  const deadline = Date.now() + IN_USE_MS;
  for (;;) {
    try {
      return fs.renameSync(from, to);
    } catch (cause) {
      if (!seemsInUse(cause, to)) throw cause;
      if (Date.now() > deadline) throw new Error('another program has it open, or permission is denied', { cause });
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    beforeRetry?.();
  }
}

/**
 * Replaces a file atomically. It follows a symbolic link, and keeps the file's owner. It keeps the mode too, unless one
 * is given.
 */
export function replaceFile(
  file: string,
  text: string,
  { mode, flush = true }: { mode?: number; flush?: boolean } = {},
): void {
  const target = realPath(file);
  const old = fs.statSync(target, { throwIfNoEntry: false });
  const temporary = `${target}.${process.pid}`;
  const wanted = mode ?? old?.mode;
  try {
    fs.writeFileSync(temporary, text, { mode: wanted, flush });
    // Only root may give a file away, and some file systems have no owners.
    if (old) attempt(() => fs.chownSync(temporary, old.uid, old.gid));
    if (wanted !== undefined) fs.chmodSync(temporary, wanted);
    renameOver(temporary, target);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

/** Writes one of Countersign's own files, which only its user may open. Throws a `FileError`. */
export function writePrivateFile(file: string, text: string, { flush = true } = {}): void {
  withFile(file, 'written', () => {
    makeFolder(dirname(file), 0o700);
    replaceFile(file, text, { mode: 0o600, flush });
  });
}
