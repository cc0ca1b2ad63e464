import assert from 'node:assert/strict';
import { until } from '../../rig/wait';
import { Scratch } from '../../support/window';

describe('a call with malformed input', () => {
  let scratch: Scratch;
  beforeEach(() => (scratch = new Scratch()));
  afterEach(() => scratch.remove());

  it('is denied for a path with white space around it, unless its agent is known to take that off', async () => {
    const window = await scratch.openWindow({ settings: { approvalMode: 'autoAll' } });
    const read = (tool_name: string, tool_input: object) => scratch.bash('', { tool_name, tool_input });
    for (const filePath of [' /../a', 'a ', 'a\n']) {
      const { hookSpecificOutput } = await window.call(read('read', { filePath }), 'opencode');
      assert.match(hookSpecificOutput.permissionDecisionReason, /starts or ends with white space/);
    }
    assert.equal(await window.call(read('read', { filePath: 'a b' }), 'opencode'), undefined);
    assert.equal(await window.call(read('glob', { pattern: '{src, test}/*.ts ' }), 'opencode'), undefined);
    assert.equal(await window.call(read('Read', { file_path: 'a ' })), undefined);
  });

  it('is denied with its cause, goes on record, and counts as a step', async () => {
    const { gate, records } = await scratch.openWindow({ settings: { approvalMode: 'autoAll', stepLimit: 1 } });
    const send = () => scratch.hook(scratch.bash('', { tool_input: { command: 7 } })).ended;
    assert.match((await send()).stdout, /"deny".*command.*must be of type string/);
    assert.deepEqual(
      records.map(({ decision, verdict }) => [decision, verdict.reasons[0].rule]),
      [['deny', 'bad-input']],
    );

    const held = send();
    const [session] = gate.sessions();
    await until('the pause', () => session.hold === 'paused');
    gate.stop(session.id);
    assert.match((await held).stdout, /stopped this run/);
  });
});
