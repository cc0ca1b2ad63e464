import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stateFolder } from '../../src/common/state';
import { logFolder } from '../../src/history/segments';
import { create, eventually, read, shows, terminal, useWindow } from '../rig';
import { busyHistory, logged, readLog, writeLog } from '../support/history';

describe('history', () => {
  const window = useWindow();
  const log = () => logFolder(stateFolder(window.home));
  const clearLog = () => rmSync(log(), { recursive: true, force: true });
  const row = (text: string) => window.webviewTab.locator('.entry').filter({ hasText: text });
  const status = () => window.webviewTab.getByRole('status');
  const choose = (name: string, label: string) =>
    window.webviewTab.getByRole('combobox', { name }).selectOption({ label });
  const allowedCommands = () => window.panel.getByRole('region', { name: 'Allowed Commands' });
  it('lists actions as they happen, finds them, explains them and undoes one', async () => {
    await window.command('Countersign: Show History');
    await window.webviewTab.getByText('Nothing yet.').waitFor();
    window.write({ 'notes.txt': 'n' });
    const password = ['correct', 'horse'].join('-');
    const run = await window.chat.prompt('Fill the log', [
      read('notes.txt'),
      create('made.txt', 'private words'),
      terminal(`PASSWORD=${password} make '<img src=x>'`),
      read('.env'),
    ]);
    await window.answer('made.txt', 'Allow');
    await window.answer('PASSWORD', 'Deny');
    await run.finished();
    await shows(status(), '4 entries');
    const results = await window.webviewTab.locator('.result').allTextContents();
    assert.deepEqual(results, ['Blocked', 'Denied', 'Allowed', 'Automatic']);
    assert.equal(await row('make').locator('.subject').textContent(), "PASSWORD=… make '<img src=x>'");
    const stored = readdirSync(log()).map((name) => readFileSync(join(log(), name), 'utf8'));
    assert.ok(!stored.join().includes(password) && !stored.join().includes('private words'));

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
    await eventually(() => assert.equal(window.read('made.txt'), undefined));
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

  it('suggests a rule for a habit, adds it with one click, and asks no more', async () => {
    const habit = ['one', 'two', 'three'].map((name) => `mkdir -p out/${name}`);
    const run = await window.chat.prompt(
      'Form a habit',
      habit.map((command) => terminal(command)),
    );
    for (const command of habit) await window.answer(command, 'Allow');
    await run.finished();
    const suggestions = allowedCommands().getByRole('list', { name: 'Suggestions' });
    await suggestions.getByText('saves 3 cards').waitFor();
    await window.screenshot('suggestion', window.sideBar);
    await suggestions.getByRole('button', { name: 'Add mkdir -p for me' }).click();
    await suggestions.waitFor({ state: 'hidden' });

    await (await window.chat.prompt('Keep the habit', [terminal('mkdir -p out/four')])).finished();
    assert.ok(readdirSync(window.path('out')).includes('four'));
    assert.equal((await readLog(log())).entries[0].by, 'policy');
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

  it('reports a log that cannot be written, and a line that a crash cut short, and gates all the same', async () => {
    const warnings = window.panel.getByRole('region', { name: 'Warnings' }).getByRole('listitem');
    const dismiss = async (text: string) => {
      await warnings.filter({ hasText: text }).getByRole('button', { name: 'Dismiss' }).click();
      await warnings.filter({ hasText: text }).waitFor({ state: 'hidden' });
    };
    writeFileSync(log(), '');
    window.write({ 'notes.txt': 'still read' });
    assert.match((await (await window.chat.prompt('Read on', [read('notes.txt')])).finished())[0], /still read/);
    await dismiss('has lost 1 entry');

    clearLog();
    mkdirSync(log());
    writeFileSync(join(log(), `${new Date().toISOString().slice(0, 10)}-ab.jsonl`), '{"version":1,"id":"');
    await window.userSettings({ 'countersign.stepLimit': 50 });
    await dismiss('1 line with damage');
    await warnings.filter({ hasText: 'decision log' }).waitFor({ state: 'hidden' });
  });
});
