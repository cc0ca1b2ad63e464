import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, statSync } from 'node:fs';
import { create, eventually, replace, shows, terminal, useWindow } from '../rig';
import { useCaller } from '../support/caller';
import { says, typeInto } from './person';

describe('undo', () => {
  const window = useWindow();
  const agent = useCaller(window);
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd: window.folder,
      env: { PATH: process.env.PATH },
      encoding: 'utf8',
    });
  const commit = (files: Record<string, string>) => {
    window.write(files);
    for (const args of [
      ['init', '-q'],
      ['add', '-A'],
      ['commit', '-qm', 'files'],
    ])
      git(...args);
  };
  const automatic = () => window.userSettings({ 'countersign.approvalMode': 'autoAll' });
  const undoButton = (subject: string) => window.panel.getByRole('button', { name: `Undo ${subject}`, exact: true });
  const row = (text: string) => window.quickPick.locator('.monaco-list-row').filter({ hasText: text });
  const accept = async (shown: string) => {
    await row(shown).first().waitFor();
    await window.quickPick.getByRole('button', { name: 'OK' }).click();
  };
  const confirm = () => window.dialog.getByRole('button', { name: 'Restore' }).click();

  it('lists what git clean would destroy, and brings it back byte for byte with its mode', async () => {
    commit({ 'kept.txt': 'kept\n', '.gitattributes': '* text=auto\n' });
    const bytes = Buffer.concat([Buffer.from('\uFEFFa\r\nb\n'), Uint8Array.from({ length: 2000 }, (_, at) => at)]);
    window.write({ 'notes/draft.bin': bytes, 'plan.md': '# Plan\r\n\r\nHours of work.\r\n' });
    chmodSync(window.path('notes/draft.bin'), 0o750);
    const run = await window.chat.prompt('Tidy up', [terminal('git clean -fd')]);
    const risk = window.card().getByRole('group', { name: 'Work at risk' });
    await says(risk, /notes\/draft\.bin[^]*plan\.md[^]*Undo can bring them back/);
    assert.doesNotMatch(await risk.innerText(), /kept/);
    await window.screenshot('undo-risk');
    await window.answer('git clean', 'Allow');
    await run.finished();
    assert.equal(existsSync(window.path('notes')), false);

    // Until then the row can move, and a button that has just moved takes no click.
    await shows(window.session('Tidy up').locator('.status'), 'idle');
    await undoButton('git clean -fd').click();
    await says(window.page.locator('.multiDiffEditor'), /Binary:\s2,008\sbytes/);
    await window.screenshot('undo-preview');
    assert.equal(window.read('plan.md'), undefined);
    await accept('notes/draft.bin');
    await window.notification('Restored 2 files').waitFor();
    assert.deepEqual(readFileSync(window.path('notes/draft.bin')), bytes);
    assert.equal(statSync(window.path('notes/draft.bin')).mode & 0o7777, 0o750);
    assert.equal(window.read('plan.md'), '# Plan\r\n\r\nHours of work.\r\n');
    await window.screenshot('undo-done');

    await window.notification('Restored 2 files').getByRole('button', { name: 'Undo This Undo' }).click();
    await accept('plan.md');
    await eventually(() => assert.equal(existsSync(window.path('notes')), false));
  });

  it('takes back a whole run, and asks about a file that changed since', async () => {
    await automatic();
    window.write({ 'a.txt': 'one\n', 'b.txt': 'one\n' });
    const steps = [replace('a.txt', 'one', 'two'), create('src/new.txt', 'new\n'), terminal('echo two > b.txt')];
    await (await window.chat.prompt('Do three things', steps)).finished();
    await undoButton('echo two > b.txt').waitFor();
    window.write({ 'b.txt': 'mine\n' });

    await window.command('Countersign: Undo an Action');
    await says(row('The whole run').first(), /3 actions, 3 files/);
    await window.screenshot('undo-recent');
    await window.pick('The whole run');
    await says(row('b.txt'), /Uncertain: changed since/);
    await window.screenshot('undo-uncertain');
    await window.page.keyboard.press('Enter');
    await window.notification('Restored 2 files').waitFor();
    assert.deepEqual([window.read('a.txt'), window.read('b.txt')], ['one\n', 'mine\n']);
    assert.equal(existsSync(window.path('src')), false);

    await undoButton('echo two > b.txt').click();
    await window.pick('b.txt');
    await accept('b.txt');
    await says(window.dialog, /Restore 1 uncertain file/);
    await window.screenshot('undo-question');
    await confirm();
    await window.holds({ 'b.txt': 'one\n' });
  });

  it('loses no unsaved text, neither what the agent edited nor what was typed since', async () => {
    await automatic();
    window.write({ 'typed.txt': 'one\n' });
    await typeInto(window, 'typed.txt', 'before\n');
    await (await window.chat.prompt('Count on in my open file', [replace('typed.txt', 'one', 'two')])).finished();
    await undoButton('typed.txt').waitFor();
    await window.userSettings({ 'files.autoSave': 'off' });
    await typeInto(window, 'typed.txt', 'since\n');

    await undoButton('typed.txt').click();
    await says(row('typed.txt'), /keep the other changes/);
    await window.screenshot('undo-merged');
    await accept('typed.txt');
    await window.holds({ 'typed.txt': 'since\nbefore\none\n' });
    await window.notification('Restored 1 file').getByRole('button', { name: 'Undo This Undo' }).click();
    await accept('typed.txt');
    await window.holds({ 'typed.txt': 'since\nbefore\ntwo\n' });
  });

  it('lists the work at risk of a corrected command', async () => {
    window.write({ 'first.md': '1', 'second.md': '2' });
    void agent.bash('rm first.md');
    const risk = window.card().getByRole('list', { name: 'Files at risk' }).locator('.code');
    await shows(risk, 'first.md');
    await window.card().getByRole('button', { name: 'Correct the command' }).click();
    await window.card().getByRole('textbox', { name: 'Corrected command' }).fill('rm second.md');
    await shows(risk, 'second.md');
  });
});
