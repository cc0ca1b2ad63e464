import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { AgentId } from '../../agents/constants';
import { selfAndParents } from '../../common/paths';
import { withFile } from '../../common/writing';
import { hookOf } from '../../connect/installations';
import { managedFiles } from '../../connect/managed';
import { installationFolder } from '../installation';
import { say, sayList } from '../text';

function onlyRootCanWrite(path: string): boolean {
  const { uid, mode } = statSync(path);
  return uid === 0 && (mode & 0o022) === 0;
}

/** Writes the files under a new folder. Some share their name with an administrator's own, so it installs none. */
export function writeManaged(given: string, agents: readonly AgentId[]): number {
  if (process.platform === 'win32') throw new Error('--managed works on Linux and macOS only.');
  const folder = resolve(given);
  if (existsSync(folder) && withFile(folder, 'read', () => readdirSync(folder)).length > 0)
    throw new Error(`${folder} is not empty. Name a new folder for the files.`);
  const installation = { runtime: process.execPath, extension: installationFolder() };
  const files = managedFiles(agents, installation);
  // Every user must be able to read them.
  process.umask(0o022);
  for (const [path, text] of files) {
    const file = join(folder, path);
    withFile(file, 'written', () => {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, text);
    });
  }
  sayList(`Wrote these under ${folder}. Install each as root, and merge it with a file that is already there:`, [
    ...files.keys(),
  ]);
  const programs = [installation.runtime, hookOf(installation)];
  sayList('Each machine needs these at the same paths:', programs);
  const open = programs.flatMap(selfAndParents).find((path) => !onlyRootCanWrite(path));
  if (open !== undefined) say(`Someone other than root can change ${open}, and so replace the hook.`, '! ', 'yellow');
  return 0;
}
