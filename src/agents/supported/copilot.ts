// Copilot CLI, and the Copilot harness of VS Code's built-in agent, which is the same runtime.
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { isObject, objectAt } from '../../common/collections';
import type { Adapter, HookEvent } from '../adapter';
import type { Agent, AgentContext, SwitchRule } from '../descriptor';
import { isOnIn } from '../own-sandbox';
import { ALLOW_REASON, exitedWell, type Payload } from '../payload';
import { inFolders, isTrue, jsonSwitch, locksHooks, managedFolder, upToRepository } from '../switches';
import { appliesPatch, appliesRawPatch, changesFiles, replacesText, writesFile } from '../tools/editing';
import { customName, mcp, note, online, other, presentsPlan, startsChild } from '../tools/others';
import { matchesBelow } from '../tools/paths';
import { fetches, flagEach, lists, pathsOf, readsFile, rg, searches } from '../tools/reading';
import { runsInShell, typesText } from '../tools/running';
import { alike, anything, maybeText, path, text, texts, tool, validate, withField, type Tool } from '../tools/tool';

const BUILT_IN_CHILDREN = [
  'general-purpose',
  'explore',
  'task',
  'code-review',
  'research',
  'rubber-duck',
  'security-review',
];

const where = { path: maybeText, paths: z.nullish(texts) };

const grep = tool({ ...where, glob: maybeText, type: maybeText }, ({ path, paths, glob, type }, context) => {
  const folders = [path ?? '', ...(paths ?? [])];
  const words = rg([glob, '!.git'], '--hidden', ...flagEach('-t', [type]), '--', ...pathsOf(folders, context));
  // It takes one glob, which cannot both choose and exclude.
  return searches(folders, glob, context, {
    commands: [{ words }],
    ...(!glob && { exclusion: 'set its glob to "!%"' }),
  });
});

const replaces = replacesText('path', 'old_str', 'new_str');
const editorCommand = z.object({ command: z.enum(['view', 'create', 'str_replace', 'edit', 'insert']) });
const patches = appliesPatch('input');

const tools: Record<string, Tool> = {
  ...alike(readsFile('path'), 'view', 'show_file'),
  ...alike(grep, 'grep', 'rg'),
  glob: tool({ ...where, pattern: text }, (input, context) =>
    lists([input.path ?? '', ...(input.paths ?? [])], input.pattern, context),
  ),

  create: writesFile('path', 'file_text', { refusesToOverwrite: 'any' }),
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
  bash: runsInShell('bash', 'requestSandboxBypass'),
  powershell: runsInShell('powershell', 'requestSandboxBypass'),
  write_bash: withField('input', text, (input) => typesText(input)),
  write_powershell: withField('input', text, (input) => typesText(input, 'powershell')),

  task: tool({ prompt: text, agent_type: maybeText }, (input) =>
    startsChild(input.prompt, customName(input.agent_type, BUILT_IN_CHILDREN), true),
  ),
  // VS Code's Copilot harness gives an extension's tool its short name.
  ...alike(withField('plan', text, presentsPlan), 'countersign_present_plan', 'presentPlan'),
  exit_plan_mode: withField('summary', maybeText, presentsPlan),

  web_fetch: withField('url', texts, fetches),
  web_search: online,

  ...alike(note, 'ask_user', 'report_intent', 'update_todo', 'task_complete'),
  ...alike(note, 'store_memory', 'sql', 'session_store_sql'),
  ...alike(note, 'skill', 'fetch_copilot_cli_documentation', 'list_agents', 'read_agent', 'write_agent'),
  // VS Code adds these.
  ...alike(note, 'rename_chat', 'get_current_session', 'tool_search_tool'),
  ...alike(note, 'add_artifact_or_reference', 'remove_artifact_or_reference', 'list_artifacts_and_references'),
};

const schema = z.object({
  sessionId: maybeText,
  cwd: maybeText,
  prompt: maybeText,
  agentId: maybeText,
  agentType: maybeText,
  parentAgentId: maybeText,
  toolName: maybeText,
  toolArgs: anything,
  toolResult: anything,
  error: anything,
});

/** The arguments come as an object, as JSON text, or as the text of a patch. */
function argumentsOf(args: unknown): unknown {
  return typeof args === 'string' && args.trimStart().startsWith('{') ? JSON.parse(args) : args;
}

function toPayload(payload: unknown): Payload {
  const given = validate(schema, payload);
  return {
    session_id: given.parentAgentId ?? given.sessionId,
    cwd: given.cwd,
    prompt: given.prompt,
    agent_id: given.agentId,
    agent_type: given.agentType,
    tool_name: given.toolName,
    tool_input: argumentsOf(given.toolArgs),
    tool_response: objectAt(given.toolResult).textResultForLlm,
    error: given.error,
  };
}

const NOTES = /^session-state\/[^/]+\/(plan|files\/.+)\.md$/;

function details(): Partial<HookEvent> {
  const home = process.env.COPILOT_HOME ?? join(homedir(), '.copilot');
  return {
    isNote: matchesBelow(home, NOTES),
    hasOwnSandbox: () => isOnIn([join(home, 'settings.json')], 'sandbox', 'enabled'),
  };
}

const adapter: Adapter = {
  agent: 'Copilot',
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
  tools,
  toolPatterns: [
    [/^(read|stop|list)_(bash|powershell)$/, note],
    // An MCP tool is named SERVER-TOOL, and no built-in tool has a hyphen.
    [/-/, mcp],
  ],
  builtInChildren: BUILT_IN_CHILDREN,
  batchesCalls: true,
  automaticPrompt: /^\s*<system_notification>/,
  toPayload,
  details,
  succeeded({ hook_event_name: event, tool_name: tool }, output) {
    if (event === 'postToolUseFailure') return false;
    return /^(bash|powershell)$/.test(tool ?? '') ? exitedWell(/ with exit code (-?\d+)>\s*$/, output) : true;
  },
  allow({ by, input, message }) {
    const decision = { permissionDecision: 'allow', permissionDecisionReason: ALLOW_REASON };
    return by === 'default' ? undefined : { ...decision, modifiedArgs: input, additionalContext: message };
  },
  rewrite: ({ input, message }) => ({ modifiedArgs: input, additionalContext: message }),
  deny: (message) => ({ permissionDecision: 'deny', permissionDecisionReason: message }),
  afterResult: (message) => ({ additionalContext: message }),
};

function switches({ folders, ownFile, hookFiles }: AgentContext): SwitchRule[] {
  const projects = inFolders(upToRepository(folders), '.github/copilot', '.claude');
  const inRepository = inFolders(projects, 'settings.json', 'settings.local.json');
  const elsewhere = [ownFile('settings.json'), ownFile('config.json'), ...hookFiles];
  const folder = managedFolder('/etc/github-copilot', {
    darwin: '/Library/Application Support/GitHubCopilot',
    win32: 'C:\\Program Files\\GitHubCopilot',
  });
  const onlyManaged = { inRepository: [], managed: [join(folder, 'managed-settings.json')] };
  return [
    jsonSwitch('disableAllHooks', isTrue, { inRepository, elsewhere }),
    jsonSwitch('allowManagedHooksOnly', isTrue, onlyManaged),
    jsonSwitch('strictPluginOnlyCustomization', locksHooks, onlyManaged),
  ];
}

export const copilot: Agent = {
  name: 'Copilot CLI',
  position: 1,
  adapter,
  home: { folder: '.copilot', variable: 'COPILOT_HOME' },
  hooks: {
    file: 'hooks/countersign.json',
    blank: '{\n  "version": 1\n}\n',
    entry({ command, timeoutSeconds }) {
      return { type: 'command', bash: command('sh'), powershell: command('ps1'), timeoutSec: timeoutSeconds };
    },
  },
  managed: { file: '/etc/github-copilot/policy.d/countersign.json', settings: { version: 1 } },
  protects: {
    settings: ['.github/copilot/settings*.json', '.copilot/{*config.json,settings*.json,installed-plugins,extensions}'],
    machine: ['/etc/github-copilot', '/Library/Application Support/GitHubCopilot'],
  },
  credentials: {
    paths: ['.copilot/{mcp-oauth-config,mcp-secrets}'],
    mixed: { paths: ['.copilot/config.json'], secret: /"copilot_?tokens"\s*:\s*\{\s*"/i },
  },
  switches,
};
