// Codex.
import type { Adapter } from './adapter';
import { appliesPatch } from './editing';
import { allowed, CHILD_EVENTS, decided, EVENTS, hear, payloadOf } from './payload';
import { readsFile } from './reading';
import { maybeText, text } from './shape';
import { mcp, note, ownName, runs, starts, tool, withField, type Tool } from './tool';

const STOCK = ['default', 'explorer', 'worker'];

const tools: Record<string, Tool> = {
  view_image: readsFile('path'),
  apply_patch: appliesPatch('command'),
  Bash: withField('command', text, (command) => runs(command, 'command')),
  update_plan: note,
};

const child = tool({ message: maybeText, agent_type: maybeText }, (input) =>
  starts(input.message ?? '', ownName(input.agent_type, STOCK), true),
);

export const codex: Adapter = {
  tools,
  families: [
    [/^mcp__/, mcp],
    [/spawn_agent$/, child],
    [/wait_agent$/, note],
  ],
  hear: (payload, event) =>
    hear(payloadOf(payload), event, { agent: 'Codex', events: { ...EVENTS, ...CHILD_EVENTS }, stock: STOCK }),
  // To Codex an `allow` without a new input is an error.
  allow: (allowance) => (allowance.input === undefined ? undefined : allowed(allowance)),
  deny: (message) => decided('deny', message),
};
