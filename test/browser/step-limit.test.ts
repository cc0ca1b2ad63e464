import assert from 'node:assert/strict';
import { child, create, shows, useWindow } from '../rig';
import { Caller } from '../support/caller';

describe('the step limit', () => {
  const window = useWindow();
  const files = (...names: string[]) => names.map((name) => create(name, name));

  it("pauses, resumes and finishes, and a child's prompt does not restart the count", async () => {
    await window.userSettings({ 'countersign.approvalMode': 'autoAll', 'countersign.stepLimit': 3 });
    const session = window.session('Count with a child');
    const run = await window.chat.prompt('Count with a child', [
      ...files('one.txt'),
      child('Carry on counting', files('three.txt', 'four.txt')),
      ...files('five.txt'),
    ]);
    await window.card('Paused after 3 steps').getByText('four.txt').waitFor();
    await shows(session.locator('.status'), 'paused');
    await shows(session.locator('.steps'), '3 of 3 steps');
    await window.holds({ 'three.txt': 'three.txt', 'four.txt': undefined });

    await window.answer('Paused', 'Resume');
    await run.finished();
    await window.holds({ 'four.txt': 'four.txt', 'five.txt': 'five.txt' });
    await shows(session.locator('.status'), 'idle');
    await shows(session.locator('.steps'), '2 of 3 steps');
    assert.doesNotMatch(
      JSON.stringify(window.editor.model.requests.at(-1)!.messages.slice(1)),
      /Countersign (denied|paused)/,
    );
  });

  it('is idle, with nothing to resume, after Stop in the chat', async () => {
    await window.userSettings({ 'countersign.approvalMode': 'autoAll', 'countersign.stepLimit': 1 });
    await window.chat.prompt('Stop while paused', files('one.txt', 'two.txt'));
    await window.card('Paused').waitFor();
    await window.chat.stop();
    await shows(window.session('Stop while paused').locator('.status'), 'idle');
    await shows(window.panel.getByRole('button', { name: 'Resume' }));
  });

  it('denies the held call after Stop', async () => {
    await window.userSettings({ 'countersign.stepLimit': 1 });
    const agent = await Caller.open(window, 'Run too long');
    await agent.read('one.txt');
    const held = agent.read('two.txt');
    await window.answer('Paused', 'Stop');
    assert.match((await held).permissionDecisionReason!, /The person stopped this run/);
    await agent.close();
  });
});
