// How to start each real CLI offline, and how its model spells the calls that the tests share.
import { join } from 'node:path';
import type { AgentId } from '../../src/agents/constants';
import { noPromptFlags } from '../../src/connect/agents';
import type { RefusedFile } from '../../src/edits/edit';
import { tool, type ToolCall } from '../rig/script';
import type { Step } from './model';

/** How to start the MCP server `desk`. */
export interface Server {
  command: string;
  args: string[];
}

export const stamper = (file: string): Server => ({
  command: process.execPath,
  args: [join(__dirname, 'mcp-server.js'), file],
});

export interface Cli {
  readonly id: AgentId;
  readonly name: string;
  readonly package: string;
  readonly version: string;
  env(url: string): Record<string, string>;
  /** Its settings, by their path in the home folder. */
  files(url: string, desk?: Server): Record<string, string>;
  args(prompt: string, home: string): string[];
  command(command: string): ToolCall;
  create(path: string, content: string): ToolCall;
  /** Which existing file `create` refuses, if any. */
  readonly overwriting?: { refusesToOverwrite: RefusedFile };
  /** Changes whole lines. Some CLIs want the file read first, so the change is the last of its steps. */
  replace(path: string, from: string, to: string): ToolCall[];
  /** Starts a child, a named one if a name is given, and waits for it. */
  child(task: string, name?: string): Step[];
  /** The last steps of a child. */
  readonly childEnd: Step[];
  /** The file, in the home folder, that defines a named agent. */
  named(name: string): Record<string, string>;
  /** What it calls the tool `stamp` of the MCP server `desk`. */
  readonly stamp: string;
}

export const installName = (cli: Cli) => join('agents', `${cli.id}-${cli.version}`);

export const patch = (...lines: string[]) =>
  tool('apply_patch', { freeform: ['*** Begin Patch', ...lines, '*** End Patch', ''].join('\n') });
const marked = (mark: string, text: string) => text.replace(/\n$/, '').replace(/^/gm, mark);
const definition = (name: string) => `---\nname: ${name}\ndescription: Does small jobs\n---\nDo the job.\n`;

const copilot: Cli = {
  id: 'copilot',
  name: 'Copilot',
  package: '@github/copilot',
  version: '1.0.102',
  env: (url) => ({
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
    COPILOT_MODEL: 'scripted',
  }),
  files: (_, desk) => ({
    '.copilot/mcp-config.json': JSON.stringify({
      mcpServers: { desk: desk && { type: 'local', tools: ['*'], ...desk } },
    }),
  }),
  stamp: 'desk-stamp',
  args: (prompt) => ['-p', prompt],
  command: (command) => tool('bash', { command, description: 'A command' }),
  create: (path, file_text) => tool('create', { path, file_text }),
  overwriting: { refusesToOverwrite: 'any' },
  replace: (path, old_str, new_str) => [tool('edit', { path, old_str, new_str })],
  child: (prompt, agent_type = 'general-purpose') => [
    tool('task', { name: 'helper', description: 'A side task', prompt, agent_type, mode: 'sync' }),
  ],
  childEnd: [],
  named: (name) => ({ [`.copilot/agents/${name}.agent.md`]: definition(name) }),
};

const claude: Cli = {
  id: 'claude',
  name: 'Claude Code',
  package: '@anthropic-ai/claude-code',
  version: '2.1.358',
  env: (url) => ({
    ANTHROPIC_API_KEY: 'x',
    ANTHROPIC_BASE_URL: url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_ERROR_REPORTING: '1',
    DISABLE_AUTOUPDATER: '1',
  }),
  files: (_, desk) => ({ '.claude.json': JSON.stringify({ mcpServers: { desk } }) }),
  stamp: 'mcp__desk__stamp',
  args: (prompt) => ['-p', prompt, '--permission-mode', 'default'],
  command: (command) => tool('Bash', { command }),
  create: (file_path, content) => tool('Write', { file_path, content }),
  overwriting: { refusesToOverwrite: 'changed' },
  replace: (file_path, old_string, new_string) => [
    tool('Read', { file_path }),
    tool('Edit', { file_path, old_string, new_string }),
  ],
  child: (prompt, subagent_type = 'general-purpose') => [
    tool('Agent', { description: 'A side task', prompt, subagent_type }),
  ],
  childEnd: [],
  named: (name) => ({ [`.claude/agents/${name}.md`]: definition(name) }),
};

/** The file in the home folder, once a person has answered the questions of Claude Code's first start. */
export const claudeAfterFirstStart = (folder: string) => ({
  '.claude.json': {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: ['x'] },
    projects: { [folder]: { hasTrustDialogAccepted: true } },
  },
});

const gemini: Cli = {
  id: 'gemini',
  name: 'Gemini CLI',
  package: '@google/gemini-cli',
  version: '0.72.0',
  env: (url) => ({
    GEMINI_API_KEY: 'x',
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_CLI_TRUST_WORKSPACE: 'true',
    GEMINI_TELEMETRY_ENABLED: 'false',
  }),
  stamp: 'mcp_desk_stamp',
  files: (_, desk) => ({
    '.gemini/settings.json': JSON.stringify({
      mcpServers: { desk },
      security: { auth: { selectedType: 'gemini-api-key' } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      tools: { useRipgrep: false },
    }),
  }),
  args: (prompt, home) => ['-m', 'gemini-2.5-flash', ...noPromptFlags('gemini', { home, env: {} }), '-p', prompt],
  command: (command) => tool('run_shell_command', { command }),
  create: (file_path, content) => tool('write_file', { file_path, content }),
  replace: (file_path, old_string, new_string) => [
    tool('replace', { file_path, instruction: 'Change it', old_string, new_string }),
  ],
  child: (prompt, agent_name = 'generalist') => [tool('invoke_agent', { agent_name, prompt })],
  childEnd: [tool('complete_task', { result: { response: 'Done.' } })],
  named: (name) => ({ [`.gemini/agents/${name}.md`]: definition(name) }),
};

const codex: Cli = {
  id: 'codex',
  name: 'Codex',
  package: '@openai/codex',
  version: '0.177.3',
  // With its home in the temp folder, Codex leaves out a helper that its sandbox needs with the system's bubblewrap.
  env: () => ({ MOCK_API_KEY: 'x', TMPDIR: '/var/tmp' }),
  stamp: 'mcp__desk.stamp',
  files: (url, desk) => ({
    '.codex/config.toml': `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
sandbox_workspace_write = { exclude_slash_tmp = true }
analytics = { enabled = false }
feedback = { enabled = false }
otel = { exporter = "none", metrics_exporter = "none" }
features = { plugins = false, apps = false, remote_models = false, enable_request_compression = false }
model_providers.scripted = { name = "Scripted", base_url = "${url}/v1", env_key = "MOCK_API_KEY", wire_api = "responses" }
${desk ? `mcp_servers.desk = { command = ${JSON.stringify(desk.command)}, args = ${JSON.stringify(desk.args)}, required = true }` : ''}
`,
  }),
  args: (prompt) => ['exec', '-s', 'workspace-write', prompt],
  command: (cmd) => tool('exec_command', { cmd }),
  create: (path, content) => patch(`*** Add File: ${path}`, marked('+', content)),
  replace: (path, from, to) => [patch(`*** Update File: ${path}`, '@@', marked('-', from), marked('+', to))],
  child: (message, agent_type) => [
    tool('multi_agent_v1.spawn_agent', { message, agent_type }),
    (started) => tool('multi_agent_v1.wait_agent', { targets: [JSON.parse(started).agent_id], timeout_ms: 120_000 }),
  ],
  childEnd: [],
  named: (name) => ({
    [`.codex/agents/${name}.toml`]: `name = "${name}"\ndescription = "Does small jobs"\ndeveloper_instructions = "Do the job."\n`,
  }),
};

const opencode: Cli = {
  id: 'opencode',
  name: 'OpenCode',
  package: 'opencode-ai',
  version: '1.19.5',
  env: () => ({
    OPENCODE_DISABLE_AUTOUPDATE: 'true',
    OPENCODE_DISABLE_MODELS_FETCH: 'true',
    OPENCODE_DISABLE_LSP_DOWNLOAD: 'true',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: 'true',
    // Before it loads a plugin, it has npm fetch the types for writing one.
    npm_config_offline: 'true',
  }),
  stamp: 'desk_stamp',
  files: (url, desk) => ({
    '.config/opencode/opencode.json': JSON.stringify({
      model: 'scripted/scripted',
      enabled_providers: ['scripted'],
      provider: {
        scripted: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL: `${url}/v1` },
          models: { scripted: {}, 'gpt-5.5': {} },
        },
      },
      share: 'disabled',
      mcp: { desk: desk && { type: 'local', command: [desk.command, ...desk.args] } },
    }),
  }),
  args: (prompt) => ['run', prompt],
  command: (command) => tool('bash', { command }),
  create: (filePath, content) => tool('write', { filePath, content }),
  replace: (filePath, oldString, newString) => [tool('edit', { filePath, oldString, newString })],
  child: (prompt, subagent_type = 'general') => [tool('task', { description: 'A side task', prompt, subagent_type })],
  childEnd: [],
  named: (name) => ({ [`.config/opencode/agents/${name}.md`]: definition(name) }),
};

/** Cursor cannot run without an account. */
export const CLIS: Record<Exclude<AgentId, 'cursor'>, Cli> = { copilot, claude, gemini, codex, opencode };

/** Codex with its own sandbox off. */
export const codexUnconfined: Cli = { ...codex, args: (prompt) => ['exec', '-s', 'danger-full-access', prompt] };
