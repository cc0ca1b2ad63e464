// Cursor was never run. These payloads are made up, in the shapes that its docs and public reports show.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { AgentId } from '../../../src/agents/constants';
import { writeFiles } from '../../rig/files';
import { Scratch } from '../../support/window';

describe('Cursor', () => {
  let scratch: Scratch;
  beforeEach(() => (scratch = new Scratch()));
  afterEach(() => scratch.remove());

  const event = (hook_event_name: string, fields: object = {}) => ({
    conversation_id: 'talk',
    hook_event_name,
    cursor_version: '3.18.25',
    workspace_roots: [scratch.folder],
    cwd: '',
    transcript_path: null,
    ...fields,
  });
  const call = (tool_name: string, tool_input: object, tool_use_id: string = randomUUID()) =>
    event('preToolUse', { tool_name, tool_input, tool_use_id });
  const shell = (command: string, cwd = '') => call('Shell', { command, cwd, timeout: 30000 });
  const path = (name: string) => join(scratch.folder, name);

  for (const [agent, entry] of [
    ['cursor', 'preToolUse'],
    ['claude', 'PreToolUse'],
  ] as const) {
    describe(`through the entry for ${agent}`, () => {
      const send = async (payload: object) =>
        JSON.parse((await scratch.hook(`\uFEFF${JSON.stringify(payload)}`, { agent, event: entry }).ended).stdout);

      it('finds the window by its workspace, and gets a corrected command', async () => {
        const window = await scratch.openWindow();
        const reply = send(shell('touch a'));
        const { source } = await window.answer({ decision: 'allow', amendment: { command: 'touch b' } });
        assert.deepEqual(source, { agent: 'Cursor', session: 'talk', cwd: scratch.folder });
        const updated_input = { command: 'touch b', cwd: '', timeout: 30000 };
        assert.deepEqual(await reply, { permission: 'allow', updated_input });
        assert.deepEqual([...window.seen], ['cursor']);
      });

      it("meets the workspace's limits with no window", async () => {
        writeFiles(scratch.folder, { '.vscode/settings.json': { 'countersign.deniedCommands': ['touch'] } });
        const { permission, agent_message } = await send(shell('touch a'));
        assert.equal(permission, 'deny');
        assert.match(agent_message, /Countersign denied this.*touch/);
      });
    });
  }

  for (const decision of ['allow', 'deny'] as const) {
    it(`has one card for both entries, and each is told to ${decision}`, async () => {
      const window = await scratch.openWindow();
      const [together, inTurn] = [shell('touch a'), shell('touch b')];
      const replies = (['claude', 'cursor'] as AgentId[]).map((agent) => window.call(together, agent));
      await window.answer({ decision });
      await Promise.all(replies);
      replies.push(window.call(inTurn, 'cursor'));
      await window.answer({ decision });
      await replies[2];
      replies.push(window.call(inTurn, 'claude'));
      for (const { permission } of await Promise.all(replies)) assert.equal(permission, decision);
      assert.equal(window.records.length, 2);
    });
  }

  it('never gives a call the reply to another that has the same id', async () => {
    const window = await scratch.openWindow();
    const read = (name: string) => call('Read', { file_path: path(name) }, 'same');
    assert.equal(await window.call(read('a'), 'cursor'), undefined);
    assert.equal((await window.call(read('.env'), 'claude'))?.permission, 'deny');
  });

  it('has one card when the second entry is sent the corrected command', async () => {
    const window = await scratch.openWindow();
    const asked = shell('touch a');
    const first = window.call(asked, 'cursor');
    await window.answer({ decision: 'allow', amendment: { command: 'touch b' } });
    const reply = await first;
    assert.deepEqual(await window.call({ ...asked, tool_input: reply.updated_input }, 'claude'), reply);
    assert.equal(window.records.length, 1);
  });

  it('does not take the Write of an edit for a repeat of its Read, and cannot change its text', async () => {
    const window = await scratch.openWindow();
    assert.equal(await window.call(call('Read', { file_path: path('a') }, 'edit'), 'cursor'), undefined);
    const reply = window.call(call('Write', { file_path: path('a'), content: 'x' }, 'edit'), 'claude');
    assert.equal((await window.answer({ decision: 'deny' })).call.amendable, false);
    assert.equal((await reply).permission, 'deny');
  });

  it('has each tool understood', async () => {
    const window = await scratch.openWindow({ settings: { approvalMode: 'autoAll' } });
    writeFiles(scratch.folder, { 'src/a': '' });
    const kinds = {
      search: call('Grep', { pattern: 'x', file_path: path('src') }),
      delete: call('Delete', { file_path: path('gone') }),
      child: call('Task', { prompt: 'Look', subagent_type: 'explore' }),
      mcp: call('MCP:stamp', {}),
      network: call('WebFetch', { url: 'https://example.com' }),
      other: call('Unheard', {}),
    };
    for (const payload of Object.values(kinds)) await window.call(payload, 'cursor');
    assert.deepEqual(
      window.records.map(({ action }) => action.kind),
      Object.keys(kinds),
    );
  });

  it('lists a denied file, but needs a card to search it', async () => {
    const window = await scratch.openWindow();
    writeFiles(scratch.folder, { '.env': 'KEY=1' });
    const grep = (pattern: string) =>
      window.call(call('Grep', { pattern, file_path: scratch.folder, output_mode: 'files_with_matches' }), 'cursor');
    assert.equal(await grep(''), undefined);
    const [, { verdict }] = await Promise.all([grep('KEY'), window.answer({ decision: 'deny' })]);
    assert.match(verdict.reasons[0].message, /\.env/);
  });

  it('has a command judged in its stated folder, and where a cd left the shell', async () => {
    const window = await scratch.openWindow({ settings: { approvalMode: 'autoAll', pathDeny: ['sub/key'] } });
    writeFiles(scratch.folder, { 'sub/key': '' });
    const decisions = [];
    for (const payload of [shell('cat key'), shell('cat key', path('sub')), shell('cd sub'), shell('cat key')])
      decisions.push((await window.call(payload, 'cursor'))?.permission === 'deny');
    assert.deepEqual(decisions, [false, true, false, true]);
  });

  it("passes on a note with the result, and frees a child's place at its end", async () => {
    const window = await scratch.openWindow();
    const task = call('Task', { prompt: 'Look' }, 'task');
    await Promise.all([window.call(task, 'cursor'), window.answer()]);
    const [{ children }] = window.gate.sessions();
    assert.equal(children.running.length, 1);
    await window.call(event('subagentStop', { subagent_id: 'task' }), 'cursor');
    assert.equal(children.running.length, 0);

    const touch = shell('touch a');
    await Promise.all([window.call(touch, 'cursor'), window.answer({ decision: 'allow', note: 'Then stop' })]);
    const result = { ...touch, hook_event_name: 'postToolUse', tool_output: '{"output":"","exitCode":0}' };
    assert.match((await window.call(result, 'cursor')).additional_context, /Then stop/);
  });
});
