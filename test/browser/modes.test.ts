import assert from 'node:assert/strict';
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
    assert.deepEqual([window.read('a.txt'), window.read('ran.txt')], ['1\n', undefined]);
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
    assert.deepEqual(
      ['a.txt', 'ran.txt', '.github/skills/deploy/SKILL.md'].map((name) => window.read(name)),
      ['1\n', '', undefined],
    );
  });

  it('decides a waiting card again when the mode changes', async () => {
    const run = await window.chat.prompt('Wait for a setting', [create('a.txt', 'a')]);
    await window.card('a.txt').waitFor();
    await window.userSettings({ 'countersign.approvalMode': 'autoAll' });
    await run.finished();
    assert.equal(window.read('a.txt'), 'a');
    await shows(window.card());
  });

  it('runs a listed command, and asks for the same with &&', async () => {
    await window.userSettings({ 'countersign.allowedCommands': ['touch'] });
    const run = await window.chat.prompt('Touch some files', [
      terminal('touch a.txt'),
      terminal('touch b.txt && touch c.txt'),
    ]);
    await window.answer('touch b.txt && touch c.txt', 'Deny');
    const [, joined] = await run.finished();
    assert.match(joined, /The person denied/);
    assert.deepEqual(
      ['a.txt', 'b.txt', 'c.txt'].map((name) => window.read(name)),
      ['', undefined, undefined],
    );
  });

  it('has a switch that allows all but protected paths, with a warning while it is on', async () => {
    const warning = window.statusItem('Auto-approve is on');
    await window.sideBar.getByRole('button', { name: 'Turn Auto-approve On' }).click();
    await warning.waitFor();
    const run = await window.chat.prompt('Go fast', [
      terminal('touch fast.txt'),
      create('.claude/skills/fast/SKILL.md', 'Hurry.\n'),
      terminal('touch slow.txt'),
    ]);
    await window.card('SKILL.md').waitFor();
    await window.sideBar.getByRole('button', { name: 'Turn Auto-approve Off' }).click();
    await warning.waitFor({ state: 'hidden' });
    await window.answer('SKILL.md', 'Allow');
    await window.answer('touch slow.txt', 'Deny');
    await run.finished();
    assert.deepEqual(
      ['fast.txt', '.claude/skills/fast/SKILL.md', 'slow.txt'].map((name) => window.read(name)),
      ['', 'Hurry.\n', undefined],
    );
  });

  it('adds and removes patterns in the panel, and warns of a wide one', async () => {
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
      create('pause.txt', ''),
      terminal('mkdir unmade'),
    ]);
    await window.card('pause.txt').waitFor();
    await section.getByRole('button', { name: 'Remove mkdir' }).click();
    await section.getByRole('button', { name: 'Remove mkdir' }).waitFor({ state: 'hidden' });
    assert.deepEqual(await saved(), ['git *']);
    await window.answer('pause.txt', 'Deny');
    await window.answer('mkdir unmade', 'Deny');
    await run.finished();
    await shows(window.session('Make folders').locator('.result'), 'Denied', 'Denied', 'Automatic');
  });

  it("applies a workspace's pattern only after its Accept card", async () => {
    await window.workspaceSettings({ 'countersign.allowedCommands': ['touch accepted.txt'] });
    const run = await window.chat.prompt('Follow the team', [terminal('touch accepted.txt')]);
    await window.card('Follow the team').waitFor();
    assert.equal(window.read('accepted.txt'), undefined);
    await window.panel.locator('.card.consent').getByRole('button', { name: 'Accept', exact: true }).click();
    await run.finished();
    assert.equal(window.read('accepted.txt'), '');
  });
});
