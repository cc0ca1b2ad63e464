import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { eachFixture, treeOf, UndoFixture } from './fixture';

describe('work at risk', () => {
  let fixture: UndoFixture;
  eachFixture((next) => {
    fixture = next;
    fixture.commit({
      '.gitignore': 'out/\n',
      clean: '0',
      edited: '0',
      staged: '0',
      'src/edited': '0',
      'src/clean': '0',
    });
    fixture.write({
      edited: '1',
      staged: '1',
      'src/edited': '1',
      new: '1',
      'src/new': '1',
      'dir/new': '1',
      'out/o': '1',
    });
    fixture.sh('git add staged');
  });
  const paths = async (command: string) => ((await fixture.risk(command))?.files ?? []).map(({ path }) => path).sort();
  const notes = async (action: Parameters<UndoFixture['risk']>[0]) => (await fixture.risk(action))?.notes;

  it('is found in PowerShell too', async () => {
    const lost = async (command: string) =>
      (await fixture.risk({ kind: 'command', shell: 'powershell', command }))?.files.map(({ path }) => path).sort();
    assert.deepEqual(await lost("sl src; $all = '*'; ri $all -Force"), ['src/edited', 'src/new']);
    assert.deepEqual(await lost("'a' > edited; 'a' | Out-File new -Append"), ['edited']);
    assert.deepEqual(await lost('mi new staged -Force; ren src\\new other'), ['staged']);
    assert.deepEqual(await lost('git.exe checkout -- edited'), ['edited']);
  });

  const WORK = ['dir/new', 'edited', 'new', 'out/o', 'src/edited', 'src/new', 'staged'];
  for (const command of [
    'rm clean edited new',
    'rm -rf src',
    'cd src && rm *',
    'rm out/o',
    'echo x > edited; echo x > clean; echo x >> new',
    'cp clean new',
    'git clean -f',
    'git clean -fd',
    'git clean -xdf',
    'git clean -fX -d',
    'git clean --force dir',
    'git clean -fd -e dir --exclude=src/new',
    'git clean -nd',
    'git -C src clean -fd',
    'git checkout -- .',
    'git checkout edited',
    'git checkout HEAD -- staged src',
    'git checkout -f',
    'git checkout -b topic',
    "git restore '*/edited'",
    'git restore -SW .',
    'git restore --staged .',
    'cd src; git reset --hard',
    'git reset',
    'git rm -rf src',
  ]) {
    it(`is what \`${command}\` really destroys`, async () => {
      const listed = await paths(command);
      fixture.sh(command);
      const gone = WORK.filter((name) => !fixture.read(name)?.startsWith('1'));
      assert.deepEqual(
        listed.map((name) => (name === 'out' ? 'out/o' : name)),
        gone,
      );
    });
  }

  it('is what a move lands on, not what it moves', async () => {
    assert.deepEqual(await paths('mv new edited'), ['edited']);
    assert.deepEqual(await paths('mv edited src'), ['src/edited']);
    assert.equal(await fixture.risk('mv new renamed'), undefined);
  });

  it('says beforehand that a move out of an ignored folder cannot be undone', async () => {
    assert.deepEqual(await notes('mv out/o report'), ['Undo does not cover what is ignored by git: out/o.']);
  });

  it("promises no Undo once the folder's snapshot has failed, until one succeeds", async () => {
    const rehearse = () => fixture.recorder.trySnapshots({ kind: 'command', command: 'rm new' }, fixture.folder);
    fixture.write({ large: Buffer.alloc(2 ** 21) });
    fixture.limits.megabytes = 1;
    const fault = 'The snapshot failed. It would take 3 MB, and countersign.snapshotMegabytes allows 1.';
    assert.equal(await rehearse(), fault);
    assert.deepEqual(await fixture.risk('rm new'), {
      files: [{ path: 'new', state: 'untracked', undoable: false }],
      more: 0,
      notes: [`Undo cannot bring it back. ${fault}`],
    });
    fixture.limits.megabytes = 10;
    assert.equal(await rehearse(), undefined);
    assert.deepEqual(await notes('rm new'), ['Undo can bring it back.']);
  });

  it('includes an untracked file that a revision would overwrite', async () => {
    fixture.sh('git add new; git commit -qm more; git tag more; git reset -q HEAD~; git stash -q');
    assert.deepEqual(await paths('git reset --hard more'), ['new']);
  });

  it('says of each file whether Undo can bring it back', async () => {
    fixture.write({ big: Buffer.alloc(21 * 2 ** 20), '.env': 'x', '../far': 'x' });
    assert.deepEqual(await fixture.risk('rm -r edited out big .env ../far'), {
      files: [
        { path: join(fixture.root, 'far'), state: 'not in a repository', undoable: false },
        { path: '.env', state: 'untracked', undoable: false },
        { path: 'big', state: 'untracked', undoable: false },
        { path: 'edited', state: 'modified', undoable: true },
        { path: 'out', state: 'ignored', undoable: false },
      ],
      more: 0,
      notes: [
        'Undo can bring back 1 of these 5.',
        'Undo does not cover what is a denied path: .env.',
        'Undo does not cover what is ignored by git: out.',
        'Undo does not cover what is over 20 MiB: big.',
        `Undo does not cover what is outside the workspace: ${join(fixture.root, 'far')}.`,
      ],
    });
  });

  for (const [command, name] of [
    ['cp big edited', 'edited'],
    ['ln -sf clean .gitmodules', '.gitmodules'],
    ['ln -sf .env edited', 'edited'],
  ]) {
    it(`is brought back after \`${command}\`, which leaves what a snapshot does not hold`, async () => {
      fixture.write({ big: Buffer.alloc(21 * 2 ** 20), '.gitmodules': '1', '.env': 'x' });
      const id = await fixture.run(command);
      const after = fixture.tree()[name];
      const { items, notes } = await fixture.plan(id);
      assert.deepEqual([items.map(({ warnings }) => warnings), notes], [[[]], []]);
      const undo = await fixture.undo(id);
      assert.equal(fixture.read(name), '1');
      await fixture.undo(undo);
      assert.ok(fixture.tree()[name] === after);
    });
  }

  it('promises no Undo for a link that git refuses, or against a file too large to keep', async () => {
    fixture.sh('ln -s clean .gitmodules; truncate -s 21M big; truncate -s 300M huge');
    assert.match((await notes('rm .gitmodules'))!.join(), /^Undo cannot bring it back.*git does not allow/);
    assert.match((await notes('cp huge edited'))!.join(), /^Undo cannot bring it back.*too large to keep: edited/);
    assert.deepEqual(await notes('cp big edited'), ['Undo can bring it back.']);
  });

  it('includes unsaved text in the files that the command changes', async () => {
    for (const name of ['clean', 'src/clean', 'edited', 'out/o']) fixture.unsaved.set(fixture.path(name), 'typed');
    const { files, notes } = (await fixture.risk('rm -r src out'))!;
    assert.deepEqual(
      files.filter(({ state }) => state === 'unsaved'),
      ['src/clean', 'out/o'].map((path) => ({ path, state: 'unsaved', undoable: false })),
    );
    assert.ok(notes.includes('Undo does not cover what is typed but not saved: src/clean, out/o.'));
    assert.match((await fixture.risk('git checkout .'))!.notes.join(), /not saved: edited\./);
  });

  for (const [where, files] of Object.entries({
    'its usual place': { '../home/.config/git/ignore': 'dir/' },
    'the place that is configured': { '../home/.gitconfig': '[core]\nexcludesFile=~/mine', '../home/mine': 'dir/' },
  })) {
    it(`follows the global ignore list in ${where}`, async () => {
      delete process.env.XDG_CONFIG_HOME;
      delete process.env.GIT_CONFIG_GLOBAL;
      fixture.write({ ...files, 'dir/.env': 'x' });
      assert.deepEqual(await paths('git clean -fd'), ['new', 'src/new']);
      assert.deepEqual((await fixture.risk('git clean -fdX dir'))!.files, [
        { path: 'dir/.env', state: 'ignored', undoable: false },
        { path: 'dir/new', state: 'ignored', undoable: true },
      ]);
      await fixture.undo(await fixture.run('git clean -fdX dir'));
      assert.equal(fixture.read('dir/new'), '1');
    });
  }

  it('looks into nested repositories and submodules', async () => {
    fixture.commit({ '../lib/l': 'l' }, '../lib');
    fixture.sh('git -c protocol.file.allow=always submodule -q add ../lib vendor/sub; echo work > vendor/sub/w');
    fixture.commit({ 'vendor/nested/n': 'n', 'vendor/nested/clean': '' }, 'vendor/nested');
    fixture.write({ 'vendor/nested/n': 'work' });
    assert.deepEqual(await paths('rm -rf vendor'), ['vendor/nested/.git', 'vendor/nested/n', 'vendor/sub/w']);
    assert.deepEqual(await paths('git clean -fd vendor'), []);
    assert.deepEqual(await paths('git clean -ffd vendor'), ['vendor/nested/.git', 'vendor/nested/n']);
  });

  it('is every file where there is no repository, and counts those that it does not list', async () => {
    fixture.sh('rm -rf .git; mkdir many; touch many/{1..60}');
    const risk = (await fixture.risk('rm -r many'))!;
    assert.deepEqual([risk.files.length, risk.more, risk.notes], [50, 10, ['Undo can bring them back.']]);
    assert.deepEqual(await paths('rm many/{1..60} && false').then((all) => all.length), 50);
  });

  it('says what cannot be undone or known', async () => {
    assert.deepEqual(await notes('git push origin main'), ['A push cannot be undone.']);
    assert.deepEqual(await notes('git stash drop'), ['Undo cannot bring back a dropped stash.']);
    assert.deepEqual(await notes('rm "$X"'), [
      'Which files this would destroy, if any, is not fully known until it runs.',
    ]);
    assert.match((await notes('cd ../home && make'))!.join(), /does not cover .*home, where this runs/);
    assert.match((await notes({ kind: 'write', paths: [join(fixture.home, 'x')] }))!.join(), /outside the workspace/);
    assert.equal(await notes({ kind: 'write', paths: [fixture.path('edited')] }), undefined);
    assert.equal(await notes('git status'), undefined);
    fixture.limits.enabled = false;
    assert.match((await notes('rm new'))!.join(), /countersign.snapshots is off/);
    process.env.PATH = fixture.home;
    assert.match((await notes('rm new'))!.join(), /could not check what work is at risk. Git was not found/);
  });

  it('changes nothing and, like a snapshot, runs no program that the repository configures', async () => {
    const marks = join(fixture.root, 'marks');
    fixture.commit({ 'inner/f': '0', 'inner/.gitattributes': '* filter=inner' }, 'inner');
    fixture.sh(`mkdir ../marks; git add inner
      printf '* filter=one diff=one\\n' > .gitattributes; echo 'staged filter=three' > .git/info/attributes
      for key in filter.one.clean filter.one.smudge core.fsmonitor core.pager pager.status diff.one.textconv diff.external; do
        git config $key "touch ${marks}/$key; cat"
      done
      git config filter.one.required true
      printf '[filter "three"]\\nprocess = touch ${marks}/process' > .git/more; git config include.path more
      git -C inner config filter.inner.clean "touch ${marks}/inner; cat"
      printf '#!/bin/sh\\ntouch ${marks}/hook' > .git/hooks/post-index-change; chmod +x .git/hooks/post-index-change
      touch -d 2020-01-01 clean staged inner/f`);
    const before = treeOf(fixture.folder, []);
    for (const command of ['git reset --hard HEAD', 'rm -rf ./*']) assert.ok((await paths(command)).includes('edited'));
    assert.deepEqual(treeOf(fixture.folder, []), before);
    assert.equal(existsSync(fixture.host.stores), false);
    await fixture.undo(await fixture.run('rm edited inner/f'));
    assert.deepEqual(readdirSync(marks), []);

    fixture.sh('git -C inner status; git status || true');
    for (const mark of ['filter.one.clean', 'core.fsmonitor', 'inner']) assert.ok(existsSync(join(marks, mark)), mark);
  });
});
