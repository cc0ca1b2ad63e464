import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { stateFolder } from '../../src/common/state';
import { logFolder } from '../../src/history/segments';
import { eventually, shows, useWindow } from '../rig';
import { useCaller } from '../support/caller';
import { busyHistory, logged, writeLog } from '../support/history';

describe('history', () => {
  const window = useWindow();
  const agent = useCaller(window);
  const log = () => logFolder(stateFolder(window.home));
  const row = (text: string) => window.webviewTab.locator('.entry').filter({ hasText: text });
  const status = () => window.webviewTab.getByRole('status');
  const choose = (name: string, label: string) =>
    window.webviewTab.getByRole('combobox', { name }).selectOption({ label });
  const allowedCommands = () => window.panel.getByRole('region', { name: 'Allowed Commands' });

  it('lists actions as they happen, finds them, explains them and undoes one', async () => {
    await window.command('Countersign: Show History');
    await window.webviewTab.getByText('Nothing yet.').waitFor();
    const password = ['correct', 'horse'].join('-');
    await agent.read('notes.txt');
    const made = { file_path: window.path('made.txt'), content: 'made' };
    const written = agent.call('Write', made, () => window.write({ 'made.txt': 'made' }));
    await window.answer('made.txt', 'Allow');
    await written;
    void agent.bash(`PASSWORD=${password} make '<img src=x>'`);
    await window.answer('PASSWORD', 'Deny');
    await agent.read('.env');
    await shows(status(), '4 entries');
    const results = await window.webviewTab.locator('.result').allTextContents();
    assert.deepEqual(results, ['Blocked', 'Denied', 'Allowed', 'Automatic']);
    assert.equal(await row('make').locator('.subject').textContent(), "PASSWORD=… make '<img src=x>'");

    await choose('Decision', 'Denied');
    await shows(status(), '2 of 4 entries');
    await choose('Kind', 'Read');
    await shows(status(), '1 of 4 entries');
    await row('.env').getByRole('button').click();
    await row('.env').getByRole('list', { name: 'Reasons' }).getByRole('button', { name: 'pathDeny' }).waitFor();
    await window.webviewTab.getByRole('textbox', { name: 'Search' }).fill('made');
    await window.webviewTab.getByRole('button', { name: 'Clear the filters' }).click();
    await shows(status(), '4 entries');

    await window.webviewTab.getByRole('button', { name: 'Undo made.txt' }).click();
    await window.quickPick.locator('.monaco-list-row', { hasText: 'made.txt' }).waitFor();
    await window.quickPick.getByRole('button', { name: 'OK' }).click();
    await window.holds({ 'made.txt': undefined });
  });

  it("shows other windows' entries, works by keyboard, and passes axe-core in each theme", async () => {
    writeLog(log(), busyHistory(window.folder, 900, 16));
    await window.command('Countersign: Show History');
    await shows(status(), '900 entries');
    const { keyboard } = window.page;
    await window.webviewTab.locator('input:focus').waitFor();
    await keyboard.type('git commit');
    await status()
      .getByText(/ of 900/)
      .waitFor();
    await keyboard.press('Escape');
    await shows(status(), '900 entries');
    for (const key of ['Tab', 'Tab', 'Tab', 'Tab', 'ArrowDown', 'ArrowDown', 'Enter']) await keyboard.press(key);
    await window.webviewTab.locator('.entry').nth(2).locator('.details').waitFor();

    const page = window.webviewTab.locator('body');
    await page.evaluate(
      (_, source) => void (0, eval)(source),
      readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8'),
    );
    for (const theme of ['light', 'contrast', 'dark'] as const) {
      await window.theme(theme);
      await window.screenshot(`history-${theme}`);
      const { violations } = await page.evaluate(() =>
        (globalThis as unknown as { axe: typeof import('axe-core') }).axe.run(),
      );
      assert.deepEqual(
        violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${theme}: ${id}: ${html}`)),
        [],
      );
    }

    await choose('Agent', 'Codex');
    await eventually(async () =>
      assert.deepEqual([...new Set(await page.locator('.agent').allTextContents())], ['Codex']),
    );
    await window.webviewTab.getByRole('button', { name: /^Show \d+ more$/ }).click();
    await window.webviewTab.locator('.entry').nth(100).waitFor();
  });

  it('suggests a rule for a habit, and adds it with one click', async () => {
    const habit = ['one', 'two'].map((name) => logged(`mkdir -p out/${name}`, window.folder));
    writeLog(log(), habit);
    void agent.bash('mkdir -p out/three');
    await window.answer('mkdir', 'Allow');
    const suggestions = allowedCommands().getByRole('list', { name: 'Suggestions' });
    await suggestions.getByText('saves 3 cards').waitFor();
    await window.screenshot('suggestion', window.sideBar);
    await suggestions.getByRole('button', { name: 'Add mkdir -p for me' }).click();
    await suggestions.waitFor({ state: 'hidden' });
    assert.equal((await agent.bash('mkdir -p out/four')).permissionDecision, 'allow');
  });

  it("estimates a rule before it is saved, and a workspace's change before it is accepted", async () => {
    const allowed = ['make check', 'make check cart'].map((command) => logged(command, window.folder));
    writeLog(log(), [...allowed, logged('make check live', window.folder, { answer: 'deny' })]);
    const estimate =
      /An estimate from your last 3 actions: 2 cards saved.*1 denied call would now run:make check live/s;

    await allowedCommands().getByRole('textbox', { name: 'Command pattern' }).fill('make check');
    await allowedCommands().getByText(estimate).waitFor();
    await allowedCommands().getByRole('textbox', { name: 'Command pattern' }).clear();

    await window.workspaceSettings({ 'countersign.allowedCommands': ['make check'] });
    await window.panel.locator('.card.consent').filter({ hasText: estimate }).waitFor();
    await window.screenshot('consent-estimate', window.sideBar);
  });
});
