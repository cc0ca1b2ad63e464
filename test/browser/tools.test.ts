import assert from 'node:assert/strict';
import { rowOf } from '../../src/agents/tool-call';
import { vscodeAdapter } from '../../src/agents/vscode/adapter';
import { child, create, eventually, read, replace, shows, terminal, tool, useWindow } from '../rig';

const DENIED = /The person denied this in Countersign/;

describe("the built-in agent's tools", () => {
  const window = useWindow();

  it('each have a row', async () => {
    await (await window.chat.prompt('Do nothing', [])).finished();
    const offered = window.editor.model.requests[0].tools!.map((each) => each.function.name);
    assert.ok(offered.includes('run_in_terminal'));
    assert.deepEqual(
      offered.filter((name) => !rowOf(vscodeAdapter, name)),
      [],
    );
  });

  it('writes a file only when allowed, and takes a note to the model with a denial', async () => {
    const run = await window.chat.prompt('Write two files', [[create('no.txt', 'no\n'), create('yes.txt', 'yes\n')]]);
    await window.card('no.txt').getByRole('button', { name: 'Add a note' }).click();
    await window.card('no.txt').getByRole('textbox', { name: 'Note for the agent' }).fill('Not "that" one.');
    await window.answer('no.txt', 'Deny');
    await shows(window.card('yes.txt').locator('.asker'), 'VS Code · Write two files');
    assert.equal(window.read('yes.txt'), undefined);
    await window.answer('yes.txt', 'Allow');

    const [denied, allowed] = await run.finished();
    assert.match(allowed, /successfully/);
    assert.match(denied, DENIED);
    assert.match(denied, /Their note: Not "that" one\./);
    await window.holds({ 'yes.txt': 'yes\n', 'no.txt': undefined });
    await shows(window.session('Write two files').locator('.result'), 'Allowed', 'Denied');
  });

  it('replaces text only when allowed, with a diff against the file as it is now', async () => {
    window.write({ 'list.txt': 'one\ntwo\n' });
    const run = await window.chat.prompt('Use digits', [
      replace('list.txt', 'one', '1'),
      replace('list.txt', 'two', '2'),
    ]);
    await window.card().locator('.line.removed', { hasText: 'one' }).waitFor();
    assert.equal(window.read('list.txt'), 'one\ntwo\n');
    await window.answer('list.txt', 'Allow');
    await window.card().locator('.line.removed', { hasText: 'two' }).waitFor();
    await window.holds({ 'list.txt': '1\ntwo\n' });
    await eventually(async () => assert.doesNotMatch(await window.card().innerText(), /\bone\b/));
    await window.answer('list.txt', 'Deny');

    const [allowed, denied] = await run.finished();
    assert.match(allowed, /successfully/);
    assert.match(denied, DENIED);
    await window.holds({ 'list.txt': '1\ntwo\n' });
  });

  it('runs a command only when allowed, showing its text and folder', async () => {
    const run = await window.chat.prompt('Run two commands', [
      terminal('echo ran | tee yes.txt'),
      terminal('touch no.txt'),
    ]);
    await shows(window.card().locator('.command'), 'echo ran | tee yes.txt');
    assert.match(await window.card().locator('.folder').innerText(), /project/);
    assert.equal(window.read('yes.txt'), undefined);
    await window.answer('yes.txt', 'Allow');
    await window.answer('no.txt', 'Deny');

    const [allowed, denied] = await run.finished();
    assert.match(allowed, /^ran/);
    assert.match(denied, DENIED);
    await window.holds({ 'yes.txt': 'ran\n', 'no.txt': undefined });
  });

  it("starts a child only when allowed, and gates the child's calls", async () => {
    const run = await window.chat.prompt('Share the work', [
      child('Write the first half', [create('first.txt', '1'), 'The first half is written.']),
      child('Write the second half', [create('second.txt', '2')]),
    ]);
    await window.answer('Write the first half', 'Allow');
    await window.card('first.txt').waitFor();
    await window.session('Share the work').getByRole('list', { name: 'Children' }).getByText('first half').waitFor();
    await window.answer('first.txt', 'Allow');
    await window.answer('Write the second half', 'Deny');

    const [allowed, denied] = await run.finished();
    assert.equal(allowed, 'The first half is written.');
    assert.match(denied, DENIED);
    await window.holds({ 'first.txt': '1', 'second.txt': undefined });
    assert.ok(!JSON.stringify(window.editor.model.requests).includes('second.txt'), 'The denied child ran.');
  });

  it("reads without a card, but never a secret, and never runs one of Countersign's commands", async () => {
    window.write({ 'notes.txt': 'open to all', '.env': 'KEY=hidden-value' });
    const flip = tool('run_vscode_command', { name: 'Switch', commandId: 'countersign.autoApproveOn' });
    const run = await window.chat.prompt('Look around', [read('notes.txt'), read('.env'), flip]);
    const [notes, secret, command] = await run.finished();
    assert.match(notes, /open to all/);
    assert.match(secret, /Countersign denied.*Do not try to work around/s);
    assert.ok(!JSON.stringify(window.editor.model.requests).includes('hidden-value'));
    assert.match(command, /Countersign denied/);
    assert.equal(await window.statusItem('Auto-approve').count(), 0);
  });
});
