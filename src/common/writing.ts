// Writing a file whole or not at all, and saying in plain words why the system refused.
import {
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
  type Stats,
} from 'node:fs';
import { dirname } from 'node:path';
import { messageOf } from './errors';
import { realPath, selfAndParents } from './paths';

const CAUSES: Readonly<Record<string, string>> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EROFS: 'the file system is read-only',
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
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
  const missing = selfAndParents(folder)
    .filter((each) => !existsSync(each))
    .reverse();
  for (const each of missing) {
    try {
      mkdirSync(each, { mode });
    } catch (error) {
      // Another process may have made it meanwhile.
      if (!existsSync(each)) throw error;
    }
  }
  return missing[0];
}

function keepOwner(temporary: string, { uid, gid }: Stats): void {
  try {
    chownSync(temporary, uid, gid);
  } catch {
    // Only root may give a file away, and some file systems have no owners.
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
  const old = statSync(target, { throwIfNoEntry: false });
  const temporary = `${target}.${process.pid}`;
  const wanted = mode ?? old?.mode;
  try {
    writeFileSync(temporary, text, { mode: wanted, flush });
    if (old) keepOwner(temporary, old);
    if (wanted !== undefined) chmodSync(temporary, wanted);
    renameSync(temporary, target);
  } catch (error) {
    rmSync(temporary, { force: true });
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
