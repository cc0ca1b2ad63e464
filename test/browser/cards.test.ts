import assert from 'node:assert/strict';
import { renameSync, writeFileSync } from 'node:fs';
import { create, shows, terminal, useWindow } from '../rig';
import { socketOf } from '../support/caller';

describe('a waiting card', () => {
  const window = useWindow();
  const settled = (text: string) =>
    window.card(text).getByRole('button', { name: 'Allow', exact: true, disabled: false }).waitFor();

  it('leaves the focus where it is, and answers to the keys from there', async () => {
    const { keyboard } = window.page;
    const run = await window.chat.prompt('Use the keys', [create('yes.txt', 'y'), create('no.txt', 'n')]);
    await settled('yes.txt');
    await keyboard.type('still here');
    await window.chat.view.locator('.interactive-input-editor').getByText('still here').waitFor();
    await keyboard.press('ControlOrMeta+A');
    await keyboard.press('Backspace');

    await keyboard.press('ControlOrMeta+Alt+Y');
    await settled('no.txt');
    await keyboard.press('ControlOrMeta+Alt+U');
    await run.finished();
    assert.deepEqual([window.read('yes.txt'), window.read('no.txt')], ['y', undefined]);
  });

  it('is counted and announced while the panel is hidden, and survives hiding and reloading it', async () => {
    const badge = window.page
      .locator('.activitybar .action-item', { has: window.page.getByLabel(/^Countersign/) })
      .locator('.badge-content');
    await window.execute('workbench.view.explorer');
    const run = await window.chat.prompt('Wait unseen', [create('patient.txt', 'p')]);
    await window.statusItem('1 waiting').waitFor();
    await shows(badge, '1');
    await window.notification('waiting for your answer').getByRole('button', { name: 'Show Card' }).click();
    await shows(window.session('Wait unseen').locator('.status'), 'waiting');

    await window.execute('workbench.action.closeSidebar');
    await window.statusItem('1 waiting').click();
    await window.card('patient.txt').evaluate((card) => card.classList.add('before-reload'));
    await window.execute('workbench.action.webview.reloadWebviewAction');
    await window.panel.locator('.card:not(.before-reload)').waitFor();
    await window.answer('patient.txt', 'Allow');
    await run.finished();
    assert.equal(window.read('patient.txt'), 'p');
    await window.statusItem(/\d waiting/).waitFor({ state: 'hidden' });
    await badge.waitFor({ state: 'hidden' });
  });

  it('goes when the agent is stopped in the chat, and a late answer does nothing', async () => {
    await window.chat.prompt('Be interrupted', [terminal('touch late.txt')]);
    await window.card('late.txt').waitFor();
    await window.chat.stop();
    await shows(window.card());
    await window.command('Countersign: Allow');
    await window.statusItem('no card is waiting').waitFor();
    await shows(window.session('Be interrupted').locator('.result'), 'Withdrawn');
    await shows(window.session('Be interrupted').locator('.status'), 'idle');
    assert.equal(window.read('late.txt'), undefined);
  });

  it('never comes when the hook cannot reach its window, and the call is denied', async () => {
    await window.userSettings({ 'countersign.approvalMode': 'autoAll' });
    const socket = await socketOf(window);
    renameSync(socket, `${socket}.away`);
    // The window would replace a socket that is simply missing.
    writeFileSync(socket, '');
    try {
      const [told] = await (await window.chat.prompt('Call into the void', [create('lost.txt', '')])).finished();
      assert.match(told, /Countersign denied.*cannot be reached/s);
      assert.equal(window.read('lost.txt'), undefined);
    } finally {
      renameSync(`${socket}.away`, socket);
    }
  });
});
