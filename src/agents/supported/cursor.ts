// Cursor's agent, in its editor and its CLI. It needs an account, so this follows its docs and public reports.
import * as z from 'zod/mini';
import { parseFields } from '../../bridge/json';
import { workspaceRoots } from '../../bridge/workspace-roots';
import { objectAt } from '../../common/collections';
import { memberOf } from '../../jsonc/read';
import type { Adapter } from '../adapter';
import type { Agent, AgentContext, SettingFinder, SwitchRule } from '../descriptor';
import { commonPayload, EVENTS, type Payload } from '../payload';
import { changesFiles, writesFile } from '../tools/editing';
import { customName, mcp, online, startsChild } from '../tools/others';
import { absolute } from '../tools/paths';
import { fetches, flagEach, lists, pathsOf, readsFile, rg, searches } from '../tools/reading';
import { runsCommand, unknownShell } from '../tools/running';
import { anything, maybeText, path, text, texts, tool, validate, withField, type Tool } from '../tools/tool';

const BUILT_IN_CHILDREN = ['generalPurpose', 'general-purpose', 'explore', 'shell', 'bash', 'browser'];

/** Its docs call the folder `working_directory`, and its payloads `cwd`. */
const shell = tool({ command: text, cwd: maybeText, working_directory: maybeText }, (input, context) => {
  const folder = input.cwd || input.working_directory;
  return {
    ...runsCommand(input.command, {
      shell: unknownShell(),
      ...(folder && { cwd: absolute(folder, context) }),
    }),
    hasHiddenCwd: true,
    ...(folder && { mayGetOwnShell: true }),
    cannotConfine: 'Cursor may run it in a sandbox of its own, so it cannot be confined.',
  };
});

const search = { pattern: maybeText, file_path: maybeText, glob: maybeText, type: maybeText, output_mode: maybeText };

const grep = tool(search, ({ pattern, file_path: where, glob, type, output_mode: mode }, context) => {
  // This is how a search for names arrives.
  if (pattern === '' && mode === 'files_with_matches') return lists(where, glob, context);
  const words = rg([glob, '!.git'], '--hidden', ...flagEach('-t', [type]), '--', ...pathsOf(where, context));
  return searches(where, glob, context, {
    commands: [{ words }],
    ...(!where && { everyFolder: true }),
    ...(!glob && { exclusion: 'set its glob to "!%"' }),
  });
});

const writes = writesFile('file_path', 'content');

const tools: Record<string, Tool> = {
  Read: readsFile('file_path'),
  Grep: grep,
  // Every edit arrives as the file's whole new text. Cursor is not known to take other text in its place.
  Write: (input, context) => ({ ...writes(input, context), amend: undefined }),
  Delete: withField('file_path', path, (file, context) => changesFiles([{ type: 'delete', path: file }], context)),
  Shell: shell,
  // A child's calls come as a conversation of their own, with nothing that names the parent.
  Task: tool({ prompt: text, subagent_type: maybeText }, (input) =>
    startsChild(input.prompt, customName(input.subagent_type, BUILT_IN_CHILDREN), false),
  ),
  WebFetch: withField('url', texts, fetches),
  WebSearch: online,
};

const own = z.object({
  conversation_id: maybeText,
  subagent_id: maybeText,
  tool_output: anything,
  error_message: anything,
});

function toPayload(given: unknown): Payload {
  const payload = commonPayload(given);
  const {
    conversation_id: conversation,
    subagent_id: child,
    tool_output: output,
    error_message,
  } = validate(own, given);
  // A child's id is that of the call which started it, and its end is that call's result.
  const [name, id] =
    payload.hook_event_name === 'subagentStop' ? ['Task', child] : [payload.tool_name, payload.tool_use_id];
  return {
    ...payload,
    session_id: payload.session_id ?? conversation,
    cwd: workspaceRoots(objectAt(given))[0] ?? payload.cwd,
    tool_name: name,
    // One edit is a Read and then a Write, under the same id.
    tool_use_id: id ? `${name} ${id}` : undefined,
    tool_response: typeof output === 'string' ? (parseFields(output) ?? output) : output,
    error: error_message,
  };
}

const OWN_EVENTS: Adapter['events'] = {
  preToolUse: 'call',
  postToolUse: 'result',
  postToolUseFailure: 'result',
  beforeSubmitPrompt: 'prompt',
  subagentStop: 'result',
  stop: 'stop',
  sessionEnd: 'end',
};

const adapter: Adapter = {
  agent: 'Cursor',
  events: { ...EVENTS, ...OWN_EVENTS },
  tools,
  toolPatterns: [[/^MCP:/, mcp]],
  runsClaudeHooks: true,
  projectFolder: () => process.env.CURSOR_PROJECT_DIR,
  toPayload,
  succeeded({ hook_event_name: event, tool_name: name, tool_response: response }) {
    if (event === 'postToolUseFailure') return false;
    const { exitCode } = objectAt(response);
    if (typeof exitCode === 'number') return exitCode === 0;
    return name === 'Shell' || name === 'Task' ? undefined : true;
  },
  allow: ({ by, input }) => (by === 'default' ? undefined : { permission: 'allow', updated_input: input }),
  deny: (message) => ({ permission: 'deny', user_message: message, agent_message: message }),
  defersMessage: () => true,
  afterResult: (message) => ({ additional_context: message }),
};

/** Connecting adds it only to a new file. */
const lacksVersion: SettingFinder = ({ root }) =>
  root && memberOf(root, 'version')?.type !== 'number' ? { offset: 0, length: 0 } : undefined;

function switches({ hookFiles }: AgentContext): SwitchRule[] {
  const advice = 'Cursor loads that file only if it has "version": 1.';
  return [{ key: 'version', find: lacksVersion, uncertain: true, advice, inRepository: [], elsewhere: hookFiles }];
}

const CONFIG = '~/{.config,Library/{Application Support,Preferences},AppData/{Roaming,Local}}';

export const cursor: Agent = {
  name: 'Cursor',
  position: 6,
  listedOnlyIfFound: true,
  program: 'cursor-agent',
  caveat: 'Countersign has never been run with Cursor, so check that a command gets a card.',
  adapter,
  home: { folder: '.cursor' },
  hooks: {
    file: 'hooks.json',
    blank: '{\n  "version": 1\n}\n',
    events: Object.keys(OWN_EVENTS),
    // With `failClosed`, Cursor would also block each call that gets no reply, as all do once Countersign is gone.
    entry: ({ command, timeoutSeconds }) => ({
      command: command(process.platform === 'win32' ? 'ps1' : 'sh'),
      timeout: timeoutSeconds,
    }),
  },
  protects: {
    settings: ['.cursor/{{mcp,cli,cli-config,permissions,sandbox,environment,worktrees}.json,plugins}'],
    commands: ['.cursor/commands'],
    machine: [
      '~/{.config,Library/Application Support,AppData/Roaming}/Cursor/User/{*.json,profiles}',
      '{/etc/cursor,{/Library/Application Support,C:/ProgramData}/Cursor}',
    ],
  },
  credentials: {
    paths: [`{~/.cursor,${CONFIG}/cursor}/auth.json`, `${CONFIG}/Cursor/User/globalStorage/state.vscdb`],
  },
  switches,
};
