import { statSync } from 'node:fs';
import { dirname, win32 } from 'node:path';
import * as z from 'zod/mini';
import { objectAt } from '../../common/collections';
import type { Shell, ShellChoice } from '../../policy/action';
import type { Adapter } from '../adapter';
import { SESSION_EVENTS, type Agent } from '../descriptor';
import { allowReply, CHILD_EVENTS, commonPayload, contextReply, decisionReply, EVENTS, type Payload } from '../payload';
import { isOn, offByVariable } from '../switches';
import { appliesPatch, replacesText, writesFile } from '../tools/editing';
import { customName, mcp, note, online, presentsPlan, startsChild } from '../tools/others';
import { absolute } from '../tools/paths';
import { fetches, lists, readsFile, rg, searches } from '../tools/reading';
import { runsCommand, unknownShell } from '../tools/running';
import { alike, maybeText, text, texts, tool, validate, withField, type Tool } from '../tools/tool';
import { pluginText } from './opencode-plugin';

const BUILT_IN_AGENTS = ['build', 'plan', 'general', 'explore'];

/** Each command gets a new shell, so a `cd` does not last. */
const runsIn = (shell: ShellChoice): Tool =>
  tool({ command: text, workdir: maybeText }, ({ command, workdir }, context) =>
    runsCommand(command, { shell, ...(workdir && { cwd: absolute(workdir, context) }) }),
  );

const grep = tool({ path: maybeText, include: maybeText }, ({ path, include }, context) => {
  const named = absolute(path || '.', context);
  // Given a file, it searches all of the folder that the file is in.
  const folder = statSync(named, { throwIfNoEntry: false })?.isDirectory() ? named : dirname(named);
  return searches(folder, include, context, {
    commands: [{ words: rg([include, '!.git'], '--hidden'), folder }],
    ...(!include && { exclusion: 'set its include to "!%"' }),
  });
});

const replaces = replacesText('filePath', 'oldString', 'newString', { all: 'replaceAll' });

/** With `replaceAll`, OpenCode expands JavaScript's `$&` and the like, and would write other text than the card shows. */
const edit: Tool = (input, context) => {
  const { replaceAll, newString } = objectAt(input);
  if (replaceAll === true && typeof newString === 'string' && /\$[$&`']/.test(newString))
    throw new Error('"replaceAll" would expand a "$" in "newString", so change each place by itself');
  return replaces(input, context);
};

const tools: Record<string, Tool> = {
  ...alike(readsFile('filePath'), 'read', 'lsp'),
  // The plugin's name for a file that comes with a child's task.
  attach: withField('url', texts, fetches),
  grep,
  glob: tool({ path: maybeText, pattern: text }, (input, context) => lists(input.path, input.pattern, context)),

  write: writesFile('filePath', 'content'),
  edit,
  apply_patch: appliesPatch('patchText'),

  bash: runsIn('bash'),
  powershell: runsIn('powershell'),
  cmd: runsIn('cmd'),
  shell: runsIn(unknownShell()),

  task: tool({ prompt: text, subagent_type: maybeText }, (input) =>
    startsChild(input.prompt, customName(input.subagent_type, BUILT_IN_AGENTS), true),
  ),
  plan_exit: () => presentsPlan(undefined),

  webfetch: withField('url', texts, fetches),
  websearch: online,
  ...alike(mcp, 'list_mcp_resources', 'list_mcp_resource_templates', 'read_mcp_resource'),

  // A call that OpenCode cannot read becomes one of `invalid`, which only tells the model so.
  ...alike(note, 'question', 'todowrite', 'skill', 'invalid'),
};

/** OpenCode calls its shell tool `bash`, whichever shell it uses. On Windows, its default depends on what is installed. */
function shellNamed(program: string | null | undefined): Shell | 'shell' {
  const name = win32.parse(program ?? '').name.toLowerCase();
  if (name === 'pwsh' || name === 'powershell') return 'powershell';
  if (name === 'cmd') return 'cmd';
  return process.platform === 'win32' && !/^(ba|z|da|k)?sh$/.test(name) ? 'shell' : 'bash';
}

/** OpenCode writes SERVER_TOOL, which a tool from a plugin can look like too. One that two servers could own stays so. */
function mcpName(name: string, servers: readonly string[]): string {
  const [owner, ...others] = servers
    .map((server) => server.replace(/[^\w-]/g, '_'))
    .filter((server) => name.startsWith(`${server}_`));
  return owner === undefined || others.length > 0 ? name : `mcp__${owner}__${name.slice(owner.length + 1)}`;
}

const fromPlugin = z.object({ shell: maybeText, mcp_servers: z.optional(z.array(text)) });

function toPayload(given: unknown): Payload {
  const payload = commonPayload(given);
  const { shell, mcp_servers: servers = [] } = validate(fromPlugin, given);
  const name = payload.tool_name;
  if (name === 'bash') return { ...payload, tool_name: shellNamed(shell) };
  return !name || Object.hasOwn(tools, name) ? payload : { ...payload, tool_name: mcpName(name, servers) };
}

const adapter: Adapter = {
  agent: 'OpenCode',
  events: { ...EVENTS, ...CHILD_EVENTS },
  tools,
  toolPatterns: [[/^mcp__/, mcp]],
  builtInChildren: BUILT_IN_AGENTS,
  // To OpenCode, `~` is a name like any other.
  normalizePath: (written) => written.replace(/^~/, './~'),
  toPayload,
  succeeded({ hook_event_name: event, tool_response: response }) {
    const { exit = 0 } = objectAt(response);
    return event === 'PostToolUse' && exit === 0;
  },
  allow: (allowance) => (allowance.by === 'default' ? undefined : allowReply(allowance)),
  rewrite: ({ input, message }) => ({ hookSpecificOutput: { updatedInput: input, additionalContext: message } }),
  deny: (message) => decisionReply('deny', message),
  afterResult: (message) => contextReply('PostToolUse', message),
};

export const opencode: Agent = {
  name: 'OpenCode',
  position: 5,
  listedOnlyIfFound: true,
  adapter,
  home: { folder: '.config/opencode', variable: 'XDG_CONFIG_HOME', movesParent: true, inProjects: '.opencode' },
  hooks: {
    file: 'plugins/countersign.js',
    events: ['PreToolUse', 'PostToolUse', 'PostToolUseFailure', ...SESSION_EVENTS],
    plugin: pluginText,
  },
  protects: {
    settings: [
      'opencode.json{,c}',
      '.opencode/{plugin,plugins,tool,tools,skill,node_modules,package.json,tui.json,tui.jsonc}',
    ],
    commands: ['.opencode/{agent,command,commands,mode,modes}'],
    machine: [
      '~/{.config/opencode,.opencode,.cache/opencode}',
      '{/etc,/Library/Application Support,C:/ProgramData}/opencode',
    ],
    variables: { OPENCODE_CONFIG_DIR: '~/.config/opencode', OPENCODE_CONFIG: '~/opencode.json' },
  },
  credentials: {
    paths: ['~/.local/share/opencode/{auth.json,mcp-auth.json,opencode.db,opencode.db-wal}'],
    mixed: { paths: ['opencode.json{,c}'], secret: /"(?:apiKey|clientSecret)"\s*:\s*"[^"{]/ },
  },
  switches: () => [],
  variableSwitches: { OPENCODE_PURE: isOn },
  environmentFault: offByVariable('OPENCODE_PURE'),
};
