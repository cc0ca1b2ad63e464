import { homedir } from 'node:os';
import { join } from 'node:path';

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
