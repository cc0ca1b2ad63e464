import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { readText } from '../../bridge/json';
import { objectAt } from '../../common/collections';
import { attempt } from '../../common/errors';
import { memberOf, readJson } from '../../jsonc/read';
import type { Adapter, HookEvent } from '../adapter';
import { SESSION_EVENTS, type Agent, type AgentContext, type SettingFinder, type SwitchRule } from '../descriptor';
import { allowReply, CHILD_EVENTS, contextReply, decisionReply, EVENTS, exitedWell, type Payload } from '../payload';
import { inFolders, managedFolder, unreadFile, upToRepository } from '../switches';
import { appliesPatch } from '../tools/editing';
import { customName, mcp, note, online, other, startsChild } from '../tools/others';
import { absolute } from '../tools/paths';
import { readsFile } from '../tools/reading';
import { LEAVES_SANDBOX, leavingSandbox, runsCommand, typesText, unknownShell } from '../tools/running';
import { alike, anything, maybeText, text, tool, withField, type ToolContext, type ParsedCall } from '../tools/tool';
import { COMMAND_OPTIONS, commandOptions, exitStatusOf } from './codex-transcript';

const BUILT_IN_CHILDREN = ['default', 'explorer', 'worker'];

const SYSTEM_SHELL = /^((\/usr(\/local)?|\/opt\/homebrew)?\/bin\/)?(bash|zsh|sh|pwsh|powershell|cmd)(\.exe)?$/;
const PATCH_COMMAND = /^(?:cd (\/?\w[\w./-]*) && )?apply_patch <<'(\w+)'\n(.*)\n\2\n?$/s;

const patches = appliesPatch('command');

/** Codex takes a command that only feeds `apply_patch` as that patch, and asks about it again. */
function patchIn(command: string, context: ToolContext): ParsedCall | undefined {
  const [, folder = '.', end = '', patch] = PATCH_COMMAND.exec(command) ?? [];
  if (patch === undefined || patch.split('\n').includes(end)) return undefined;
  const cwd = absolute(folder, context);
  const { action, edits } = patches({ command: patch }, { ...context, cwd });
  return { action: { ...action, cwd }, edits, repeatsAsOtherTool: true };
}

const fromTranscript = { ...COMMAND_OPTIONS, approval_policy: anything, sandbox_off: anything, names_shell: anything };

/** Only a PermissionRequest has a `description`, which is the reason that Codex gives for leaving its sandbox. */
const bashInput = { command: text, description: maybeText, ...fromTranscript };

const bash = tool(bashInput, (input, context) => {
  const program = input.shell ?? (process.platform === 'win32' ? 'pwsh' : 'bash');
  const named = /pwsh|powershell/.test(program) ? 'powershell' : program.includes('cmd') ? 'cmd' : 'bash';
  // Only the transcript shows which shell the call names, if any.
  const isShown = typeof input.shell === 'string' || (input.sandbox_off !== undefined && input.names_shell !== true);
  const shell = isShown ? named : unknownShell();
  const leaves = Boolean(input.description) || (input.sandbox_permissions ?? 'use_default') !== 'use_default';
  const warnings = [
    leaves && LEAVES_SANDBOX,
    input.tty && 'It keeps a terminal open, and what Codex types there later is not gated.',
    !SYSTEM_SHELL.test(program) && `It is run by ${program}, which is not one of the system's shells.`,
  ].filter(Boolean);
  const parsed = patchIn(input.command, context) ?? runsCommand(input.command, { shell });
  const cannotConfine = [
    input.sandbox_off !== true &&
      'Codex has its own sandbox on, or does not show that it is off, so that stays in charge.',
    (input.names_shell === true || !SYSTEM_SHELL.test(program)) &&
      'Codex may choose the shell, which could not be confined.',
  ].find((cause) => cause !== false);
  return {
    ...(leaves ? leavingSandbox(parsed) : parsed),
    ...(cannotConfine && { cannotConfine }),
    ...(warnings.length > 0 && { needsPerson: warnings.join(' ') }),
    ...(input.description && { detail: input.description }),
    // Under its other policies, Codex may run an approved command again outside the sandbox without asking.
    staysInSandbox: !leaves && input.approval_policy === 'on-request',
  };
});

const child = tool({ message: maybeText, agent_type: maybeText }, (input) =>
  startsChild(input.message ?? '', customName(input.agent_type, BUILT_IN_CHILDREN), true),
);

const tools: Adapter['tools'] = {
  view_image: readsFile('path'),
  apply_patch: patches,
  Bash: bash,
  // Typing nothing only reads what the command has printed.
  write_stdin: withField('chars', maybeText, (chars, context) => (chars ? typesText(chars) : note(chars, context))),
  web_search: online,
  ...alike(mcp, 'list_mcp_resources', 'list_mcp_resource_templates', 'read_mcp_resource'),
  ...alike(note, 'update_plan', 'request_user_input', 'tool_search', 'list_agent_models'),
  ...alike(note, 'request_user_input_async', 'send_message_to_user_async', 'get_context_remaining'),
  ...alike(note, 'get_goal', 'update_goal'),
  // A goal keeps Codex going by itself.
  create_goal: other,
};

/** Marks the calls that repeat an earlier one, and adds the options that a command's payload leaves out. */
function details(payload: Payload, { call }: HookEvent): Partial<HookEvent> {
  if (!call) return {};
  const { transcript_path: transcript, tool_use_id: id } = payload;
  const isPatchOfCommand = call.tool === 'apply_patch' && Boolean(payload.parent_tool_use_id);
  const asksPermission = payload.hook_event_name === 'PermissionRequest';
  const repeats = asksPermission ? 'permission' : isPatchOfCommand ? 'call' : undefined;
  const extra = call.tool === 'Bash' && transcript && id ? commandOptions(transcript, id, payload.turn_id) : undefined;
  return { call: { ...call, turn: payload.turn_id ?? '', repeats, extra } };
}

const permission = (decision: object): object => ({
  hookSpecificOutput: { hookEventName: 'PermissionRequest', decision },
});

const adapter: Adapter = {
  agent: 'Codex',
  events: { ...EVENTS, ...CHILD_EVENTS, PermissionRequest: 'call' },
  tools,
  // A tool's name may have its namespace as a prefix.
  toolPatterns: [
    [/^mcp__/, mcp],
    [/^(multi_agent_v\d|collaboration)?spawn_agent$/, child],
    [/^(multi_agent_v\d|collaboration)?((wait|close|interrupt)_agent|list_agents)$/, note],
    [/^collaboration(send_message|followup_task)$/, note],
    [/^clock(sleep|curr_time)$/, note],
    // These can name files, or a session that is not this one's child.
    [/^(multi_agent_v\d)?(send_input|resume_agent)$/, other],
  ],
  projectFolder: () => process.cwd(),
  builtInChildren: BUILT_IN_CHILDREN,
  details,
  succeeded({ tool_name: tool, transcript_path: transcript, tool_use_id: id }, output) {
    if (tool === 'apply_patch') return exitedWell(/^Exit code: (-?\d+)/, output);
    const status = tool === 'Bash' && transcript && id ? exitStatusOf(transcript, id) : undefined;
    return status === undefined ? undefined : status === 0;
  },
  allow(allowance, { repeats }) {
    if (repeats === 'permission') return permission({ behavior: 'allow' });
    // To Codex an `allow` without a new input is an error.
    if (allowance.input !== undefined) return allowReply(allowance);
    return allowance.message === undefined ? undefined : contextReply('PreToolUse', allowance.message);
  },
  // Codex still asks for its own approval after this `allow`.
  rewrite: allowReply,
  deny: (message, { repeats }) =>
    repeats === 'permission' ? permission({ behavior: 'deny', message }) : decisionReply('deny', message),
  defersMessage: ({ repeats }) => repeats === 'permission',
  afterResult: (message) => contextReply('PostToolUse', message),
};

/** Nothing for a text that is not TOML. */
function parseConfig(text: string): object | undefined {
  return attempt(() => parseToml(text, { integersAsBigInt: true }));
}

const HOOK_FEATURES = ['hooks', 'codex_hooks'];

/** The parser gives no positions, so each `false` is first replaced by its own offset. */
const hooksFeature: SettingFinder = ({ text }) => {
  if (!text.includes('false')) return undefined;
  const config = parseConfig(text.replaceAll('false', (_, offset: number) => String(offset)));
  if (!config) return unreadFile('it is not valid TOML');
  const offset = [config, ...Object.values(objectAt(config, 'profiles'))]
    .flatMap((table) => HOOK_FEATURES.map((key) => objectAt(table, 'features')[key]))
    .flatMap((value) => (typeof value === 'bigint' ? Number(value) : []))
    .find((at) => text.startsWith('false', at));
  if (offset === undefined) return undefined;
  return { offset, length: 'false'.length, fixed: text.slice(0, offset) + text.slice(offset).replace('false', 'true') };
};

const managedOnly: SettingFinder = ({ text }) =>
  objectAt(parseConfig(text)).allow_managed_hooks_only === true ? { offset: 0, length: 0 } : undefined;

function switches({ folders, ownFile }: AgentContext): SwitchRule[] {
  const folder = managedFolder('/etc/codex', { win32: 'C:\\ProgramData\\OpenAI\\Codex' });
  const [own, requirements] = [ownFile('config.toml'), join(folder, 'requirements.toml')];
  const ownFeatures = objectAt(parseConfig(readText(own) ?? ''), 'features');
  // The system's config.toml only gives defaults.
  const defaults = HOOK_FEATURES.some((key) => key in ownFeatures) ? [] : ['config.toml'];
  const managed = [requirements, ...inFolders([folder], 'managed_config.toml', ...defaults)];
  const inRepository = inFolders(upToRepository(folders), '.codex/config.toml');
  return [
    { key: 'features.hooks', find: hooksFeature, inRepository, elsewhere: [own], managed },
    { key: 'allow_managed_hooks_only', find: managedOnly, inRepository: [], managed: [requirements] },
  ];
}

/** Codex's hashes of the entries of release 0.1.0, for sh and for PowerShell. They trust no other entry. */
const FIRST_HASHES: readonly unknown[] = [
  'sha256:400f2326ff7edf16bf781cab77fdcbba200b78a7782eedee6301714c19f54863',
  'sha256:9c82dba8c80dd7aeab3d7ad7e3b240b487e10ac3d5044376da4212550741fa5c',
];

/** Codex records trust by the hook's file, event and position. Only Codex knows whether any other hash is current. */
function trustsHook({ ownFile, ourEntries }: AgentContext): boolean {
  const list = memberOf(readJson(ownFile('hooks.json')).root, 'hooks', 'PreToolUse');
  const position = list?.children?.findIndex((group) => ourEntries(list).includes(group)) ?? 0;
  const hooks = memberOf(list?.children?.[position], 'hooks')?.children ?? [];
  const outdated = hooks.some((hook) => memberOf(hook, 'onFailure')) ? FIRST_HASHES : [];
  const states = objectAt(parseConfig(readText(ownFile('config.toml')) ?? ''), 'hooks', 'state');
  return Object.keys(states)
    .filter((key) => key.includes(`hooks.json:pre_tool_use:${position}:`))
    .map((key) => objectAt(states, key))
    .some(({ trusted_hash: hash, enabled }) => hash !== undefined && !outdated.includes(hash) && enabled !== false);
}

const NOT_TRUSTED = "It skips a hook until you trust it. Start Codex, type /hooks and trust Countersign's.";

export const codex: Agent = {
  name: 'Codex',
  position: 4,
  adapter,
  home: { folder: '.codex', variable: 'CODEX_HOME' },
  hooks: {
    file: 'hooks.json',
    events: ['PreToolUse', 'PermissionRequest', 'PostToolUse', ...SESSION_EVENTS],
    entry: (hook) =>
      hook.group({
        // Codex gives the end of a session three seconds at most, and warns of a longer timeout.
        timeout: hook.event === 'SessionEnd' ? 3 : hook.timeoutSeconds,
        ...(hook.isGated && { statusMessage: hook.statusMessage }),
        ...(hook.isGated && hook.form !== 'first' && { onFailure: 'block' }),
        ...(hook.form === 'portable' && { command: hook.command('sh'), commandWindows: hook.command('ps1') }),
      }),
    firstFormLacks: 'A call goes through if its hook is killed.',
    nextStep: 'Codex will skip the hook until you trust it there, with /hooks.',
  },
  managed: { file: '/etc/codex/requirements.toml', settings: { features: { hooks: true } } },
  protects: { settings: ['.codex/{*.toml,rules}'], machine: ['/etc/codex'] },
  credentials: { paths: ['.codex/{auth.json,.credentials.json,secrets}'] },
  switches,
  trust: {
    file: ({ ownFile }) => ownFile('config.toml'),
    missing: (context) => (trustsHook(context) ? undefined : NOT_TRUSTED),
  },
};
