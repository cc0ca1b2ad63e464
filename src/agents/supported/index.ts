// Each name is the agent's id in hook entries and stored files, and the name of its CLI on the PATH.
export { claude } from './claude';
export { codex } from './codex';
export { copilot } from './copilot';
export { gemini } from './gemini';
