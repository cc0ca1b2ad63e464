import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { itemsToAsk } from '../../../src/undo/restore/confirmation';
import { until } from '../../rig/wait';
import { readLog } from '../../support/history';
import { Scratch } from '../../support/window';

describe('a session on the runtime', () => {
  let scratch: Scratch;
  beforeEach(() => (scratch = new Scratch()));
  afterEach(() => scratch.remove());

  it('takes an edit from its card to Undo, with one of its two hunks left out', async () => {
    const window = await scratch.openWindow({ settings: { snapshots: true } });
    const file = path.join(scratch.folder, 'list.txt');
    const before = Array.from({ length: 20 }, (_, index) => `line ${index + 1}\n`).join('');
    fs.writeFileSync(file, before);
    const event = (name: string, fields: object) =>
      window.call({ hook_event_name: name, session_id: 'one', cwd: scratch.folder, ...fields });

    await event('UserPromptSubmit', { prompt: 'Rename the first and last lines' });
    const content = before.replace('line 1\n', 'first\n').replace('line 20\n', 'last\n');
    const call = { tool_name: 'Write', tool_input: { file_path: file, content }, tool_use_id: 'call' };
    const replied = event('PreToolUse', call);

    const { id, revision, title, sessionTitle, body } = await window.shows('the card', ({ cards }) => cards[0]);
    assert.deepEqual([title, sessionTitle], ['Edit list.txt', 'Rename the first and last lines']);
    assert.equal(body.type === 'edit' && body.files[0].hunks.length, 2);

    await window.send({ type: 'allow', id, revision, skip: [[0, 1]] });
    const { permissionDecision, updatedInput } = (await replied).hookSpecificOutput;
    assert.deepEqual([permissionDecision, updatedInput.content], ['allow', before.replace('line 1\n', 'first\n')]);

    fs.writeFileSync(file, updatedInput.content);
    await event('PostToolUse', call);
    await window.shows('Undo', ({ undo, cards }) => undo[id]?.status === 'ready' && cards.length === 0);

    const log = await window.runtime.log();
    const entry = await until('the log entry', async () => (await readLog(log.folder)).entries[0]);
    assert.deepEqual([entry.id, entry.decision, entry.by, entry.amended], [id, 'allow', 'person', true]);

    const snapshots = await window.runtime.snapshots();
    const plan = await snapshots.plan({ id });
    await snapshots.restore({ id }, plan, itemsToAsk(plan));
    assert.equal(fs.readFileSync(file, 'utf8'), before);
    assert.equal(window.runtime.panel.state.undo[id].status, 'undone');
  });
});
