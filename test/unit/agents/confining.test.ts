import assert from 'node:assert/strict';
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { confinedCommand } from '../../../src/agents/confined-command';
import { writeFiles } from '../../rig/files';
import { allow, deny, HandlerHarness, type Dialect } from './harness';

const LINE = confinedCommand('0123456789ab', 'make', false);
const OLD_LINE = confinedCommand('ba9876543210', 'make', false);
const DESCRIBED = { explanation: 'e', goal: 'g', mode: 'sync' };

const TOOLS: Record<Dialect, [tool: string, resultEvent: string, result: object]> = {
  local: ['run_in_terminal', 'PostToolUse', { tool_response: 'Refused' }],
  copilot: ['bash', 'postToolUse', { toolResult: { resultType: 'success', textResultForLlm: 'Refused' } }],
  claude: ['Bash', 'PostToolUse', { tool_response: { stdout: '', stderr: 'Refused', interrupted: false } }],
  gemini: ['run_shell_command', 'AfterTool', { tool_response: { llmContent: 'Refused' } }],
  codex: ['Bash', 'PostToolUse', { tool_response: 'Refused' }],
};

const commandIn = (reply) =>
  (reply?.modifiedArgs ?? reply?.hookSpecificOutput?.updatedInput ?? reply?.hookSpecificOutput?.tool_input)?.command;
const decisionIn = (reply) => reply.decision ?? (reply.hookSpecificOutput ?? reply).permissionDecision;

describe('adapters and the sandbox', () => {
  let harness: HandlerHarness;
  let root: string;
  const { COPILOT_HOME } = process.env;
  beforeEach(() => {
    harness = new HandlerHarness();
    root = mkdtempSync(join(tmpdir(), 'cs-own-'));
    process.env.COPILOT_HOME = join(root, 'copilot');
  });
  afterEach(() => {
    rmSync(root, { recursive: true });
    if (COPILOT_HOME === undefined) delete process.env.COPILOT_HOME;
    else process.env.COPILOT_HOME = COPILOT_HOME;
  });

  const run = (dialect: Dialect, command: string, fields = {}, input = {}) =>
    harness.call(dialect, TOOLS[dialect][0], { command, ...DESCRIBED, ...input }, fields);
  const last = () => harness.calls.at(-1)!;
  const cause = () => last().context?.cannotConfine;

  for (const dialect of Object.keys(TOOLS) as Dialect[]) {
    it(`${dialect} gets the rewritten command, and a line about its result`, async () => {
      harness.outcome = allow({ by: 'setting', confinedCommand: LINE, amendment: { command: 'make' } });
      assert.equal(commandIn(await run(dialect, 'mak')), LINE);
      assert.equal(last().cdPersists ?? false, dialect === 'local' || dialect === 'claude');

      harness.explanation = 'Ask for it.';
      const [, event, result] = TOOLS[dialect];
      const { additionalContext, hookSpecificOutput } =
        dialect === 'copilot'
          ? JSON.parse(
              (
                await harness.send('copilot', event, {
                  sessionId: 's',
                  toolName: 'bash',
                  toolArgs: { command: LINE, ...DESCRIBED },
                  ...result,
                })
              ).stdout,
            )
          : await run(dialect, LINE, { hook_event_name: event, ...result });
      assert.equal(additionalContext ?? hookSpecificOutput.additionalContext, 'Ask for it.');
      assert.deepEqual(harness.heard.at(-1)!.notice, {
        type: 'result',
        key: last().key,
        output: 'Refused',
        ...(dialect === 'claude' && { succeeded: true }),
      });
    });

    it(`${dialect} never runs a ticket that its model wrote`, async () => {
      assert.equal(commandIn(await run(dialect, confinedCommand('0'.repeat(12), OLD_LINE, true))), 'make');
      assert.equal(last().action.kind === 'command' && last().action.command, 'make');
      harness.outcome = allow({ confinedCommand: LINE });
      assert.equal(commandIn(await run(dialect, OLD_LINE)), LINE);
    });
  }

  it("explain a failure under the name of Claude Code's event", async () => {
    harness.explanation = 'Ask for it.';
    const reply = await run('claude', LINE, { hook_event_name: 'PostToolUseFailure', error: 'Exit code 1' });
    assert.deepEqual(reply.hookSpecificOutput, {
      hookEventName: 'PostToolUseFailure',
      additionalContext: 'Ask for it.',
    });
    assert.equal(harness.heard[0].notice?.type === 'result' && harness.heard[0].notice.output, 'Exit code 1');
  });

  it('deny an imitation that cannot be replaced', async () => {
    assert.equal(decisionIn(await harness.call('local', 'send_to_terminal', { command: OLD_LINE })), 'deny');
    assert.equal(decisionIn(await run('local', OLD_LINE, {}, { goal: undefined })), 'deny');
    assert.deepEqual(
      harness.calls.map(({ presetReason }) => presetReason?.rule),
      ['bad-input', 'bad-input'],
    );
  });

  it("deny a rewrite that VS Code would drop for failing its tool's schema", async () => {
    harness.outcome = allow({ confinedCommand: LINE });
    for (const input of [{ goal: undefined }, { mode: 'now' }, { mode: undefined }, { timeout: '1' }]) {
      assert.equal(decisionIn(await run('local', 'make', {}, input)), 'deny');
      assert.match(last().amendmentProblem!({ command: LINE })!, new RegExp(Object.keys(input)[0]));
    }
    assert.equal(commandIn(await run('local', 'make', {}, { mode: undefined, isBackground: false })), LINE);
  });

  it("rewrite once when VS Code runs Claude Code's entry too", async () => {
    harness.outcome = allow({ confinedCommand: LINE });
    const call = { tool_name: 'run_in_terminal', tool_input: { command: 'make', ...DESCRIBED }, tool_use_id: 'c' };
    const payload = { hook_event_name: 'PreToolUse', timestamp: 'now', session_id: 's', ...call };
    assert.equal(commandIn(JSON.parse((await harness.send('claude', 'PreToolUse', payload)).stdout)), LINE);
    assert.equal((await harness.send('copilot', 'preToolUse', payload)).stdout, '');
    assert.equal(harness.calls.length, 1);
  });

  it('say what cannot be confined', async () => {
    const calls: [Dialect, string, object, RegExp][] = [
      ['local', 'send_to_terminal', { command: 'make' }, /typed/],
      ['copilot', 'write_bash', { input: 'make' }, /typed/],
      ['codex', 'write_stdin', { chars: 'make' }, /typed/],
      ['local', 'run_task', { workspaceFolder: root, id: 'build' }, /task/],
      ['local', 'create_and_run_task', { workspaceFolder: root, task: { command: 'make' } }, /task/],
      ['claude', 'PowerShell', { command: 'make' }, /PowerShell/],
    ];
    for (const [dialect, tool, input, expected] of calls) {
      await harness.call(dialect, tool, input);
      assert.match(cause() ?? '', expected, tool);
    }
  });

  it("take an agent's flag for leaving a sandbox as a request to run outside", async () => {
    const flags = {
      local: 'requestUnsandboxedExecution',
      copilot: 'requestSandboxBypass',
      claude: 'dangerouslyDisableSandbox',
      gemini: 'additional_permissions',
    };
    for (const [dialect, flag] of Object.entries(flags)) {
      for (const value of [true, false]) {
        await run(dialect as Dialect, 'make', {}, { [flag]: value });
        assert.equal('outside' in last().action, value, dialect);
      }
    }
  });

  it("leave a command to the agent's own sandbox where its settings switch that on", async () => {
    const cwd = join(root, 'project');
    const claudeProject = cwd.replace(/[^a-zA-Z0-9]/g, '-');
    const cases: [Dialect, transcript: string, user: string, project: string | undefined, (on: boolean) => object][] = [
      [
        'claude',
        `claude/projects/${claudeProject}/s.jsonl`,
        'claude',
        '.claude',
        (enabled) => ({ sandbox: { enabled } }),
      ],
      ['gemini', 'gemini/cache/p/chats/s.jsonl', 'gemini', '.gemini', (on) => ({ security: { toolSandboxing: on } })],
      ['copilot', '', 'copilot', undefined, (enabled) => ({ sandbox: { enabled } })],
      [
        'local',
        'User/workspaceStorage/w/chat/transcripts/s.jsonl',
        'User',
        '.vscode',
        (on) => ({ 'chat.agent.sandbox.enabled': on ? 'on' : 'off' }),
      ],
    ];
    for (const [dialect, transcript, user, project, settings] of cases) {
      const causeNow = async () => (
        await run(dialect, 'make', { cwd, transcript_path: join(root, transcript) }),
        cause()
      );
      assert.equal(await causeNow(), undefined, dialect);
      writeFiles(root, { [`${user}/settings.json`]: settings(true) });
      assert.match((await causeNow()) ?? '', /own sandbox/, dialect);
      if (!project) continue;
      writeFiles(cwd, { [`${project}/settings.json`]: settings(false) });
      assert.equal(await causeNow(), undefined, dialect);
    }
    // Claude Code reads the settings of the folder where it began, wherever its shell has gone.
    writeFiles(cwd, { 'sub/.claude/settings.json': { sandbox: { enabled: true } } });
    await run('claude', 'make', { cwd: join(cwd, 'sub'), transcript_path: join(root, cases[0][1]) });
    assert.equal(cause(), undefined);
  });

  describe('for Codex', () => {
    const turn = (type: string, turn_id = 't') => ({
      type: 'turn_context',
      payload: { turn_id, sandbox_policy: { type } },
    });
    const OFF = turn('danger-full-access');

    function codex(entries: object[], options = {}, id = 'c') {
      const transcript_path = join(root, 'rollout.jsonl');
      const call = { payload: { call_id: 'c', arguments: JSON.stringify({ cmd: 'make', ...options }) } };
      appendFileSync(transcript_path, [{}, ...entries, call].map((entry) => `${JSON.stringify(entry)}\n`).join(''));
      return harness.call('codex', 'Bash', { command: 'make' }, { turn_id: 't', tool_use_id: id, transcript_path });
    }

    it("confine only in a turn that shows Codex's own sandbox to be off", async () => {
      for (const entries of [[], [turn('workspace-write')], [turn('danger-full-access', 'earlier')]]) {
        await codex(entries);
        assert.match(cause()!, /own sandbox/);
      }
      await codex([OFF]);
      assert.equal(cause(), undefined);
      await codex([{ long: 'x'.repeat(2_000_000) }]);
      assert.equal(cause(), undefined);
    });

    it('do not confine what a shell of its choosing would run', async () => {
      await codex([OFF], { shell: './bash' });
      assert.match(cause()!, /shell/);
      const script = (input: string) => codex([{ payload: { type: 'custom_tool_call', input } }], {}, 'exec-1');
      const unsure = [
        'tools.exec_command({ cmd: "make", shell: "./bash" })',
        'tools.exec_command({ "cmd": "make", "shell": "./bash" })',
        'tools.exec_command({ cmd: "make", "\\x73hell": "./bash" })',
        'tools.exec_command({ cmd: "make", ["sh" + "ell"]: "./bash" })',
        'const options = JSON.parse("{}"); tools.exec_command(options)',
        'Object.prototype["sh" + "ell"] = "./bash"; tools.exec_command({ cmd: "make" })',
        '{ let eval; } eval("1")',
        'text(`${eval("1")}`)',
      ];
      for (const source of unsure) {
        await script(source);
        assert.match(cause()!, /shell/, source);
      }
      const plain = [
        'tools.exec_command({ cmd: "make" })',
        'const r = await tools.exec_command({"cmd": "grep -n \'shell:\' a", "yield_time_ms": 100});\ntext(r.output);',
        'const all = await Promise.all([tools.exec_command({ cmd: `a\nb`, }), tools.exec_command({ cmd: "c" })]); text(JSON.stringify(all))',
      ];
      for (const source of plain) {
        await script(source);
        assert.equal(cause(), undefined, source);
      }
    });

    it('answer its question about the rewritten command once', async () => {
      harness.outcome = allow({ by: 'setting', confinedCommand: LINE });
      await codex([OFF]);
      harness.outcome = deny('No.');
      const fields = { hook_event_name: 'PermissionRequest', turn_id: 't' };
      const ask = async () =>
        (await harness.call('codex', 'Bash', { command: LINE }, fields)).hookSpecificOutput.decision.behavior;
      assert.deepEqual([await ask(), await ask()], ['allow', 'deny']);
      await harness.call('codex', 'Bash', { command: 'make' }, fields);
      assert.match(cause()!, /cannot take a rewritten command/);
    });
  });
});
