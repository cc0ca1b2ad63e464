// Gives a process its own /etc, so that no test writes the real one.
import { lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';

/** The words to put before a command, so that it sees each folder of `scratchEtc` in /etc. Linux only. */
export function withEtc(scratchEtc: string): string[] {
  const own = readdirSync(scratchEtc);
  const real = readdirSync('/etc')
    .filter((name) => !own.includes(name))
    .map((name) => join('/etc', name))
    .flatMap((path) =>
      lstatSync(path).isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind-try', path, path],
    );
  const added = own.flatMap((name) => ['--ro-bind', join(scratchEtc, name), join('/etc', name)]);
  return ['bwrap', '--dev-bind', '/', '/', '--tmpfs', '/etc', ...real, ...added];
}
