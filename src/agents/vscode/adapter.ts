// VS Code's built-in agent, in its Local harness. It has no descriptor, as it runs Copilot's hook entries.
import { join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { groupBy } from '../../common/collections';
import type { Edit } from '../../edits/edit';
import { asReplacement } from '../../edits/restate';
import type { Adapter } from '../adapter';
import { isOnIn } from '../own-sandbox';
import { allowReply, contextReply, decisionReply, EVENTS, exitedWell } from '../payload';
import { appliesPatch, changesFiles, describesEdit, replacesText, writesFile } from '../tools/editing';
import { customName, detailOf, mcp, note, online, other, presentsPlan, startsChild } from '../tools/others';
import { isReallyIn, pathOrUri } from '../tools/paths';
import { fetches, lists, reads, readsFile, searches, searchesWorkspace } from '../tools/reading';
import { runsCommand, mayLeaveSandbox, typesText } from '../tools/running';
import { alike, anything, maybeText, path, text, texts, tool, validate, withField, type Tool } from '../tools/tool';
import { editorGrep, editorSemanticSearch } from './search';
import { createsTask, runsTask } from './tasks';

const BUILT_IN_CHILDREN = ['agent', 'Agent', 'Ask', 'Edit', 'Explore', 'Plan', 'default'];

const child = withField('query', text, (query) => startsChild(query, undefined, false));
const flag = z.optional(z.boolean());
const described = { explanation: text, goal: text, timeout: z.optional(z.number()), isBackground: flag };
const leaving = { requestUnsandboxedExecution: flag, requestAllowNetwork: flag };
const terminalSchema = z.object({ ...described, ...leaving, mode: z.enum(['sync', 'async']) });
/** Earlier versions have `isBackground` in place of `mode`. */
const earlierTerminalSchema = z.partial(terminalSchema, { mode: true });

const terminal = tool({ command: text, mode: maybeText, isBackground: z.nullish(z.boolean()) }, (input, { shell }) => {
  const parsed = runsCommand(input.command, { shell });
  return {
    ...parsed,
    amend(amendment, given) {
      // VS Code drops a new input that fails the tool's schema, and runs the original.
      validate(typeof input.isBackground === 'boolean' ? earlierTerminalSchema : terminalSchema, given);
      return parsed.amend?.(amendment, given);
    },
    hasHiddenCwd: true,
    cdPersists: true,
    mayGetOwnShell: input.mode === 'async' || input.isBackground === true,
  };
});
const cell = { filePath: path, editType: text, cellId: maybeText, newCode: z.nullish(texts) };
const symbol = { uri: maybeText, filePath: maybeText };

const replacement = z.object({ filePath: path, oldString: text, newString: text });

const replacesMany = withField('replacements', z.array(replacement).check(z.minLength(1)), (all, context) => {
  const edits = [...groupBy(all, ({ filePath }) => filePath)].map(([file, ofFile]): Edit => {
    const replacements = ofFile.map(({ oldString, newString }) => ({ oldText: oldString, newText: newString }));
    return { type: 'replace', path: file, replacements };
  });
  return changesFiles(edits, context, (rewrites) => ({
    replacements: rewrites.map((rewrite) => {
      const { oldText, newText } = asReplacement(rewrite);
      return { filePath: rewrite.path, oldString: oldText, newString: newText };
    }),
  }));
});

const tools: Record<string, Tool> = {
  ...alike(readsFile('filePath'), 'read_file', 'view_image', 'copilot_getNotebookSummary', 'read_notebook_cell_output'),
  get_errors: withField('filePaths', z.nullish(texts), reads),
  get_changed_files: withField('repositoryPath', maybeText, reads),
  list_dir: withField('path', path, (folder, context) => lists(folder, [], context)),
  file_search: withField('query', text, (query, context) => lists([], query, context)),
  grep_search: editorGrep,
  test_search: withField('filePaths', texts, (files, context) => searches(files, [], context)),
  vscode_listCodeUsages: tool(symbol, ({ uri, filePath }, context) =>
    searches([uri ?? '', filePath ?? ''], [], context),
  ),
  semantic_search: editorSemanticSearch,
  ...alike(searchesWorkspace, 'search_workspace_symbols', 'read_project_structure'),

  create_file: writesFile('filePath', 'content', { refusesToOverwrite: 'nonEmpty' }),
  create_directory: withField('dirPath', path, (folder, context) =>
    changesFiles([{ type: 'folder', path: folder }], context),
  ),
  replace_string_in_file: replacesText('filePath', 'oldString', 'newString'),
  multi_replace_string_in_file: replacesMany,
  apply_patch: appliesPatch('input'),
  insert_edit_into_file: tool({ filePath: path, code: text }, ({ filePath, code }, context) =>
    describesEdit(filePath, code, context),
  ),
  edit_notebook_file: tool(cell, ({ filePath, editType, cellId, newCode }, context) =>
    describesEdit(filePath, [`${editType} cell ${cellId ?? ''}`, ...(newCode ?? [])].join('\n'), context),
  ),
  vscode_renameSymbol: tool({ ...symbol, symbol: text, newName: text }, (input, context) => {
    const files = [input.uri ?? '', input.filePath ?? ''].filter((file) => file !== '');
    if (files.length === 0) throw new Error('it names no file');
    const description = `Rename ${input.symbol} to ${input.newName}, here and in every file that uses it.`;
    return describesEdit(files, description, context);
  }),

  run_in_terminal: mayLeaveSandbox(terminal, 'requestUnsandboxedExecution', 'requestAllowNetwork'),
  send_to_terminal: withField('command', text, (command, { shell }) => typesText(command, shell)),
  run_task: runsTask,
  create_and_run_task: createsTask,
  run_vscode_command: tool({ commandId: text, args: anything }, ({ commandId, args }) => {
    const editorCommand = args === undefined ? commandId : `${commandId} ${JSON.stringify(args)}`;
    return { action: { kind: 'other', editorCommand }, detail: detailOf(editorCommand) };
  }),
  ...alike(other, 'run_notebook_cell', 'runTests', 'install_extension'),
  ...alike(other, 'create_new_workspace', 'setup_tools_createNewWorkspace', 'create_new_jupyter_notebook'),

  runSubagent: tool({ prompt: text, agentName: maybeText }, ({ prompt, agentName }) =>
    startsChild(prompt, customName(agentName, BUILT_IN_CHILDREN), false),
  ),
  ...alike(child, 'execution_subagent', 'search_subagent', 'explore_subagent'),
  countersign_present_plan: withField('plan', text, presentsPlan),

  fetch_webpage: withField('urls', texts, fetches),
  navigate_page: withField('url', maybeText, (url) => fetches(url ? [url] : [])),
  open_browser_page: withField('url', maybeText, (url, context) => {
    const parsed = fetches(url ? [url] : []);
    return parsed.action.kind === 'read' ? parsed : note(url, context);
  }),
  ...alike(online, 'github_repo', 'github_text_search', 'get_vscode_api', 'vscode_searchExtensions_internal'),

  ...alike(note, 'manage_todo_list', 'task_complete', 'skill', 'switch_agent', 'tool_search'),
  ...alike(note, 'memory', 'resolve_memory_file_uri', 'session_store_sql'),
  ...alike(note, 'vscode_askQuestions', 'vscode_reviewPlan'),
  ...alike(note, 'vscode_get_confirmation', 'vscode_get_confirmation_with_options', 'vscode_get_terminal_confirmation'),
  ...alike(note, 'get_terminal_output', 'terminal_last_command', 'terminal_selection', 'kill_terminal'),
  ...alike(note, 'get_task_output', 'testFailure', 'read_page', 'screenshot_page'),
};

export const vscodeAdapter: Adapter = {
  agent: 'VS Code',
  events: EVENTS,
  tools,
  toolPatterns: [[/^mcp_/, mcp]],
  inEditor: true,
  normalizePath: pathOrUri,
  automaticPrompt: /^\[Terminal \S+ notification: /,
  details({ transcript_path: transcript }, { source }) {
    // A transcript is USER/workspaceStorage/WORKSPACE/CHAT/transcripts/SESSION.jsonl.
    const settings = [
      ...(source.cwd ? [join(source.cwd, '.vscode', 'settings.json')] : []),
      ...(transcript ? [resolve(transcript, '../../../../../settings.json')] : []),
    ];
    const hasOwnSandbox = (): boolean => isOnIn(settings, 'chat.agent.sandbox.enabled');
    if (!transcript) return { hasOwnSandbox };
    const storage = resolve(transcript, '../..');
    return {
      hasOwnSandbox,
      isOwnOutput: (file) => isReallyIn(storage, ['chat-session-resources', source.session], file),
    };
  },
  // It names a command's exit status only if it is not 0, and says nothing of how other tools ended.
  succeeded: ({ tool_name: tool }, output) =>
    tool === 'run_in_terminal' ? exitedWell(/\nCommand exited with code (-?[1-9]\d*)\s*$/, output) : undefined,
  // An `allow` would switch off VS Code's own check on build files, which autoEdits does not replace.
  allow: (allowance) =>
    allowance.by === 'default' || allowance.by === 'autoEdits' ? undefined : allowReply(allowance),
  deny: (message) => decisionReply('deny', message),
  afterResult: (message) => contextReply('PostToolUse', message),
};
