// The commands here are only text to decide. None is run.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { answerAlone } from '../../../src/hook-alone';
import type { Verdict } from '../../../src/policy/verdict';
import { tryExamples } from '../../../src/settings/checks/examples';
import { writeFiles } from '../../rig/files';
import { asProcess, runCli } from '../../support/cli';
import { Scratch, type TestWindow } from '../../support/window';

/** One action, as Claude Code's tool call and as a line for `check`. */
interface Sample {
  readonly input: object;
  readonly line: { readonly kind: string; readonly tool: string; readonly cwd: string };
}

const oneOf = fc.constantFrom;
const someOf = (...entries: string[]) => fc.subarray(entries, { minLength: 1 });

const SETTINGS = fc.record(
  {
    approvalMode: oneOf('ask', 'autoEdits', 'autoAll', 'autoAll', 'plan'),
    allowAutoApprove: fc.boolean(),
    commandMatching: oneOf('literal', 'parsed', 'parsed'),
    allowReadOnlyCommands: fc.boolean(),
    allowedCommands: someOf('make', 'git push', 'cat', 'touch'),
    askCommands: someOf('git push', 'curl'),
    deniedCommands: someOf('npm publish', 'touch'),
    networkPolicy: oneOf('gated', 'open', 'denied'),
    mcpPolicy: oneOf('gated', 'open', 'denied'),
    writeScope: someOf('src/**', 'docs/**'),
    pathDeny: someOf('docs/', '!.env'),
    alwaysAskPaths: someOf('src/**'),
    toolPermissions: fc.dictionary(oneOf('write', 'WebFetch', 'mcp__*'), oneOf('allow', 'ask', 'deny')),
  },
  { requiredKeys: [], noNullPrototype: true },
);

/** `elsewhere` has absolute paths to use besides those in the working folder. */
function samples(cwds: readonly string[], elsewhere: readonly string[]): fc.Arbitrary<Sample[]> {
  const sample = oneOf(...cwds).chain((cwd) => {
    const inFolder = ['src/a.ts', 'docs/a.md', '.env', 'link', '.vscode/settings.json'].map((name) => join(cwd, name));
    const path = oneOf(...inFolder, ...elsewhere);
    const part = fc.oneof(
      oneOf('make', 'ls', 'git push', 'npm publish', 'curl a.test', 'git reset --hard', 'cd docs', 'cat a.md', '$TOOL'),
      fc.tuple(oneOf('cat', 'touch', 'echo a >'), path).map((words) => words.join(' ')),
    );
    const command = fc.tuple(fc.array(part, { minLength: 1, maxLength: 2 }), oneOf(' && ', '; ', ' | '));
    const of = (tool: string, kind: string, input: object, fields = {}) => ({
      input,
      line: { kind, tool, cwd, ...fields },
    });
    const commands = command
      .map(([parts, operator]) => ({ command: parts.join(operator) }))
      .map((input) => of('Bash', 'command', input, input));
    return fc.oneof(
      { weight: 4, arbitrary: commands },
      path.map((path) => of('Read', 'read', { file_path: path }, { path })),
      path.map((path) => of('Write', 'write', { file_path: path, content: '' }, { path })),
      oneOf(of('WebFetch', 'network', { url: 'https://a.test' }), of('mcp__notes__add', 'mcp', {})),
    );
  });
  return fc.array(sample, { minLength: 12, maxLength: 12 });
}

describe('the window, the hook without a window, and check', () => {
  let scratch: Scratch;
  let window: TestWindow;
  afterEach(() => scratch.remove());
  beforeEach(() => {
    scratch = new Scratch();
    writeFiles(scratch.root, {
      'project/src/a.ts': '',
      'project/docs/a.md': '',
      'project/.env': '',
      'api/docs/a.md': '',
    });
    symlinkSync('.env', join(scratch.folder, 'link'));
  });
  const inScratch = () => ({ cwd: scratch.folder, env: { HOME: scratch.home } });

  /** Writes a folder's settings and accepts them, as `check` assumes. */
  async function accept(settings: Record<string, unknown>, folder?: string): Promise<void> {
    window.host.setFolderSettings(settings, folder);
    const ids = window.runtime.panel.state.consents.flatMap(({ changes }) => changes.map(({ id }) => id));
    await window.send({ type: 'consent', ids, accept: true });
    await window.runtime.policies.consentStore.saved();
  }

  const payloadOf = ({ input, line }: Sample, session_id = 'session') => ({
    hook_event_name: 'PreToolUse',
    session_id,
    cwd: line.cwd,
    tool_name: line.tool,
    tool_input: input,
    tool_use_id: randomUUID(),
  });

  /** The session starts in the first folder, as `check` assumes. A card is withdrawn at once. */
  async function ofWindow(sample: Sample): Promise<Verdict> {
    const session_id = randomUUID();
    await window.call({ hook_event_name: 'UserPromptSubmit', session_id, cwd: scratch.folder, prompt: 'Go' });
    await window.call(payloadOf(sample, session_id), 'claude', AbortSignal.abort());
    return JSON.parse(JSON.stringify(window.records.pop()!.verdict));
  }

  async function assertCheckAgrees(all: Sample[], workspace: string): Promise<Verdict[]> {
    const input = all.map(({ line }) => JSON.stringify(line)).join('\n');
    const { stdout } = await runCli(['check', '--json', '--batch', '-', '--workspace', workspace], {
      ...inScratch(),
      input,
    });
    const checked = stdout.trim().split('\n');
    const verdicts = [];
    for (const [index, sample] of all.entries()) {
      verdicts.push(await ofWindow(sample));
      assert.deepEqual([sample.line, JSON.parse(checked[index])], [sample.line, verdicts[index]]);
    }
    return verdicts;
  }

  /** If a limit is among the window's reasons, the hook gives the same decision and messages. If not, no reply. */
  function assertHookAgrees(sample: Sample, { decision, reasons }: Verdict): string {
    const { stdout } = answerAlone({ id: '', agent: 'claude', event: 'PreToolUse', payload: payloadOf(sample) });
    const reply = stdout ? JSON.parse(stdout).hookSpecificOutput : { permissionDecision: 'nothing' };
    const limits = reasons.filter(({ limit }) => limit);
    assert.deepEqual([sample.line, reply.permissionDecision], [sample.line, limits.length > 0 ? decision : 'nothing']);
    // A `redirect` reason only repeats another limit, with the file's name.
    const messages = [...new Set(limits.filter(({ rule }) => rule !== 'redirect').map(({ message }) => message))].join(
      ' ',
    );
    if (limits.length > 0) assert.ok(reply.permissionDecisionReason.includes(messages), `${stdout} lacks: ${messages}`);
    return `${decision}, ${reply.permissionDecision}`;
  }

  it('agree in one folder', async () => {
    window = await scratch.openWindow();
    const elsewhere = [window.host.userFile, join(scratch.home, '.ssh/id_rsa'), join(scratch.root, 'notes.txt')];
    const actions = samples([scratch.folder, join(scratch.folder, 'docs')], elsewhere);
    const seen = new Set<string>();
    const property = fc.asyncProperty(SETTINGS, actions, async (settings, all) => {
      await accept(settings);
      const verdicts = await assertCheckAgrees(all, scratch.folder);
      await asProcess(inScratch(), () =>
        all.forEach((each, index) => seen.add(assertHookAgrees(each, verdicts[index]))),
      );
    });
    await fc.assert(property, { seed: 11, numRuns: 25, endOnFailure: true });
    assert.deepEqual([...seen].sort(), ['allow, nothing', 'ask, ask', 'ask, nothing', 'deny, deny']);
  });

  // The hook is left out: without a window, it does not know which folders are open together.
  it("agree on which folder's policy decides", async () => {
    const api = join(scratch.root, 'api');
    symlinkSync(api, join(scratch.root, 'link-to-api'));
    writeFiles(scratch.root, { 'both.code-workspace': { folders: [{ path: 'project' }, { path: 'api' }] } });
    window = await scratch.openWindow({ folders: [scratch.folder, api] });
    const actions = samples(
      [scratch.folder, api, join(scratch.root, 'link-to-api')],
      [join(api, 'docs/a.md'), join(scratch.folder, 'src/a.ts')],
    );
    const property = fc.asyncProperty(SETTINGS, SETTINGS, actions, async (first, second, all) => {
      await accept(first, scratch.folder);
      await accept(second, api);
      await assertCheckAgrees(all, join(scratch.root, 'both.code-workspace'));
    });
    await fc.assert(property, { seed: 11, numRuns: 12, endOnFailure: true });
  });

  it("agree on an example that writes the editor's own user settings", async () => {
    window = await scratch.openWindow();
    await accept({ approvalMode: 'autoAll', examples: [{ kind: 'write', path: window.host.userFile, expect: 'ask' }] });
    const { policies } = window.runtime;
    const { written, policy } = policies.resolved.sources.at(-1)!;
    assert.deepEqual(tryExamples(written, policy, policies.context()), { total: 1, failures: [] });
    assert.deepEqual(await runCli(['test'], inScratch()), { status: 0, stdout: '1 passed, 0 failed\n', stderr: '' });
  });
});
