// Reads each kind of source: a folder's settings, a workspace file, and the user's settings.
import { basename, dirname, join } from 'node:path';
import { realPath } from '../../common/paths';
import type { Layer } from '../../policy/policy';
import type { Loosening } from '../consent/loosening';
import type { SettingsSource } from '../layers/resolve';
import { SECTION } from '../schema/declarations';
import { closestName, KNOWN_NAMES } from '../schema/values';
import { writtenIn, writtenFrom, type Written } from './written';

export const SETTINGS_FILE = join('.vscode', 'settings.json');

/** The key follows no link inside the folder, or making `.vscode` a link would drop the stored restrictions. */
export function folderSource(folder: string, layer: Layer): SettingsSource {
  return { key: join(realPath(folder), SETTINGS_FILE), layer, written: writtenIn(join(folder, SETTINGS_FILE)) };
}

export function workspaceFileSource(file: string): SettingsSource {
  return { key: join(realPath(dirname(file)), basename(file)), layer: 'workspace', written: writtenIn(file) };
}

/** The values come from the editor, which knows the active profile. The file is read only to find mistakes. */
export function writtenByUser(fromEditor: Written['raw'], path: string): Written {
  const written = writtenFrom(fromEditor);
  const { file, problems } = writtenIn(path);
  // A file that was cut short or garbled may no longer name the section.
  if (file.broken)
    return file.text.includes(SECTION) || Object.keys(fromEditor).length === 0 ? { ...written, file } : written;
  const inFile = new Set(problems.map(({ message }) => message));
  return {
    ...written,
    problems: [...written.problems, ...problems.filter(({ node }) => node)],
    ...(problems.length > 0 && written.problems.every(({ message }) => inFile.has(message)) && { problemsIn: file }),
  };
}

/** Whether a mistake may be why a setting restricts less than before. An unknown key could be any missing setting. */
function mayBeMistaken(setting: string, { raw, problems }: Written): boolean {
  return problems.some(({ path: [first = ''] }) => {
    const name = String(first);
    if (KNOWN_NAMES.includes(name)) return name === setting;
    return raw[setting] === undefined || closestName(name) === setting;
  });
}

/** The user's own changes need no consent, but one that may come from a mistake does not lift a restriction. */
export function meantByUser(written: Written, changes: readonly Loosening[]): Loosening[] {
  const lifting = changes.filter(({ type, from }) => type === 'drop' || from !== undefined);
  const settings = [...new Set(lifting.map(({ setting }) => setting))].filter((name) => mayBeMistaken(name, written));
  const mistaken = new Set(lifting.filter(({ setting }) => settings.includes(setting)));
  return changes.filter((change) => !mistaken.has(change));
}
