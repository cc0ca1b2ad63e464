import { existsSync } from 'node:fs';
import { basename, isAbsolute, join, resolve } from 'node:path';
import { unescape } from 'node:querystring';
import * as z from 'zod/mini';
import { textOf } from '../../bridge/json';
import { objectAt } from '../../common/collections';
import { readRegularFile } from '../../common/files';
import type { Adapter, HookEvent } from '../adapter';
import type { Agent } from '../descriptor';
import { isOnIn } from '../own-sandbox';
import { contextReply, digest, type Payload } from '../payload';
import { inFolders } from '../switches';
import { replacesText, writesFile } from '../tools/editing';
import { customName, mcp, note, online, presentsPlan, startsChild } from '../tools/others';
import { absolute, isReallyIn, matchesBelow } from '../tools/paths';
import { fetches, lists, readsFile } from '../tools/reading';
import { runsCommand, mayLeaveSandbox } from '../tools/running';
import { alike, maybeText, path, text, tool, validate, withField, type Tool } from '../tools/tool';
import { grep, readMany } from './gemini-search';
import { geminiSwitches, SYSTEM_SETTINGS } from './gemini-switches';

const BUILT_IN_CHILDREN = ['generalist', 'codebase_investigator', 'cli_help', 'browser_agent'];

/** Gemini drops NULs and the `@` of a mention, and decodes percent escapes. */
function normalizePath(written: string, cwd = ''): string {
  const clean = written.replaceAll('\0', '');
  const isMention = clean.startsWith('@') && !existsSync(resolve(cwd, clean.split(/[\\/]/)[0] ?? ''));
  const decoded = unescape(isMention ? clean.replace(/^@[\\/]*/, '') : clean);
  // How often it decodes differs from tool to tool.
  if (unescape(decoded) !== decoded) throw new Error(`"${written}" has percent escapes inside percent escapes`);
  if (decoded.includes('file://')) throw new Error(`"${written}" is a URL, not a path`);
  return decoded;
}

const replaces = replacesText('file_path', 'old_string', 'new_string', { all: 'allow_multiple' });
const target = z.object({ file_path: path, old_string: text });

/** Where a relative path leads to no file, Gemini edits any one whose path ends the same way. */
const replace: Tool = (input, context) => {
  const { file_path: file, old_string: oldText } = validate(target, input);
  if (oldText !== '' && !isAbsolute(file) && !existsSync(absolute(file, context))) {
    throw new Error(`there is no file "${file}" in the working folder; give its absolute path`);
  }
  return replaces(input, context);
};

const shell = tool({ command: text, dir_path: maybeText }, ({ command, dir_path: folder }, context) =>
  runsCommand(command, {
    ...(folder && { cwd: absolute(folder, context) }),
    ...(process.platform === 'win32' && { shell: 'powershell' }),
  }),
);

const tools: Record<string, Tool> = {
  read_file: readsFile('file_path'),
  read_many_files: readMany,
  list_directory: withField('dir_path', text, (folder, context) => lists(folder, [], context)),
  glob: tool({ dir_path: maybeText, pattern: text }, (input, context) => lists(input.dir_path, input.pattern, context)),
  ...alike(grep, 'grep_search', 'search_file_content'),

  write_file: writesFile('file_path', 'content'),
  replace,

  run_shell_command: mayLeaveSandbox(shell, 'additional_permissions'),

  invoke_agent: tool({ prompt: text, agent_name: text }, (input) =>
    startsChild(input.prompt, customName(input.agent_name, BUILT_IN_CHILDREN), false),
  ),

  exit_plan_mode: tool({ plan_filename: maybeText, plans: maybeText }, ({ plan_filename: name, plans }) => {
    const file = name && plans && join(plans, basename(name));
    if (file && existsSync(file)) return presentsPlan(readRegularFile(file).toString());
    return presentsPlan(name && `The plan is in ${name}.`);
  }),

  web_fetch: tool({ prompt: maybeText, url: maybeText }, ({ prompt, url }) =>
    fetches([...(url ? [url] : []), ...(prompt?.split(/\s+/).filter((word) => word.includes('://')) ?? [])]),
  ),
  google_web_search: online,
  ...alike(mcp, 'list_mcp_resources', 'read_mcp_resource'),

  ...alike(note, 'ask_user', 'enter_plan_mode', 'write_todos', 'update_topic', 'complete_task'),
  ...alike(note, 'save_memory', 'activate_skill', 'get_internal_docs'),
  ...alike(note, 'list_background_processes', 'read_background_output'),
};

/** A search adds `context` to its own input as it runs, so its result is paired with its call without that. */
function searchKey(
  { tool_name: tool, tool_input: input }: Payload,
  { call, lifecycle }: HookEvent,
): Partial<HookEvent> {
  if (tool !== 'grep_search') return {};
  const key = digest(tool, { ...objectAt(input), context: undefined });
  return call ? { call: { ...call, key } } : lifecycle?.type === 'result' ? { lifecycle: { ...lifecycle, key } } : {};
}

/** Finds the session's own files. */
function ownFiles(payload: Payload, { source: { session, cwd }, call }: HookEvent): Partial<HookEvent> {
  // A transcript is PROJECT/chats/SESSION.jsonl, in the folder that Gemini keeps for the project.
  const project = payload.transcript_path && resolve(payload.transcript_path, '../..');
  if (!project) return {};
  const settings = [...inFolders(cwd ? [cwd] : [], '.gemini/settings.json'), resolve(project, '../../settings.json')];
  return {
    hasOwnSandbox: () => isOnIn(settings, 'security', 'toolSandboxing'),
    ...(call?.tool === 'exit_plan_mode' && { call: { ...call, extra: { plans: join(project, session, 'plans') } } }),
    isNote: matchesBelow(project, /^(memory|\w[^/]*\/plans)\/[^/]+\.md$/),
    isOwnOutput: (file) => isReallyIn(project, ['tool-outputs', `session-${session}`], file),
  };
}

const withInput = (input: unknown): object => ({
  hookSpecificOutput: { hookEventName: 'BeforeTool', tool_input: input },
});

const adapter: Adapter = {
  agent: 'Gemini CLI',
  events: { BeforeTool: 'call', AfterTool: 'result', BeforeAgent: 'prompt', AfterAgent: 'stop', SessionEnd: 'end' },
  tools,
  batchesCalls: true,
  toolPatterns: [
    [/^mcp_/, mcp],
    [/^tracker_/, note],
  ],
  normalizePath,
  details: (payload, event) => ({
    ...ownFiles(payload, event),
    ...searchKey(payload, event),
    failure: textOf(objectAt(payload.tool_response, 'error').message),
  }),
  succeeded({ tool_name: tool, tool_input: input, tool_response: response }) {
    const { error, llmContent } = objectAt(response);
    if (error || tool !== 'run_shell_command') return !error;
    // The result ends in lines about the process. It has one for the exit status only if that is not 0.
    const ending = /(\n(?:Exit Code|Signal): .*)*(?:\nBackground PIDs: .*)?\nProcess Group PGID: \d+(?:\n<.*>)?$/;
    const found = ending.exec(textOf(llmContent)?.slice(-500) ?? '');
    return !found || objectAt(input).is_background ? undefined : found[1] === undefined;
  },
  allow({ by, input }) {
    return by === 'default' ? undefined : { decision: 'allow', ...(input !== undefined && withInput(input)) };
  },
  rewrite: ({ input }) => withInput(input),
  deny: (reason) => ({ decision: 'deny', reason }),
  defersMessage: () => true,
  // Of a tool that failed, the model gets only the error, and only a denial can replace that.
  afterResult: (message, failure) =>
    failure === undefined ? contextReply('AfterTool', message) : { decision: 'deny', reason: `${failure}\n${message}` },
};

// The lowest priority lets the person's own rules win, and the modes leave Gemini's plan mode as it is.
const ALLOW = 'decision = "allow"\npriority = 0\nallowRedirection = true\nmodes = ["default", "autoEdit"]\n';
const NO_PROMPTS = `# Countersign passes this to a Gemini CLI that it starts. It is only safe while the hook answers.
[[rule]]
toolName = ["run_shell_command", "write_file", "replace", "web_fetch", "invoke_agent"]
${ALLOW}
[[rule]]
toolName = "*"
mcpName = "*"
${ALLOW}`;

export const gemini: Agent = {
  name: 'Gemini CLI',
  position: 3,
  adapter,
  home: { folder: '.gemini', variable: 'GEMINI_CLI_HOME', movesParent: true },
  hooks: {
    file: 'settings.json',
    // Gemini shows a hook's name while it runs.
    entry: (hook) => hook.group({ name: 'Countersign', timeout: hook.timeoutSeconds * 1000 }),
  },
  managed: {
    file: SYSTEM_SETTINGS,
    settings: { hooksConfig: { enabled: true } },
    // By listing it in `hooksConfig.disabled`, by not trusting the folder, or by a variable that moves this file.
    canBeSwitchedOff: true,
  },
  protects: {
    settings: ['.gemini/{trustedFolders.json,trusted_hooks.json,policies,extensions}'],
    commands: ['.gemini/commands'],
    // The two files are named as well as their folder, since variables move them.
    machine: ['/etc/gemini-cli{,/settings.json,/system-defaults.json}', '/Library/Application Support/GeminiCli'],
    variables: {
      GEMINI_CLI_SYSTEM_SETTINGS_PATH: '/etc/gemini-cli/settings.json',
      GEMINI_CLI_SYSTEM_DEFAULTS_PATH: '/etc/gemini-cli/system-defaults.json',
      GEMINI_CLI_TRUSTED_FOLDERS_PATH: '~/.gemini/trustedFolders.json',
    },
  },
  credentials: { paths: ['.gemini/{.env,oauth_creds.json,gemini-credentials.json,{mcp,a2a}-oauth-tokens.json}'] },
  ...geminiSwitches,
  noPrompts: {
    file: 'gemini-rule.toml',
    text: NO_PROMPTS,
    // The flag replaces the person's own folder of rules, so that is named too.
    flags: (path, agentFolder) => ['--policy', join(agentFolder, 'policies'), '--policy', path],
  },
};
