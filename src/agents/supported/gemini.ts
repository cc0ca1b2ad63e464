import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { parse as parseJsonc } from 'jsonc-parser';
import * as z from 'zod/mini';
import { readText, textOf, type Fields } from '../../bridge/json';
import { objectAt } from '../../common/collections';
import { readRegularFile } from '../../common/files';
import { containsPath, realPath } from '../../common/paths';
import type { Adapter, HookEvent } from '../adapter';
import type { Agent, AgentContext, SettingFinder, SwitchRule } from '../descriptor';
import { isOnIn } from '../own-sandbox';
import { contextReply, digest, type Payload } from '../payload';
import { inFolders, isNotObject, isOn, jsonSwitch, listItem, upToRepository, valueWhere } from '../switches';
import { replacesText, writesFile } from '../tools/editing';
import { customName, mcp, note, online, presentsPlan, startsChild } from '../tools/others';
import { absolute, isReallyIn, matchesBelow } from '../tools/paths';
import { fetches, lists, readsFile } from '../tools/reading';
import { runsCommand, mayLeaveSandbox } from '../tools/running';
import { alike, maybeText, path, text, tool, validate, withField, type Tool } from '../tools/tool';
import { grep, readMany } from './gemini-search';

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

/** Finds a variable with this value in a `.env` file. The fix makes its line a comment. */
function dotenvSwitch(key: string, value: string, folders: readonly string[]): SwitchRule {
  const pattern = new RegExp(`^[ \\t]*((?:export[ \\t]+)?${key}[ \\t]*[=:][ \\t]*["'\`]?${value}\\b)`, 'dm');
  const find: SettingFinder = ({ text }) => {
    const [offset, end] = pattern.exec(text)?.indices?.[1] ?? [];
    if (offset === undefined || end === undefined) return undefined;
    return { offset, length: end - offset, fixed: `${text.slice(0, offset)}# ${text.slice(offset)}` };
  };
  return { key, uncertain: true, find, inRepository: inFolders(upToRepository(folders), '.gemini/.env', '.env') };
}

function switches({ folders, ownFile }: AgentContext): SwitchRule[] {
  const files = { inRepository: inFolders(folders, '.gemini/settings.json'), elsewhere: [ownFile('settings.json')] };
  const isNotOn = valueWhere((value) => value !== null && value !== true && value !== 'true');
  const blocksHome = listItem(/^HOME$|\$/i);
  // Gemini expands variables in its settings, so a string with a `$` could become any value.
  return [
    jsonSwitch('hooksConfig.enabled', isNotOn, files),
    // An object is merged with the user's hooks, and anything else replaces them.
    jsonSwitch('hooks', isNotObject, files),
    jsonSwitch('hooksConfig.disabled', listItem(/Countersign|\$/), files),
    jsonSwitch('security.environmentVariableRedaction.blocked', blocksHome, { ...files, uncertain: true }),
    dotenvSwitch('GEMINI_RESTRICTED_MODE', 'true', folders),
    dotenvSwitch('GEMINI_CLI_TRUST_WORKSPACE', 'false', folders),
  ];
}

const trustFile = ({ env, ownFile }: AgentContext): string =>
  env.GEMINI_CLI_TRUSTED_FOLDERS_PATH ?? ownFile('trustedFolders.json');

/** Gemini runs no hook, not even the user's own, in a folder that it does not trust. The longest matching path decides. */
function trusts(folder: string, context: AgentContext): boolean {
  const { GEMINI_RESTRICTED_MODE: restricted, GEMINI_CLI_TRUST_WORKSPACE: forced } = context.env;
  if (restricted === 'true' || forced === 'false') return false;
  const read = (file: string, ...keys: string[]): Fields => objectAt(parseJsonc(readText(file) ?? ''), ...keys);
  const { enabled } = read(context.ownFile('settings.json'), 'security', 'folderTrust');
  if (forced === 'true' || enabled === false) return true;
  const real = realPath(folder);
  const [longest] = Object.entries(read(trustFile(context)))
    .filter(([path, level]) => containsPath(realPath(level === 'TRUST_PARENT' ? dirname(path) : path), real))
    .sort(([a], [b]) => b.length - a.length);
  return longest?.[1] === 'TRUST_FOLDER' || longest?.[1] === 'TRUST_PARENT';
}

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
  home: { folder: '.gemini', variable: 'GEMINI_CLI_HOME', movesHome: true },
  hooks: {
    file: 'settings.json',
    // Gemini shows a hook's name while it runs.
    entry: (hook) => hook.group({ name: 'Countersign', timeout: hook.timeoutSeconds * 1000 }),
  },
  managed: {
    file: `${process.platform === 'darwin' ? '/Library/Application Support/GeminiCli' : '/etc/gemini-cli'}/settings.json`,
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
  switches,
  variableSwitches: { GEMINI_RESTRICTED_MODE: isOn, GEMINI_CLI_TRUST_WORKSPACE: listItem(/^false$/) },
  trust: {
    file: trustFile,
    missing(context) {
      const folder = context.folders.find((each) => !trusts(each, context));
      return folder && `It runs no hooks in ${basename(folder)} until you trust that folder. It asks when it starts.`;
    },
  },
  noPrompts: {
    file: 'gemini-rule.toml',
    text: NO_PROMPTS,
    // The flag replaces the person's own folder of rules, so that is named too.
    flags: (path, agentFolder) => ['--policy', join(agentFolder, 'policies'), '--policy', path],
  },
};
