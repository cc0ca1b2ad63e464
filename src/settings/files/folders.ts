import { basename, dirname, join } from 'node:path';
import { realPath } from '../../common/paths';
import type { FileSystem } from '../../policy/context';
import { machineContext } from '../../policy/machine';
import type { Layer, Policy } from '../../policy/policy';
import { PathResolver } from '../../policy/paths/resolver';
import type { SettingsSource } from '../layers/resolve';
import { writtenIn } from './written';

const SETTINGS_FILE = join('.vscode', 'settings.json');

/** A source's key follows links only above the workspace, so that swapping one inside it makes nothing forgotten. */
export function folderSource(folder: string, layer: Layer): SettingsSource {
  return { key: join(realPath(folder), SETTINGS_FILE), layer, written: writtenIn(join(folder, SETTINGS_FILE)) };
}

export function workspaceFileSource(file: string): SettingsSource {
  return { key: join(realPath(dirname(file)), basename(file)), layer: 'workspace', written: writtenIn(file) };
}

/** The policy of the innermost folder or worktree that holds the path, or else the first. */
export function policyAt(
  policies: readonly [Policy, ...Policy[]],
  path: string | undefined,
  files: FileSystem,
): Policy {
  const [first] = policies;
  if (path === undefined || policies.length === 1) return first;
  const forms = new PathResolver(first, { ...machineContext(), files, policies }).forms(path, null);
  return forms.findLast(({ owner }) => owner)?.owner?.policy ?? first;
}
