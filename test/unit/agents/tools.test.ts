import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import * as supported from '../../../src/agents/supported';
import { vscodeAdapter } from '../../../src/agents/vscode/adapter';
import { WINDOWS } from '../../support/platform';
import { patchOf, HandlerHarness, type Dialect } from './harness';

const MIXED = patchOf(
  '*** Update File: a',
  '*** Move to: b',
  '@@',
  '-x',
  '*** Add File: c',
  '+x',
  '*** Delete File: d',
);
const mixed = { kind: 'replace', otherKinds: ['write', 'delete'], paths: ['a', 'b', 'c', 'd'] };
const read = (...paths: string[]) => ({ kind: 'read', paths });
const search = (...paths: string[]) => ({ kind: 'search', paths });
const replace = (...paths: string[]) => ({ kind: 'replace', paths });
const change = (filePath: string) => ({ filePath, oldString: 'a', newString: 'b' });
/** The drive is in a file's URI too. */
const WORK = resolve('/work');
const inUri = pathToFileURL(WORK).pathname;
/** Gemini CLI and Codex use PowerShell on Windows. */
const NATIVE_SHELL = WINDOWS && { shell: 'powershell' };
const CODEX_SHELL = WINDOWS && { ...NATIVE_SHELL, otherShells: ['bash', 'cmd'] };
const bash = (command: string, more = {}) => ({ kind: 'command', command, shell: 'bash', ...more });

// prettier-ignore
const ACTIONS: [Dialect, string, unknown, object][] = [
  ['local', 'read_file', { filePath: `file://${inUri}/%2Eenv` }, read(join(WORK, '.env'))],
  ['local', 'read_file', { filePath: `vscode-remote://ssh-remote+box${inUri}/.env` }, read(join(WORK, '.env'))],
  ['local', 'get_errors', {}, read()],
  ['local', 'grep_search', { query: 'x', includePattern: '**/.env' }, search('.env')],
  ['local', 'grep_search', { query: 'x', includePattern: '{.env*,secrets/**/*.txt}' }, search('.env', 'secrets')],
  ['local', 'grep_search', { query: 'x', includePattern: '**/*.ts' }, search('.')],
  ['local', 'grep_search', { query: 'x', includePattern: '/**/*.pem' }, search('/')],
  ['local', 'file_search', { query: '**/.env' }, search('.')],
  ['local', 'vscode_listCodeUsages', { uri: `file://${inUri}/a.ts` }, search(join(WORK, 'a.ts'))],
  ['local', 'fetch_webpage', { urls: [`FILE://${inUri}/.env`] }, read(join(WORK, '.env'))],
  ['local', 'fetch_webpage', { urls: ['https://a.test'] }, { kind: 'network', urls: ['https://a.test'] }],
  ['local', 'open_browser_page', { url: 'http://localhost:3000' }, { kind: 'note' }],
  ['local', 'open_browser_page', { url: `file://${inUri}/.env` }, read(join(WORK, '.env'))],
  ['local', 'create_directory', { dirPath: '/work/d' }, { kind: 'write', paths: ['/work/d'] }],
  ['local', 'multi_replace_string_in_file', { replacements: ['/a', '/b', '/a'].map(change) }, replace('/a', '/b')],
  ['local', 'insert_edit_into_file', { filePath: '/a', code: 'x' }, replace('/a')],
  ['local', 'edit_notebook_file', { filePath: '/a.ipynb', editType: 'edit', newCode: ['x'] }, replace('/a.ipynb')],
  ['local', 'vscode_renameSymbol', { filePath: 'a.ts', symbol: 'a', newName: 'b' }, replace('a.ts')],
  ['local', 'apply_patch', { input: MIXED }, mixed],
  ['local', 'send_to_terminal', { command: 'y' }, bash('y', { cwd: null })],
  ['local', 'run_task', { workspaceFolder: '/none', id: 'build' }, bash('run_task "build"', { cwd: resolve('/none') })],
  ['local', 'create_and_run_task', { workspaceFolder: '/work', task: { command: 'rm', args: ['-r', 'a b'] } }, bash("rm -r 'a b'", { cwd: WORK })],
  ['local', 'run_vscode_command', { commandId: 'runCommands', args: ['countersign.allow'] }, { kind: 'other', editorCommand: 'runCommands ["countersign.allow"]' }],
  ['local', 'runSubagent', { prompt: 'p', agentName: 'Explore' }, { kind: 'child', task: 'p' }],
  ['local', 'runSubagent', { prompt: 'p', agentName: 'scout' }, { kind: 'child', task: 'p', childName: 'scout' }],
  ['local', 'execution_subagent', { query: 'q' }, { kind: 'child', task: 'q' }],
  ['local', 'countersign_present_plan', { plan: '# P' }, { kind: 'plan', plan: '# P' }],
  ['local', 'mcp_desk_stamp', {}, { kind: 'mcp' }],
  ['local', 'constructor', {}, { kind: 'other' }],
  ['copilot', 'view', '{"path":"a"}', read('a')],
  ['copilot', 'apply_patch', MIXED, mixed],
  ['copilot', 'grep', { paths: ['a', 'b'], glob: '.env' }, search('a', 'b', 'a/.env', 'b/.env')],
  ['copilot', 'edit', { path: 'a', old_str: 'x' }, replace('a')],
  ['copilot', 'powershell', { command: 'dir' }, { kind: 'command', command: 'dir', shell: 'powershell' }],
  ['copilot', 'write_bash', { input: 'y' }, { kind: 'command', command: 'y', cwd: null }],
  ['copilot', 'str_replace_editor', { command: 'str_replace', path: 'a', old_str: 'x', new_str: 'y' }, replace('a')],
  ['copilot', 'read_bash', {}, { kind: 'note' }],
  ['copilot', 'write_agent', { agent_id: 'a', message: 'Go on' }, { kind: 'note' }],
  ['copilot', 'rename_chat', { title: 'A' }, { kind: 'note' }],
  ['copilot', 'presentPlan', { plan: '# P' }, { kind: 'plan', plan: '# P' }],
  ['claude', 'Read', { file_path: ' ~/.ssh/id ' }, read(`${homedir()}/.ssh/id`)],
  ['claude', 'Read', { file_path: 'link/../a' }, read('link/../a')],
  ['claude', 'Grep', { path: 'src', glob: '*.ts,.env' }, search('src', 'src/.env')],
  ['claude', 'Glob', { pattern: '/etc/**/*.conf' }, search('/etc')],
  ['claude', 'Edit', { file_path: 'a', old_string: '', new_string: 'x' }, { kind: 'write', otherKinds: ['replace'], paths: ['a'] }],
  ['claude', 'NotebookEdit', { notebook_path: '/a.ipynb', new_source: 'x' }, replace('/a.ipynb')],
  ['claude', 'Monitor', { command: 'tail -f log' }, bash('tail -f log')],
  ['claude', 'Monitor', { ws: { url: 'wss://a.test' } }, { kind: 'network' }],
  ['claude', 'Workflow', { script: 'x' }, { kind: 'other' }],
  ['claude', 'SubagentHandback', { message: 'Done' }, { kind: 'note' }],
  ['claude', 'WaitForMcpServers', {}, { kind: 'note' }],
  ['claude', 'ReadNotifications', {}, { kind: 'note' }],
  ['claude', 'ReadMcpResourceDirTool', { server: 'desk', uri: 'a:b' }, { kind: 'mcp' }],
  ['claude', 'SendUserMessage', { message: 'Done', attachments: [] }, { kind: 'note' }],
  ['claude', 'SendUserMessage', { message: 'Done', attachments: ['.env'] }, { kind: 'other' }],
  ['gemini', 'read_file', { file_path: '@%2Eenv\0' }, read('.env')],
  ['gemini', 'read_many_files', { include: ['docs/*.md', '.env'] }, search('docs', '.env')],
  ['gemini', 'run_shell_command', { command: 'ls', dir_path: '../b' }, { kind: 'command', command: 'ls', cwd: resolve('/b'), ...NATIVE_SHELL }],
  ['gemini', 'web_fetch', { prompt: 'Read https://a.test now' }, { kind: 'network', urls: ['https://a.test'] }],
  ['codex', 'apply_patch', { command: MIXED }, mixed],
  ['codex', 'Bash', { command: `cd sub && apply_patch <<'E'\n${MIXED}\nE` }, { ...mixed, cwd: join(WORK, 'sub') }],
  ['codex', 'Bash', { command: `apply_patch <<'E'\n${MIXED}\nE\nls\nE` }, bash(`apply_patch <<'E'\n${MIXED}\nE\nls\nE`, CODEX_SHELL)],
  ['codex', 'Bash', { command: `apply_patch <<E\n${MIXED}\nE` }, bash(`apply_patch <<E\n${MIXED}\nE`, CODEX_SHELL)],
  ['codex', 'write_stdin', { chars: '' }, { kind: 'note' }],
  ['codex', 'clocksleep', { duration_ms: 1 }, { kind: 'note' }],
  ['codex', 'create_goal', { objective: 'a' }, { kind: 'other' }],
  ['codex', 'mcp__desk__wait_agent', {}, { kind: 'mcp' }],
];

// prettier-ignore
const REFUSED: [Dialect, string, unknown, RegExp][] = [
  ['local', 'create_file', { filePath: '/a' }, /create_file.*content.* must be of type string/],
  ['local', 'read_file', { filePath: '' }, /filePath.* is empty/],
  ['local', 'run_in_terminal', { command: ['ls'] }, /command.* must be of type string/],
  ['local', 'fetch_webpage', { urls: ['https://a.test', 'file:///a'] }, /ask for them separately/],
  ['local', 'grep_search', { includePattern: '{a,b}'.repeat(40) }, /over 256 alternatives/],
  ['copilot', 'bash', 'ls', /must be of type object/],
  ['claude', 'Bash', null, /must be of type object/],
  ['gemini', 'read_file', { file_path: '%252Eenv' }, /percent escapes/],
  ['gemini', 'replace', { file_path: 'settings.json', old_string: 'a', new_string: 'b' }, /give its absolute path/],
  ['codex', 'apply_patch', { command: 'diff' }, /names no file/],
];

async function actionOf(dialect: Dialect, tool: string, input: unknown, fields = {}) {
  const harness = new HandlerHarness();
  const reply = await harness.call(dialect, tool, input, fields);
  assert.equal(harness.calls.length, 1, JSON.stringify(reply));
  return harness.calls[0].action;
}

describe('tools', () => {
  for (const [dialect, tool, input, action] of ACTIONS) {
    it(`${dialect} ${tool} ${JSON.stringify(input)}`, async () => {
      // searching.test.ts tries each scan on the disk.
      const got = { ...(await actionOf(dialect, tool, input)), scan: undefined };
      assert.deepEqual(got, { tool, cwd: '/work', ...action, scan: undefined });
    });
  }

  for (const [dialect, tool, input, cause] of REFUSED) {
    it(`${dialect} ${tool} is denied: ${cause.source}`, async () => {
      const harness = new HandlerHarness();
      const reply = JSON.stringify(await harness.call(dialect, tool, input));
      assert.match(reply, /"deny"/);
      assert.match(reply, cause);
      assert.deepEqual(
        harness.calls.map(({ action, presetReason }) => [action, presetReason?.decision]),
        [[{ kind: 'other', tool }, 'deny']],
      );
    });
  }

  it('name the agent that a whole Claude Code session runs as', async () => {
    const nameOf = async (agent_type: string) =>
      (await actionOf('claude', 'Bash', { command: 'ls' }, { agent_type })).agentName;
    assert.deepEqual([await nameOf('scout'), await nameOf('Explore')], ['scout', undefined]);
  });

  it('need a person to leave a sandbox or the machine, or to add a task', async () => {
    const harness = new HandlerHarness();
    await harness.call('claude', 'Bash', { command: 'ls' });
    await harness.call('claude', 'Bash', { command: 'ls', dangerouslyDisableSandbox: true });
    await harness.call('local', 'run_in_terminal', { command: 'ls', requestUnsandboxedExecution: true });
    await harness.call('copilot', 'bash', { command: 'ls', requestSandboxBypass: true });
    await harness.call('gemini', 'run_shell_command', { command: 'ls', additional_permissions: { network: true } });
    await harness.call('claude', 'Agent', { prompt: 'p', isolation: 'remote' });
    await harness.call('local', 'create_and_run_task', { workspaceFolder: '/work', task: { command: 'ls' } });
    assert.deepEqual(
      harness.calls.map(({ needsPerson }) => needsPerson !== undefined),
      [false, true, true, true, true, true, true],
    );
  });

  it('bring any input to the gate, or deny it', async () => {
    const rows = Object.entries({ local: { adapter: vscodeAdapter }, ...supported }).flatMap(([dialect, { adapter }]) =>
      Object.keys(adapter.tools).map((tool) => [dialect as Dialect, tool] as const),
    );
    const field = fc.constantFrom('path', 'filePath', 'file_path', 'command', 'content', 'url', 'urls', 'input');
    const input = fc.oneof(fc.jsonValue(), fc.dictionary(field, fc.oneof(fc.string(), fc.jsonValue())));
    const property = fc.asyncProperty(fc.constantFrom(...rows), input, async ([dialect, tool], value) => {
      const harness = new HandlerHarness();
      const reply = await harness.call(dialect, tool, value);
      assert.ok(harness.calls.length === 1 || harness.status === 2 || JSON.stringify(reply).includes('"deny"'));
    });
    await fc.assert(property, { seed: 5, numRuns: 1000 });
  });

  describe('that look at the disk', () => {
    let root: string;
    beforeEach(() => (root = mkdtempSync(join(tmpdir(), 'cs-tools-'))));
    afterEach(() => rmSync(root, { recursive: true }));
    const put = (name: string, text: string) => {
      mkdirSync(join(root, name, '..'), { recursive: true });
      writeFileSync(join(root, name), text);
    };

    it("take an agent's own memory and plans as notes, and nothing else in its home folder", async () => {
      put('plans/real.md', '');
      put('settings.json', '');
      symlinkSync(join(root, 'settings.json'), join(root, 'plans/link.md'));
      symlinkSync(join(root, 'missing'), join(root, 'plans/dangling.md'));
      const kindOf = async (name: string) => {
        const fields = { transcript_path: join(root, 'projects/p/s.jsonl') };
        return (await actionOf('claude', 'Write', { file_path: `${root}/${name}`, content: '' }, fields)).kind;
      };
      for (const name of ['plans/real.md', 'plans/new.md', 'projects/p/memory/MEMORY.md']) {
        assert.equal(await kindOf(name), 'note', name);
      }
      for (const name of ['CLAUDE.md', 'plans/../CLAUDE.md', 'plans/run.sh', 'plans/link.md', 'plans/dangling.md']) {
        assert.equal(await kindOf(name), 'write', name);
      }
    });

    it("show the plan in Gemini's plan file", async () => {
      put('s/plans/p.md', '# Plan');
      const fields = { transcript_path: join(root, 'chats/s.jsonl') };
      assert.deepEqual(await actionOf('gemini', 'exit_plan_mode', { plan_filename: 'p.md' }, fields), {
        tool: 'exit_plan_mode',
        cwd: '/work',
        kind: 'plan',
        plan: '# Plan',
      });
    });

    it("give a task's own command only if nothing else runs with it", async () => {
      const task = { type: 'shell', command: 'make', args: ['all'] };
      const tasks = [
        { ...task, label: 'plain', group: 'build' },
        { ...task, label: 'chained', dependsOn: 'other' },
        { ...task, label: 'twice' },
        { ...task, label: 'twice', command: 'rm' },
      ];
      put('.vscode/tasks.json', `// Tasks\n${JSON.stringify({ version: '2.0.0', tasks })}`);
      const commands = [];
      for (const id of ['shell: plain', 'chained', 'twice']) {
        const action = await actionOf('local', 'run_task', { workspaceFolder: root, id });
        commands.push(action.kind === 'command' && action.command);
      }
      assert.deepEqual(commands, ['make all', 'run_task "chained"', 'run_task "twice"']);
    });
  });
});
