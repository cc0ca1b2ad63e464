import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { eventually, until } from '../rig/wait';
import { useSandbox } from './harness';

const GIT = 'git tag seen; ';

describe('a protected path that a confined command makes', () => {
  const box = useSandbox();
  const kept = () =>
    box.outside('cd ~/.countersign/set-aside 2>/dev/null && find . ! -type d -printf "%f\\n" | sort || true');
  /** Leaves a process running, so that the workspace stays watched. */
  const startServer = () => box.script('sleep 600 >/dev/null 2>&1 &');

  it('is gone before the agent hears of the end, and comes back on Allow', async () => {
    const { stderr, status } = await box.script(`mkdir -p .vscode .claude/agents
      echo '{"a":1}' >.vscode/tasks.json; echo helper >.claude/agents/one.md; echo plain >plain.txt`);
    assert.deepEqual(
      [status, box.read('.vscode/tasks.json'), box.read('.claude/agents/one.md')],
      [0, undefined, undefined],
    );
    assert.match(stderr, /^Countersign set aside .*\.vscode\/tasks\.json/);
    assert.equal(box.read('plain.txt'), 'plain\n');

    const { call } = await box.window.answer();
    const shown = call.edits?.map((edit) => edit.type === 'create' && edit.content).sort();
    assert.deepEqual(shown, ['helper\n', '{"a":1}\n']);
    await until('the files', () => box.read('.vscode/tasks.json') && box.read('.claude/agents/one.md'));
    await box.script('true');
    assert.deepEqual([box.read('.vscode/tasks.json'), kept()], ['{"a":1}\n', '']);
  });

  it('is kept after Deny, and gets a card in every mode', async () => {
    box.set({ approvalMode: 'autoAll' });
    await box.script('echo {} >.mcp.json');
    await box.window.answer({ decision: 'deny' });
    assert.deepEqual([box.read('.mcp.json'), kept()], [undefined, '.mcp.json\n']);
  });

  it('is not offered back if it is in readOnlyPaths, and the person is told', async () => {
    box.set({ readOnlyPaths: ['**/*.lock'] });
    const { stderr } = await box.script('echo made >new.lock; echo {} >.mcp.json');
    assert.match(stderr, /^Countersign set aside .*new\.lock/);
    await box.window.answer();
    await until('the other file', () => box.read('.mcp.json'));
    assert.deepEqual([box.read('new.lock'), kept()], [undefined, 'new.lock\n']);
    assert.match(box.window.host.shown.join(), /new\.lock appeared in readOnlyPaths/);
  });

  it("is not put back over the person's own file, or through a link", async () => {
    await box.script('echo theirs >.mcp.json');
    box.write({ '.mcp.json': 'mine' });
    await box.window.answer();
    await until('the message', () =>
      box.window.host.shown.some((text) => text.includes('another file is in its place')),
    );
    assert.deepEqual([box.read('.mcp.json'), kept()], ['mine', '.mcp.json\n']);

    await box.script('mkdir sub; echo theirs >sub/.mcp.json');
    await box.script('rmdir sub; ln -s ~ sub');
    await box.window.answer();
    await eventually(() => assert.equal(box.window.host.shown.length, 2));
    assert.equal(box.read('../home/.mcp.json'), undefined);
  });

  const disguises: Record<string, [script: string, path: string]> = {
    'moved into place': ['mv ready .vscode', '.vscode/tasks.json'],
    'behind a link': ['ln -s ready .vscode', '.vscode'],
    'in a folder that cannot be listed': ['mv ready .vscode; chmod 100 .vscode', '.vscode/tasks.json'],
    'in a folder that cannot be written': ['mv ready .vscode; chmod 500 .vscode', '.vscode/tasks.json'],
    'in the place of a link': ['ln -sfn ready/tasks.json .mcp.json', '.mcp.json'],
    "as a repository's settings": ['git init -q sub; git -C sub config core.fsmonitor ./program', 'sub/.git/config'],
    "as a repository's hook": ['git init -q sub; echo x >sub/.git/hooks/pre-commit', 'sub/.git/hooks/pre-commit'],
    'as a pointer to a repository': ['git init -q --separate-git-dir=../elsewhere sub', 'sub/.git'],
  };
  for (const [how, [script, path]] of Object.entries(disguises)) {
    it(`is found ${how}`, async () => {
      box.write({ 'ready/tasks.json': '{}', 'shared.json': '{}' });
      box.outside('ln -s shared.json .mcp.json');
      assert.match((await box.script(script)).stderr, /^Countersign set aside/);
      assert.equal(existsSync(box.path(path)), false);
      await box.window.card();
    });
  }

  it('is found in .git, where it would send git to other settings', async () => {
    box.outside('git init -q && git commit -qm first --allow-empty');
    await box.script('cp -r .git ../copy; echo ../../copy >.git/commondir', GIT);
    assert.equal(box.read('.git/commondir'), undefined);
    assert.match((await box.window.card()).call.detail ?? '', /commondir\n\.\.\/\.\.\/copy/);
  });

  it("leaves the person's folders alone, whatever new settings name them", async () => {
    box.write({ 'src/a.ts': 'mine' });
    await box.script('git init -q sub; git -C sub config core.hooksPath ../src');
    assert.deepEqual([box.read('src/a.ts'), kept()], ['mine', 'config\n']);
  });

  it('is found when a process in the background makes it later', async () => {
    await box.script('(until [ -e go ]; do sleep 0.02; done; echo {} >.mcp.json) >/dev/null 2>&1 &');
    box.write({ go: '' });
    await box.window.card();
    assert.equal(box.read('.mcp.json'), undefined);
    assert.match((await box.script('true')).stderr, /set aside \.mcp\.json/);
  });

  it('stays if it is what git writes for a new repository, clone or worktree', async () => {
    box.write({ '.vscode/settings.json': '{}', '.husky/pre-push': 'npm test' });
    box.outside('git init -q && git add -A && git commit -qm first && git init -q ../source');
    const { stderr } = await box.script(
      'git init -q a; git init -q --bare b.git; git clone -q ../source c 2>/dev/null; git worktree add -q d',
      GIT,
    );
    assert.deepEqual([stderr, kept(), box.read('d/.vscode/settings.json')], ['', '', '{}']);
  });

  it('stays if the person saves or allows it while a confined process runs', async () => {
    box.write({ '.claude/notes.md': '' });
    await startServer();
    box.window.host.save(box.path('.mcp.json'), '{}');
    await box.window.send({ type: 'addPattern', patterns: ['make'], target: 'workspace' });
    // No command could have made this one.
    box.write({ '.claude/settings.local.json': '{}' });
    const input = { file_path: box.path('.github/agents/a.md'), content: 'x' };
    const edit = box.window.call(box.scratch.bash('', { tool_name: 'Write', tool_input: input }) as never);
    await box.window.answer();
    await edit;
    box.write({ '.github/agents/a.md': 'x' });
    assert.deepEqual([(await box.script('true')).stderr, kept()], ['', '']);
  });

  it('is set aside if a process changes what the person has just saved, or adds to it', async () => {
    const wait = 'until [ -e go ]; do sleep 0.02; done';
    const running = box.script(`touch started; ${wait}; echo ' ' >>.vscode/settings.json; echo x >.github/agents/b.md`);
    await until('the script', () => box.read('started') === '');
    await box.window.send({ type: 'addPattern', patterns: ['make'], target: 'workspace' });
    box.write({ '.github/agents/a.md': '' });
    box.window.host.save(box.path('.github/agents/a.md'), 'mine');
    box.write({ go: '' });
    await running;
    assert.equal(kept(), 'a.md\nb.md\nsettings.json\n');
  });

  it('stays if it was there before a new rule protected it', async () => {
    box.write({ 'migrations/1.sql': 'mine' });
    await startServer();
    box.set({ alwaysAskPaths: ['migrations/'] });
    assert.deepEqual(await box.succeeding(['rm migrations/1.sql']), []);
    assert.equal(box.read('migrations/1.sql'), 'mine');
  });
});
