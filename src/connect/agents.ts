import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { AGENT_TIMEOUT_SECONDS, GATED_EVENTS, type AgentId } from '../bridge/message';
import { hookCommand, NATIVE_SCRIPT } from './launcher';

/** Where agents keep their settings. */
export interface Machine {
  readonly home: string;
  readonly env: Readonly<Record<string, string | undefined>>;
}

export const thisMachine = (): Machine => ({ home: homedir(), env: process.env });

interface Agent {
  /** All that its hook file serves. */
  readonly name: string;
  readonly cli: string;
  readonly program: string;
  readonly folder: (machine: Machine) => string;
  /** In its folder. */
  readonly file: string;
  /** What a new file starts as. */
  readonly blank: string;
  readonly events: readonly string[];
  /** One item of the list at `hooks.EVENT`. */
  readonly entry: (event: string) => object;
}

const WAITING = 'Waiting for Countersign in the editor';
const CHILD_EVENTS = ['SubagentStart', 'SubagentStop'];

const isGated = (event: string): boolean => GATED_EVENTS.includes(event);
const seconds = (event: string): number => (isGated(event) ? AGENT_TIMEOUT_SECONDS : 10);
const movable =
  (variable: string, name: string) =>
  ({ home, env }: Machine): string =>
    resolve(home, env[variable] || name);
const group = (agent: AgentId, event: string, fields: object): object => ({
  hooks: [{ type: 'command', command: hookCommand(NATIVE_SCRIPT, agent, event), ...fields }],
});

export const AGENTS: Readonly<Record<AgentId, Agent>> = {
  copilot: {
    name: "VS Code's agent and Copilot CLI",
    cli: 'Copilot CLI',
    program: 'copilot',
    folder: movable('COPILOT_HOME', '.copilot'),
    file: join('hooks', 'countersign.json'),
    blank: '{\n  "version": 1\n}\n',
    events: [
      'preToolUse',
      'postToolUse',
      'postToolUseFailure',
      'userPromptSubmitted',
      'agentStop',
      'subagentStart',
      'subagentStop',
      'sessionEnd',
    ],
    entry: (event) => ({
      type: 'command',
      bash: hookCommand('sh', 'copilot', event),
      powershell: hookCommand('ps1', 'copilot', event),
      timeoutSec: seconds(event),
    }),
  },
  claude: {
    name: 'Claude Code',
    cli: 'Claude Code',
    program: 'claude',
    folder: movable('CLAUDE_CONFIG_DIR', '.claude'),
    file: 'settings.json',
    blank: '{}\n',
    events: [
      'PreToolUse',
      'PostToolUse',
      'PostToolUseFailure',
      'UserPromptSubmit',
      'Stop',
      ...CHILD_EVENTS,
      'SessionEnd',
    ],
    entry: (event) =>
      group('claude', event, {
        timeout: seconds(event),
        ...(NATIVE_SCRIPT === 'ps1' && { shell: 'powershell' }),
        ...(isGated(event) && { onFailure: 'block', statusMessage: WAITING }),
      }),
  },
  gemini: {
    name: 'Gemini CLI',
    cli: 'Gemini CLI',
    program: 'gemini',
    folder: ({ home, env }) => resolve(home, env.GEMINI_CLI_HOME ?? '', '.gemini'),
    file: 'settings.json',
    blank: '{}\n',
    events: ['BeforeTool', 'AfterTool', 'BeforeAgent', 'AfterAgent', 'SessionEnd'],
    // Gemini shows a hook's name while it runs.
    entry: (event) => group('gemini', event, { name: 'Countersign', timeout: seconds(event) * 1000 }),
  },
  codex: {
    name: 'Codex',
    cli: 'Codex',
    program: 'codex',
    folder: movable('CODEX_HOME', '.codex'),
    file: 'hooks.json',
    blank: '{}\n',
    events: [
      'PreToolUse',
      'PermissionRequest',
      'PostToolUse',
      'UserPromptSubmit',
      'Stop',
      ...CHILD_EVENTS,
      'SessionEnd',
    ],
    entry: (event) =>
      group('codex', event, {
        // Codex gives the end of a session three seconds at most, and warns of a longer timeout.
        timeout: event === 'SessionEnd' ? 3 : seconds(event),
        ...(isGated(event) && { statusMessage: WAITING }),
      }),
  },
};

/** The files that take an agent's hook entries. VS Code reads ~/.copilot even where the CLI's folder is moved. */
export function hookFiles(agent: AgentId, machine: Machine): string[] {
  const { folder, file } = AGENTS[agent];
  const machines = agent === 'copilot' ? [{ ...machine, env: {} }, machine] : [machine];
  return [...new Set(machines.map((each) => join(folder(each), file)))];
}
