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
    fs.renameSync(temporary, target);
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
