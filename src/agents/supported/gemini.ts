// Gemini CLI.
import { existsSync } from 'node:fs';
import { basename, isAbsolute, join, resolve } from 'node:path';
import { unescape } from 'node:querystring';
import * as z from 'zod/mini';
import { readRegularFile } from '../../common/files';
import type { Adapter, HookEvent } from '../adapter';
import { parseEvent, payloadOf, type PayloadFormat } from '../payload';
import { geminiGrep, geminiReadMany } from '../searching';
import { replacesText, writesFile } from '../tools/editing';
import { absolute, isReallyIn, matchesBelow, pathOf } from '../tools/paths';
import { fetches, lists, readsFile } from '../tools/reading';
import {
  customName,
  maybeText,
  mcp,
  note,
  online,
  path,
  presentsPlan,
  runsCommand,
  sandboxed,
  startsChild,
  text,
  tool,
  validate,
  withField,
  type Tool,
} from '../tools/tool';

const STOCK = ['generalist', 'codebase_investigator', 'cli_help', 'browser_agent'];

const DIALECT: PayloadFormat = {
  agent: 'Gemini CLI',
  events: { BeforeTool: 'call', AfterTool: 'result', BeforeAgent: 'prompt', AfterAgent: 'stop', SessionEnd: 'end' },
};

/** Gemini drops NULs and the `@` of a mention, and decodes percent escapes. */
function spelling(written: string, cwd = ''): string {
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
  if (oldText !== '' && !isAbsolute(file) && !existsSync(absolute(pathOf(file, context), context))) {
    throw new Error(`there is no file "${file}" in the working folder; give its whole path`);
  }
  return replaces(input, context);
};

const shell = tool({ command: text, dir_path: maybeText }, ({ command, dir_path: folder }, context) =>
  runsCommand(command, {
    ...(folder && { cwd: absolute(pathOf(folder, context), context) }),
    ...(process.platform === 'win32' && { shell: 'powershell' }),
  }),
);

const tools: Record<string, Tool> = {
  read_file: readsFile('file_path'),
  read_many_files: geminiReadMany,
  list_directory: withField('dir_path', text, (folder, context) => lists(folder, [], context)),
  glob: tool({ dir_path: maybeText, pattern: text }, (input, context) => lists(input.dir_path, input.pattern, context)),
  grep_search: geminiGrep,
  search_file_content: geminiGrep,

  write_file: writesFile('file_path', 'content'),
  replace,

  run_shell_command: sandboxed(shell, 'additional_permissions'),

  invoke_agent: tool({ prompt: text, agent_name: text }, (input) =>
    startsChild(input.prompt, customName(input.agent_name, STOCK), false),
  ),

  exit_plan_mode: tool({ plan_filename: maybeText, plans: maybeText }, ({ plan_filename: name, plans }) => {
    const file = name && plans && join(plans, basename(name));
    return presentsPlan(
      file && existsSync(file) ? readRegularFile(file).toString() : name && `The plan is in ${name}.`,
    );
  }),

  web_fetch: tool({ prompt: maybeText, url: maybeText }, ({ prompt, url }) =>
    fetches([...(url ? [url] : []), ...(prompt?.split(/\s+/).filter((word) => word.includes('://')) ?? [])]),
  ),
  google_web_search: online,
  list_mcp_resources: mcp,
  read_mcp_resource: mcp,

  ask_user: note,
  write_todos: note,
  save_memory: note,
  complete_task: note,
  enter_plan_mode: note,
  update_topic: note,
  activate_skill: note,
  get_internal_docs: note,
  list_background_processes: note,
  read_background_output: note,
};

function hearGemini(given: unknown, event: string): HookEvent {
  const payload = payloadOf(given);
  const heard = parseEvent(payload, event, DIALECT);
  // A transcript is PROJECT/chats/SESSION.jsonl, in the folder that Gemini keeps for the project.
  const project = payload.transcript_path && resolve(payload.transcript_path, '../..');
  if (!project) return heard;
  const extra = heard.call?.tool === 'exit_plan_mode' && { plans: join(project, heard.source.session, 'plans') };
  return {
    ...heard,
    ...(heard.call && extra && { call: { ...heard.call, extra } }),
    isNote: matchesBelow(project, /^(memory|\w[^/]*\/plans)\/[^/]+\.md$/),
    isOwnOutput: (file) => isReallyIn(project, ['tool-outputs', `session-${heard.source.session}`], file),
  };
}

export const gemini: Adapter = {
  tools,
  toolPatterns: [
    [/^mcp_/, mcp],
    [/^tracker_/, note],
  ],
  normalizePath: spelling,
  parse: hearGemini,
  allow: ({ by, input }) =>
    by === 'default'
      ? undefined
      : {
          decision: 'allow',
          ...(input !== undefined && { hookSpecificOutput: { hookEventName: 'BeforeTool', tool_input: input } }),
        },
  deny: (reason) => ({ decision: 'deny', reason }),
  afterResult: (additionalContext) => ({ hookSpecificOutput: { hookEventName: 'AfterTool', additionalContext } }),
};
