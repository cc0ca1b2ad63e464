import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { watchUndos } from '../../../src/cli/watch/undos';
import { digest } from '../../../src/undo/store/store';
import { CHECKOUT, writeFiles } from '../../rig/files';
import { create, read, terminal } from '../../rig/script';
import { eventually } from '../../rig/wait';
import { useRuntime } from '../runtime/harness';
import { treeOf } from '../undo/fixture';
import { useCli } from './built';

const settings = { snapshots: true, approvalMode: 'autoAll' };

describe('countersign undo', () => {
  const h = useRuntime(settings);
  const cli = useCli(h);
  const recorded = async () => (await h.window.runtime.snapshots()).list();
  /** An agent's command that has this effect. */
  async function act(effect: () => unknown, command = 'make'): Promise<string> {
    const id = await h.run(terminal(command), effect);
    await recorded();
    return id;
  }
  const writes = (files: Record<string, string | Buffer>, command?: string) => act(() => h.write(files), command);
  async function listed(cwd?: string) {
    const lines = (await cli.run('undo --list --json', cwd)).stdout.split('\n');
    return lines.filter(Boolean).map((line) => JSON.parse(line));
  }
  beforeEach(() => h.write({ 'a.txt': 'one\n', 'notes/b.txt': 'two\n' }));

  it('says that there is nothing to undo', async () => {
    for (const args of ['undo --list', 'undo --run --yes']) {
      const { status, stdout } = await cli.run(args);
      assert.equal(status, 0);
      assert.match(stdout, /^There is nothing to undo/);
    }
    assert.deepEqual(await listed(), []);
  });

  it("undoes an action by the start of the log's ID, and then the undo", async () => {
    const before = treeOf(h.scratch.folder);
    const id = await act(() => rmSync(h.path('notes'), { recursive: true }), 'rm -r notes');
    const after = treeOf(h.scratch.folder);
    assert.equal(JSON.parse((await cli.run('log --json')).stdout).id, id);
    assert.match((await cli.run('undo --list')).stdout, new RegExp(`^  ${id.slice(0, 8)}  1 file +rm -r notes$`, 'm'));

    const preview = await cli.run(`undo ${id.slice(0, 4)}`);
    assert.equal(preview.status, 2);
    assert.match(preview.said, /notes\/b.txt: bring back .* \+two .*unsaved in an editor.*Nothing was changed/);
    assert.deepEqual(treeOf(h.scratch.folder), after);

    const { status, stdout } = await cli.run(`undo ${id} --yes`);
    assert.equal(status, 0);
    assert.deepEqual(treeOf(h.scratch.folder), before);
    assert.equal((await recorded()).find((each) => each.id === id)?.undone, true);
    assert.equal((await cli.run(`${/countersign (undo \w+)/.exec(stdout)![1]} --yes`)).status, 0);
    assert.deepEqual(treeOf(h.scratch.folder), after);
  });

  it('is noticed by a watch in another terminal', async () => {
    const id = await writes({ 'a.txt': 'changed\n' });
    const { runtime } = h.window;
    assert.equal((await cli.run(`undo ${id} --yes`)).status, 0);
    assert.equal(runtime.panel.state.undo[id].status, 'ready');
    mock.timers.enable({ apis: ['setInterval'] });
    watchUndos(runtime);
    mock.timers.tick(2000);
    mock.timers.reset();
    await eventually(() => assert.equal(runtime.panel.state.undo[id].status, 'undone'));
  });

  it("undoes the latest run, or an action's", async () => {
    const first = await writes({ 'a.txt': 'first\n' });
    await writes({ 'c.txt': 'first\n' });
    await h.prompt('Go on');
    await writes({ 'notes/b.txt': 'second\n' });
    await writes({ 'd.txt': 'second\n' });
    const files = () => ['a.txt', 'c.txt', 'notes/b.txt', 'd.txt'].map((name) => h.read(name));
    for (const says of [/Restored 2 files/, /already as they were/]) {
      assert.match((await cli.run('undo --run --yes')).said, says);
      assert.deepEqual(files(), ['first\n', 'first\n', 'two\n', undefined]);
    }
    assert.equal((await cli.run(`undo --run ${first} --yes`)).status, 0);
    assert.deepEqual(files(), ['one\n', undefined, 'two\n', undefined]);
    assert.equal((await cli.run('undo --list')).stdout.match(/A run of/g)?.length, 2);
  });

  it('leaves an uncertain file with --yes, and restores it only when it is chosen and confirmed', async () => {
    const id = await writes({ 'a.txt': 'agent\n', 'notes/b.txt': 'agent\n' });
    h.write({ 'a.txt': 'mine\n' });
    const { status, said } = await cli.run(`undo ${id} --yes`);
    assert.equal(status, 1);
    assert.match(said, /Restored 1 of 2 files. Left as they are: - a.txt: changed since/);
    assert.deepEqual([h.read('a.txt'), h.read('notes/b.txt')], ['mine\n', 'two\n']);
    const again = await cli.run(`undo ${id} --yes`);
    assert.equal(again.status, 1);
    assert.match(again.said, /Restored 0 of 1 file/);
    assert.doesNotMatch(again.said, /undo this undo/);

    const screen = await cli.open(`undo ${id}`);
    await screen.shows('No file is certain.');
    screen.type('c\r');
    await screen.shows('> [ ] a.txt');
    screen.type(' \r');
    await screen.shows('Restore 1 uncertain file?');
    screen.type('y\r');
    assert.equal(await screen.exited, 0);
    assert.equal(h.read('a.txt'), 'one\n');
  });

  it('changes nothing on no, and leaves a file that changed while it asked', async () => {
    const id = await writes({ 'a.txt': 'agent\n', 'c.txt': 'agent\n' });
    const first = await cli.open(`undo ${id}`);
    await first.shows('Restore 2 files?');
    first.type('n\r');
    assert.equal(await first.exited, 1);
    assert.equal(h.read('c.txt'), 'agent\n');

    const screen = await cli.open(`undo ${id}`);
    await screen.shows('Restore 2 files?');
    h.write({ 'a.txt': 'mine\n' });
    screen.type('y\r');
    assert.equal(await screen.exited, 1);
    assert.match(screen.text, /a.txt: It changed after the preview/);
    assert.deepEqual([h.read('a.txt'), h.read('c.txt')], ['mine\n', undefined]);
  });

  it('shows control characters as text, and no binary content', async () => {
    const id = await writes({ 'x\x1b[2J': 'a\x1b]0;title\x07\n', image: Buffer.of(0, 1, 2) });
    await h.run(create('y\x1b[2J', ''), () => h.write({ 'y\x1b[2J': '' }));
    await recorded();
    const { stdout } = await cli.run(`undo ${id}`);
    assert.match(stdout, /^-Binary: 3 bytes/m);
    assert.match(stdout, /^-a\\u\{1b\}\]0;title\\u\{7\}$/m);
    for (const text of [stdout, (await cli.run('undo --list')).stdout]) assert.doesNotMatch(text, /(?!\n)\p{Cc}/u);
  });

  it('refuses a wrong call, and an unknown or ambiguous ID', async () => {
    const ids: string[] = [];
    while (new Set(ids.map(([first]) => first)).size === ids.length) ids.push(await h.run(read('a.txt'), () => {}));
    for (const [args, cause] of Object.entries({
      undo: /Say what to undo/,
      'undo a b': /one ID at a time/,
      'undo --list --yes': /--list takes no/,
      'undo --run --json': /--json goes with --list/,
      'undo zzz --yes': /No action has an ID that starts with "zzz"/,
      [`undo ${ids.at(-1)![0]} --yes`]: /is the start of 2 IDs: \w{8}, \w{8}\./,
      [`undo --run ${ids[0]}`]: /has no snapshot, so its run is not known/,
    })) {
      const { status, stderr } = await cli.run(args);
      assert.equal(status, 2);
      assert.match(stderr, cause);
    }
    const { status, said } = await cli.run(`undo ${ids[0]}`);
    assert.equal(status, 0);
    assert.match(said, /nothing to undo. It changed no file/);
  });

  it('neither ends nor loses an action that is still running', async () => {
    await writes({ 'a.txt': 'agent\n' });
    const id = await act(async () => {
      const { said } = await cli.run('undo --run --yes');
      assert.match(said, /may still be running.*Restored 1 file/);
      assert.equal((await listed()).find(({ subject }) => subject === 'make slow').files, null);
      h.write({ 'late.txt': 'late\n' });
    }, 'make slow');
    const ended = (await listed()).find((each) => each.id === id);
    assert.equal(ended.undone, false);
    assert.ok(ended.files.includes(h.path('late.txt')));
    await cli.run(`undo ${id} --yes`);
    assert.deepEqual([h.read('a.txt'), h.read('late.txt')], ['one\n', undefined]);
  });

  it('finds what a window on a subfolder or a worktree stored', async () => {
    h.git('init', '-q');
    h.git('commit', '-q', '--allow-empty', '-m', 'First');
    h.git('worktree', 'add', '-q', '../tree');
    h.git('worktree', 'add', '-q', 'nested');
    const actIn = async (folder: string) => {
      await h.open({ settings, folders: [h.path(folder)] });
      // The session follows from window to window, so only a prompt ends its run.
      await h.prompt(`Work in ${folder}`);
      return writes({ [`${folder}/new.txt`]: 'new\n' });
    };
    const inTree = await actIn('../tree');
    assert.deepEqual(
      (await listed()).map(({ id }) => id),
      [inTree],
    );
    assert.equal((await cli.run(`undo ${inTree} --yes`)).status, 0);
    assert.equal(h.read('../tree/new.txt'), undefined);

    // The checkout's own run comes before a later one in a worktree.
    for (const folder of ['notes', '../tree', 'nested']) await actIn(folder);
    assert.equal((await cli.run('undo --run --yes')).status, 0);
    assert.deepEqual(
      ['notes', '../tree', 'nested'].map((folder) => h.read(`${folder}/new.txt`)),
      [undefined, 'new\n', 'new\n'],
    );
    assert.equal((await cli.run('undo --run --yes', h.path('nested'))).status, 0);
    assert.deepEqual([h.read('nested/new.txt'), h.read('../tree/new.txt')], [undefined, 'new\n']);
  });

  it("finds what a window on a parent stored, and leaves out the other projects' actions", async () => {
    h.git('init', '-q', 'notes');
    const own = await writes({ 'notes/b.txt': 'agent\n' });
    await h.prompt('Go on');
    const other = await writes({ 'a.txt': 'agent\n' });
    const cwd = h.path('notes');
    assert.deepEqual(
      (await listed(cwd)).map(({ id }) => id),
      [own],
    );
    assert.match((await cli.run(`undo ${other} --yes`, cwd)).stderr, /changed nothing here. Its snapshot is of /);
    assert.equal((await cli.run('undo --run --yes', cwd)).status, 0);
    assert.deepEqual([h.read('a.txt'), h.read('notes/b.txt')], ['agent\n', 'two\n']);
  });

  it("stores nothing that the parent's policy denies", async () => {
    h.git('init', '-q', 'notes');
    h.write({
      'private/key.txt': 'not for snapshots\n',
      'notes/.vscode/settings.json': { 'countersign.stepLimit': 9 },
    });
    h.host.setFolderSettings({ pathDeny: ['private/**'] });
    await act(async () => {
      h.write({ 'notes/b.txt': 'agent\n' });
      assert.match((await cli.run('undo --run', h.path('notes'))).said, /b.txt: change back/);
    });
    const store = join(h.scratch.state, 'snapshots', digest(h.scratch.folder));
    const stored = execFileSync('git', [`--git-dir=${store}`, 'cat-file', '--batch-all-objects', '--batch']).toString();
    assert.deepEqual([stored.includes('agent'), stored.includes('not for snapshots')], [true, false]);
  });

  it('undoes an action in every folder of a multi-root workspace', async () => {
    const second = h.path('../second');
    mkdirSync(second);
    await h.open({ settings, folders: [h.scratch.folder, second] });
    await writes({ 'a.txt': 'agent\n', '../second/new.txt': 'new\n' }, `touch a.txt ${second}/new.txt`);
    assert.match((await cli.run('undo --run --yes')).said, /\.\.\/second\/new.txt: remove.*Restored 2 files/);
    assert.deepEqual([h.read('a.txt'), h.read('../second/new.txt')], ['one\n', undefined]);
  });

  it('opens a store that 0.1.0 made', async () => {
    h.window.close();
    const { folder, state } = h.scratch;
    const before = treeOf(folder);
    // That release stored an edit of a.txt and `rm -r notes && echo three > c.txt`. Only its folder is changed here.
    const store = join(state, 'snapshots', digest(folder));
    cpSync(join(CHECKOUT, 'test/fixtures/undo-v1/store'), store, { recursive: true });
    mkdirSync(join(store, 'refs'), { recursive: true });
    writeFiles(store, { 'store.json': { version: 1, folder } });
    rmSync(h.path('notes'), { recursive: true });
    h.write({ 'a.txt': 'edited\n', 'c.txt': 'three\n' });

    assert.equal((await cli.run('undo --run --yes')).status, 0);
    assert.deepEqual(treeOf(folder), before);
    assert.deepEqual(
      (await listed()).map(({ kind, undone }) => [kind, undone]),
      [
        ['edit', true],
        ['command', true],
        ['undo', false],
      ],
    );
  });
});
