import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

/** Any user can make a folder in ProgramData, and could then set the others' policy. */
const ORGANISATION_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/Countersign',
  win32: 'C:\\Program Files\\Countersign',
};

/** The administrator's policy. No variable has a part in its path, since a user could set that. */
export const ORGANISATION_FILE = join(ORGANISATION_FOLDERS[process.platform] ?? '/etc/countersign', 'policy.json');

/** By the folder, since a file that cannot be seen in it may still be there. */
export const hasOrganisation = (): boolean => existsSync(dirname(ORGANISATION_FILE));

/** Where Countersign keeps all that it stores. docs/formats.md describes what is in it. */
export function stateFolder(home: string = homedir()): string {
  return join(home, '.countersign');
}

/** What is connected, and what the person chose for CLIs that start outside the editor. */
export function connectionsFile(state: string): string {
  return join(state, 'connections.json');
}

/** User settings that need no editor. */
export function homeSettingsFile(state: string): string {
  return join(state, 'settings.json');
}

/** What was last in force and what was accepted, for each source of settings. */
export function storedPoliciesFolder(state: string): string {
  return join(state, 'policies');
}
