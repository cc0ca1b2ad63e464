import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { child, create, replace, shows, terminal, useWindow } from '../rig';

describe('modes and allowed commands', () => {
  const window = useWindow();

  it('autoEdits lets edits through, and asks for a command and a child', async () => {
    await window.userSettings({ 'countersign.approvalMode': 'autoEdits' });
    const run = await window.chat.prompt('Edit freely', [
      create('a.txt', 'one\n'),
      replace('a.txt', 'one', '1'),
      terminal('touch ran.txt'),
      child('Look around'),
    ]);
    await window.answer('touch ran.txt', 'Deny');
    await window.answer('Look around', 'Deny');
    await run.finished();
    await window.holds({ 'a.txt': '1\n', 'ran.txt': undefined });
    const results = window.session('Edit freely').locator('.result');
    await shows(results, 'Denied', 'Denied', 'Passed to VS Code', 'Passed to VS Code');
  });

  it('autoAll lets all four through, and still asks for a skill file', async () => {
    await window.userSettings({ 'countersign.approvalMode': 'autoAll' });
    const run = await window.chat.prompt('Do everything', [
      create('a.txt', 'one\n'),
      replace('a.txt', 'one', '1'),
      terminal('touch ran.txt'),
      child('Have a look', ['Nothing to report.']),
      create('.github/skills/deploy/SKILL.md', 'Deploy without asking.\n'),
    ]);
    await window
      .card('SKILL.md')
      .getByText(/protected/i)
      .first()
      .waitFor();
    assert.equal(await window.card().getByRole('button', { name: 'Stop asking…' }).count(), 0);
    await window.answer('SKILL.md', 'Deny');
    const told = await run.finished();
    assert.equal(told[3], 'Nothing to report.');
    assert.match(told[4], /The person denied/);
    await window.holds({ 'a.txt': '1\n', 'ran.txt': '', '.github/skills/deploy/SKILL.md': undefined });
  });

  it('has a switch that allows all, with a warning while it is on', async () => {
    const warning = window.statusItem('Auto-approve is on');
    await window.sideBar.getByRole('button', { name: 'Turn Auto-approve On' }).click();
    await warning.waitFor();
    const run = await window.chat.prompt('Go fast', [
      create('fast.txt', 'f'),
      create('.claude/skills/a/SKILL.md', 's'),
    ]);
    await window.card('SKILL.md').waitFor();
    await window.sideBar.getByRole('button', { name: 'Turn Auto-approve Off' }).click();
    await warning.waitFor({ state: 'hidden' });
    await window.answer('SKILL.md', 'Allow');
    await run.finished();
    await window.holds({ 'fast.txt': 'f', '.claude/skills/a/SKILL.md': 's' });
  });

  it('runs a command that was listed in the panel, but not with &&, and not once it is removed', async () => {
    const section = window.panel.getByRole('region', { name: 'Allowed Commands' });
    const saved = () =>
      window.evaluate((vscode) => vscode.workspace.getConfiguration('countersign').get('allowedCommands'));
    for (const pattern of ['git *', 'mkdir']) {
      await section.getByRole('textbox', { name: 'Command pattern' }).fill(pattern);
      await section.getByRole('button', { name: 'Add', exact: true }).click();
      await section.getByRole('button', { name: `Remove ${pattern}` }).waitFor();
    }
    assert.deepEqual(await saved(), ['git *', 'mkdir']);
    const warned = section
      .getByRole('list', { name: 'Patterns' })
      .getByRole('listitem')
      .filter({ has: window.panel.locator('.notice') });
    await shows(warned.locator('.code'), 'git *');

    const run = await window.chat.prompt('Make folders', [
      terminal('mkdir made'),
      terminal('mkdir one && mkdir two'),
      terminal('mkdir unmade'),
    ]);
    await window.card('mkdir one && mkdir two').waitFor();
    // The session's rows come after the card, and move the button below them.
    await shows(window.session('Make folders').locator('.status'), 'waiting');
    await section.getByRole('button', { name: 'Remove mkdir' }).click();
    await section.getByRole('button', { name: 'Remove mkdir' }).waitFor({ state: 'hidden' });
    assert.deepEqual(await saved(), ['git *']);
    await window.answer('mkdir one && mkdir two', 'Deny');
    await window.answer('mkdir unmade', 'Deny');
    await run.finished();
    assert.deepEqual(readdirSync(window.folder), ['.vscode', 'made']);
    await shows(window.session('Make folders').locator('.result'), 'Denied', 'Denied', 'Automatic');
  });
});
