// Codex.
import * as z from 'zod/mini';
import type { Adapter, HookEvent, ToolCall } from '../adapter';
import { allowReply, CHILD_EVENTS, decisionReply, EVENTS, parseEvent, payloadOf, type PayloadFormat } from '../payload';
import { appliesPatch } from '../tools/editing';
import { absolute } from '../tools/paths';
import { readsFile } from '../tools/reading';
import {
  customName,
  LEAVES_SANDBOX,
  maybeText,
  mcp,
  note,
  online,
  runsCommand,
  startsChild,
  text,
  tool,
  typesText,
  withField,
  type Tool,
  type ToolContext,
  type ToolUse,
} from '../tools/tool';
import { COMMAND_OPTIONS, commandOptions } from './codex-transcript';

const STOCK = ['default', 'explorer', 'worker'];

const DIALECT: PayloadFormat = {
  agent: 'Codex',
  builtInChildren: STOCK,
  events: { ...EVENTS, ...CHILD_EVENTS, PermissionRequest: 'call' },
};

const SYSTEM_SHELL = /^((\/usr(\/local)?|\/opt\/homebrew)?\/bin\/)?(bash|zsh|sh|pwsh|powershell|cmd)(\.exe)?$/;
const PATCH_COMMAND = /^(?:cd (\/?\w[\w./-]*) && )?apply_patch <<'(\w+)'\n(.*)\n\2\n?$/s;

const patches = appliesPatch('command');

/** Codex takes a command that only feeds `apply_patch` as that patch, and asks about it again. */
function patchIn(command: string, context: ToolContext): ToolUse | undefined {
  const [, folder = '.', end = '', patch] = PATCH_COMMAND.exec(command) ?? [];
  if (patch === undefined || patch.split('\n').includes(end)) return undefined;
  const cwd = absolute(folder, context);
  const { action, edits } = patches({ command: patch }, { ...context, cwd });
  return { action: { ...action, cwd }, edits, repeatsAsOtherTool: true };
}

/** Only a PermissionRequest has a `description`, which is the reason that Codex gives for leaving its sandbox. */
const bashInput = {
  command: text,
  description: maybeText,
  approval_policy: z.optional(z.unknown()),
  ...COMMAND_OPTIONS,
};

const bash = tool(bashInput, (input, context) => {
  const program = input.shell ?? (process.platform === 'win32' ? 'pwsh' : 'bash');
  const shell = /pwsh|powershell/.test(program) ? 'powershell' : program.includes('cmd') ? 'cmd' : 'bash';
  const leaves = Boolean(input.description) || (input.sandbox_permissions ?? 'use_default') !== 'use_default';
  const warnings = [
    leaves && LEAVES_SANDBOX,
    input.tty && 'It keeps a terminal open, and what Codex types there later is not gated.',
    !SYSTEM_SHELL.test(program) && `It is run by ${program}, which is not one of the system's shells.`,
  ].filter(Boolean);
  return {
    ...(patchIn(input.command, context) ?? runsCommand(input.command, { shell })),
    ...(warnings.length > 0 && { needsPerson: warnings.join(' ') }),
    ...(input.description && { detail: input.description }),
    // Under its other policies, Codex may run an approved command again outside the sandbox without asking.
    staysInSandbox: !leaves && input.approval_policy === 'on-request',
  };
});

const child = tool({ message: maybeText, agent_type: maybeText }, (input) =>
  startsChild(input.message ?? '', customName(input.agent_type, STOCK), true),
);

const tools: Record<string, Tool> = {
  view_image: readsFile('path'),
  apply_patch: patches,
  Bash: bash,
  // Typing nothing only reads what the command has printed.
  write_stdin: withField('chars', maybeText, (chars, context) => (chars ? typesText(chars) : note(chars, context))),
  web_search: online,
  list_mcp_resources: mcp,
  list_mcp_resource_templates: mcp,
  read_mcp_resource: mcp,
  update_plan: note,
  request_user_input: note,
  tool_search: note,
  list_agent_models: note,
};

function hearCodex(given: unknown, event: string): HookEvent {
  const payload = payloadOf(given);
  const heard = parseEvent(payload, event, DIALECT);
  if (!heard.call) return heard;
  const { transcript_path: transcript, tool_use_id: id } = payload;
  const asksPermission = (payload.hook_event_name ?? event) === 'PermissionRequest';
  const isPatchOfCommand = heard.call.tool === 'apply_patch' && Boolean(payload.parent_tool_use_id);
  const call: ToolCall = {
    ...heard.call,
    turn: payload.turn_id ?? '',
    repeats: asksPermission ? 'permission' : isPatchOfCommand ? 'call' : undefined,
    extra: heard.call.tool === 'Bash' && transcript && id ? commandOptions(transcript, id) : undefined,
  };
  return { ...heard, call };
}

const permission = (decision: object): object => ({
  hookSpecificOutput: { hookEventName: 'PermissionRequest', decision },
});

export const codex: Adapter = {
  tools,
  // The name of a namespace may be joined to the front of a tool's.
  toolPatterns: [
    [/^mcp__/, mcp],
    [/^(multi_agent_v\d|collaboration)?spawn_agent$/, child],
    [/^(multi_agent_v\d|collaboration)?((wait|close|interrupt)_agent|list_agents)$/, note],
  ],
  projectFolder: () => process.cwd(),
  parse: hearCodex,
  allow(allowance, { repeats }) {
    if (repeats === 'permission') return permission({ behavior: 'allow' });
    // To Codex an `allow` without a new input is an error.
    return allowance.input === undefined ? undefined : allowReply(allowance);
  },
  deny: (message, { repeats }) =>
    repeats === 'permission' ? permission({ behavior: 'deny', message }) : decisionReply('deny', message),
};
