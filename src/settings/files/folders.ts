import { basename, dirname, join } from 'node:path';
import { realPath } from '../../common/paths';
import type { Layer } from '../../policy/policy';
import type { SettingsSource } from '../layers/resolve';
import { writtenIn } from './written';

export const SETTINGS_FILE = join('.vscode', 'settings.json');

/** The key follows no link inside the folder. Otherwise, replacing `.vscode` by a link would drop its stored restrictions. */
export function folderSource(folder: string, layer: Layer): SettingsSource {
  return { key: join(realPath(folder), SETTINGS_FILE), layer, written: writtenIn(join(folder, SETTINGS_FILE)) };
}

export function workspaceFileSource(file: string): SettingsSource {
  return { key: join(realPath(dirname(file)), basename(file)), layer: 'workspace', written: writtenIn(file) };
}
