import { homedir, tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { AGENT_HOMES, AGENT_IDS } from '../agents/constants';
import { attempt } from '../common/errors';
import { readRegularFile } from '../common/files';
import { isObject, objectAt } from '../common/collections';
import { connectionsFile, stateFolder } from '../common/state';
import type { Context, PathOverride } from './context';
import { disk } from './paths/disk';
import { pathOverridesIn } from './paths/overrides';

/** The homes that agents were connected in, perhaps from a terminal with other variables than this process has. */
function connectedHomes(home: string): PathOverride[] {
  // It fails if nothing is connected, or if the file is damaged, which Connect reports.
  const stored = attempt((): unknown =>
    JSON.parse(new TextDecoder().decode(readRegularFile(connectionsFile(stateFolder(home))))),
  );
  return Object.entries({ ...objectAt(stored, 'files'), ...objectAt(stored, 'moreFiles') }).flatMap(([file, entry]) => {
    const agent = AGENT_IDS.find((id) => isObject(entry) && entry.agent === id);
    if (!agent) return [];
    const { variable, hookFile } = AGENT_HOMES[agent];
    if (variable === undefined) return [];
    return [[variable, hookFile.split('/').reduce((path) => dirname(path), file)] as const];
  });
}

export function machineContext(home: string = homedir()): Context {
  const pathOverrides = [...pathOverridesIn(process.env, ['.']), ...connectedHomes(home)];
  const platform = process.platform === 'win32' ? 'win32' : 'posix';
  return { files: disk, home, platform, tempFolder: tmpdir(), pathOverrides };
}
