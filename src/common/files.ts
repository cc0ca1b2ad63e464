// For files that someone else may have put there. A pipe or a device in a file's place must never make a reader wait.
import { closeSync, constants, fstatSync, openSync, readSync, statSync } from 'node:fs';

const MIB = 1024 * 1024;

/** Opens a file for `read`, and closes it afterwards. Throws if the path leads to anything but a regular file. */
export function withRegularFile<T>(path: string, read: (descriptor: number, size: number) => T): T {
  // Merely opening a device can have an effect. The flag is for a path that changes after this check.
  if (!statSync(path).isFile()) throw new Error(`${path} is not a regular file`);
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    return read(descriptor, fstatSync(descriptor).size);
  } finally {
    closeSync(descriptor);
  }
}

/** Throws, as `withRegularFile` does, and for a file of more than `maxBytes` bytes. */
export function readRegularFile(path: string, maxBytes = 16 * MIB): Buffer {
  return withRegularFile(path, (descriptor, size) => {
    if (size > maxBytes) throw new Error(`${path} is larger than ${maxBytes / MIB} MiB`);
    // Reads only the reported size, because some files in /proc report 0 and never end.
    const bytes = Buffer.alloc(size);
    return bytes.subarray(0, readSync(descriptor, bytes));
  });
}
