import type { Window } from './window';

/** Connects the built-in agent as a person does. */
export async function connect(window: Window): Promise<void> {
  await window.command('Countersign: Connect Agents');
}
