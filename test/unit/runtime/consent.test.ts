import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { create, read, terminal, type ToolCall } from '../../rig/script';
import { eventually } from '../../rig/wait';
import { SAVED_FORMS } from '../../support/saved-settings';
import { INSTALLATION } from '../../support/window';
import { useRuntime } from './harness';

const FILE = '.vscode/settings.json';

describe("a workspace's policy", () => {
  const app = useRuntime();
  const changes = (window = app.window) => window.runtime.panel.state.consents.flatMap((card) => card.changes);

  /** Waits until the consent cards list exactly these changes. */
  const asksAbout = (...expected: RegExp[]) =>
    eventually(() => {
      const texts = changes().map(({ text, warning = '' }) => `${text} ${warning}`);
      assert.equal(texts.length, expected.length, texts.join('\n'));
      expected.forEach((change, index) => assert.match(texts[index], change));
    });

  async function answer(change: RegExp, accept: boolean, window = app.window): Promise<void> {
    const ids = changes(window).flatMap(({ id, text }) => (change.test(text) ? id : []));
    assert.notDeepEqual(ids, []);
    await window.send({ type: 'consent', ids, accept });
    await window.runtime.policies.consentStore.saved();
  }

  /** The verdicts of `countersign check`. */
  async function commandLine(calls: readonly ToolCall[]): Promise<string[]> {
    const cli = join(INSTALLATION.extension, 'dist/cli.js');
    const args = [cli, 'check', '--workspace', app.scratch.folder, '--json', '--batch', '-'];
    const running = promisify(execFile)(process.execPath, args, { env: app.scratch.env });
    const actions = calls.map(({ input: { command, filePath: path } }) => ({
      kind: path ? 'read' : 'command',
      command,
      path,
    }));
    running.child.stdin!.end(actions.map((action) => JSON.stringify(action)).join('\n'));
    const { stdout } = await running.catch((failed: { stdout: string }) => failed);
    return stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).decision);
  }

  it('asks again when an entry changes its form, but not when its why does', async () => {
    const calls = [terminal('touch a'), terminal('touch a b'), create('docs/a.md', '')];
    app.host.setFolderSettings({ allowedCommands: [{ exact: 'touch a' }], allowedEdits: ['docs/'] });
    await asksAbout(/Run exactly “touch a”/, /edit “docs\/” without asking/);
    assert.deepEqual(await app.decisions(...calls), ['ask', 'ask', 'ask']);
    await answer(/touch/, true);

    app.host.setFolderSettings({
      allowedCommands: [{ exact: 'touch a', why: 'Fine.' }, 'touch a', { regex: 'touch a' }],
    });
    await asksAbout(/Run “touch a”/, /regular expression “touch a”.*any program/);
    await app.window.runtime.policies.consentStore.saved();
    await app.reload();
    assert.deepEqual(await app.decisions(...calls), ['allow', 'ask', 'ask']);
  });

  it('keeps a restriction of any form until its removal is accepted', async () => {
    const calls = [terminal('make deploy'), create('gen/a.ts', '')];
    app.host.setFolderSettings({ deniedCommands: [{ regex: 'deploy' }], readOnlyPaths: ['gen/'] });
    await eventually(async () => assert.deepEqual(await app.decisions(...calls), ['deny', 'deny']));
    app.host.setFolderSettings({ deniedCommands: [{ exact: 'deploy' }, { regex: 'deny' }] });
    await asksAbout(/No longer deny commands that match the regular expression “deploy”/, /from writing “gen\/”/);
    await app.window.runtime.policies.consentStore.saved();
    await app.reload();
    assert.deepEqual(await app.decisions(...calls), ['deny', 'deny']);
  });

  it('tells the card and the agent why', async () => {
    const why = 'This project uses pnpm.';
    app.host.setFolderSettings({ deniedCommands: [{ pattern: 'npm i', why }], askCommands: [{ glob: 'yarn *', why }] });
    assert.match(JSON.stringify(await app.call(terminal('npm install a'))), /uses pnpm\. If that names another way/);
    const reply = app.call(terminal('yarn add a'));
    const card = await app.card();
    assert.match(JSON.stringify(card), /always asks\. This project uses pnpm\./);
    await app.window.send({ type: 'deny', id: card.id, revision: card.revision });
    assert.match(JSON.stringify(await reply), /uses pnpm/);
  });

  it('changes nothing until each change is accepted, and remembers the answers', async () => {
    app.host.setFolderSettings({ approvalMode: 'autoAll', allowedCommands: ['touch', 'git *'] });
    await asksAbout(/everything without asking/, /Run “touch”/, /Run “git \*”.*every git command/);
    assert.deepEqual(await app.decisions(create('a.txt', ''), terminal('touch one')), ['ask', 'ask']);

    await answer(/touch/, true);
    await answer(/everything/, false);
    assert.deepEqual(await app.decisions(create('a.txt', ''), terminal('touch two')), ['ask', 'allow']);

    await app.reload();
    await asksAbout(/git \*/);

    // The estimate names the call that was denied above and would now run.
    app.host.setFolderSettings({ allowedCommands: ['touch one'] });
    await app.shows(({ consents }) => consents[0].estimate?.denied, ['touch one']);
  });

  it('lets a waiting call go when its pattern is accepted', async () => {
    app.host.setFolderSettings({ allowedCommands: ['touch accepted.txt'] });
    const reply = app.call(terminal('touch accepted.txt'));
    await app.card();
    await answer(/touch/, true);
    assert.equal((await reply).decision, 'allow');
  });

  it('applies a stricter value at once, and asks before dropping it', async () => {
    app.window.setSettings({ approvalMode: 'autoAll' });
    app.host.setFolderSettings({ deniedCommands: ['touch'] });
    assert.deepEqual(await app.decisions(terminal('touch one')), ['deny']);
    await asksAbout();

    rmSync(app.path(FILE));
    app.host.settingsChanged.fire();
    await asksAbout(/No longer deny “touch”/);
    assert.deepEqual(await app.decisions(terminal('touch two')), ['deny']);
    await answer(/touch/, true);
    assert.deepEqual(await app.decisions(terminal('touch three')), ['allow']);
  });

  it('does not ask again on switching between accepted branches', async () => {
    app.git('init', '--initial-branch=main');
    app.host.setFolderSettings({ allowedCommands: ['npm test'], pathDeny: ['a/'] });
    app.git('add', '.');
    app.git('commit', '-m', 'main');
    await answer(/npm test/, true);
    app.git('switch', '-c', 'rust');
    app.host.setFolderSettings({ allowedCommands: ['cargo test'] });
    app.git('commit', '-am', 'rust');
    await asksAbout(/cargo test/, /out of “a\/”/);
    await answer(/./, true);

    // The host reports neither switch, so polling has to find them.
    for (const [branch, pattern] of Object.entries({ main: 'npm test', rust: 'cargo test' })) {
      app.git('switch', branch);
      await app.shows(({ patterns }) => patterns.map((each) => each.pattern), [pattern]);
      assert.deepEqual(changes(), []);
    }
  });

  it('permits nothing in a merge conflict, keeps its restrictions and names the line', async () => {
    app.host.setFolderSettings({ allowedCommands: ['touch'], deniedCommands: ['mkdir'] });
    await answer(/touch/, true);
    const text = [
      '{',
      '  "countersign.allowedCommands": ["touch"],',
      '<<<<<<< HEAD',
      '  "countersign.deniedCommands": ["mkdir"],',
      '=======',
      '  "countersign.deniedCommands": [],',
      '  "countersign.approvalMode": "autoAll"',
      '>>>>>>> theirs',
      '}',
    ].join('\n');
    app.write({ [FILE]: text });
    app.host.settingsChanged.fire();
    const [{ id, message, fix }] = app.state.policyWarnings;
    assert.match(`${message} ${fix}`, /Line 3 of .*merge conflict.*Show the line/);
    await app.window.send({ type: 'fix', id });
    assert.deepEqual(app.host.shown, [`${FILE} at ${text.indexOf('<')}`]);
    assert.deepEqual(await app.decisions(terminal('touch one'), terminal('mkdir two')), ['ask', 'deny']);
    await asksAbout();
  });

  for (const layer of ['workspace', 'user']) {
    it(`shows the wrong entry of a list in the ${layer}'s settings, not the list's key`, async () => {
      const text = '{\n  "countersign.deniedCommands": [\n    "mkdir",\n    42\n  ]\n}';
      app.write({ [layer === 'user' ? app.host.userFile : FILE]: text });
      app.host.settingsChanged.fire();
      await app.window.send({ type: 'fix', id: app.state.policyWarnings[0].id });
      assert.match(app.host.shown.join(), new RegExp(` at ${text.indexOf('42')}$`));
    });
  }

  for (const [form, text] of Object.entries(SAVED_FORMS)) {
    it(`gives the command line's verdicts when saved with ${form}`, async () => {
      app.write({ 'customers/a.csv': 'x', 'public.txt': 'x', [FILE]: text });
      app.host.settingsChanged.fire();
      await asksAbout(/Run “touch”/);
      await answer(/touch/, true);
      const calls = [read('customers/a.csv'), read('public.txt'), terminal('touch a'), terminal('mkdir b')];
      const expected = ['deny', 'allow', 'allow', 'ask'];
      assert.deepEqual(await app.decisions(...calls), expected);
      assert.deepEqual(await commandLine(calls), expected);
    });
  }

  it('shares an answer between windows, and notices a rule dropped while they were closed', async () => {
    app.host.setFolderSettings({ allowedCommands: ['touch'], stepLimit: 5 });
    const second = await app.scratch.openWindow();
    await asksAbout(/touch/);
    await answer(/touch/, true, second);
    await asksAbout();

    app.window.close();
    second.close();
    app.write({ [FILE]: {} });
    await app.open();
    await asksAbout(/Remove the step limit \(it was 5\)/);
  });

  it('only restricts in Restricted Mode, and offers nothing to accept', async () => {
    app.host.trusted = false;
    app.host.setFolderSettings({ approvalMode: 'autoAll', deniedCommands: ['npm publish'] });
    const [{ id, message }] = app.state.policyWarnings;
    assert.match(message, /nothing that would loosen your policy/);
    assert.deepEqual([changes(), app.state.hasTeam], [[], false]);
    assert.deepEqual(await app.decisions(terminal('make'), terminal('npm publish')), ['ask', 'deny']);
    await app.window.send({ type: 'fix', id });
    assert.deepEqual(app.host.shown, ['Workspace Trust']);
  });
});
