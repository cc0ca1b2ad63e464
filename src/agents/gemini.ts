// Gemini CLI.
import { resolve } from 'node:path';
import type { Adapter, Heard } from './adapter';
import { replacesText, writesFile } from './editing';
import { absolute, below } from './paths';
import { hear, payloadOf, type Dialect } from './payload';
import { fetches, lists, readsFile, searches } from './reading';
import { maybeText, text, texts } from './shape';
import { mcp, note, online, ownName, runs, starts, tool, withField, type Tool } from './tool';

const STOCK = ['generalist', 'codebase_investigator', 'cli_help', 'browser_agent'];

const DIALECT: Dialect = {
  agent: 'Gemini CLI',
  events: { BeforeTool: 'call', AfterTool: 'result', BeforeAgent: 'prompt', AfterAgent: 'stop', SessionEnd: 'end' },
};

const tools: Record<string, Tool> = {
  read_file: readsFile('file_path'),
  read_many_files: withField('include', texts, (include, site) => searches([], include, site)),
  list_directory: withField('dir_path', text, (folder, site) => lists(folder, [], site)),
  glob: tool({ dir_path: maybeText, pattern: text }, (input, site) => lists(input.dir_path, input.pattern, site)),
  grep_search: tool({ dir_path: maybeText, include_pattern: maybeText }, (input, site) =>
    searches(input.dir_path, input.include_pattern, site),
  ),

  write_file: writesFile('file_path', 'content'),
  replace: replacesText('file_path', 'old_string', 'new_string', 'allow_multiple'),

  run_shell_command: tool({ command: text, dir_path: maybeText }, ({ command, dir_path: folder }, site) =>
    runs(command, 'command', {
      ...(folder && { cwd: absolute(folder, site) }),
      ...(process.platform === 'win32' && { shell: 'powershell' }),
    }),
  ),

  invoke_agent: tool({ prompt: text, agent_name: text }, (input) =>
    starts(input.prompt, ownName(input.agent_name, STOCK), false),
  ),

  web_fetch: tool({ prompt: maybeText, url: maybeText }, ({ prompt, url }) =>
    fetches([...(url ? [url] : []), ...(prompt?.split(/\s+/).filter((word) => word.includes('://')) ?? [])]),
  ),
  google_web_search: online,

  ask_user: note,
  write_todos: note,
  save_memory: note,
  complete_task: note,
  enter_plan_mode: note,
};

function hearGemini(given: unknown, event: string): Heard {
  const payload = payloadOf(given);
  const heard = hear(payload, event, DIALECT);
  // A transcript is PROJECT/chats/SESSION.jsonl, in the folder that Gemini keeps for the project.
  const project = payload.transcript_path && resolve(payload.transcript_path, '../..');
  return project ? { ...heard, isNote: below(project, /^(memory|(\w[^/]*\/)?plans)\/[^/]+\.md$/) } : heard;
}

export const gemini: Adapter = {
  tools,
  families: [[/^mcp_/, mcp]],
  hear: hearGemini,
  allow: ({ by, input }) =>
    by === 'default'
      ? undefined
      : {
          decision: 'allow',
          ...(input !== undefined && { hookSpecificOutput: { hookEventName: 'BeforeTool', tool_input: input } }),
        },
  deny: (reason) => ({ decision: 'deny', reason }),
};
