// Claude Code.
import { basename, dirname, resolve, sep } from 'node:path';
import { isObject } from '../../common/objects';
import { realPath } from '../../common/paths';
import type { Adapter, HookEvent } from '../adapter';
import { allowReply, CHILD_EVENTS, decisionReply, EVENTS, parseEvent, payloadOf, type PayloadFormat } from '../payload';
import { claudeGrep } from '../searching';
import { replacesText, sketches, writesFile } from '../tools/editing';
import { isReallyIn, matchesBelow } from '../tools/paths';
import { fetches, lists, readsFile } from '../tools/reading';
import {
  customName,
  maybeText,
  mcp,
  note,
  online,
  path,
  presentsPlan,
  runsIn,
  startsChild,
  text,
  texts,
  tool,
  withField,
  type Tool,
} from '../tools/tool';

const STOCK = ['general-purpose', 'Explore', 'Plan', 'claude', 'claude-code-guide', 'statusline-setup', 'fork'];

const DIALECT: PayloadFormat = {
  agent: 'Claude Code',
  builtInChildren: STOCK,
  events: { ...EVENTS, ...CHILD_EVENTS },
  automaticPrompt: /^<task-notification>/,
};

const bash = runsIn('bash', 'dangerouslyDisableSandbox');
const child = tool({ prompt: text, subagent_type: maybeText, isolation: maybeText }, (input) => ({
  ...startsChild(input.prompt, customName(input.subagent_type, STOCK), true),
  ...(input.isolation === 'remote' && { needsPerson: 'The child would run on another machine, and not be gated.' }),
}));

const tools: Record<string, Tool> = {
  Read: readsFile('file_path'),
  LSP: readsFile('filePath'),
  Grep: claudeGrep,
  Glob: tool({ path: maybeText, pattern: text }, (input, context) => lists(input.path, input.pattern, context)),

  Write: writesFile('file_path', 'content'),
  Edit: replacesText('file_path', 'old_string', 'new_string', { all: 'replace_all', lfOnly: true }),
  NotebookEdit: tool(
    { notebook_path: path, new_source: text, cell_id: maybeText, edit_mode: maybeText },
    (cell, context) =>
      sketches(
        cell.notebook_path,
        `${cell.edit_mode ?? 'replace'} cell ${cell.cell_id ?? ''}\n${cell.new_source}`,
        context,
      ),
  ),

  Bash: bash,
  // It watches a command's output, or else a WebSocket.
  Monitor: (input, context) => (isObject(input) && !('command' in input) ? online : bash)(input, context),
  PowerShell: runsIn('powershell', 'dangerouslyDisableSandbox'),

  Agent: child,
  Task: child,
  ExitPlanMode: withField('plan', maybeText, presentsPlan),

  WebFetch: withField('url', texts, fetches),
  WebSearch: online,
  ListMcpResourcesTool: mcp,
  ReadMcpResourceTool: mcp,

  AskUserQuestion: note,
  EnterPlanMode: note,
  TodoWrite: note,
  ToolSearch: note,
  Skill: note,
  ListAgents: note,
  CronList: note,
  ReportFindings: note,
  StructuredOutput: note,
};

function hearClaude(given: unknown, event: string): HookEvent {
  const payload = payloadOf(given);
  const heard = parseEvent(payload, event, DIALECT);
  // A transcript is HOME/projects/PROJECT/SESSION.jsonl, wherever CLAUDE_CONFIG_DIR has put HOME.
  if (!payload.transcript_path) return heard;
  const project = resolve(payload.transcript_path, '..');
  const { session } = heard.source;
  // A background command's output is PROJECT/SESSION/tasks/ID.output, in a temporary folder that no payload names.
  const isTaskOutput = (file: string): boolean =>
    file.endsWith('.output') && dirname(file).endsWith(['', basename(project), session, 'tasks'].join(sep));
  return {
    ...heard,
    isNote: matchesBelow(resolve(project, '../..'), /^(plans|projects\/[^/]+\/memory)\/.+\.md$/),
    isOwnOutput: (file) => isReallyIn(project, [session, 'tool-results'], file) || isTaskOutput(realPath(file)),
  };
}

export const claude: Adapter = {
  tools,
  toolPatterns: [
    [/^mcp__/, mcp],
    [/^Task(Create|Get|List|Update|Output|Stop)$/, note],
  ],
  projectFolder: () => process.env.CLAUDE_PROJECT_DIR,
  parse: hearClaude,
  allow(allowance, call) {
    if (allowance.by === 'default') return undefined;
    // Claude Code asks about a plan again unless the input comes back with the `allow`.
    return allowReply(call.tool === 'ExitPlanMode' ? { ...allowance, input: call.input } : allowance);
  },
  deny: (message) => decisionReply('deny', message),
  ask: (message) => decisionReply('ask', message),
};
