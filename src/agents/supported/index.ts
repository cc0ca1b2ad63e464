// Each name is the agent's id in hook entries and stored files, and unless it has a `program`, the name of its CLI.
export { claude } from './claude';
export { codex } from './codex';
export { copilot } from './copilot';
export { cursor } from './cursor';
export { gemini } from './gemini';
export { opencode } from './opencode';
