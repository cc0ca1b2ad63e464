import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { allow, deny, patchOf, HandlerHarness, type Dialect } from './harness';

const reason = 'Allowed by Countersign.';
const specific = (permissionDecision: string, permissionDecisionReason: string, more = {}) => ({
  hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision, permissionDecisionReason, ...more },
});
const message = 'It was changed.';
const more = { explanation: 'e', goal: 'g', mode: 'sync', other: 1 };

const REPLIES: Record<Dialect, { tool: string; allowed: unknown; denied: unknown; amended: unknown }> = {
  local: {
    tool: 'run_in_terminal',
    allowed: specific('allow', reason),
    denied: specific('deny', 'No.'),
    amended: specific('allow', reason, { updatedInput: { command: 'b', ...more }, additionalContext: message }),
  },
  copilot: {
    tool: 'bash',
    allowed: { permissionDecision: 'allow', permissionDecisionReason: reason },
    denied: { permissionDecision: 'deny', permissionDecisionReason: 'No.' },
    amended: {
      permissionDecision: 'allow',
      permissionDecisionReason: reason,
      modifiedArgs: { command: 'b', ...more },
      additionalContext: message,
    },
  },
  claude: {
    tool: 'Bash',
    allowed: specific('allow', reason),
    denied: specific('deny', 'No.'),
    amended: specific('allow', reason, { updatedInput: { command: 'b', ...more }, additionalContext: message }),
  },
  gemini: {
    tool: 'run_shell_command',
    allowed: { decision: 'allow' },
    denied: { decision: 'deny', reason: 'No.' },
    amended: {
      decision: 'allow',
      hookSpecificOutput: { hookEventName: 'BeforeTool', tool_input: { command: 'b', ...more } },
    },
  },
  codex: {
    tool: 'Bash',
    allowed: undefined,
    denied: specific('deny', 'No.'),
    amended: specific('allow', reason, { updatedInput: { command: 'b', ...more }, additionalContext: message }),
  },
};

describe('replies', () => {
  let harness: HandlerHarness;
  beforeEach(() => (harness = new HandlerHarness()));

  for (const [dialect, { tool, allowed, denied, amended }] of Object.entries(REPLIES)) {
    it(`to ${dialect} are in its dialect`, async () => {
      const corrected = allow({ amendment: { command: 'b' }, message });
      const replies = [];
      for (const outcome of [allow(), allow({ by: 'setting' }), allow({ by: 'default' }), deny('No.'), corrected]) {
        harness.outcome = outcome;
        replies.push(await harness.call(dialect as Dialect, tool, { command: 'a', ...more }));
      }
      assert.deepEqual(replies, [allowed, allowed, undefined, denied, amended]);
    });
  }

  it("leave an edit that only autoEdits allowed to VS Code's own check", async () => {
    harness.outcome = allow({ by: 'autoEdits' });
    assert.equal(await harness.call('local', 'create_file', { filePath: '/a', content: '' }), undefined);
    assert.deepEqual(
      await harness.call('claude', 'Write', { file_path: '/a', content: '' }),
      specific('allow', reason),
    );
    assert.deepEqual(
      harness.calls.map(({ inEditor }) => inEditor),
      [true, undefined],
    );
  });

  it("echo Claude Code's plan", async () => {
    const reply = await harness.call('claude', 'ExitPlanMode', { plan: '# P' });
    assert.deepEqual(reply, specific('allow', reason, { updatedInput: { plan: '# P' } }));
  });

  it('block a call whose payload cannot be read, and no other event', async () => {
    const blocked = await harness.send('claude', 'PreToolUse', { cwd: '/work' });
    assert.deepEqual([blocked.status, blocked.stdout], [2, '']);
    assert.match(blocked.stderr, /"tool_name" must be of type string/);
    assert.equal((await harness.send('claude', 'Stop', { hook_event_name: 'PreToolUse' })).status, 2);
    assert.deepEqual(await harness.send('claude', 'Stop', { cwd: 1 }), { stdout: '', stderr: '', status: 0 });
  });

  it('block whatever comes to a before-tool entry and is no call, but for a plain stop', async () => {
    const names = ['', 'toString', 'PostToolUse', 'AfterTool', 'UserPromptSubmit', 'SessionEnd', 'PermissionRequest'];
    for (const [agent, event, stop] of [
      ['copilot', 'preToolUse', 'Stop'],
      ['claude', 'PreToolUse', 'Stop'],
      ['codex', 'PreToolUse', 'SubagentStop'],
      ['gemini', 'BeforeTool', 'AfterAgent'],
    ] as const) {
      const status = async (payload: object, entry: string = event) =>
        (await harness.send(agent, entry, payload)).status;
      for (const hook_event_name of names) {
        assert.equal(await status({ hook_event_name }), 2, `${agent} ${hook_event_name}`);
        assert.equal(await status({ hook_event_name, tool_name: 'Bash', tool_input: { command: 'ls' } }), 2);
      }
      for (const entry of ['PreToolUse', 'preToolUse', 'BeforeTool']) assert.equal(await status({}, entry), 2);
      assert.equal(await status({ hook_event_name: stop, toolName: 'bash' }), 2);
      assert.deepEqual(harness.heard, []);
      assert.equal(await status({ hook_event_name: stop }), 0);
      harness.heard.length = 0;
    }
  });

  it("give one card when VS Code also runs Claude Code's hook", async () => {
    const payload = (tool_use_id: string) => ({
      timestamp: '2026-01-01T00:00:00Z',
      hook_event_name: 'PreToolUse',
      tool_name: 'run_in_terminal',
      tool_input: { command: 'ls' },
      tool_use_id,
    });
    for (const [agent, id] of [
      ['copilot', 'a'],
      ['claude', 'a'],
      ['claude', 'b'],
      ['copilot', 'b'],
      ['claude', 'c'],
    ] as const) {
      await harness.send(agent, 'PreToolUse', payload(id));
    }
    assert.deepEqual(
      harness.heard.map(({ source, call }) => `${source.agent} ${call?.action.kind} ${call?.key}`),
      ['VS Code command a', 'VS Code command b', 'VS Code command c'],
    );
    assert.deepEqual([...new Set(harness.seen)], ['copilot']);
  });

  it("do not take a host's own prompt for the person's", async () => {
    const snake = (prompt: string) => ({ hook_event_name: 'UserPromptSubmit', prompt });
    await harness.send('copilot', 'userPromptSubmitted', snake('[Terminal 1a-2b notification: command completed.]'));
    await harness.send('copilot', 'userPromptSubmitted', { prompt: '<system_notification>\nShell 0 ended' });
    await harness.send('claude', 'UserPromptSubmit', snake('<task-notification>\n'));
    await harness.send('claude', 'UserPromptSubmit', snake('What is a <task-notification>?'));
    assert.deepEqual(
      harness.heard.map(({ notice }) => notice),
      [{ type: 'prompt', text: 'What is a <task-notification>?' }],
    );
  });

  describe('with changed text', () => {
    const rewrite = (path: string, before: string | undefined, after: string) => ({
      path: resolve(path),
      before,
      after,
    });
    const amend = (...rewrites: ReturnType<typeof rewrite>[]) => (harness.outcome = allow({ amendment: { rewrites } }));

    it('turn a replacement of every occurrence into one', async () => {
      amend(rewrite('/a', 'x\ny\nx\n', 'z\ny\nx\n'));
      const input = { file_path: '/a', old_string: 'x', new_string: 'z', replace_all: true };
      assert.deepEqual((await harness.call('claude', 'Edit', input)).hookSpecificOutput.updatedInput, {
        file_path: '/a',
        old_string: 'x\ny\n',
        new_string: 'z\ny\n',
        replace_all: false,
      });
    });

    it('leave out the files that no longer change', async () => {
      amend(rewrite('/work/a', 'x\n', 'x\n'), rewrite('/work/b', 'x\n', 'y\n'));
      const update = (name: string) => [`*** Update File: ${name}`, '@@', '-x', '+y'];
      const command = patchOf(...update('a'), ...update('b'), '*** Add File: c', '+c');
      const patched = await harness.call('codex', 'apply_patch', { command });
      assert.deepEqual(patched.hookSpecificOutput.updatedInput, { command: patchOf(...update(resolve('/work/b'))) });

      const replacements = ['/work/a', '/work/b'].map((filePath) => ({ filePath, oldString: 'x', newString: 'y' }));
      const replaced = await harness.call('local', 'multi_replace_string_in_file', { explanation: 'e', replacements });
      assert.deepEqual(replaced.hookSpecificOutput.updatedInput, {
        explanation: 'e',
        replacements: [{ filePath: resolve('/work/b'), oldString: 'x\n', newString: 'y\n' }],
      });
    });

    it('deny what the tool cannot give exactly, and let the gate know beforehand', async () => {
      amend(rewrite('/work/a', undefined, 'no line end'));
      const reply = await harness.call('codex', 'apply_patch', { command: patchOf('*** Add File: a', '+x') });
      assert.equal(reply.hookSpecificOutput.permissionDecision, 'deny');
      assert.match(reply.hookSpecificOutput.permissionDecisionReason, /nothing ran/);
      const refuses = (after: string) =>
        harness.calls[0].amendmentProblem!({ rewrites: [rewrite('/work/a', undefined, after)] });
      assert.match(refuses('open')!, /last line without one/);
      assert.equal(refuses('ended\n'), undefined);
    });

    it('are not offered for an inexact edit or for typed text', async () => {
      await harness.call('local', 'insert_edit_into_file', { filePath: '/a', code: 'x' });
      await harness.call('local', 'send_to_terminal', { command: 'y' });
      assert.deepEqual(
        harness.calls.map(({ amendable }) => amendable),
        [false, false],
      );
    });
  });

  describe('with a note on Allow', () => {
    const note = 'Skip step 2.';
    const context = (hookEventName: string, additionalContext = note) => ({
      hookSpecificOutput: { hookEventName, additionalContext },
    });
    const geminiResult = (tool: string, input: object, tool_response: object = {}) =>
      harness.call('gemini', tool, input, { hook_event_name: 'AfterTool', tool_response });
    const codexResult = (fields: object = {}) =>
      harness.call('codex', 'Bash', { command: 'a' }, { hook_event_name: 'PostToolUse', tool_use_id: 'c', ...fields });
    beforeEach(() => (harness.outcome = allow({ message: note })));

    for (const dialect of ['local', 'copilot', 'claude'] as const) {
      it(`give it to ${dialect} with the allow`, async () => {
        const reply = await harness.call(dialect, REPLIES[dialect].tool, { command: 'a' });
        assert.equal((reply.hookSpecificOutput ?? reply).additionalContext, note);
      });
    }

    it('give it to Codex once, with no decision', async () => {
      const reply = await harness.call('codex', 'Bash', { command: 'a' }, { tool_use_id: 'c' });
      assert.deepEqual([reply, await codexResult()], [context('PreToolUse'), undefined]);
    });

    it("give those on Codex's own questions with the next result of whoever asked", async () => {
      for (const each of ['First.', 'Second.']) {
        harness.outcome = allow({ message: each });
        await harness.call(
          'codex',
          'Bash',
          { command: 'a', description: each },
          { hook_event_name: 'PermissionRequest' },
        );
      }
      assert.deepEqual(
        [await codexResult({ agent_id: 'child' }), await codexResult(), await codexResult()],
        [undefined, context('PostToolUse', 'First.\nSecond.'), undefined],
      );
    });

    it("give it to Gemini once, with that call's result", async () => {
      await harness.call('gemini', 'run_shell_command', { command: 'a' });
      const replies = [];
      for (const command of ['other', 'a', 'a']) replies.push(await geminiResult('run_shell_command', { command }));
      assert.deepEqual(replies, [undefined, context('AfterTool'), undefined]);
    });

    it("give it to Gemini after a failed tool's error", async () => {
      const input = { file_path: '/a', content: '' };
      await harness.call('gemini', 'write_file', input);
      const reply = await geminiResult('write_file', input, { error: { message: 'No space.' } });
      assert.deepEqual(reply, { decision: 'deny', reason: `No space.\n${note}` });
    });

    it('give it to Gemini after a search that added to its own input', async () => {
      await harness.call('gemini', 'grep_search', { pattern: 'x' });
      assert.deepEqual(await geminiResult('grep_search', { pattern: 'x', context: 50 }), context('AfterTool'));
    });
  });

  it("pair the result of Gemini's amended call with the call, and tell the model then", async () => {
    harness.outcome = allow({ amendment: { command: 'b' }, message });
    await harness.call('gemini', 'run_shell_command', { command: 'a' });
    const reply = await harness.call('gemini', 'run_shell_command', { command: 'b' }, { hook_event_name: 'AfterTool' });
    assert.deepEqual(reply, { hookSpecificOutput: { hookEventName: 'AfterTool', additionalContext: message } });
    assert.deepEqual(harness.heard[1].notice, { type: 'result', key: harness.calls[0].key, output: '' });
  });
});
