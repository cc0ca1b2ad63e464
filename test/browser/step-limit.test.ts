import assert from 'node:assert/strict';
import { child, create, read, shows, useWindow } from '../rig';

describe('the step limit', () => {
  const window = useWindow();
  const files = (...names: string[]) => names.map((name) => create(name, name));
  beforeEach(() => window.userSettings({ 'countersign.approvalMode': 'autoAll', 'countersign.stepLimit': 3 }));

  it("pauses, resumes and finishes, and a child's prompt does not restart the count", async () => {
    const session = window.session('Count with a child');
    const run = await window.chat.prompt('Count with a child', [
      ...files('one.txt'),
      child('Carry on counting', files('three.txt', 'four.txt')),
      ...files('five.txt'),
    ]);
    await window.card('Paused after 3 steps').getByText('four.txt').waitFor();
    await shows(session.locator('.status'), 'paused');
    await shows(session.locator('.steps'), '3 of 3 steps');
    assert.deepEqual([window.read('three.txt'), window.read('four.txt')], ['three.txt', undefined]);

    await window.answer('Paused', 'Resume');
    await run.finished();
    assert.deepEqual([window.read('four.txt'), window.read('five.txt')], ['four.txt', 'five.txt']);
    await shows(session.locator('.status'), 'idle');
    await shows(session.locator('.steps'), '2 of 3 steps');
    assert.doesNotMatch(
      JSON.stringify(window.editor.model.requests.at(-1)!.messages.slice(1)),
      /Countersign (denied|paused)/,
    );
  });

  it('sends a held call through the policy after "Countersign: Resume"', async () => {
    await window.userSettings({ 'countersign.stepLimit': 1 });
    window.write({ 'a.txt': 'a' });
    const run = await window.chat.prompt('Resume by command', [read('a.txt'), ...files('held.txt')]);
    await window.card('Paused').waitFor();
    await window.command('Countersign: Resume');
    await window.answer('Create held.txt', 'Allow');
    await run.finished();
    assert.equal(window.read('held.txt'), 'held.txt');
  });

  it('denies the rest of the run after Stop, until the next prompt', async () => {
    await window.userSettings({ 'countersign.approvalMode': 'autoAll', 'countersign.stepLimit': 1 });
    const run = await window.chat.prompt('Run too long', files('one.txt', 'two.txt', 'three.txt'));
    await window.answer('Paused', 'Stop');
    const [, held, later] = await run.finished();
    assert.match(held, /The person stopped this run/);
    assert.match(later, /The person stopped this run/);

    await (await window.chat.prompt('Start afresh', files('four.txt'))).finished();
    const written = ['one.txt', 'two.txt', 'three.txt', 'four.txt'].filter((name) => window.read(name));
    assert.deepEqual(written, ['one.txt', 'four.txt']);
  });
});
