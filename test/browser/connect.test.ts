import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { create, shows, until, useWindow } from '../rig';

describe('a new user, from install to disconnect', function () {
  this.bail(true);
  const window = useWindow({
    disconnected: true,
    restricted: true,
    home: { '.copilot/hooks/mine.json': { version: 1 } },
  });
  const hooks = join(window.home, '.copilot/hooks');
  const warning = (text: RegExp) =>
    window.panel.getByRole('region', { name: 'Warnings' }).getByRole('listitem').filter({ hasText: text });
  const agent = () =>
    window.panel.getByRole('region', { name: 'Agents' }).getByRole('listitem').filter({ hasText: 'VS Code' });

  /** With several agents on this machine, Connect first asks which. */
  async function consent(button: string): Promise<void> {
    await until('the question', async () => {
      if (await window.quickPick.isVisible()) await window.page.keyboard.press('Enter');
      return window.dialog.isVisible();
    });
    assert.match(await window.dialog.innerText(), /~\/\.copilot\/hooks\/countersign\.json/);
    await window.dialog.getByRole('button', { name: button }).click();
  }

  it('is told that nothing is gated, and nothing is installed without consent', async () => {
    await window.panel
      .getByText(/nothing is gated/)
      .first()
      .waitFor();
    await window.command('Countersign: Connect Agents');
    await consent('Cancel');
    assert.deepEqual(readdirSync(hooks), ['mine.json']);
  });

  it('is led by the walkthrough to connect', async () => {
    await window.page.locator('.gettingStartedContainer').getByRole('button', { name: 'Connect Agents' }).click();
    await consent('Connect');
    await window.notification('Connected').getByRole('button', { name: 'Set Up Policy' }).waitFor();
    assert.deepEqual(readdirSync(hooks), ['countersign.json', 'mine.json']);
  });

  it('is warned of an untrusted workspace, and can mend that', async () => {
    await warning(/not trusted/)
      .getByRole('button', { name: 'Manage Workspace Trust' })
      .click();
    await window.page
      .locator('.workspace-trust-editor')
      .getByRole('button', { name: /^Trust/ })
      .first()
      .click();
    await agent().getByText('connected, not seen yet').waitFor();
    await shows(warning(/./));
    await window.execute('workbench.action.closeAllEditors');
  });

  it('gets a card from the next prompt, with no reload', async () => {
    const run = await window.chat.prompt('Write the first file', [create('first.txt', '1')]);
    await window.answer('first.txt', 'Deny');
    await run.finished();
    assert.equal(window.read('first.txt'), undefined);
    await agent()
      .getByText(/last seen/)
      .waitFor();
  });

  it('is warned while hooks are switched off', async () => {
    await window.userSettings({ 'chat.useHooks': false });
    await warning(/chat\.useHooks/)
      .getByRole('button', { name: 'Open the Setting' })
      .waitFor();
    await window.userSettings({});
    await shows(warning(/./));
  });

  it('disconnects, which removes only what was added', async () => {
    await window.command('Countersign: Disconnect Agents');
    await window.dialog.getByRole('button', { name: 'Disconnect' }).click();
    await agent()
      .getByText(/not connected/)
      .waitFor();
    assert.deepEqual(readdirSync(hooks), ['mine.json']);
    assert.ok(!existsSync(join(window.home, '.countersign/hook.sh')));

    await (await window.chat.prompt('Write ungated', [create('free.txt', 'f')])).finished();
    assert.equal(window.read('free.txt'), 'f');
  });
});
