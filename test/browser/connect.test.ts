import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readConnections } from '../../src/connect/connections';
import { create, shows, until, useWindow } from '../rig';
import { writeFiles } from '../rig/files';
import { Caller } from '../support/caller';
import { INSTALLATION } from '../support/window';
import { cursorIsAt } from './person';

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

  it("is offered nothing to accept in Restricted Mode, where a workspace's policy only restricts", async () => {
    window.write({
      '.vscode/settings.json': { 'countersign.approvalMode': 'autoAll', 'countersign.pathDeny': ['a/'] },
    });
    await warning(/nothing that would loosen your policy/).waitFor();
    assert.equal(await window.card().count(), 0);
    await window.execute('countersign.showEffectivePolicy');
    const row = (text: string) => window.webviewTab.getByRole('row').filter({ hasText: text }).last();
    assert.match(await row('approvalMode').innerText(), /ask\s+default/);
    assert.match(await row('pathDeny').innerText(), /a\/\s+workspace/);
    await window.webviewTab.getByText('Waiting until you trust the workspace').waitFor();
    window.write({ '.vscode/settings.json': {} });
    await window.webviewTab.getByText('kept from before').waitFor();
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
    // The restriction that was dropped above can be answered now.
    await window.answer('a/', 'Accept');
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
    await window.userSettings({ 'chat.hookFilesLocations': { '~/.copilot/hooks': false } });
    await warning(/chat\.hookFilesLocations/).waitFor();
    await window.userSettings({});
    await shows(warning(/./));
  });

  // Not in the shared window, which would have to reload after it has shown the user's settings.
  it("is led from a card's reason to the line in the user's settings", async () => {
    await window.userSettings({ 'countersign.askCommands': ['git push'] });
    const agent = await Caller.open(window, 'Push it');
    void agent.bash('git push');
    await window.card().getByRole('button', { name: 'askCommands' }).click();
    await cursorIsAt(window, /countersign\.askCommands/);
    await window.execute('workbench.action.closeAllEditors');
    await agent.close();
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
    await window.holds({ 'free.txt': 'f' });
  });

  it('is warned in the status bar when the workspace has a policy and nothing is connected', async () => {
    assert.equal(await window.statusItem('not connected').count(), 0);
    await window.workspaceSettings({ 'countersign.deniedCommands': ['make deploy'] });
    await window.statusItem('Countersign: not connected').waitFor();
  });

  describe('with CLIs', () => {
    const inHome = (name: string) => join(window.home, name);

    /** Starts a program in Gemini's place that only notes how it was started. */
    async function startGemini(confirm?: string): Promise<string[]> {
      rmSync(inHome('started'), { force: true });
      await window.command('Countersign: New Conversation');
      await window.pick('Gemini CLI');
      if (confirm) await window.dialog.getByRole('button', { name: confirm }).click();
      return (await until('Gemini to start', () => window.read(inHome('started')))).trim().split('\n');
    }

    it('connects those that are installed, and says which file it could not read', async () => {
      writeFiles(window.home, {
        '.claude/settings.json': { model: 'opus' },
        '.codex/hooks.json': '{ oops',
        'bin/gemini': '#!/bin/sh\nprintf "%s\\n" "$COUNTERSIGN_WINDOW" "$PWD" "$@" > ~/started\nexec cat\n',
      });
      chmodSync(inHome('bin/gemini'), 0o755);
      await window.evaluate((_, bin) => void (process.env.PATH = `${bin}:/usr/bin:/bin`), inHome('bin'));
      await window.statusItem('Countersign: not connected').click();
      await window.quickPick.getByText('~/.gemini/settings.json').waitFor();
      await window.screenshot('connect/agents');
      await window.quickPick.getByRole('button', { name: 'OK' }).click();
      await window.pick('Apply only the limits');
      assert.match(await window.dialog.innerText(), /~\/\.claude\/settings\.json[^]*Codex will skip/);
      await window.screenshot('connect/consent');
      await window.dialog.getByRole('button', { name: 'Connect' }).click();
      await window.dialog.getByText(/hooks\.json was left as it is: line 1/).waitFor();
      await window.dialog.getByRole('button', { name: 'OK' }).click();

      const { outside, files } = readConnections(window.home);
      assert.deepEqual(
        [outside, ...Object.values(files).map(({ agent }) => agent)],
        ['limits', 'copilot', 'claude', 'gemini'],
      );
      assert.equal(readFileSync(inHome('.codex/hooks.json'), 'utf8'), '{ oops');
    });

    it('sees an agent break and mend while the window is open', async () => {
      window.write({ '.claude/settings.local.json': { disableAllHooks: true } });
      await warning(/Claude Code is not gated.*disableAllHooks/)
        .getByRole('button', { name: 'Open the File' })
        .click();
      await window.page.getByRole('tab', { name: /settings\.local\.json/ }).waitFor();
      await window.statusItem('an agent is not gated').waitFor();
      await window.screenshot('connect/broken');
      window.write({ '.claude/settings.local.json': {} });
      await shows(warning(/Claude Code/));
    });

    it('starts Gemini bound to the window, with its allow rule only where its hook will run', async () => {
      const id = await window.evaluate(() => process.env.COUNTERSIGN_WINDOW);
      assert.deepEqual(await startGemini('Start Gemini CLI'), [id, window.folder]);
      writeFiles(window.home, { '.gemini/trustedFolders.json': { [window.folder]: 'TRUST_FOLDER' } });
      await shows(warning(/./));
      const rules = ['--policy', inHome('.gemini/policies'), '--policy', inHome('.countersign/gemini-rule.toml')];
      assert.deepEqual(await startGemini(), [id, window.folder, ...rules]);
    });

    it('closes that Gemini when it is disconnected from a terminal, and does not connect it again', async () => {
      const geminis = () =>
        window.evaluate((vscode) => vscode.window.terminals.filter(({ name }) => name === 'Gemini CLI').length);
      assert.equal(await geminis(), 2);
      const cli = join(INSTALLATION.extension, 'dist/cli.js');
      spawnSync(process.execPath, [cli, 'disconnect', 'gemini'], { env: { HOME: window.home } });
      await until('the terminal to close', async () => (await geminis()) === 1);
      await window.reload();
      await window.showPanel();
      await window.panel
        .getByRole('listitem')
        .filter({ hasText: /Gemini CLI.*not connected/ })
        .waitFor();
    });

    it('connects again what was connected when the home folder is new, as after a rebuild', async () => {
      await window.restarting(async () => {
        await window.page.goto('about:blank');
        for (const name of ['.countersign', '.copilot', '.claude', '.gemini', '.codex']) {
          rmSync(inHome(name), { recursive: true, maxRetries: 5 });
        }
        await window.page.goBack();
      });
      await window.notification(/connected VS Code's agent, Copilot CLI and Claude Code again/).waitFor();
      const { outside, files } = readConnections(window.home);
      assert.deepEqual([outside, ...Object.values(files).map(({ agent }) => agent)], ['limits', 'copilot', 'claude']);

      await window.showPanel();
      const run = await window.chat.prompt('Write after the rebuild', [create('rebuilt.txt', '1')]);
      await window.answer('rebuilt.txt', 'Deny');
      await run.finished();
      assert.equal(window.read('rebuilt.txt'), undefined);
    });
  });
});
