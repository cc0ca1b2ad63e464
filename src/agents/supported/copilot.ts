// Copilot CLI, and the Copilot harness of VS Code's built-in agent, which is the same runtime.
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { isObject } from '../../common/objects';
import { ALLOW_REASON, type Adapter, type HookEvent } from '../adapter';
import { parseEvent, type PayloadFormat } from '../payload';
import { copilotGrep } from '../searching';
import { appliesPatch, appliesRawPatch, changesFiles, replacesText, writesFile } from '../tools/editing';
import { matchesBelow } from '../tools/paths';
import { fetches, lists, readsFile } from '../tools/reading';
import {
  customName,
  maybeText,
  mcp,
  note,
  online,
  other,
  path,
  presentsPlan,
  runsIn,
  startsChild,
  text,
  texts,
  tool,
  typesText,
  validate,
  withField,
  type Tool,
} from '../tools/tool';

const STOCK = ['general-purpose', 'explore', 'task', 'code-review', 'research', 'rubber-duck', 'security-review'];

const DIALECT: PayloadFormat = {
  agent: 'Copilot',
  builtInChildren: STOCK,
  automaticPrompt: /^\s*<system_notification>/,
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
    changesFiles([{ type: 'insert', path: input.path, line: input.insert_line, text: input.new_str }], context),
  ),
  // Some models are offered four of the tools above as one.
  str_replace_editor: (input, context) => {
    const { command } = validate(editorCommand, input);
    return (tools[command === 'str_replace' ? 'edit' : command] ?? other)(input, context);
  },
  apply_patch: (input, context) => (typeof input === 'string' ? appliesRawPatch : patches)(input, context),

  // Each command starts in the session's folder: a `cd` does not last.
  bash: runsIn('bash', 'requestSandboxBypass'),
  powershell: runsIn('powershell', 'requestSandboxBypass'),
  write_bash: withField('input', text, (input) => typesText(input)),
  write_powershell: withField('input', text, (input) => typesText(input, 'powershell')),

  task: tool({ prompt: text, agent_type: maybeText }, (input) =>
    startsChild(input.prompt, customName(input.agent_type, STOCK), true),
  ),
  countersign_present_plan: withField('plan', text, presentsPlan),
  exit_plan_mode: withField('summary', maybeText, presentsPlan),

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
  const given = validate(schema, payload);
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
  return {
    ...parseEvent(common, event, DIALECT),
    isNote: matchesBelow(home, /^session-state\/[^/]+\/(plan|files\/.+)\.md$/),
  };
}

export const copilot: Adapter = {
  tools,
  toolPatterns: [
    [/^(read|stop|list)_(bash|powershell)$/, note],
    // An MCP tool is named SERVER-TOOL, and no built-in tool has a hyphen.
    [/-/, mcp],
  ],
  parse: hearCopilot,
  allow: ({ by, input, message }) =>
    by === 'default'
      ? undefined
      : {
          permissionDecision: 'allow',
          permissionDecisionReason: ALLOW_REASON,
          modifiedArgs: input,
          additionalContext: message,
        },
  deny: (message) => ({ permissionDecision: 'deny', permissionDecisionReason: message }),
};
