import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { restore } from '../../../src/undo/restore/restore';
import { warningsOf, eachFixture, UndoFixture } from './fixture';

describe('an undo', () => {
  let fixture: UndoFixture;
  eachFixture((next) => (fixture = next).write({ a: '0', b: '0', c: '0' }));
  const doubts = async (target: Parameters<UndoFixture['plan']>[0]) => warningsOf(await fixture.plan(target));
  const undone = async () => (await fixture.undoables()).reverse().map((each) => each.undone);

  it('restores only what the action changed, and its preview nothing', async () => {
    const id = await fixture.run('printf 1 > a');
    fixture.write({ b: 'mine', d: 'mine' });
    assert.deepEqual(await doubts(id), { a: [] });
    assert.equal(fixture.read('a'), '1');
    await fixture.undo(id);
    assert.deepEqual(['a', 'b', 'd'].map(fixture.read), ['0', 'mine', 'mine']);
  });

  it('doubts a file that changed since, and can give that change back', async () => {
    const id = await fixture.run('printf 1 | tee a b');
    fixture.write({ a: 'mine' });
    assert.deepEqual(await doubts(id), { a: ['changed'], b: [] });
    await fixture.undo(await fixture.undo(id));
    assert.deepEqual(['a', 'b'].map(fixture.read), ['mine', '1']);
  });

  it('doubts a file that was moved in from where it cannot be put back, and no other move', async () => {
    fixture.write({ '.gitignore': 'out/\n', 'out/report': 'only copy', 'out/b': 'too', '../notes': 'also' });
    fixture.sh('touch -d yesterday a out/* ../notes');
    const id = await fixture.run('mv out/report out/b ../notes .; mv a d; echo new > e');
    assert.deepEqual(await doubts(id), {
      a: [],
      b: ['arrived'],
      d: [],
      e: [],
      notes: ['arrived'],
      report: ['arrived'],
    });
  });

  describe('whose command lost something that no snapshot holds', () => {
    beforeEach(() =>
      fixture.write({ '.gitignore': 'data/\n*.local\n', 'data/x': 'only', 'my.local': 'only a', '../far': 'only' }),
    );

    for (const [command, copy] of [
      ['mv my.local app && sed -i s/a/b/ app', 'app'],
      ['mv my.local a && sed -i s/a/b/ a', 'a'],
      ['tar czf b.tgz data && rm -r data', 'b.tgz'],
      ['tar czf b.tgz data && rm -r data && mkdir data', 'b.tgz'],
      ['gzip -c data/x > x.gz; rm data/x', 'x.gz'],
      ['cat my.local >> a; echo > my.local', 'a'],
      ['cp ../far near && rm ../far', 'near'],
      ['X=$(ls -d d*); tar czf b.tgz "$X" && rm -r "$X"', 'b.tgz'],
    ]) {
      it(`keeps what \`${command}\` made`, async () => {
        assert.deepEqual(await doubts(await fixture.run(command)), { [copy]: ['arrived'] });
      });
    }

    it('keeps a copy from the moment that its source is gone', async () => {
      const id = await fixture.run('tar czf b.tgz data');
      assert.deepEqual(await doubts(id), { 'b.tgz': [] });
      await fixture.run('rm -r data');
      assert.deepEqual(await doubts({ run: 'run' }), { 'b.tgz': ['arrived'] });
    });

    it('follows the only copy through a run', async () => {
      await fixture.run('mv my.local app');
      await fixture.run('gzip app');
      assert.deepEqual(await doubts({ run: 'run' }), { 'app.gz': ['arrived'] });
    });
  });

  it('says that a commit or a stash stays, also when it changed no file', async () => {
    fixture.commit({});
    await fixture.edit({ a: '1' });
    await fixture.run('git commit -qam work');
    assert.deepEqual((await fixture.plan({ run: 'run' })).notes, ['Undo restores files only: the commit stays.']);
    assert.equal((await fixture.undoables()).length, 1);

    fixture.write({ '.gitignore': 'out/\n', 'out/o': 'untouched', a: '2' });
    fixture.sh('git add .gitignore');
    const { notes } = await fixture.plan(await fixture.run('git stash -q'));
    assert.deepEqual(notes, ['Undo restores files only: the stash stays as this leaves it.']);
  });

  for (const by of ['the command', 'the person']) {
    it(`brings back a workspace folder that ${by} removed`, async () => {
      fixture.sh('git init -q ..');
      const id = await fixture.run(by === 'the command' ? `rm -r ${fixture.folder}` : 'rm a b c');
      rmSync(fixture.folder, { recursive: true, force: true });
      await fixture.undo(id);
      assert.deepEqual(['a', 'b', 'c'].map(fixture.read), ['0', '0', '0']);
    });
  }

  it("leaves a file of the person's that is named like a temporary one", async () => {
    fixture.write({ '.countersign-undo.tmp': 'mine' });
    const before = fixture.tree();
    await fixture.undo(await fixture.edit({ a: '1' }));
    assert.deepEqual(fixture.tree(), before);
  });

  it('takes the folders that it made away with it', async () => {
    fixture.write({ 'd/e/f': '0' });
    const id = await fixture.run('rm d/e/f');
    fixture.sh('rm -r d');
    const before = fixture.tree();
    const undo = await fixture.undo(id);
    assert.equal(fixture.read('d/e/f'), '0');
    await fixture.undo(undo);
    assert.deepEqual(fixture.tree(), before);
  });

  it('reports its progress', async () => {
    const plan = await fixture.plan(await fixture.run('rm a b c; touch d'));
    const shares: number[] = [];
    await restore(fixture.host, plan, plan.items, 'Undo', (share) => shares.push(share));
    assert.deepEqual(shares, [0.25, 0.5, 0.75, 1]);
  });

  it('doubts what another action changed at the same time', async () => {
    const id = await fixture.begin({ kind: 'command', command: 'make' });
    fixture.write({ a: '1' });
    await fixture.edit({ b: '1' }, 'another run');
    await fixture.end(id);
    assert.deepEqual(await doubts(id), { a: [], b: ['overlapped'] });
  });

  it('does not doubt a run for overlaps within it', async () => {
    const id = await fixture.begin({ kind: 'command', command: 'make' });
    await fixture.edit({ a: '1' });
    await fixture.edit({ a: '2' });
    await fixture.end(id);
    assert.deepEqual(await doubts({ run: 'run' }), { a: [] });
  });

  it('doubts what the person saved while a command ran', async () => {
    const id = await fixture.begin({ kind: 'command', command: 'make' });
    fixture.write({ a: '1', b: 'mine' });
    fixture.recorder.saved(fixture.path('b'));
    assert.deepEqual(await doubts(await fixture.end(id)), { a: [], b: ['shared'] });
  });

  for (const [by, seconds, doubted] of [
    ['nobody', 60, ['shared']],
    ['nobody', -60, []],
    [undefined, 60, []],
  ] as const) {
    const what = `${seconds > 0 ? 'slow' : 'quick'} command that ${by ? "could wait at the agent's prompt" : 'was allowed'}`;
    it(`${doubted.length ? 'doubts' : 'trusts'} what was written during a ${what}`, async () => {
      const id = await fixture.begin({ kind: 'command', command: 'make' }, 'run', false, by);
      fixture.write({ a: 'mine', d: 'mine' });
      rmSync(fixture.path('b'));
      const later = Date.now() + seconds * 1000;
      const clock = mock.method(Date, 'now', () => later);
      fixture.recorder.after(id, true);
      clock.mock.restore();
      await fixture.recorder.idle();
      assert.deepEqual(await doubts(id), { a: doubted, b: [], d: doubted });
    });
  }

  it('doubts everything when the end was not reported', async () => {
    const id = await fixture.begin({ kind: 'command', command: 'make' });
    fixture.write({ a: '1' });
    assert.deepEqual(await doubts(id), { a: ['unreported'] });
    await fixture.end(id, false);
    fixture.write({ b: 'mine' });
    assert.deepEqual(await doubts(id), { a: ['unreported'] });
  });

  it('takes back a whole run, and doubts a file that the person edited in the middle of it', async () => {
    await fixture.edit({ a: '1', b: '1' });
    fixture.write({ b: 'mine' });
    await fixture.run('printf 2 | tee a b new');
    await fixture.edit({ c: 'later' }, 'next run');
    assert.deepEqual(await doubts({ run: 'run' }), { a: [], b: ['between'], new: [] });
    await fixture.undo({ run: 'run' });
    assert.deepEqual(['a', 'b', 'c', 'new'].map(fixture.read), ['0', '0', 'later', undefined]);
  });

  it('takes back the rest of a run whose last action is already undone', async () => {
    await fixture.edit({ a: '1' });
    await fixture.undo(await fixture.edit({ a: '2' }));
    assert.deepEqual(await doubts({ run: 'run' }), { a: [] });
  });

  it('marks an action undone only while all of it is', async () => {
    const id = await fixture.edit({ a: '1', b: '1' });
    const plan = await fixture.plan(id);
    await restore(fixture.host, plan, plan.items.slice(0, 1), 'Undo');
    assert.deepEqual([fixture.read('a'), fixture.read('b'), await undone()], ['0', '1', [false, false]]);
    const rest = await fixture.undo(id);
    assert.deepEqual(await undone(), [true, false, false]);
    await fixture.undo(rest);
    assert.deepEqual(await undone(), [false, false, true, false]);
  });

  it('leaves a file that changed or was edited after the preview', async () => {
    const plan = await fixture.plan(await fixture.edit({ a: '1', b: '1', c: '1' }));
    fixture.write({ a: 'mine' });
    fixture.unsaved.set(fixture.path('b'), 'typed');
    const { skipped } = await restore(fixture.host, plan, plan.items, 'Undo');
    assert.deepEqual([...skipped.values()], ['It was edited after the preview.', 'It changed after the preview.']);
    assert.deepEqual(['a', 'b', 'c'].map(fixture.read), ['mine', '1', '0']);
  });

  it('keeps unsaved text, so that undoing it gives that text back', async () => {
    const id = await fixture.edit({ a: '1' });
    fixture.unsaved.set(fixture.path('a'), 'typed');
    assert.deepEqual(await doubts(id), { a: ['unsaved'] });
    const undo = await fixture.undo(id);
    assert.equal(fixture.read('a'), '0');
    await fixture.undo(undo);
    assert.equal(fixture.read('a'), 'typed');
  });

  it('goes back to the unsaved text that an edit in the editor was made on, once that is saved', async () => {
    fixture.unsaved.set(fixture.path('a'), 'typed');
    const id = await fixture.begin({ kind: 'replace', paths: [fixture.path('a')] }, 'run', true);
    fixture.written = async () => {
      await setTimeout(50);
      fixture.unsaved.clear();
      fixture.write({ a: 'typed and edited' });
    };
    assert.deepEqual(await doubts(await fixture.end(id)), { a: [] });
    await fixture.undo(id);
    assert.equal(fixture.read('a'), 'typed');
  });

  it('goes back to the disk when the agent wrote past the unsaved text', async () => {
    fixture.unsaved.set(fixture.path('a'), 'typed');
    const id = await fixture.edit({ a: '1' });
    fixture.unsaved.clear();
    await fixture.undo(id);
    assert.equal(fixture.read('a'), '0');
  });

  it('never writes or removes through a link', async () => {
    fixture.write({ 'd/old': '0', '../outside/old': 'theirs', '../outside/new': '' });
    const id = await fixture.run('rm d/old a; touch d/new; printf 1 > b');
    const early = await fixture.plan(id);
    fixture.sh('rm -r d b; ln -s ../outside d; ln -s ../outside/old a; ln ../outside/old b');
    await restore(fixture.host, early, early.items, 'Undo');
    assert.match((await fixture.plan(id)).notes.join(), /become a link or a file: d\/old/);
    await fixture.undo(id);
    assert.deepEqual(['../outside/old', '../outside/new', 'a', 'b'].map(fixture.read), ['theirs', '', '0', '0']);
  });

  it('leaves a new folder that holds other files by now', async () => {
    const id = await fixture.run('mkdir d; touch d/new');
    fixture.write({ 'd/mine': 'mine' });
    const plan = await fixture.plan(id);
    const { skipped } = await restore(fixture.host, plan, plan.items, 'Undo');
    assert.deepEqual([...skipped.values()], ['It is a folder that holds other files.']);
    assert.deepEqual(['d/new', 'd/mine'].map(fixture.read), [undefined, 'mine']);
  });

  it('does not replace a file that it could not give back', async () => {
    const id = await fixture.edit({ a: '1' });
    fixture.write({ a: Buffer.alloc(21 * 2 ** 20) });
    const { items, notes } = await fixture.plan(id);
    assert.deepEqual([items, notes], [[], ['Undo does not cover what is over 20 MiB: a.']]);
  });

  it('says so, and leaves the file, when the store has lost its bytes', async () => {
    const plan = await fixture.plan(await fixture.edit({ a: '1' }));
    const oid = plan.items[0].wanted!.oid!;
    rmSync(join(fixture.store.path, 'objects', oid.slice(0, 2), oid.slice(2)));
    await assert.rejects(restore(fixture.host, plan, plan.items, 'Undo'), /no longer in/);
    assert.equal(fixture.read('a'), '1');
  });
});
