// For files that someone else may have put there. A pipe or a device in a file's place must never make a reader wait.
import { closeSync, constants, fstatSync, openSync, readSync, statSync } from 'node:fs';

const MIB = 1024 * 1024;

/** Opens a file for reading. Throws if the path leads to anything else. */
export function openRegularFile(path: string): number {
  // Merely opening a device can have an effect. The flag is for a path that changes after this look.
  if (!statSync(path).isFile()) throw new Error(`${path} is not a regular file`);
  return openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
}

/** Throws, as `openRegularFile` does, and for a file of more than `most` bytes. */
export function readRegularFile(path: string, most = 16 * MIB): Buffer {
  const descriptor = openRegularFile(path);
  try {
    const { size } = fstatSync(descriptor);
    if (size > most) throw new Error(`${path} is larger than ${most / MIB} MiB`);
    // Only as much as it claims to hold: some files in /proc claim nothing and never end.
    const bytes = Buffer.alloc(size);
    return bytes.subarray(0, readSync(descriptor, bytes));
  } finally {
    closeSync(descriptor);
  }
}
