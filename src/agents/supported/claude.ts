import { readdirSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { textOf } from '../../bridge/json';
import { isObject, objectAt } from '../../common/collections';
import { attempt } from '../../common/errors';
import { realPath, selfAndParents } from '../../common/paths';
import type { Adapter, HookEvent } from '../adapter';
import { SESSION_EVENTS, type Agent, type AgentContext, type SwitchRule, type ValueFinder } from '../descriptor';
import { isOnIn } from '../own-sandbox';
import { allowReply, CHILD_EVENTS, contextReply, decisionReply, EVENTS, type Payload } from '../payload';
import { inFolders, isOn, isTrue, jsonSwitch, locksHooks, managedFolder } from '../switches';
import { offByVariable, upToRepository } from '../switches';
import { describesEdit, replacesText, writesFile } from '../tools/editing';
import { customName, mcp, note, online, other, presentsPlan, startsChild } from '../tools/others';
import { isReallyIn, matchesBelow } from '../tools/paths';
import { fetches, flagEach, lists, pathsOf, readsFile, rg, searches } from '../tools/reading';
import { runsInShell } from '../tools/running';
import { alike, maybeText, path, text, texts, tool, withField, type Tool } from '../tools/tool';

const BUILT_IN_CHILDREN = [
  'general-purpose',
  'Explore',
  'Plan',
  'claude',
  'claude-code-guide',
  'statusline-setup',
  'fork',
];

const grep = tool({ path: maybeText, glob: maybeText, type: maybeText }, ({ path, glob, type }, context) => {
  const globs = (glob ?? '').split(/\s+/).flatMap((one) => (/\{.*\}/.test(one) ? one : one.split(',')));
  const words = rg(['!.git', '!.svn', '!.hg', ...globs], '--hidden', ...flagEach('-t', [type]));
  const [folder] = pathsOf(path, context);
  return searches(path, glob, context, {
    // Versions of Claude Code differ in which folder a glob with a slash starts from.
    commands: folder === undefined ? [{ words }] : [{ words, folder }, { words: [...words, '--', folder] }],
    exclusion: glob?.trim() ? 'add " !%" to its glob' : 'set its glob to "!%"',
  });
});

const cell = { notebook_path: path, new_source: text, cell_id: maybeText, edit_mode: maybeText };
const bash = runsInShell('bash', 'dangerouslyDisableSandbox');
const child = tool({ prompt: text, subagent_type: maybeText, isolation: maybeText }, (input) => ({
  ...startsChild(input.prompt, customName(input.subagent_type, BUILT_IN_CHILDREN), true),
  ...(input.isolation === 'remote' && { needsPerson: 'The child would run on another machine, and not be gated.' }),
}));

const tools: Record<string, Tool> = {
  Read: readsFile('file_path'),
  LSP: readsFile('filePath'),
  Grep: grep,
  Glob: tool({ path: maybeText, pattern: text }, (input, context) => lists(input.path, input.pattern, context)),

  Write: writesFile('file_path', 'content', { refusesToOverwrite: 'changed' }),
  Edit: replacesText('file_path', 'old_string', 'new_string', { all: 'replace_all', lfOnly: true }),
  NotebookEdit: tool(cell, ({ notebook_path: file, edit_mode: mode, cell_id: id, new_source: source }, context) =>
    describesEdit(file, `${mode ?? 'replace'} cell ${id ?? ''}\n${source}`, context),
  ),

  Bash: (input, context) => ({ ...bash(input, context), cdPersists: !objectAt(input).run_in_background }),
  // It watches a command's output, or else a WebSocket.
  Monitor: (input, context) => (isObject(input) && !('command' in input) ? online : bash)(input, context),
  PowerShell: runsInShell('powershell', 'dangerouslyDisableSandbox'),

  ...alike(child, 'Agent', 'Task'),
  ExitPlanMode: withField('plan', maybeText, presentsPlan),

  WebFetch: withField('url', texts, fetches),
  WebSearch: online,
  ...alike(mcp, 'ListMcpResourcesTool', 'ReadMcpResourceTool', 'ReadMcpResourceDirTool'),

  ...alike(note, 'AskUserQuestion', 'EnterPlanMode', 'TodoWrite', 'ReportFindings', 'StructuredOutput'),
  ...alike(note, 'ToolSearch', 'Skill', 'ListAgents', 'CronList', 'SubagentHandback'),
  ...alike(note, 'WaitForMcpServers', 'RefreshMcpTools', 'ReadNotifications', 'PushNotification'),
  // An attachment sends a file.
  SendUserMessage: (input, context) => {
    const { attachments } = objectAt(input);
    return ([attachments ?? []].flat().length > 0 ? other : note)(input, context);
  },

  // These start work later or elsewhere, or move the session.
  ...alike(other, 'Workflow', 'SendMessage', 'ScheduleWakeup', 'CronCreate', 'CronDelete'),
  ...alike(other, 'EnterWorktree', 'ExitWorktree'),
};

const MANAGED_FOLDER = managedFolder('/etc/claude-code', {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
});
const MANAGED_PARTS = join(MANAGED_FOLDER, 'managed-settings.d');

/** The one that wins comes first. */
function managedSettings(): string[] {
  const names = (attempt(() => readdirSync(MANAGED_PARTS)) ?? []).filter((name) => /^[^.].*\.json$/.test(name));
  return [...inFolders([MANAGED_PARTS], ...names.sort().reverse()), join(MANAGED_FOLDER, 'managed-settings.json')];
}

/** `project` holds the transcript, and is named after the folder where the session began. */
function hasOwnSandbox(project: string, cwd: string | undefined): boolean {
  const isStart = (folder: string): boolean => folder.replace(/[^a-zA-Z0-9]/g, '-') === basename(project);
  const start = cwd === undefined ? [] : [selfAndParents(cwd).find(isStart) ?? cwd];
  const inProject = inFolders(start, '.claude/settings.local.json', '.claude/settings.json');
  return isOnIn([...managedSettings(), ...inProject, resolve(project, '../../settings.json')], 'sandbox', 'enabled');
}

/** Finds the session's own files. */
function ownFiles(payload: Payload, { source: { session, cwd } }: HookEvent): Partial<HookEvent> {
  // A transcript is HOME/projects/PROJECT/SESSION.jsonl, wherever CLAUDE_CONFIG_DIR has put HOME.
  if (!payload.transcript_path) return {};
  const project = resolve(payload.transcript_path, '..');
  // A background command's output is PROJECT/SESSION/tasks/ID.output, in a temporary folder that no payload names.
  const isTaskOutput = (file: string): boolean =>
    file.endsWith('.output') && dirname(file).endsWith(['', basename(project), session, 'tasks'].join(sep));
  return {
    hasOwnSandbox: () => hasOwnSandbox(project, cwd),
    isNote: matchesBelow(resolve(project, '../..'), /^(plans|projects\/[^/]+\/memory)\/.+\.md$/),
    isOwnOutput: (file) => isReallyIn(project, [session, 'tool-results'], file) || isTaskOutput(realPath(file)),
  };
}

const adapter: Adapter = {
  agent: 'Claude Code',
  events: { ...EVENTS, ...CHILD_EVENTS },
  tools,
  toolPatterns: [
    [/^mcp__/, mcp],
    [/^Task(Create|Get|List|Update|Output|Stop)$/, note],
  ],
  normalizePath: (written) => written.trim(),
  projectFolder: () => process.env.CLAUDE_PROJECT_DIR,
  builtInChildren: BUILT_IN_CHILDREN,
  automaticPrompt: /^<task-notification>/,
  details: (payload, event) => ({
    ...ownFiles(payload, event),
    ...(payload.hook_event_name === 'PostToolUseFailure' && { failure: textOf(payload.error) ?? '' }),
  }),
  succeeded({ hook_event_name: event, tool_response: response }) {
    const { backgroundTaskId, isAsync, interrupted } = objectAt(response);
    // What goes on in the background has only been started.
    return (backgroundTaskId ?? isAsync) ? undefined : event === 'PostToolUse' && interrupted !== true;
  },
  allow(allowance, call) {
    if (allowance.by === 'default') return undefined;
    // Claude Code asks about a plan again unless the input comes back with the `allow`.
    return allowReply(call.tool === 'ExitPlanMode' ? { ...allowance, input: call.input } : allowance);
  },
  deny: (message) => decisionReply('deny', message),
  ask: (question, allowance) =>
    decisionReply('ask', question, { updatedInput: allowance?.input, additionalContext: allowance?.message }),
  afterResult: (message, failure) =>
    contextReply(failure === undefined ? 'PostToolUse' : 'PostToolUseFailure', message),
};

function switches({ folders, ownFile, changedEntry }: AgentContext): SwitchRule[] {
  const managed = managedSettings();
  const own = ownFile('settings.json');
  const inRepository = [
    ...inFolders(folders, '.claude/settings.json'),
    ...inFolders(upToRepository(folders), '.claude/settings.local.json'),
  ];
  const isChangedCopy: ValueFinder = (list) => changedEntry(list, 'PreToolUse');
  return [
    jsonSwitch('disableAllHooks', isTrue, { inRepository, elsewhere: [own], managed }),
    // Of two hooks with one command, Claude Code runs only the project's, which may be one that it does not wait for.
    jsonSwitch('hooks.PreToolUse', isChangedCopy, { uncertain: true, inRepository, elsewhere: [own] }),
    jsonSwitch('allowManagedHooksOnly', isTrue, { inRepository: [], managed }),
    jsonSwitch('strictPluginOnlyCustomization', locksHooks, { inRepository: [], managed }),
    // That program is run in place of each hook.
    jsonSwitch('env.CLAUDE_CODE_SHELL_PREFIX', isOn, { uncertain: true, inRepository }),
  ];
}

export const claude: Agent = {
  name: 'Claude Code',
  position: 2,
  adapter,
  home: { folder: '.claude', variable: 'CLAUDE_CONFIG_DIR' },
  hooks: {
    file: 'settings.json',
    events: ['PreToolUse', 'PostToolUse', 'PostToolUseFailure', ...SESSION_EVENTS],
    entry: (hook) =>
      hook.group({
        timeout: hook.timeoutSeconds,
        ...(hook.form === 'first' && process.platform === 'win32' && { shell: 'powershell' }),
        ...(hook.isGated && { onFailure: 'block', statusMessage: hook.statusMessage }),
      }),
  },
  managed: {
    file: join(MANAGED_PARTS, 'countersign.json'),
    settings: { disableAllHooks: false, env: { CLAUDE_CODE_SHELL_PREFIX: '' } },
    isOverridden: () => isOnIn(managedSettings(), 'disableAllHooks'),
  },
  protects: {
    settings: ['.claude/{settings*.json,plugins,.claude.json}'],
    commands: ['.claude/commands'],
    machine: ['~/.claude.json', '/etc/claude-code', '/Library/Application Support/ClaudeCode'],
    variables: { CLAUDE_CODE_PLUGIN_CACHE_DIR: '~/.claude/plugins' },
  },
  credentials: {
    paths: ['.claude/.credentials.json'],
    mixed: { paths: ['{,.claude/}.claude.json'], secret: /"primaryApiKey"\s*:\s*"[^"]/ },
    variables: { CLAUDE_SECURESTORAGE_CONFIG_DIR: { place: '~/.claude', only: ['.credentials.json'] } },
  },
  switches,
  variableSwitches: { CLAUDE_CODE_SIMPLE: isOn, CLAUDE_CODE_SAFE_MODE: isOn, CLAUDE_CODE_SHELL_PREFIX: isOn },
  environmentFault: offByVariable('CLAUDE_CODE_SIMPLE', 'CLAUDE_CODE_SAFE_MODE'),
};
