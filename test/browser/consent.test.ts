import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { eventually, until, useWindow, Window } from '../rig';
import { Caller, type Reply } from '../support/caller';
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

/** What the gate does with each call. A card is denied. */
async function decisions(window: Window, ...calls: ((agent: Caller) => Promise<Reply>)[]): Promise<string[]> {
  const agent = await Caller.open(window, 'Try some calls');
  const card = window.panel.locator('.card.action');
  const found = [];
  for (const call of calls) {
    let reply: Reply | undefined;
    void call(agent).then((each) => (reply = each));
    await until('a reply or a card', async () => reply ?? (await card.count()));
    found.push(reply ? (reply.permissionDecision ?? 'allow') : 'ask');
    if (!reply) await window.answer('Try some calls', 'Deny');
  }
  await agent.close();
  return found;
}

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
  const bash = (command: string) => (agent: Caller) => agent.bash(command);

  it('takes an answer to one change, or to all', async () => {
    await window.workspaceSettings({
      'countersign.approvalMode': 'autoAll',
      'countersign.allowedCommands': ['touch', 'git *', 'mkdir'],
    });
    await asksAbout(window, /everything without asking/, /Run “touch”/, /Run “git \*”.*every git command/, /mkdir/);
    await window.screenshot('consent', window.sideBar);
    await answer(window, 'touch', 'Accept');
    await answer(window, 'everything', 'Keep mine');
    assert.deepEqual(await decisions(window, bash('touch one'), bash('mkdir two')), ['allow', 'ask']);
    await window.answer('git *', 'Accept all');
    assert.deepEqual(await decisions(window, bash('mkdir two')), ['allow']);
  });

  it('opens the line of a merge conflict', async () => {
    const sides = '<<<<<<< HEAD\n  "countersign.stepLimit": 5\n=======\n>>>>>>> theirs';
    window.write({ '.vscode/settings.json': `{\n  "countersign.deniedCommands": ["mkdir"],\n${sides}\n}` });
    const warning = warnings(window)
      .getByRole('listitem')
      .filter({ hasText: /Line 3 of .*merge conflict/ });
    await warning.getByRole('button', { name: 'Show the line' }).click();
    await window.statusItem('Ln 3, Col 1').waitFor();
    await window.screenshot('merge-conflict');
  });

  it('is read by the editor as we read it, in each form that people save', async () => {
    const seen = () => window.evaluate((vscode) => vscode.workspace.getConfiguration('countersign').get('pathDeny'));
    for (const [form, text] of Object.entries(SAVED_FORMS)) {
      await window.workspaceSettings({});
      window.write({ '.vscode/settings.json': text });
      await eventually(async () => assert.match(JSON.stringify(await seen()), /^\["customers(\/|\\\\)"\]$/, form));
      await asksAbout(window, /Run “touch”/);
    }
  });

  it("keeps two policies for two folders, as the command line does, and asks about a remote machine's settings", async () => {
    await window.userSettings({ 'countersign.deniedCommands': ['mkdir'] });
    const machineFile = join(window.editor.profile.user, '../Machine/settings.json');
    const files = {
      // A dev container can write this file. Only a window that opens reads it.
      [machineFile]: { 'countersign.approvalMode': 'autoAll', 'countersign.deniedCommands': [] },
      'team.code-workspace': `\uFEFF{\r\n  "folders": [{ "path": "web" }, { "path": "api" },], // both\r\n  "settings": { "countersign.pathDeny": ["**/*.pem"] },\r\n}`,
      'web/.vscode/settings.json': { 'countersign.approvalMode': 'autoEdits' },
      'api/.vscode/settings.json': { 'countersign.pathDeny': ['data/'] },
      ...Object.fromEntries(['web/data/a', 'api/data/a', 'api/key.pem'].map((name) => [name, 'x'])),
    };
    const both = await new Window(window.editor, { name: 'both', files, workspaceFile: 'team.code-workspace' }).open();
    try {
      await both.showPanel();
      await asksAbout(both, /everything without asking/, /edit files/);
      assert.deepEqual(await decisions(both, bash('touch one'), bash('mkdir two')), ['ask', 'deny']);

      await both.panel.getByRole('article', { name: 'Settings of web' }).waitFor();
      await answer(both, 'edit files', 'Accept');
      const actions = [
        ...['web/data/a', 'api/data/a', 'api/key.pem'].map((name) => ({ kind: 'read', path: both.path(name) })),
        ...['web/x.txt', 'api/y.txt'].map((name) => ({ kind: 'write', path: both.path(name) })),
      ];
      const calls = actions.map(
        ({ kind, path }) =>
          (agent: Caller) =>
            kind === 'read' ? agent.read(path) : agent.write(path, ''),
      );
      const expected = ['allow', 'deny', 'deny', 'allow', 'ask'];
      assert.deepEqual(await decisions(both, ...calls), expected);
      assert.deepEqual(commandLine(both, both.path('team.code-workspace'), ...actions), expected);
    } finally {
      both.write({ [machineFile]: {} });
      await both.close();
    }
  });
});
