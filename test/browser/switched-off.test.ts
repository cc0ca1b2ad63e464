import assert from 'node:assert/strict';
import { join } from 'node:path';
import { connect, disconnect } from '../../src/connect/connect';
import { eventually, read, shows, useWindow } from '../rig';
import { Caller } from '../support/caller';
import { cursorIsAt } from './person';

const FILE = '.vscode/settings.json';

describe('settings that would loosen the gate unseen', () => {
  const window = useWindow();
  beforeEach(() => window.write({ '.env': 'KEY=hidden\n' }));
  after(async () => {
    disconnect(window.editor.profile, ['claude']);
    await window.execute('workbench.action.closePanel');
  });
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
    await cursorIsAt(window, /disableAllHooks/);
    await window.execute('workbench.action.focusActiveEditorGroup');
    // The editor drops the request if the file's problems change meanwhile, as when its JSON support starts.
    await eventually(async () => {
      await window.execute('editor.action.quickFix');
      await window.page.locator('.action-widget').getByText('Turn Hooks Back On').waitFor({ timeout: 5000 });
    });
    await window.screenshot('switched-off/quick-fix');
    await window.page.keyboard.press('Enter');
    await allClear();
    assert.doesNotMatch(window.read('.claude/settings.json')!, /disableAllHooks/);
  });

  it("keeps a denial of the user's when its key is misspelt", async () => {
    const file = join(window.editor.profile.user, 'settings.json');
    await window.userSettings({ 'countersign.deniedCommands': ['mkdir'] });
    const agent = await Caller.open(window, 'Make a folder');
    for (const key of ['countersign.deniedComands', 'countersgin.deniedCommands']) {
      window.write({ [file]: { ...window.editor.baseSettings, [key]: ['mkdir'] } });
      // code-server does not watch this file, but reads it again after any update.
      await window.evaluate((vscode) => vscode.workspace.getConfiguration().update('editor.tabSize', undefined, true));
      await window.panel
        .getByText(new RegExp(`${key}.*Did you mean countersign.deniedCommands\\? Until it is fixed`))
        .waitFor();
      assert.match((await agent.bash('mkdir made')).permissionDecisionReason!, /denied-command/);
    }
    await window.screenshot('switched-off/misspelt');
    await agent.close();
  });
});
