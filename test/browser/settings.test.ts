import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { eventually, shows, until, useWindow } from '../rig';
import { useCaller } from '../support/caller';

const FILE = '.vscode/settings.json';

describe('working with settings', () => {
  const window = useWindow();
  const agent = useCaller(window);
  const consent = () => window.panel.locator('.card.consent');
  const open = (name: string) =>
    window.evaluate(
      async (vscode, path) => void (await vscode.window.showTextDocument(vscode.Uri.file(path))),
      window.path(name),
    );
  const type = (line: number, text: string) =>
    window.evaluate(
      (vscode, { line, text }) =>
        vscode.window.activeTextEditor!.edit((edit) => edit.insert(new vscode.Position(line, 0), text)),
      { line, text },
    );
  const diagnostics = () =>
    window.evaluate((vscode) =>
      vscode.languages
        .getDiagnostics()
        .flatMap(([, found]) => found.filter(({ source }) => source === 'Countersign'))
        .sort((a, b) => a.range.start.line - b.range.start.line)
        .map(({ range, message }) => `${range.start.line + 1}: ${message}`),
    );
  const marked = (...expected: RegExp[]) =>
    eventually(async () => {
      const found = await diagnostics();
      assert.equal(found.length, expected.length, found.join('\n'));
      expected.forEach((pattern, index) => assert.match(found[index], pattern));
    });

  async function alwaysAllow(button: string, meanwhile: () => unknown) {
    const reply = agent.bash('touch same');
    await window.card('touch same').getByRole('button', { name: 'Stop asking…' }).click();
    await meanwhile();
    await window.answer('touch same', button);
    assert.equal((await reply).permissionDecision, 'allow');
    // The call does not wait for the save.
    await window.panel.getByRole('button', { name: 'Remove touch same' }).waitFor();
    assert.equal((await agent.bash('touch same again')).permissionDecision, 'allow');
  }

  it('saves Always allow for the team beside a rule typed meanwhile, which still waits', async () => {
    const byHand =
      '\uFEFF{\r\n\t// Ours\r\n\t"countersign.allowedCommands": [\r\n\t\t"make docs" // slow\r\n\t]\r\n}\r\n';
    await alwaysAllow('Always allow for the team', () => window.write({ [FILE]: byHand }));
    assert.equal(window.read(FILE), byHand.replace('" // slow', '", // slow\r\n\t\t"touch same"'));
    const waiting = consent().getByRole('listitem').filter({ hasText: 'Keep mine' });
    await waiting.getByText('make docs').waitFor();
    assert.equal(await waiting.count(), 1);
  });

  it('keeps a rule that is typed but not yet saved', async () => {
    await window.userSettings({ 'files.autoSave': 'off' });
    window.write({ [FILE]: '{\n  "editor.tabSize": 2\n}\n' });
    await open(FILE);
    await alwaysAllow('Always allow for the team', () => type(1, '  "countersign.deniedCommands": ["npm publish"],\n'));
    assert.deepEqual(parse(window.read(FILE)!), {
      'countersign.deniedCommands': ['npm publish'],
      'editor.tabSize': 2,
      'countersign.allowedCommands': ['touch same'],
    });
  });

  it("saves Always allow for me, and keeps the comments in the user's list", async () => {
    const file = join(window.editor.profile.user, 'settings.json');
    await alwaysAllow('Always allow for me', () => undefined);
    await until('the saved pattern', () => window.read(file)!.includes('"touch same"'));
    const commented = window.read(file)!.replace('"touch same"', '"by hand", "touch same" // mine');
    assert.match(commented, /\/\/ mine/);
    window.write({ [file]: commented });

    const section = window.panel.getByRole('region', { name: 'Allowed Commands' });
    await section.getByRole('textbox', { name: 'Command pattern' }).fill('make docs');
    await section.getByRole('button', { name: 'Add', exact: true }).click();
    await section.getByRole('button', { name: 'Remove make docs' }).waitFor();
    assert.match(window.read(file)!, /"by hand", "touch same", \/\/ mine\s+"make docs"/);
    await section.getByRole('button', { name: 'Remove make docs' }).click();
    await section.getByRole('button', { name: 'Remove make docs' }).waitFor({ state: 'hidden' });
    assert.equal(window.read(file), commented);
  });

  it('marks each fault on its line, as it is typed', async () => {
    await window.userSettings({ 'files.autoSave': 'off' });
    window.write({
      'package.json': { scripts: { 'test:unit': 'mocha' } },
      [FILE]: `{
  "countersign.stepLimit": "many",
  "countersign.deniedComands": ["rm"],
  "countersign.deniedCommands": ["npm publish"],
  "countersign.examples": [
    { "kind": "command", "command": "npm publish", "expect": "deny" },
    { "kind": "read", "path": ".env", "expect": "allow" }
  ],
  "countersign.allowedCommands": [
    "npm publish --dry-run",
    "make && make test",
    "git *",
  ]
}`,
    });
    await open(FILE);
    const faults = [
      /^2: countersign.stepLimit is "many"; expected a whole number/,
      /^3: .*Did you mean countersign.deniedCommands/,
      /^7: Expected allow for read ".env", but the policy says deny/,
      /^10: Another rule overrides this/,
      /^10: Not in force until/,
      /^11: This pattern can never match/,
      /^11: Not in force until/,
      /^12: This covers every git command/,
      /^12: Not in force until/,
    ];
    await marked(...faults);
    await window.execute('workbench.actions.view.problems');
    await window.screenshot('diagnostics');
    await window.execute('workbench.action.closePanel');

    const completions = (line: number, column: number) =>
      window.evaluate(
        async (vscode, { line, column }) => {
          const { uri } = vscode.window.activeTextEditor!.document;
          const list = await vscode.commands.executeCommand(
            'vscode.executeCompletionItemProvider',
            uri,
            new vscode.Position(line, column),
          );
          return (list as { items: { label: string }[] }).items.map(({ label }) => label);
        },
        { line, column },
      );
    await type(12, '    "bash"\n');
    await marked(...faults, /^13: This lets an agent run any program/);
    assert.ok((await completions(12, 5)).includes('"npm run test:unit"'));
    await eventually(async () => assert.ok((await completions(12, 4)).includes('regex')));
    await eventually(async () => assert.ok((await completions(1, 0)).includes('countersign.writeScope')));
  });

  it('lists the forms of an entry, shows a why on the card, and removes an entry', async () => {
    await window.userSettings({
      'countersign.allowedCommands': [
        'npm test',
        { exact: 'make docs', why: 'It only writes to out/.' },
        { glob: 'mise run *:check' },
        { regex: '^go (vet|test)\\b' },
      ],
      'countersign.askCommands': [{ pattern: 'npm install', why: 'This project uses pnpm.' }],
    });
    const reply = agent.call('Bash', { command: 'npm install left-pad' });
    await window.panel.getByText('always asks. This project uses pnpm.').waitFor();
    await window.panel.getByText('It only writes to out/.').waitFor();
    await window.screenshot('entry-forms');
    await window.answer('npm install', 'Deny');
    assert.match(JSON.stringify(await reply), /uses pnpm/);
    // Its row moves the button below it.
    await shows(window.session('lists the forms of an entry').locator('.result'), 'Denied');
    await window.panel.getByRole('button', { name: 'Remove make docs' }).click();
    await window.panel.getByText('It only writes to out/.').waitFor({ state: 'hidden' });
    await window.panel.getByText('mise run *:check').waitFor();
  });

  it('shows each value with its layer, what waits, and asks again about what was declined', async () => {
    await window.userSettings({ 'countersign.stepLimit': 25, 'countersign.deniedCommands': ['<b>x</b> | y'] });
    await window.workspaceSettings({ 'countersign.pathDeny': ['customers/'] });
    await window.workspaceSettings({ 'countersign.stepLimit': 100, 'countersign.writeScope': ['src/**'] });
    await consent()
      .getByRole('listitem')
      .filter({ hasText: 'customers/' })
      .getByRole('button', { name: 'Keep mine' })
      .click();
    await window.command('Countersign: Show Effective Policy');
    const row = (text: string) => window.webviewTab.getByRole('row').filter({ hasText: text });
    assert.match(await row('stepLimit').first().innerText(), /Raise the step limit to 100/);
    assert.match(await row('stepLimit').last().innerText(), /25\s+user/);
    assert.match(await row('deniedCommands').innerText(), /<b>x<\/b> \| y\s+user/);
    assert.match(await row('writeScope').innerText(), /src\/\*\*\s+workspace/);
    assert.match(await row('pathDeny').last().innerText(), /customers\/\s+workspace, kept from before/);
    await window.screenshot('effective-policy');

    await window.notification('declined one change').getByRole('button', { name: 'Ask Again' }).click();
    await consent().getByText('customers/').waitFor();
    await window.webviewTab.getByRole('heading', { name: 'Declined' }).waitFor({ state: 'hidden' });
  });

  it('sets up a policy for the team from the project and its other tools', async () => {
    const before = '{\n  // Two spaces\n  "editor.tabSize": 2\n}\n';
    const permissions = {
      allow: ['Bash(git diff:*)', 'Bash(npm run e2e > log)', 'Bash(python:*)'],
      deny: ['Read(./data/**)'],
    };
    window.write({
      [FILE]: before,
      'package.json': { scripts: { test: 'mocha', lint: 'eslint .', deploy: 'false' } },
      '.claude/settings.json': { permissions },
    });
    await window.command('Countersign: Set Up Policy');
    await window.pick('For the team');
    await window.quickPick.getByText('Ask about everything').waitFor();
    const canConfine = await window.quickPick.getByText('sandboxed commands').isVisible();
    await window.screenshot('set-up-starts');
    await window.pick('Careful');
    const question = window.notification('1 rule could not be carried over');
    await question.waitFor();
    await window.page
      .locator('.monaco-diff-editor')
      .getByText(/allow\sBash\(npm\srun\se2e\s>\slog\)/)
      .waitFor();
    await window.screenshot('set-up-diff');
    assert.equal(window.read(FILE), before);

    await question.getByRole('button', { name: 'Apply' }).click();
    await window.notification('saved').waitFor();
    assert.match(window.read(FILE)!, /\/\/ Two spaces/);
    assert.deepEqual(parse(window.read(FILE)!), {
      'editor.tabSize': 2,
      'countersign.allowedCommands': ['npm test', 'npm run lint', 'git diff'],
      'countersign.commandMatching': 'parsed',
      'countersign.allowReadOnlyCommands': true,
      'countersign.pathDeny': ['data/**'],
      ...(canConfine && { 'countersign.sandbox': true, 'countersign.allowSandboxedCommands': true }),
    });
    assert.deepEqual(parse(window.read('.vscode/extensions.json')!), { recommendations: ['countersign.countersign'] });
    rmSync(window.path('.vscode/extensions.json'));
    await window.panel.getByRole('button', { name: 'Remove npm run lint' }).waitFor();
    assert.equal(await consent().count(), 0);
  });

  it('starts from the recommended policy, and reports both if extensions.json is broken', async () => {
    window.write({ 'package.json': { scripts: { test: 'mocha' } }, '.vscode/extensions.json': '{ broken' });
    await window.command('Countersign: Set Up Policy');
    await window.pick('For the team');
    await window.pick('Choose each rule');
    await window.quickPick.getByText('Stage, commit').waitFor();
    await window.screenshot('set-up-choices');
    await window.quickPick.getByRole('button', { name: 'OK' }).click();
    await window.page.locator('.monaco-diff-editor').getByText('autoEdits').waitFor();
    await window.screenshot('set-up-recommended');
    await window.notification('Save this policy').waitFor();
    await window.execute('notifications.clearAll');
    await window.statusItem('Apply the proposed policy').click();
    await window.notification(/The policy is saved.* not added to the recommended extensions/).waitFor();
    await window.statusItem('Apply the proposed policy').waitFor({ state: 'hidden' });
    assert.equal(window.read('.vscode/extensions.json'), '{ broken');
    rmSync(window.path('.vscode/extensions.json'));
    await window.panel.getByRole('button', { name: 'Remove git commit' }).waitFor();
    await window.screenshot('set-up-saved');
    assert.equal(await consent().count(), 0);

    await window.command('Countersign: Set Up Policy');
    await window.pick('For the team');
    await window.pick('Recommended');
    await window.notification('There is nothing to add').waitFor();
    assert.equal(window.read('.vscode/extensions.json'), undefined);
  });

  it("sets up a policy for me from VS Code's own rules", async () => {
    await window.userSettings({
      'chat.tools.terminal.autoApprove': { '/^make (docs|check)\\b/': true, terraform: false },
    });
    await window.command('Countersign: Set Up Policy');
    await window.pick('For me');
    await window.pick('Careful');
    await window.page.locator('.editor-actions').getByRole('button', { name: 'Apply This Policy' }).click();
    const saved = await until('the policy', () => {
      const settings = parse(window.read(join(window.editor.profile.user, 'settings.json'))!);
      return settings['countersign.allowReadOnlyCommands'] && settings;
    });
    assert.deepEqual(saved['countersign.allowedCommands'], [{ regex: '^make (docs|check)\\b' }]);
    assert.deepEqual(saved['countersign.askCommands'], ['terraform']);
    assert.deepEqual(parse(window.read(FILE)!), {});
  });
});
