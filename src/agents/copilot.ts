// Copilot CLI, and the Copilot harness of VS Code's built-in agent, which is the same runtime.
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { isObject } from '../common/objects';
import { ALLOWED, type Adapter, type HookEvent } from './adapter';
import { appliesPatch, changes, isPatch, replacesText, writesFile } from './editing';
import { below } from './paths';
import { hear, type Dialect } from './payload';
import { fetches, lists, readsFile } from './reading';
import { copilotGrep } from './searching';
import { checked, maybeText, path, text, texts } from './shape';
import { mcp, note, online, other, ownName, presents, runsIn, starts, tool, types, withField, type Tool } from './tool';

const STOCK = ['general-purpose', 'explore', 'task', 'code-review', 'research', 'rubber-duck', 'security-review'];

const DIALECT: Dialect = {
  agent: 'Copilot',
  stock: STOCK,
  ownPrompt: /^\s*<system_notification>/,
  events: {
    preToolUse: 'call',
    postToolUse: 'result',
    postToolUseFailure: 'result',
    userPromptSubmitted: 'prompt',
    agentStop: 'stop',
    subagentStart: 'childStart',
    subagentStop: 'childStop',
    sessionEnd: 'end',
  },
};

const where = { path: maybeText, paths: z.nullish(texts) };
const replaces = replacesText('path', 'old_str', 'new_str');
const editorCommand = z.object({ command: z.enum(['view', 'create', 'str_replace', 'edit', 'insert']) });
const patches = appliesPatch('input');

const tools: Record<string, Tool> = {
  view: readsFile('path'),
  show_file: readsFile('path'),
  grep: copilotGrep,
  rg: copilotGrep,
  glob: tool({ ...where, pattern: text }, (input, context) =>
    lists([input.path ?? '', ...(input.paths ?? [])], input.pattern, context),
  ),

  create: writesFile('path', 'file_text'),
  edit: (input, context) => replaces(isObject(input) ? { new_str: '', ...input } : input, context),
  insert: tool({ path, insert_line: z.int(), new_str: text }, (input, context) =>
    changes([{ type: 'insert', path: input.path, line: input.insert_line, text: input.new_str }], context),
  ),
  // Some models are offered four of the tools above as one.
  str_replace_editor: (input, context) => {
    const { command } = checked(editorCommand, input);
    return (tools[command === 'str_replace' ? 'edit' : command] ?? other)(input, context);
  },
  apply_patch: (input, context) => (typeof input === 'string' ? isPatch : patches)(input, context),

  // Each command starts in the session's folder: a `cd` does not last.
  bash: runsIn('bash', 'requestSandboxBypass'),
  powershell: runsIn('powershell', 'requestSandboxBypass'),
  write_bash: withField('input', text, (input) => types(input)),
  write_powershell: withField('input', text, (input) => types(input, 'powershell')),

  task: tool({ prompt: text, agent_type: maybeText }, (input) =>
    starts(input.prompt, ownName(input.agent_type, STOCK), true),
  ),
  countersign_present_plan: withField('plan', text, presents),
  exit_plan_mode: withField('summary', maybeText, presents),

  web_fetch: withField('url', texts, fetches),
  web_search: online,

  ask_user: note,
  report_intent: note,
  update_todo: note,
  task_complete: note,
  store_memory: note,
  skill: note,
  sql: note,
  session_store_sql: note,
  fetch_copilot_cli_documentation: note,
  list_agents: note,
  read_agent: note,
};

const schema = z.object({
  sessionId: maybeText,
  cwd: maybeText,
  prompt: maybeText,
  agentId: maybeText,
  agentType: maybeText,
  parentAgentId: maybeText,
  toolName: maybeText,
  toolArgs: z.optional(z.unknown()),
});

/** The arguments come as an object, as JSON text, or as the text of a patch. */
function argumentsOf(args: unknown): unknown {
  return typeof args === 'string' && args.trimStart().startsWith('{') ? JSON.parse(args) : args;
}

function hearCopilot(payload: unknown, event: string): HookEvent {
  const given = checked(schema, payload);
  const common = {
    session_id: given.parentAgentId ?? given.sessionId,
    cwd: given.cwd,
    prompt: given.prompt,
    agent_id: given.agentId,
    agent_type: given.agentType,
    tool_name: given.toolName,
    tool_input: argumentsOf(given.toolArgs),
  };
  const home = process.env.COPILOT_HOME ?? join(homedir(), '.copilot');
  return { ...hear(common, event, DIALECT), isNote: below(home, /^session-state\/[^/]+\/(plan|files\/.+)\.md$/) };
}

export const copilot: Adapter = {
  tools,
  families: [
    [/^(read|stop|list)_(bash|powershell)$/, note],
    // An MCP tool is named SERVER-TOOL, and no built-in tool has a hyphen.
    [/-/, mcp],
  ],
  hear: hearCopilot,
  allow: ({ by, input, message }) =>
    by === 'default'
      ? undefined
      : {
          permissionDecision: 'allow',
          permissionDecisionReason: ALLOWED,
          modifiedArgs: input,
          additionalContext: message,
        },
  deny: (message) => ({ permissionDecision: 'deny', permissionDecisionReason: message }),
};
