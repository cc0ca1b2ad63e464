import { basename, dirname, join } from 'node:path';
import { realPath } from '../../common/paths';
import type { Layer } from '../../policy/policy';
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
