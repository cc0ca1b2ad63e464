import assert from 'node:assert/strict';
import { renameSync, writeFileSync } from 'node:fs';
import { child, create, shows, terminal, tool, useWindow } from '../rig';
import { socketOf } from '../support/caller';

describe('a waiting card', () => {
  const window = useWindow();

  it('leaves the focus where it is, and answers to the keys from there', async () => {
    const { keyboard } = window.page;
    const run = await window.chat.prompt('Use the keys', [create('yes.txt', 'y'), create('no.txt', 'n')]);
    await window.card('yes.txt').waitFor();
    await keyboard.type('still here');
    await window.chat.view.locator('.interactive-input-editor').getByText('still here').waitFor();
    await keyboard.press('ControlOrMeta+A');
    await keyboard.press('Backspace');

    await window.answerByKey('yes.txt', 'Allow');
    await window.answerByKey('no.txt', 'Deny');
    await run.finished();
    await window.holds({ 'yes.txt': 'y', 'no.txt': undefined });
  });

  it('is counted and announced while the panel is hidden, and survives hiding and reloading it', async () => {
    const badge = window.page
      .locator('.activitybar .action-item', { has: window.page.getByLabel(/^Countersign/) })
      .locator('.badge-content');
    await window.execute('workbench.view.explorer');
    const run = await window.chat.prompt('Wait unseen', [create('patient.txt', 'p')]);
    await window.statusItem('1 waiting').waitFor();
    await shows(badge, '1');
    const notification = window.notification('VS Code asks: Create patient.txt');
    await notification.waitFor();
    await window.screenshot('card-notification');
    await notification.getByRole('link', { name: 'Show Card' }).click();
    await notification.waitFor({ state: 'hidden' });
    await shows(window.session('Wait unseen').locator('.status'), 'waiting');

    await window.execute('workbench.action.closeSidebar');
    await window.statusItem('1 waiting').click();
    await window.card('patient.txt').evaluate((card) => card.classList.add('before-reload'));
    await window.execute('workbench.action.webview.reloadWebviewAction');
    await window.panel.locator('.card:not(.before-reload)').waitFor();
    await window.answer('patient.txt', 'Allow');
    await run.finished();
    await window.holds({ 'patient.txt': 'p' });
    await window.statusItem(/\d waiting/).waitFor({ state: 'hidden' });
    await badge.waitFor({ state: 'hidden' });
  });

  it('is shown, not answered, by a key while the panel is hidden', async () => {
    const { keyboard } = window.page;
    await window.execute('workbench.view.explorer');
    const run = await window.chat.prompt('Write a skill', [create('.claude/skills/a/SKILL.md', 's')]);
    await window.notification('SKILL.md').waitFor();
    await keyboard.press('ControlOrMeta+Alt+Y');
    await keyboard.press('ControlOrMeta+Alt+Y');
    await window.answer('SKILL.md', 'Deny');
    assert.match((await run.finished())[0], /The person denied/);
  });

  it("goes with its notification when the chat is stopped during a child's call, and a late answer does nothing", async () => {
    await window.userSettings({ 'countersign.toolPermissions': { child: 'allow' } });
    await window.execute('workbench.view.explorer');
    await window.chat.prompt('Be interrupted', [child('Leave a trace', [terminal('touch late.txt')])]);
    await window.notification('touch late.txt').waitFor();
    await window.chat.stop();
    await window.notification('touch late.txt').waitFor({ state: 'hidden' });
    await window.command('Countersign: Allow');
    await window.statusItem('no card is waiting').waitFor();
    await window.showPanel();
    const session = window.session('Be interrupted');
    await shows(session.locator('.result'), 'Withdrawn', 'Automatic');
    await shows(session.locator('.status'), 'idle');
    await shows(session.getByRole('list', { name: 'Children' }));
    assert.equal(window.read('late.txt'), undefined);
  });

  it('lets the second of two children wait for the one place, and says so', async () => {
    const settings = { 'countersign.toolPermissions': { child: 'allow' }, 'countersign.maxConcurrentChildren': 1 };
    await window.userSettings(settings);
    const children = ['one', 'two'].map((name) => child(`Make file ${name}`, [terminal(`touch ${name}`)]));
    const run = await window.chat.prompt('Take turns', [children]);
    await window.session('Take turns').getByText('1 child waits for a free place').waitFor();
    const first = /touch (one|two)/.exec(await window.card().innerText())![0];
    await window.screenshot('panel/queued-child', window.sideBar);
    await window.answer(first, 'Allow');
    await window.answer(first === 'touch one' ? 'touch two' : 'touch one', 'Allow');
    await run.finished();
    await window.holds({ one: '', two: '' });
  });

  it('sends a note with the approval of a plan, which can then be read and revoked', async () => {
    await window.userSettings({ 'countersign.approvalMode': 'plan' });
    const plan = tool('countersign_present_plan', { plan: '# Tidy up\n\n1. Rename\n2. Delete' });
    const run = await window.chat.prompt('Plan it first', [plan]);
    await window.card().getByRole('button', { name: 'Add a note' }).click();
    await window.panel.getByLabel('Note for the agent').fill('Fine, but skip step 2');
    await window.answer('Tidy up', 'Allow');
    assert.match((await run.finished())[0], /Fine, but skip step 2/);
    const approved = window.session('Plan it first').getByRole('group', { name: 'Approved plan' });
    await approved.getByRole('button', { name: 'Show' }).click();
    await approved.getByText('Rename').waitFor();
    await window.screenshot('plan-approved');
    await approved.getByRole('button', { name: 'Revoke' }).click();
    await approved.waitFor({ state: 'hidden' });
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
