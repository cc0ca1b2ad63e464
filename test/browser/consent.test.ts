import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { create, eventually, read, terminal, useWindow, Window } from '../rig';

import { SAVED_FORMS } from '../support/saved-settings';

const consent = (window: Window) => window.panel.locator('.card.consent');
const rows = (window: Window) => consent(window).getByRole('listitem').filter({ hasText: 'Keep mine' });
const warnings = (window: Window) => window.panel.getByRole('region', { name: 'Warnings' });

/** Waits until the consent cards list exactly these changes. */
const asksAbout = (window: Window, ...changes: RegExp[]) =>
  eventually(async () => {
    const texts = await rows(window).allTextContents();
    assert.equal(texts.length, changes.length, texts.join('\n'));
    changes.forEach((change, index) => assert.match(texts[index], change));
  });

async function answer(window: Window, change: string, button: 'Accept' | 'Keep mine') {
  const row = rows(window).filter({ hasText: change });
  await row.getByRole('button', { name: button, exact: true }).click();
  await row.waitFor({ state: 'hidden' });
}

let prompts = 0;

/** What the gate does with each of these calls of the real agent. A card is denied. */
async function decisions(window: Window, ...calls: ReturnType<typeof read>[]) {
  const run = await window.chat.prompt(`Try set ${++prompts} of calls`, calls);
  const found = [];
  for (const call of calls) {
    const card = window.panel.locator('.card.action');
    let told: string | undefined;
    void run.told(call).then((text) => (told = text));
    await eventually(async () =>
      assert.ok(told !== undefined || (await card.filter({ hasText: subject(call) }).count())),
    );
    if (told === undefined) await window.answer(subject(call), 'Deny');
    found.push(told === undefined ? 'ask' : /Countersign/.test(told) ? 'deny' : 'allow');
  }
  await run.finished();
  return found;
}
const subject = ({ input }: ReturnType<typeof read>) => String(input.command ?? input.filePath);

function commandLine(window: Window, workspace: string, ...actions: object[]) {
  const args = [join(__dirname, '../../dist/cli.js'), 'check', '--workspace', workspace, '--json', '--batch', '-'];
  const input = actions.map((action) => JSON.stringify(action)).join('\n');
  const { stdout } = spawnSync(process.execPath, args, { input, env: { HOME: window.home }, encoding: 'utf8' });
  return stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).decision);
}

describe("a workspace's policy", () => {
  const window = useWindow();

  it('changes nothing until each change is accepted', async () => {
    await window.workspaceSettings({
      'countersign.approvalMode': 'autoAll',
      'countersign.allowedCommands': ['touch', 'git *'],
    });
    await asksAbout(window, /everything without asking/, /Run “touch”/, /Run “git \*”.*every git command/);
    assert.deepEqual(await decisions(window, create('a.txt', ''), terminal('touch one')), ['ask', 'ask']);
    await window.screenshot('consent', window.sideBar);

    await answer(window, 'touch', 'Accept');
    await answer(window, 'everything', 'Keep mine');
    assert.deepEqual(await decisions(window, create('a.txt', ''), terminal('touch two')), ['ask', 'allow']);

    await window.reload();
    await window.showPanel();
    await asksAbout(window, /git \*/);

    // The estimate names the call that was denied above and would now run.
    await window.workspaceSettings({ 'countersign.allowedCommands': ['touch one'] });
    await consent(window).locator('li.code').getByText('touch one').waitFor();
  });

  it('applies a stricter value at once, and asks before dropping it', async () => {
    await window.userSettings({ 'countersign.approvalMode': 'autoAll' });
    await window.workspaceSettings({ 'countersign.deniedCommands': ['touch'] });
    assert.deepEqual(await decisions(window, terminal('touch one')), ['deny']);
    await asksAbout(window);

    rmSync(window.path('.vscode/settings.json'));
    await asksAbout(window, /No longer deny “touch”/);
    assert.deepEqual(await decisions(window, terminal('touch two')), ['deny']);
    await answer(window, 'touch', 'Accept');
    assert.deepEqual(await decisions(window, terminal('touch three')), ['allow']);
  });

  it('does not ask again on switching between accepted branches', async () => {
    const git = (...args: string[]) => {
      const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
      const env = { PATH: process.env.PATH, HOME: window.home };
      assert.equal(spawnSync('git', [...identity, ...args], { cwd: window.folder, env }).status, 0);
    };
    const patterns = window.panel.getByRole('list', { name: 'Patterns' }).getByRole('listitem');
    const isOn = (pattern: RegExp) =>
      eventually(async () => assert.match((await patterns.allTextContents()).join('|'), pattern));
    git('init', '--initial-branch=main');
    await window.workspaceSettings({ 'countersign.allowedCommands': ['npm test'], 'countersign.pathDeny': ['a/'] });
    git('add', '.');
    git('commit', '-m', 'main');
    await answer(window, 'npm test', 'Accept');
    git('switch', '-c', 'rust');
    await window.workspaceSettings({ 'countersign.allowedCommands': ['cargo test'] });
    git('commit', '-am', 'rust');
    await asksAbout(window, /cargo test/, /out of “a\/”/);
    await consent(window).getByRole('button', { name: 'Accept all' }).click();

    for (const [branch, pattern] of [
      ['main', /^npm test[^|]*$/],
      ['rust', /^cargo test[^|]*$/],
    ] as const) {
      git('switch', branch);
      await isOn(pattern);
      assert.equal(await consent(window).count(), 0);
    }
  });

  it('permits nothing in a merge conflict, keeps its restrictions and names the line', async () => {
    await window.workspaceSettings({
      'countersign.allowedCommands': ['touch'],
      'countersign.deniedCommands': ['mkdir'],
    });
    await answer(window, 'touch', 'Accept');
    window.write({
      '.vscode/settings.json': [
        '{',
        '  "countersign.allowedCommands": ["touch"],',
        '<<<<<<< HEAD',
        '  "countersign.deniedCommands": ["mkdir"],',
        '=======',
        '  "countersign.deniedCommands": [],',
        '  "countersign.approvalMode": "autoAll"',
        '>>>>>>> theirs',
        '}',
      ].join('\n'),
    });
    const warning = warnings(window)
      .getByRole('listitem')
      .filter({ hasText: /Line 3 of .*merge conflict/ });
    await warning.getByRole('button', { name: 'Show the line' }).click();
    await window.statusItem('Ln 3, Col 1').waitFor();
    assert.deepEqual(await decisions(window, terminal('touch one'), terminal('mkdir two')), ['ask', 'deny']);
    await asksAbout(window);
    await window.screenshot('merge-conflict');
  });

  it("asks about a remote machine's settings, which a dev container can write", async () => {
    const file = join(window.editor.profile.user, '../Machine/settings.json');
    await window.userSettings({ 'countersign.deniedCommands': ['mkdir'] });
    try {
      window.write({ [file]: { 'countersign.approvalMode': 'autoAll', 'countersign.deniedCommands': [] } });
      await window.reload();
      await window.showPanel();
      await asksAbout(window, /everything without asking/);
      assert.deepEqual(await decisions(window, terminal('touch one'), terminal('mkdir two')), ['ask', 'deny']);
    } finally {
      window.write({ [file]: {} });
      await window.reload();
    }
  });

  for (const [form, text] of Object.entries(SAVED_FORMS)) {
    it(`gives the command line's verdicts when saved with ${form}`, async () => {
      window.write({ 'customers/a.csv': 'x', 'public.txt': 'x', '.vscode/settings.json': text });
      await asksAbout(window, /Run “touch”/);
      await answer(window, 'touch', 'Accept');
      const calls = [read('customers/a.csv'), read('public.txt'), terminal('touch a'), terminal('mkdir b')];
      const lines = calls.map(({ input: { command, filePath: path } }) => ({
        kind: path ? 'read' : 'command',
        command,
        path,
      }));
      const expected = ['deny', 'allow', 'allow', 'ask'];
      assert.deepEqual(await decisions(window, ...calls), expected);
      assert.deepEqual(commandLine(window, window.folder, ...lines), expected);
      // The editor's own reading of the file is the same as ours.
      const seen = await window.evaluate((vscode) => vscode.workspace.getConfiguration('countersign').get('pathDeny'));
      assert.match(JSON.stringify(seen), /^\["customers(\/|\\\\)"\]$/);
    });
  }

  it('keeps two policies for two folders, as the command line does', async () => {
    const files = {
      'team.code-workspace': `\uFEFF{\r\n  "folders": [{ "path": "web" }, { "path": "api" },], // both\r\n  "settings": { "countersign.pathDeny": ["**/*.pem"] },\r\n}`,
      'web/.vscode/settings.json': { 'countersign.approvalMode': 'autoEdits' },
      'api/.vscode/settings.json': { 'countersign.pathDeny': ['data/'] },
      ...Object.fromEntries(['web/data/a', 'api/data/a', 'api/key.pem'].map((name) => [name, 'x'])),
    };
    const both = await new Window(window.editor, { name: 'both', files, workspaceFile: 'team.code-workspace' }).open();
    try {
      await both.showPanel();
      await both.panel.getByRole('article', { name: 'Settings of web' }).waitFor();
      await answer(both, 'edit files', 'Accept');
      const calls = [
        read('web/data/a'),
        read('api/data/a'),
        read('api/key.pem'),
        create('web/x.txt', ''),
        create('api/y.txt', ''),
      ];
      const lines = calls.map(({ tool, input }) => ({
        kind: tool === 'read_file' ? 'read' : 'write',
        path: both.path(String(input.filePath)),
      }));
      const expected = ['allow', 'deny', 'deny', 'allow', 'ask'];
      assert.deepEqual(await decisions(both, ...calls), expected);
      assert.deepEqual(commandLine(both, both.path('team.code-workspace'), ...lines), expected);
    } finally {
      await both.page.close();
    }
  });

  it('shares an answer between windows, and notices a rule dropped while they were closed', async () => {
    const files = { '.vscode/settings.json': { 'countersign.allowedCommands': ['touch'], 'countersign.stepLimit': 5 } };
    const first = await new Window(window.editor, { name: 'twice', files }).open();
    const second = await new Window(window.editor, { name: 'twice' }).open();
    try {
      await first.showPanel();
      await second.showPanel();
      await asksAbout(first, /touch/);
      await answer(second, 'touch', 'Accept');
      await asksAbout(first);
    } finally {
      await first.page.close();
      await second.page.close();
    }
    const later = await new Window(window.editor, { name: 'twice', files: { '.vscode/settings.json': {} } }).open();
    try {
      await later.showPanel();
      await asksAbout(later, /Remove the step limit \(it was 5\)/);
    } finally {
      await later.page.close();
    }
  });
});

describe("a workspace's policy in Restricted Mode", () => {
  const settings = { 'countersign.approvalMode': 'autoAll', 'countersign.deniedCommands': ['npm publish'] };
  const window = useWindow({ restricted: true, disconnected: true, files: { '.vscode/settings.json': settings } });

  it('restricts, and offers nothing to accept', async () => {
    await warnings(window).getByText('nothing that would loosen your policy').waitFor();
    assert.equal(await consent(window).count(), 0);
    await window.execute('countersign.showEffectivePolicy');
    const row = (text: string) => window.webviewTab.getByRole('row').filter({ hasText: text }).last();
    assert.match(await row('approvalMode').innerText(), /ask\s+default/);
    assert.match(await row('deniedCommands').innerText(), /npm publish\s+workspace/);
    await window.webviewTab.getByText('Waiting until you trust the workspace').waitFor();
  });
});
