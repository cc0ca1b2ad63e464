import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { allow, deny, patchOf, HandlerHarness } from './harness';

const decided = (decision: object) => ({ hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } });
const ALLOW = decided({ behavior: 'allow' });
const ASKED = decided({ behavior: 'deny', message: 'Asked.' });
const LEAVING = { sandbox_permissions: 'require_escalated' };

describe("Codex's second question", () => {
  let harness: HandlerHarness;
  let folder: string;
  beforeEach(() => {
    harness = new HandlerHarness();
    folder = mkdtempSync(join(tmpdir(), 'cs-codex-'));
  });
  afterEach(() => rmSync(folder, { recursive: true }));

  /** `options` and `policy` are what only the transcript shows. */
  function first(by: 'person' | 'setting', options: object, policy = 'on-request') {
    const transcript_path = join(folder, 'rollout.jsonl');
    const entries = [
      { type: 'session_meta' },
      { type: 'turn_context', payload: { approval_policy: policy } },
      { type: 'response_item', payload: { call_id: 'c', arguments: JSON.stringify({ cmd: 'make', ...options }) } },
    ];
    writeFileSync(transcript_path, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(''));
    harness.outcome = allow({ by });
    return harness.call('codex', 'Bash', { command: 'make' }, { turn_id: 't', tool_use_id: 'c', transcript_path });
  }

  /** The gate denies it, so an `allow` can only come from the first answer. */
  function second(input: object = { command: 'make' }, fields = {}, tool = 'Bash') {
    harness.outcome = deny('Asked.');
    return harness.call('codex', tool, input, { hook_event_name: 'PermissionRequest', turn_id: 't', ...fields });
  }

  it('is answered once by a click on a card that named the sandbox', async () => {
    await first('person', LEAVING);
    assert.match(harness.calls[0].needsPerson!, /outside the agent's sandbox/);
    assert.deepEqual([await second({ command: 'make', description: 'Why' }), await second()], [ALLOW, ASKED]);
    assert.equal(harness.calls[1].repeated, false, 'a call that was never seen is a step');
  });

  it('is matched by session, turn and input', async () => {
    await first('person', LEAVING);
    assert.deepEqual(await second({ command: 'make all' }), ASKED);
    assert.deepEqual(await second(undefined, { turn_id: 'other' }), ASKED);
    assert.deepEqual(await second(undefined, { session_id: 'other' }), ASKED);
    assert.deepEqual(await second(), ALLOW);
  });

  it('is answered by a setting only while the command stays in the sandbox', async () => {
    await first('setting', {});
    assert.deepEqual(await second(), ALLOW);
    await first('setting', {});
    assert.deepEqual(await second({ command: 'make', description: 'network-access a.test' }), ASKED);
    await first('person', {}, 'untrusted');
    assert.deepEqual(await second(), ASKED);
    const { needsPerson, repeated, amendable } = harness.calls.at(-1)!;
    assert.match(needsPerson!, /outside the agent's sandbox/);
    assert.deepEqual({ repeated, amendable }, { repeated: true, amendable: false });
  });

  it('goes to the person when there is no transcript', async () => {
    await harness.call('codex', 'Bash', { command: 'make' }, { turn_id: 't', tool_use_id: 'c', transcript_path: null });
    assert.deepEqual(await second(), ASKED);
  });

  it('about a patch is answered by a person, not by a mode', async () => {
    const command = patchOf('*** Add File: /elsewhere', '+x');
    const replies = [];
    for (const by of ['person', 'autoEdits', 'setting'] as const) {
      harness.outcome = allow({ by });
      await harness.call('codex', 'apply_patch', { command: `${command}\n` }, { turn_id: 't' });
      replies.push(await second({ command }, {}, 'apply_patch'));
    }
    assert.deepEqual(replies, [ALLOW, ASKED, ASKED]);
  });

  it('starts with a person for a terminal or a shell of its own choosing', async () => {
    for (const options of [{ shell: '/bin/zsh' }, { tty: true }, { shell: './bash' }]) await first('person', options);
    assert.deepEqual(
      harness.calls.map(({ needsPerson }) => needsPerson?.match(/terminal|\.\/bash/)?.[0]),
      [undefined, 'terminal', './bash'],
    );
  });
});
