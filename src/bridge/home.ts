import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where Countersign keeps all that it stores. docs/formats.md describes what is in it. */
export function stateFolder(home: string = homedir()): string {
  return join(home, '.countersign');
}

/** Names the window that started a process. It is set for the extension host and for terminals. */
export const WINDOW_VARIABLE = 'COUNTERSIGN_WINDOW';

/** The launcher's process id and the agent's, with a space between. */
export const PARENTS_VARIABLE = 'COUNTERSIGN_PARENTS';

/** What is connected, and what the person chose for CLIs that start outside the editor. */
export function connectionsFile(state: string): string {
  return join(state, 'connections.json');
}
