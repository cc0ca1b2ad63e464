// VS Code's built-in agent, in its Local harness. It has no descriptor, as it runs Copilot's hook entries.
import { resolve } from 'node:path';
import * as z from 'zod/mini';
import type { Replacement } from '../../edits/edit';
import { asReplacement } from '../../edits/restate';
import type { Adapter } from '../adapter';
import { allowReply, decisionReply, EVENTS } from '../payload';
import { appliesPatch, changesFiles, describesEdit, replacesText, writesFile } from '../tools/editing';
import { customName, detailOf, mcp, note, online, other, presentsPlan, startsChild } from '../tools/others';
import { isReallyIn, pathOrUri } from '../tools/paths';
import { fetches, lists, reads, readsFile, searches, searchesWorkspace } from '../tools/reading';
import { runsCommand, sandboxed, typesText } from '../tools/running';
import { anything, maybeText, path, text, texts, tool, withField, type Tool } from '../tools/tool';
import { editorGrep, editorSemanticSearch } from './search';
import { createsTask, runsTask } from './tasks';

const BUILT_IN_CHILDREN = ['agent', 'Agent', 'Ask', 'Edit', 'Explore', 'Plan', 'default'];

const child = withField('query', text, (query) => startsChild(query, undefined, false));
const terminal = tool({ command: text, mode: maybeText, isBackground: z.nullish(z.boolean()) }, (input, { shell }) => ({
  ...runsCommand(input.command, { shell }),
  keepsShell: true,
  mayGetOwnShell: input.mode === 'async' || input.isBackground === true,
}));
const cell = { filePath: path, editType: text, cellId: maybeText, newCode: z.nullish(texts) };
const symbol = { uri: maybeText, filePath: maybeText };

const replacesMany = tool(
  { replacements: z.array(z.object({ filePath: path, oldString: text, newString: text })).check(z.minLength(1)) },
  ({ replacements }, context) => {
    const files = new Map<string, Replacement[]>();
    for (const { filePath, oldString: oldText, newString: newText } of replacements) {
      files.set(filePath, [...(files.get(filePath) ?? []), { oldText, newText }]);
    }
    const edits = [...files].map(([file, ofFile]) => ({ type: 'replace' as const, path: file, replacements: ofFile }));
    return changesFiles(edits, context, (rewrites) => ({
      replacements: rewrites.map((rewrite) => {
        const { oldText, newText } = asReplacement(rewrite);
        return { filePath: rewrite.path, oldString: oldText, newString: newText };
      }),
    }));
  },
);

const tools: Record<string, Tool> = {
  read_file: readsFile('filePath'),
  view_image: readsFile('filePath'),
  copilot_getNotebookSummary: readsFile('filePath'),
  read_notebook_cell_output: readsFile('filePath'),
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
  search_workspace_symbols: searchesWorkspace,
  read_project_structure: searchesWorkspace,

  create_file: writesFile('filePath', 'content'),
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

  run_in_terminal: sandboxed(terminal, 'requestUnsandboxedExecution', 'requestAllowNetwork'),
  send_to_terminal: withField('command', text, (command, { shell }) => typesText(command, shell)),
  run_task: runsTask,
  create_and_run_task: createsTask,
  run_vscode_command: tool({ commandId: text, args: anything }, ({ commandId, args }) => {
    const editorCommand = args === undefined ? commandId : `${commandId} ${JSON.stringify(args)}`;
    return { action: { kind: 'other', editorCommand }, detail: detailOf(editorCommand) };
  }),
  run_notebook_cell: other,
  runTests: other,
  install_extension: other,

  runSubagent: tool({ prompt: text, agentName: maybeText }, ({ prompt, agentName }) =>
    startsChild(prompt, customName(agentName, BUILT_IN_CHILDREN), false),
  ),
  execution_subagent: child,
  search_subagent: child,
  explore_subagent: child,
  countersign_present_plan: withField('plan', text, presentsPlan),

  fetch_webpage: withField('urls', texts, fetches),
  navigate_page: withField('url', maybeText, (url) => fetches(url ? [url] : [])),
  open_browser_page: withField('url', maybeText, (url, context) => {
    const use = fetches(url ? [url] : []);
    return use.action.kind === 'read' ? use : note(url, context);
  }),
  github_repo: online,
  github_text_search: online,
  get_vscode_api: online,

  manage_todo_list: note,
  memory: note,
  resolve_memory_file_uri: note,
  session_store_sql: note,
  skill: note,
  switch_agent: note,
  tool_search: note,
  task_complete: note,
  vscode_askQuestions: note,
  vscode_reviewPlan: note,
  vscode_get_confirmation: note,
  vscode_get_confirmation_with_options: note,
  vscode_get_terminal_confirmation: note,
  get_terminal_output: note,
  get_task_output: note,
  terminal_last_command: note,
  terminal_selection: note,
  kill_terminal: note,
  testFailure: note,
  read_page: note,
  screenshot_page: note,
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
    if (!transcript) return {};
    // A transcript is STORAGE/transcripts/SESSION.jsonl, in the folder that the chat keeps for the workspace.
    const storage = resolve(transcript, '../..');
    return { isOwnOutput: (file) => isReallyIn(storage, ['chat-session-resources', source.session], file) };
  },
  // An `allow` would switch off VS Code's own check on build files, which autoEdits does not replace.
  allow: (allowance) =>
    allowance.by === 'default' || allowance.by === 'autoEdits' ? undefined : allowReply(allowance),
  deny: (message) => decisionReply('deny', message),
};
