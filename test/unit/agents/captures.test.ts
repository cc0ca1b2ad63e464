// Every payload that was recorded from a real agent, and what the gate hears of it.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentId } from '../../../src/agents/constants';
import { subjectOf } from '../../../src/policy/action';
import { HandlerHarness } from './harness';

const CAPTURES: Record<string, { agent: AgentId; name: string; sessions: number; heard: string[] }> = {
  vscode: {
    agent: 'copilot',
    name: 'VS Code',
    sessions: 1,
    heard: [
      ...['prompt do the thing', 'write /workspace/new.txt', 'result of write', 'write /workspace/denied.txt'],
      ...['replace /workspace/a.txt', 'result of replace', 'command echo hi > slow.txt', 'result of command'],
      ...['child CHILD look', 'prompt CHILD look', 'write /workspace/.vscode/settings.json', 'result of write'],
      ...['-', 'result of child', 'stop'],
    ],
  },
  copilot: {
    agent: 'copilot',
    name: 'Copilot',
    sessions: 1,
    heard: [
      ...['prompt do the thing', 'write /workspace/new.txt', 'result of write', 'write /workspace/denied.txt'],
      ...['read /workspace/a.txt', 'result of read', 'replace /workspace/a.txt', 'result of replace'],
      ...['command echo hi > slow.txt', 'result of command', 'child CHILD look', '> childStart', '> prompt CHILD look'],
      ...['> write /workspace/kid.txt', '> result of write', '> stop', '> childStop', 'result of child', 'stop'],
    ],
  },
  claude: {
    agent: 'claude',
    name: 'Claude Code',
    sessions: 4,
    heard: [
      ...['-', 'prompt go', 'command echo x > hk_allow_sh_ORIG.txt', 'result of command', '-', 'result'],
      ...['read /workspace/a.txt', 'result of read', 'replace /workspace/a.txt', 'result of replace', 'result', '-'],
      ...['child SUBTASK write a file', 'result of child', '> childStart', '> write /workspace/hk_allow_w_ORIG.txt'],
      ...['stop', '> result of write', '-', '> childStop', '-', 'stop', 'end'],
      ...['write /workspace/hk_none_w_ORIG.txt', '-', 'result of write', 'note AskUserQuestion', '-', '-'],
      ...['plan Plan', 'result of plan', '-', 'result'],
    ],
  },
  gemini: {
    agent: 'gemini',
    name: 'Gemini CLI',
    sessions: 1,
    heard: [
      ...['-', 'prompt go', 'command echo x > hk_allow_sh_ORIG.txt', 'result of command'],
      ...['write /workspace/hk_rw_w_ORIG.txt', 'result', 'result', 'read /workspace/a.txt', 'result of read'],
      ...['replace /workspace/a.txt', 'result of replace', 'result', 'child SUBTASK write a file'],
      ...['command echo x > hk_sub_sh_ORIG.txt', 'result of command', 'note complete_task', 'result of note'],
      ...['result of child', 'stop', 'end', '-', '-'],
    ],
  },
  codex: {
    agent: 'codex',
    name: 'Codex',
    sessions: 4,
    heard: [
      ...['-', 'prompt go', 'command echo x > hk_allow_sh_ORIG.txt', 'result of command'],
      ...['write hk_allow_p_ORIG.txt', 'result of write', 'result', 'child SUBTASK write a file', 'result of child'],
      ...['> childStart', 'note multi_agent_v1wait_agent', '> prompt SUBTASK write a file'],
      ...['> command echo x > hk_sub_sh_ORIG.txt', '> result of command', '> childStop', 'result of note', 'stop'],
      ...['end', 'command echo x > hk_none_esc_ORIG.txt', 'write hk_allow_p_ORIG.txt'],
      ...['child SUBTASK write a file', 'note collaborationwait_agent', 'result of note'],
    ],
  },
};

/** `>` marks a child's event. */
function lastOf({ heard }: HandlerHarness): string {
  const { source, call, notice } = heard.at(-1)!;
  const mark = source.child ? '> ' : '';
  if (call) return `${mark}${call.action.kind} ${subjectOf(call.action)}`;
  if (notice?.type === 'prompt') return `${mark}prompt ${notice.text}`;
  const key = notice?.type === 'result' && notice.key;
  const cause = heard.find((one) => one.source.session === source.session && one.call?.key === key)?.call;
  return `${mark}${notice?.type}${cause ? ` of ${cause.action.kind}` : ''}`;
}

describe('captured payloads', () => {
  for (const [file, { agent, name, sessions, heard }] of Object.entries(CAPTURES)) {
    it(`of ${name} reach the gate as what they are`, async () => {
      const harness = new HandlerHarness();
      const lines = readFileSync(join(__dirname, '../../fixtures/captures', `${file}.jsonl`), 'utf8');
      const got: string[] = [];
      for (const line of lines.trim().split('\n')) {
        const capture = JSON.parse(line);
        const before = harness.heard.length;
        const event = capture.event ?? capture.hook_event_name;
        const { status, stderr } = await harness.send(agent, event, capture.stdin ?? capture);
        assert.equal(status, 0, stderr);
        got.push(harness.heard.length > before ? lastOf(harness) : '-');
      }
      assert.deepEqual(got, heard);

      const sources = harness.heard.map(({ source }) => source);
      assert.deepEqual(
        [...new Set(sources.map((one) => [one.agent, one.cwd, one.child?.name].join()))],
        [`${name},/workspace,`],
      );
      assert.equal(new Set(sources.map(({ session }) => session)).size, sessions);
    });
  }
});
