export { connectionsFile, stateFolder } from '../common/state';

/** Names the window that started a process. It is set for the extension host and for terminals. */
export const WINDOW_VARIABLE = 'COUNTERSIGN_WINDOW';

/** The launcher's process id and the agent's, with a space between. */
export const PARENTS_VARIABLE = 'COUNTERSIGN_PARENTS';
