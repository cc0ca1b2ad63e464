import assert from 'node:assert/strict';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { warningsOf, eachFixture, treeOf, UndoFixture } from './fixture';

describe('a snapshot', () => {
  let fixture: UndoFixture;
  eachFixture((next) => (fixture = next));

  /** Undoing gives the folder as it was, and undoing that gives it as the command left it. */
  async function thereAndBack(command: string) {
    const before = fixture.tree();
    const id = await fixture.run(command);
    const after = fixture.tree();
    assert.notDeepEqual(after, before);
    assert.deepEqual(Object.values(warningsOf(await fixture.plan(id))).flat(), []);
    const undo = await fixture.undo(id);
    assert.deepEqual(fixture.tree(), before);
    await fixture.undo(undo);
    assert.deepEqual(fixture.tree(), after);
  }

  const before = (command: string, more = {}) => {
    const { recorder, folder } = fixture;
    const action = { kind: 'command', command, cwd: folder } as const;
    return recorder.before({ id: command, agent: 'Agent', session: 's', run: 'r', folder, action, ...more });
  };

  it('covers every workspace folder and worktree for a confined command', async () => {
    fixture.commit({ a: 'a' });
    fixture.sh('git worktree add -q ../linked; mkdir ../second');
    fixture.folders.push(join(fixture.root, 'second'));
    assert.equal(await before('./build', { sandboxed: true }), undefined);
    fixture.sh('rm ../linked/a; touch ../second/b');
    await fixture.undo(await fixture.end('./build'));
    assert.deepEqual(
      ['linked/a', 'second/b'].map((name) => existsSync(join(fixture.root, name))),
      [true, false],
    );
  });

  it('says why it does not cover a command', async () => {
    fixture.sh('touch ../home/.countersign');
    assert.match((await before('./failing'))!, /snapshot failed/);
    assert.equal(await before('ls'), undefined);
    fixture.folders.pop();
    assert.match((await before('./elsewhere', { sandboxed: true }))!, /no workspace folder/);
    fixture.limits.enabled = false;
    assert.match((await before('./build'))!, /off/);
  });

  const CASES = {
    'bytes, whatever .gitattributes asks for': [
      String.raw`printf '* text=auto eol=lf ident\n*.u working-tree-encoding=UTF-16\n' > .gitattributes
       printf 'a\r\n$Id: x $\nb\r' > mixed; printf '\xff\xfea\0' > a.u; printf '\0\1\xff' > bin; : > empty`,
      'rm mixed a.u bin empty',
    ],
    'full modes of files and folders': [
      'mkdir -p d/e; touch d/a d/b d/e/c u v w x; chmod 600 d/a; chmod 2751 d/b; chmod 444 d/e/c; chmod 700 d; chmod 555 d/e',
      'chmod u+w d/e; rm -rf d',
    ],
    'a change of mode alone': ['touch a b c; chmod 640 a', 'chmod 600 a; chmod 755 b'],
    'a change that keeps the size and the time': [
      'echo 1 > a; touch -d 2020-01-01 a',
      'echo 2 > a; touch -d 2020-01-01 a',
    ],
    'links, dangling or to outside': ['ln -s nowhere a; ln -s .. up; echo x > f; ln -s f l', 'rm a up; ln -sf a l'],
    'a file that becomes a folder': ['echo x > a', 'rm a; mkdir -p a/b; echo y > a/b/c'],
    'a folder that becomes a file': ['mkdir -p a/b; echo y > a/b/c', 'rm -r a; echo x > a'],
    'a folder that becomes a link': ['mkdir a b; echo 1 > a/f; echo 2 > b/f', 'rm -r a; ln -s b a'],
    'empty folders': ['mkdir -p a/b kept full; touch full/f', 'rm -r a full/f; mkdir -p new/er; touch kept/f'],
    'odd names': [
      String.raw`mkdir 'd d' $'\xfe'; for n in $'a\nb' $'t\tt' '"q"' 'b\s' ':(top)x' '-rf' '*' 'é日本' $'\xff' $'\xfe/\xfd' 'd d/ x ' git~1 __proto__; do echo "$n" > "./$n"; done`,
      'find . -mindepth 1 -delete',
    ],
    'a repository with no commit in a folder that is none': ['git init -q in; echo 1 > in/a', 'rm in/a; echo 2 > in/b'],
  };
  for (const [title, [setUp, command]] of Object.entries(CASES)) {
    it(`keeps ${title}`, async () => {
      fixture.sh(setUp);
      await thereAndBack(command);
    });
  }

  it('keeps the files of nested repositories and submodules', async () => {
    fixture.commit({ '../lib/l': 'l' }, '../lib');
    fixture.commit({ a: 'a' });
    fixture.sh('git -c protocol.file.allow=always submodule -q add ../lib sub; echo work > sub/w');
    fixture.commit({ 'nested/n': 'n' }, 'nested');
    await thereAndBack('rm sub/l sub/w nested/n; echo new > nested/new');
  });

  it('says that the history of a removed repository does not come back', async () => {
    fixture.commit({ 'deep/nested/n': 'n' }, 'deep/nested');
    await fixture.run('touch a');
    const { notes } = await fixture.plan(await fixture.run('rm -rf deep'));
    assert.deepEqual(notes, ["Undo does not cover what is a repository's history: deep/nested/.git."]);
  });

  it('covers a worktree and a second workspace folder', async () => {
    fixture.commit({ a: 'a', '../second/s': 's' });
    fixture.sh('git worktree add -q ../tree; echo work > ../tree/w');
    fixture.folders.push(join(fixture.root, 'second'));
    await fixture.undo(await fixture.run('rm a ../second/s; cd ../tree && git clean -fdq'));
    assert.deepEqual(['a', '../second/s', '../tree/w'].map(fixture.read), ['a', 's', 'work\n']);
  });

  it('follows any series of changes', async () => {
    const name = fc.constantFrom('a', 'b', 'a/a', 'a/b', 'a/b/c', 'b/a');
    const steps = [
      'rm -rf N',
      'mkdir -p N',
      'echo 1 > N',
      'echo 2 >> N',
      'ln -s zz N',
      'ln -s a N',
      'mv N b',
      'chmod 700 N',
    ];
    const step = fc.tuple(fc.constantFrom(...steps), name).map(([text, path]) => {
      // A change of a folder's own mode is not seen.
      return `{ ${text.startsWith('chmod') ? `test -f ${path} && ` : ''}${text.replace('N', path)}; } || true`;
    });
    const script = fc.array(step, { minLength: 1, maxLength: 5 }).map((all) => all.join('; '));
    const property = fc.asyncProperty(fc.array(script, { minLength: 2, maxLength: 4 }), async (scripts) => {
      const own = new UndoFixture();
      try {
        const history = [];
        for (const each of scripts) history.unshift({ before: own.tree(), id: await own.run(each) });
        for (const { before, id } of history) {
          await own.undo(id);
          assert.deepEqual(own.tree(), before);
        }
      } finally {
        own.remove();
      }
    });
    await fc.assert(property, { seed: 6, numRuns: 15 });
  });

  it('never touches the repository, so a later commit survives', async () => {
    fixture.commit({ a: '1', b: '1' });
    fixture.sh('echo 2 > a; git stash -q; echo 3 > b; git add b; touch a');
    const untouched = treeOf(fixture.path('.git'));
    const id = await fixture.run('echo 4 > a');
    assert.deepEqual(treeOf(fixture.path('.git')), untouched);
    fixture.sh('git commit -qam later');
    const committed = treeOf(fixture.path('.git'));
    await fixture.undo(id);
    assert.deepEqual(treeOf(fixture.path('.git')), committed);
    assert.deepEqual([fixture.read('a'), fixture.sh('git show HEAD:a')], ['1', '4\n']);
  });

  it("is unaffected by the user's git configuration and variables", async () => {
    fixture.write({ a: 'x\r\n', '../home/ignore': '*', '../home/.config/git/ignore': '*' });
    fixture.write({ '../home/.gitconfig': `[core]\nautocrlf=true\nexcludesFile=${fixture.home}/ignore\n[broken` });
    const theirs = join(fixture.root, 'theirs');
    Object.assign(process.env, {
      HOME: fixture.home,
      XDG_CONFIG_HOME: join(fixture.home, '.config'),
      GIT_TRACE: theirs,
    });
    for (const name of ['GIT_DIR', 'GIT_INDEX_FILE', 'GIT_WORK_TREE', 'GIT_OBJECT_DIRECTORY'])
      process.env[name] = theirs;
    await thereAndBack('rm a');
    assert.equal(existsSync(theirs), false);
  });

  it('leaves out denied paths, also those denied later, in a store that only its user can open', async () => {
    fixture.write({ '.env': 'TOKEN=one', 'secrets/k': 'TOKEN=two', 'key.pem': 'old', a: 'plain' });
    fixture.sh('ln -s .env link');
    await fixture.run('touch b');
    fixture.settings({ pathDeny: ['*.pem'] });
    const id = await fixture.run('rm -r .env secrets key.pem link a');
    assert.match(await fixture.stored(), /plain/);
    assert.doesNotMatch(await fixture.stored(), /TOKEN/);
    const plan = await fixture.plan(id);
    assert.deepEqual(Object.keys(warningsOf(plan)), ['a']);
    assert.match(plan.notes.join(), /a denied path: .*key.pem/);
    assert.equal(statSync(fixture.host.stores).mode & 0o777, 0o700);
  });

  it('does not take a file that was only ignored or oversized for a new one', async () => {
    fixture.write({ '.gitignore': 'local\nout/\n', local: 'mine', 'out/o': 'o', big: Buffer.alloc(21 * 2 ** 20) });
    const id = await fixture.run('rm .gitignore; echo small > big');
    assert.deepEqual((await fixture.plan(id)).notes, ['Undo does not cover what is over 20 MiB: big.']);
    await fixture.undo(id);
    assert.deepEqual(['.gitignore', 'local', 'out/o', 'big'].map(fixture.read), [
      'local\nout/\n',
      'mine',
      'o',
      'small\n',
    ]);
  });

  it('keeps a file that was ignored until now', async () => {
    fixture.write({ '.gitignore': 'local', local: 'mine' });
    await fixture.run('touch a');
    fixture.write({ '.gitignore': '' });
    await fixture.undo(await fixture.run('rm local'));
    assert.equal(fixture.read('local'), 'mine');
  });

  it("goes on when an ignored file's folder has become a link", async () => {
    fixture.write({ '.gitignore': '*.log', 'data/a.log': 'x', 'other/a.log': 'x', a: 'a' });
    await fixture.run('touch b');
    fixture.sh('rm -r data; ln -s other data');
    await thereAndBack('rm a');
  });

  it('keeps a file that is tracked though a pattern ignores it', async () => {
    fixture.commit({ 'dist/kept': '1' });
    fixture.write({ '.gitignore': 'dist', 'dist/kept': 'work', 'dist/built': 'built' });
    await fixture.undo(await fixture.run('rm -r dist'));
    assert.deepEqual(['dist/kept', 'dist/built'].map(fixture.read), ['work', undefined]);
  });

  it('ignores what the repository above the folder ignores', async () => {
    fixture.commit({ '.gitignore': 'modules/\n/apps/*/out\n/top\n*.log\n!keep.log\n' });
    fixture.sh('echo private >> .git/info/exclude; mkdir -p apps/web; cd apps/web; mkdir modules out');
    fixture.folders[0] = fixture.path('apps/web');
    const id = await fixture.run('touch modules/m out/o top a.log keep.log private');
    assert.deepEqual(Object.keys(warningsOf(await fixture.plan(id))), ['keep.log', 'top']);
  });

  it('keeps a folder that the repository above ignores as a whole', async () => {
    fixture.write({ '../.gitignore': '*', a: 'a' });
    fixture.sh('git init -q ..');
    await thereAndBack('rm a');
  });

  it('leaves its own store out of a folder that holds it, and is not held up by a pipe', async () => {
    fixture.folders[0] = fixture.home;
    const plan = await fixture.plan(await fixture.run('mkfifo pipe; touch a'));
    assert.deepEqual(Object.keys(warningsOf(plan)), ['a']);
  });

  it('of an edit reads only the files that it names, ignored or not', async () => {
    fixture.write({ '.gitignore': 'a', a: 'named', b: 'other' });
    const before = fixture.tree();
    const id = await fixture.edit({ a: 'new', 'x/y/z': 'made' });
    assert.doesNotMatch(await fixture.stored(), /other/);
    await fixture.undo(id);
    assert.deepEqual(fixture.tree(), before);
  });

  it('of an edit through a link keeps the file behind it', async () => {
    fixture.sh('echo 1 > real; ln -s real link');
    const before = fixture.tree();
    await fixture.undo(await fixture.edit({ link: '2' }));
    assert.deepEqual(fixture.tree(), before);
  });
});
