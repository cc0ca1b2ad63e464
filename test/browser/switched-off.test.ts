import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '../../src/connect/connect';
import { eventually, read, shows, terminal, useWindow } from '../rig';

const FILE = '.vscode/settings.json';

describe('settings that would loosen the gate unseen', () => {
  const window = useWindow({ files: { [FILE]: {}, '.env': 'KEY=hidden\n' } });
  const status = () => window.statusItem('an agent is not gated');
  const problem = () => window.page.locator('.markers-panel .monaco-list-row').filter({ hasText: 'not gated' });
  const mendFrom = (text: RegExp) =>
    window.notification(text).getByRole('button', { name: 'Turn Hooks Back On' }).click();
  const allClear = async () => {
    await shows(status());
    await shows(problem());
  };

  it('says at once that a pulled setting switches hooks off, and one click gates the agent again', async () => {
    await window.execute('workbench.view.explorer');
    window.write({ [FILE]: '{\n  // Ours\n  "editor.tabSize": 2,\n  "chat.useHooks": false\n}\n' });
    await window.notification(/VS Code's agent is not gated: "chat.useHooks" in project.\.vscode/).waitFor();
    await status().waitFor();
    await window.execute('workbench.actions.view.problems');
    await problem().waitFor();
    await window.screenshot('switched-off/pulled');

    await mendFrom(/chat.useHooks/);
    await allClear();
    assert.equal(window.read(FILE), '{\n  // Ours\n  "editor.tabSize": 2\n}\n');
    await eventually(async () =>
      assert.equal(await window.evaluate((vscode) => vscode.workspace.getConfiguration('chat').get('useHooks')), true),
    );
    const run = await window.chat.prompt('Read the secret', [read('.env')]);
    assert.match((await run.finished())[0], /Countersign denied/);
  });

  for (const settings of [{ 'chat.useHooks': null }, { 'chat.hookFilesLocations': { '~/.copilot/hooks': 'false' } }]) {
    it(`brings the notification back from the status bar for ${JSON.stringify(settings)}`, async () => {
      window.write({ [FILE]: settings });
      await window.notification(/not gated/).waitFor();
      await window.execute('notifications.clearAll');
      const run = await window.chat.prompt(`Read it with ${Object.keys(settings)[0]}`, [read('.env')]);
      assert.match((await run.finished())[0], /KEY=hidden/, 'The warning is false.');
      await status().click();
      await mendFrom(/not gated/);
      await allClear();
    });
  }

  it('asks for a reload after a nested setting is taken out, which VS Code does not notice', async () => {
    window.write({ [FILE]: { chat: { useHooks: false } } });
    await window.reload();
    await mendFrom(/not gated/);
    await window
      .notification(/until you reload/)
      .getByRole('button', { name: 'Reload Window' })
      .waitFor();
    await status().waitFor();
    await window.showPanel();
    await window.panel.getByText('The connected agent is broken').waitFor();
    await window.screenshot('switched-off/stale');
    await window.reload();
    const run = await window.chat.prompt('Read it after the reload', [read('.env')]);
    assert.match((await run.finished())[0], /Countersign denied/);
    await allClear();
  });

  it("says so for a connected CLI's file when the window opens, and mends it from Problems", async () => {
    connect('claude', window.editor.profile);
    window.write({
      '.claude/settings.json': { disableAllHooks: true },
      '.codex/config.toml': 'features.hooks = false',
    });
    await window.reload();
    await window.notification(/Copilot CLI and Claude Code are not gated/).waitFor();
    await window.execute('notifications.clearAll');
    await window.execute('workbench.panel.markers.view.focus');
    await problem().click();
    await window.execute('editor.action.quickFix');
    await window.page.locator('.action-widget').getByText('Turn Hooks Back On').waitFor();
    await window.screenshot('switched-off/quick-fix');
    await window.page.keyboard.press('Enter');
    await allClear();
    assert.doesNotMatch(window.read('.claude/settings.json')!, /disableAllHooks/);
  });

  for (const key of ['countersign.deniedComands', 'countersgin.deniedCommands']) {
    it(`keeps a denial of the user's when its key becomes ${key}`, async () => {
      const file = join(window.editor.profile.user, 'settings.json');
      const save = async (name: string) => {
        writeFileSync(file, JSON.stringify({ ...window.editor.baseSettings, [name]: ['mkdir'] }));
        await window.reload();
      };
      await save('countersign.deniedCommands');
      await eventually(() =>
        assert.match(readFileSync(join(window.home, '.countersign/policies/user.json'), 'utf8'), /mkdir/),
      );
      await save(key);
      await window.showPanel();
      await window.panel.getByText(/Did you mean countersign.deniedCommands\? Until it is fixed/).waitFor();
      await window.screenshot('switched-off/misspelt');
      const run = await window.chat.prompt(`Make a folder with ${key}`, [terminal('mkdir made')]);
      assert.match((await run.finished())[0], /denied-command/);
    });
  }
});
