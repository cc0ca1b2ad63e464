import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { eventually, replace, terminal, tool, useWindow } from '../rig';
import { useCaller } from '../support/caller';
import { says, typeInto } from './person';

const lines = (first: string, last: string, end = '\n') =>
  [first, ...Array.from({ length: 20 }, (_, line) => `line ${line}`), last, ''].join(end);

describe('review', () => {
  const window = useWindow();
  const agent = useCaller(window);
  const button = (name: string) => window.card().getByRole('button', { name, exact: true });
  const titleButton = (name: string) => window.page.locator('.editor-actions').getByRole('button', { name });
  const tab = () => window.page.getByRole('tab', { name: /proposed/ });
  const bothEnds = (path: string) => replace(path, lines('top', 'bottom').trim(), lines('TOP', 'BOTTOM').trim());

  it('lands one hunk of two, tells the agent, and neither shows nor alters CRLF and a BOM', async () => {
    window.write({ 'crlf.txt': `\uFEFF${lines('top', 'bottom', '\r\n')}` });
    const run = await window.chat.prompt('Shout in a Windows file', [bothEnds('crlf.txt')]);
    await window.card().getByRole('checkbox', { name: 'Hunk 2 of crlf.txt' }).uncheck();
    assert.equal(await window.card().locator('.line.removed').count(), 2);
    assert.doesNotMatch(await window.card().innerText(), /FEFF|000D|␍/i);
    await window.answer('crlf.txt', 'Allow');
    assert.match((await run.finished())[0], /person changed your edit/);
    const expected = Buffer.from(`\uFEFF${lines('TOP', 'bottom', '\r\n')}`);
    await eventually(() => assert.deepEqual(readFileSync(window.path('crlf.txt')), expected));
  });

  it('runs a corrected command in place of the original, unless the correction is denied', async () => {
    await window.userSettings({ 'countersign.deniedCommands': ['mkdir'] });
    const run = await window.chat.prompt('Make a file', [terminal('touch original')]);
    const correction = window.card().getByRole('textbox', { name: 'Corrected command' });
    await button('Correct the command').click();
    await correction.fill('mkdir denied');
    await button('Allow').click();
    await says(window.card().getByRole('alert'), /Your version is denied/);
    await correction.fill('touch corrected');
    await window.answer('touch original', 'Allow');
    assert.match((await run.finished())[0], /touch corrected/);
    assert.deepEqual(readdirSync(window.folder), ['.vscode', 'corrected']);
  });

  it("keeps the person's line between two of the agent's, or sends the edit back", async () => {
    const old = 'function total() {\n  a();\n  b();\n  c();\n  d();\n}';
    window.write({ 'near.js': `${old}\n`, 'clash.txt': 'one\n' });
    const run = await window.chat.prompt('Change two lines while I type', [
      replace('near.js', old, old.replace('a()', 'A()').replace('c()', 'C()')),
      replace('clash.txt', 'one', 'two'),
    ]);
    await window.card('near.js').waitFor();
    await typeInto(window, 'near.js', 'mine', { line: 3, save: true });
    await says(window.card().getByRole('alert'), /changed while this card waited/);
    await window.answer(/mine/, 'Allow');
    await window.card('clash.txt').waitFor();
    await typeInto(window, 'clash.txt', 'my ', { column: 1 });
    await says(window.card().getByRole('alert'), /in lines that the edit changes too/);
    await window.screenshot('review-outdated');
    await window.answer('clash.txt', 'Send back');
    assert.match((await run.finished())[1], /Read the file again/);
    const merged = 'function total() {\n  A();\nmine  b();\n  C();\n  d();\n}\n';
    await window.holds({ 'near.js': merged });
  });

  it('denies from the title bar of the diff editor', async () => {
    window.write({ 'denied.txt': 'one\n' });
    const reply = agent.write('denied.txt', 'two\n');
    await button('Open in the diff editor').click();
    await titleButton('Deny This Edit').click();
    assert.equal((await reply).permissionDecision, 'deny');
    await tab().waitFor({ state: 'hidden' });
  });

  it('allows from the title bar what was typed there, without the unticked hunk, beside a hand edit', async () => {
    await window.userSettings({ 'files.autoSave': 'off' });
    window.write({ 'both.txt': lines('top', 'bottom') });
    const run = await window.chat.prompt('Shout at both ends', [bothEnds('both.txt')]);
    await button('Open in the diff editor').click();
    const right = window.page.locator('.monaco-diff-editor .editor.modified .view-line');
    const second = window.card().getByRole('checkbox', { name: 'Hunk 2 of both.txt' });
    await says(right, /BOTTOM/);
    await second.uncheck();
    await right.filter({ hasText: /BOTTOM/ }).waitFor({ state: 'hidden' });
    await right
      .filter({ hasText: /^line\s0/ })
      .first()
      .click();
    await window.page.keyboard.press('End');
    await window.page.keyboard.type(' typed');
    await says(window.card(), /line 0 typed/);
    await typeInto(window, 'both.txt', 'mine ', { line: 3, save: true });
    await says(window.card(), /mine line 1/);
    await tab().click();
    await says(right, /mine/);
    assert.equal(await second.isChecked(), false);
    await window.screenshot('review-diff');
    // The title bar takes no answer while the card's own buttons take none.
    await button('Allow').click({ trial: true });
    await titleButton('Allow This Edit').click();

    await run.finished();
    const expected = lines('TOP', 'bottom').replace('line 0\n', 'line 0 typed\nmine ');
    await window.holds({ 'both.txt': expected });
    await tab().waitFor({ state: 'hidden' });
  });

  it('lists a file that comes while a removal waits, and needs a new answer', async () => {
    window.write({ '.gitignore': '*.tmp\n', 'drafts/one.md': '1' });
    const run = await window.chat.prompt('Remove the drafts', [terminal('rm -r drafts')]);
    await says(window.card(), /one\.md/);
    window.write({ 'drafts/late.tmp': 'mine' });
    await button('Allow').click();
    await says(window.card().getByRole('alert'), /More work is at risk/);
    await says(window.card().getByRole('list', { name: 'Files at risk' }), /late\.tmp/);
    await window.screenshot('review-more-at-risk');
    await window.answer('rm -r drafts', 'Deny');
    await run.finished();
    assert.equal(window.read('drafts/late.tmp'), 'mine');
  });

  it('opens every file of a patch', async () => {
    const names = ['first.txt', 'second.txt'];
    window.write(Object.fromEntries(names.map((name) => [name, 'one\n'])));
    const updates = names.map((name) => `*** Update File: ${window.path(name)}\n@@\n-one\n+two in ${name}\n`);
    const input = `*** Begin Patch\n${updates.join('')}*** End Patch`;
    const call = tool('apply_patch', { explanation: 'Count on', input });
    const run = await window.chat.prompt('Count on in both', [call]);
    await button('Open in the diff editor').click();
    for (const name of names) await says(window.page.locator('.multiDiffEditor'), new RegExp(`two\\sin\\s${name}`));
    await window.screenshot('review-patch');
    await titleButton('Allow This Edit').click();
    await run.finished();
    for (const name of names) await eventually(() => assert.equal(window.read(name), `two in ${name}\n`));
  });
});
