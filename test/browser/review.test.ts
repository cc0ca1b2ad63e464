import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { eventually, replace, terminal, tool, useWindow } from '../rig';
import { says, typeInto } from './person';

const lines = (first: string, last: string, end = '\n') =>
  [first, ...Array.from({ length: 20 }, (_, line) => `line ${line}`), last, ''].join(end);

describe('review', () => {
  const window = useWindow();
  const button = (name: string) => window.card().getByRole('button', { name, exact: true });
  const titleButton = (name: string) => window.page.locator('.editor-actions').getByRole('button', { name });
  const tab = () => window.page.getByRole('tab', { name: /proposed/ });
  const bothEnds = (path: string) => replace(path, lines('top', 'bottom').trim(), lines('TOP', 'BOTTOM').trim());

  /** Keeps what the panel says on its way to the extension. Releasing it gives what was held. */
  async function holdAnswers(): Promise<() => Promise<string>> {
    await button('Allow').waitFor();
    const frame = window.page.frameLocator('iframe.webview[src*="purpose=webviewView"]').locator('body');
    const holding = await frame.evaluateHandle(() => {
      const send = MessagePort.prototype.postMessage;
      const held: [MessagePort, unknown][] = [];
      MessagePort.prototype.postMessage = function (message: unknown) {
        held.push([this, message]);
      };
      return { send, held };
    });
    return () =>
      holding.evaluate(({ send, held }) => {
        MessagePort.prototype.postMessage = send;
        for (const [port, message] of held) port.postMessage(message);
        return JSON.stringify(held);
      });
  }

  it('lands one hunk of two, and tells the agent', async () => {
    window.write({ 'hunks.txt': lines('top', 'bottom') });
    const run = await window.chat.prompt('Shout at both ends', [bothEnds('hunks.txt')]);
    await window.card().getByRole('checkbox', { name: 'Hunk 2 of hunks.txt' }).uncheck();
    await window.answer('hunks.txt', 'Allow');
    const [told] = await run.finished();
    await eventually(() => assert.equal(window.read('hunks.txt'), lines('TOP', 'bottom')));
    assert.match(told, /person changed your edit/);
  });

  it('neither shows nor alters CRLF and a BOM', async () => {
    window.write({ 'crlf.txt': `\uFEFF${lines('top', 'bottom', '\r\n')}` });
    const run = await window.chat.prompt('Shout in a Windows file', [bothEnds('crlf.txt')]);
    await window.card().getByRole('checkbox', { name: 'Hunk 2 of crlf.txt' }).uncheck();
    assert.equal(await window.card().locator('.line.removed').count(), 2);
    assert.doesNotMatch(await window.card().innerText(), /FEFF|000D|␍/i);
    await window.answer('crlf.txt', 'Allow');
    await run.finished();
    const expected = Buffer.from(`\uFEFF${lines('TOP', 'bottom', '\r\n')}`);
    await eventually(() => assert.deepEqual(readFileSync(window.path('crlf.txt')), expected));
  });

  it('runs a corrected command in place of the original, and tells the agent', async () => {
    const run = await window.chat.prompt('Make a file', [terminal('touch original')]);
    await button('Correct the command').click();
    await window.card().getByRole('textbox', { name: 'Corrected command' }).fill('touch corrected');
    await button('Allow').click();
    const [told] = await run.finished();
    assert.deepEqual([window.read('original'), window.read('corrected')], [undefined, '']);
    assert.match(told, /touch corrected/);
  });

  it('runs neither command when the correction is a denied one', async () => {
    await window.userSettings({ 'countersign.deniedCommands': ['mkdir'] });
    const run = await window.chat.prompt('Make another file', [terminal('touch original')]);
    await button('Correct the command').click();
    await window.card().getByRole('textbox', { name: 'Corrected command' }).fill('touch corrected; mkdir denied');
    await button('Allow').click();
    await says(window.card().getByRole('alert'), /Your version is denied/);
    await button('Deny').click();
    await run.finished();
    assert.deepEqual(
      ['original', 'corrected', 'denied'].map((name) => window.read(name)),
      [undefined, undefined, undefined],
    );
  });

  for (const [where, change] of [
    ['on disk', (path: string) => window.write({ [path]: 'mine\none\n' })],
    ['in its unsaved buffer', (path: string) => typeInto(window, path, 'mine\n')],
  ] as const) {
    it(`refuses the old answer to a card whose file changed ${where}`, async () => {
      const path = `stale ${where}.txt`;
      window.write({ [path]: 'one\n' });
      const run = await window.chat.prompt(`Count on ${where}`, [replace(path, 'one', 'two')]);
      const release = await holdAnswers();
      await button('Allow').click();
      await change(path);
      await says(window.card().getByRole('alert'), /changed while this card waited/);
      await says(window.card(), /mine/);
      assert.match(await release(), /"type":"allow"/);
      await window.page.waitForTimeout(2000);

      assert.equal(await window.card().count(), 1);
      assert.doesNotMatch(window.read(path)!, /two/);
      await window.answer(path, 'Allow');
      await run.finished();
      await eventually(() => assert.equal(window.read(path), 'mine\ntwo\n'));
    });
  }

  it('denies from the title bar of the diff editor', async () => {
    window.write({ 'denied.txt': 'one\n' });
    const run = await window.chat.prompt('Count on, in vain', [replace('denied.txt', 'one', 'two')]);
    await button('Open in the diff editor').click();
    await titleButton('Deny This Edit').click();
    assert.match((await run.finished())[0], /denied/i);
    assert.equal(window.read('denied.txt'), 'one\n');
    await tab().waitFor({ state: 'hidden' });
  });

  it('allows from the title bar the text as it was changed there', async () => {
    window.write({ 'changed.txt': 'one\n' });
    const run = await window.chat.prompt('Count on, with help', [replace('changed.txt', 'one', 'two')]);
    await button('Open in the diff editor').click();
    await window.page.locator('.monaco-diff-editor .editor.modified .view-line', { hasText: 'two' }).first().click();
    await window.page.keyboard.press('End');
    await window.page.keyboard.insertText(' and a half');
    await says(window.card(), /two and a half/);
    await window.screenshot('review-diff');
    await titleButton('Allow This Edit').click();
    await run.finished();
    await eventually(() => assert.equal(window.read('changed.txt'), 'two and a half\n'));
    await tab().waitFor({ state: 'hidden' });
  });

  it('keeps a hand edit of the file beside the text that was changed in the diff editor', async () => {
    window.write({ 'both.txt': lines('top', 'bottom') });
    const run = await window.chat.prompt('Shout at the top', [replace('both.txt', 'top', 'TOP')]);
    await button('Open in the diff editor').click();
    const right = window.page.locator('.monaco-diff-editor .editor.modified .view-line');
    await right.filter({ hasText: /^TOP/ }).first().click();
    await window.page.keyboard.press('End');
    await window.page.keyboard.insertText('!');
    await says(window.card(), /TOP!/);
    window.write({ 'both.txt': lines('top', 'mine') });
    await says(window.card().getByRole('alert'), /changed while this card waited/);
    await says(right, /mine/);
    await window.answer('both.txt', 'Allow');

    await run.finished();
    await eventually(() => assert.equal(window.read('both.txt'), lines('TOP!', 'mine')));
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
