import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { restore } from '../../../src/undo/restore/restore';
import { doubtsOf, eachScene, Scene } from './scene';

describe('an undo', () => {
  let scene: Scene;
  eachScene((next) => (scene = next).write({ a: '0', b: '0', c: '0' }));
  const doubts = async (target: Parameters<Scene['plan']>[0]) => doubtsOf(await scene.plan(target));
  const undone = async () => (await scene.ledger()).reverse().map((each) => each.undone);

  it('restores only what the action changed, and its preview nothing', async () => {
    const id = await scene.run('printf 1 > a');
    scene.write({ b: 'mine', d: 'mine' });
    assert.deepEqual(await doubts(id), { a: [] });
    assert.equal(scene.read('a'), '1');
    await scene.undo(id);
    assert.deepEqual(['a', 'b', 'd'].map(scene.read), ['0', 'mine', 'mine']);
  });

  it('doubts a file that changed since, and can give that change back', async () => {
    const id = await scene.run('printf 1 | tee a b');
    scene.write({ a: 'mine' });
    assert.deepEqual(await doubts(id), { a: ['changed'], b: [] });
    await scene.undo(await scene.undo(id));
    assert.deepEqual(['a', 'b'].map(scene.read), ['mine', '1']);
  });

  it('doubts a file that was moved in from where it cannot be put back, and no other move', async () => {
    scene.write({ '.gitignore': 'out/\n', 'out/report': 'only copy', 'out/b': 'too', '../notes': 'also' });
    scene.sh('touch -d yesterday a out/* ../notes');
    const id = await scene.run('mv out/report out/b ../notes .; mv a d; echo new > e');
    assert.deepEqual(await doubts(id), {
      a: [],
      b: ['arrived'],
      d: [],
      e: [],
      notes: ['arrived'],
      report: ['arrived'],
    });
  });

  it('doubts what another action changed at the same time', async () => {
    const id = await scene.begin({ kind: 'command', command: 'make' });
    scene.write({ a: '1' });
    await scene.edit({ b: '1' }, 'another run');
    await scene.end(id);
    assert.deepEqual(await doubts(id), { a: [], b: ['overlapped'] });
  });

  it('does not doubt a run for overlaps within it', async () => {
    const id = await scene.begin({ kind: 'command', command: 'make' });
    await scene.edit({ a: '1' });
    await scene.edit({ a: '2' });
    await scene.end(id);
    assert.deepEqual(await doubts({ run: 'run' }), { a: [] });
  });

  it('doubts what the person saved while a command ran', async () => {
    const id = await scene.begin({ kind: 'command', command: 'make' });
    scene.write({ a: '1', b: 'mine' });
    scene.recorder.saved(scene.path('b'));
    assert.deepEqual(await doubts(await scene.end(id)), { a: [], b: ['shared'] });
  });

  it('doubts everything when the end was not reported', async () => {
    const id = await scene.begin({ kind: 'command', command: 'make' });
    scene.write({ a: '1' });
    assert.deepEqual(await doubts(id), { a: ['unreported'] });
    await scene.end(id, false);
    scene.write({ b: 'mine' });
    assert.deepEqual(await doubts(id), { a: ['unreported'] });
  });

  it('takes back a whole run, and doubts a file that the person edited in the middle of it', async () => {
    await scene.edit({ a: '1', b: '1' });
    scene.write({ b: 'mine' });
    await scene.run('printf 2 | tee a b new');
    await scene.edit({ c: 'later' }, 'next run');
    assert.deepEqual(await doubts({ run: 'run' }), { a: [], b: ['between'], new: [] });
    await scene.undo({ run: 'run' });
    assert.deepEqual(['a', 'b', 'c', 'new'].map(scene.read), ['0', '0', 'later', undefined]);
  });

  it('takes back the rest of a run whose last action is already undone', async () => {
    await scene.edit({ a: '1' });
    await scene.undo(await scene.edit({ a: '2' }));
    assert.deepEqual(await doubts({ run: 'run' }), { a: [] });
  });

  it('marks an action undone only while all of it is', async () => {
    const id = await scene.edit({ a: '1', b: '1' });
    const plan = await scene.plan(id);
    await restore(scene.host, plan, plan.items.slice(0, 1), 'Undo');
    assert.deepEqual([scene.read('a'), scene.read('b'), await undone()], ['0', '1', [false, false]]);
    const rest = await scene.undo(id);
    assert.deepEqual(await undone(), [true, false, false]);
    await scene.undo(rest);
    assert.deepEqual(await undone(), [false, false, true, false]);
  });

  it('leaves a file that changed or was edited after the preview', async () => {
    const plan = await scene.plan(await scene.edit({ a: '1', b: '1', c: '1' }));
    scene.write({ a: 'mine' });
    scene.unsaved.set(scene.path('b'), 'typed');
    const { skipped } = await restore(scene.host, plan, plan.items, 'Undo');
    assert.deepEqual([...skipped.values()], ['It was edited after the preview.', 'It changed after the preview.']);
    assert.deepEqual(['a', 'b', 'c'].map(scene.read), ['mine', '1', '0']);
  });

  it('keeps unsaved text, so that undoing it gives that text back', async () => {
    const id = await scene.edit({ a: '1' });
    scene.unsaved.set(scene.path('a'), 'typed');
    assert.deepEqual(await doubts(id), { a: ['unsaved'] });
    const undo = await scene.undo(id);
    assert.equal(scene.read('a'), '0');
    await scene.undo(undo);
    assert.equal(scene.read('a'), 'typed');
  });

  it('goes back to the unsaved text that an edit in the editor was made on, once that is saved', async () => {
    scene.unsaved.set(scene.path('a'), 'typed');
    const id = await scene.begin({ kind: 'replace', paths: [scene.path('a')] }, 'run', true);
    scene.landing = async () => {
      await setTimeout(50);
      scene.unsaved.clear();
      scene.write({ a: 'typed and edited' });
    };
    assert.deepEqual(await doubts(await scene.end(id)), { a: [] });
    await scene.undo(id);
    assert.equal(scene.read('a'), 'typed');
  });

  it('goes back to the disk when the agent wrote past the unsaved text', async () => {
    scene.unsaved.set(scene.path('a'), 'typed');
    const id = await scene.edit({ a: '1' });
    scene.unsaved.clear();
    await scene.undo(id);
    assert.equal(scene.read('a'), '0');
  });

  it('never writes or removes through a link', async () => {
    scene.write({ 'd/old': '0', '../outside/old': 'theirs', '../outside/new': '' });
    const id = await scene.run('rm d/old a; touch d/new; printf 1 > b');
    const early = await scene.plan(id);
    scene.sh('rm -r d b; ln -s ../outside d; ln -s ../outside/old a; ln ../outside/old b');
    await restore(scene.host, early, early.items, 'Undo');
    assert.match((await scene.plan(id)).notes.join(), /become a link or a file: d\/old/);
    await scene.undo(id);
    assert.deepEqual(['../outside/old', '../outside/new', 'a', 'b'].map(scene.read), ['theirs', '', '0', '0']);
  });

  it('leaves a new folder that holds other files by now', async () => {
    const id = await scene.run('mkdir d; touch d/new');
    scene.write({ 'd/mine': 'mine' });
    const plan = await scene.plan(id);
    const { skipped } = await restore(scene.host, plan, plan.items, 'Undo');
    assert.deepEqual([...skipped.values()], ['It is a folder that holds other files.']);
    assert.deepEqual(['d/new', 'd/mine'].map(scene.read), [undefined, 'mine']);
  });

  it('does not replace a file that it could not give back', async () => {
    const id = await scene.edit({ a: '1' });
    scene.write({ a: Buffer.alloc(21 * 2 ** 20) });
    const { items, notes } = await scene.plan(id);
    assert.deepEqual([items, notes], [[], ['Undo does not cover what is over 20 MiB: a.']]);
  });

  it('says so, and leaves the file, when the store has lost its bytes', async () => {
    const plan = await scene.plan(await scene.edit({ a: '1' }));
    const oid = plan.items[0].wanted!.oid!;
    rmSync(join(scene.store.path, 'objects', oid.slice(0, 2), oid.slice(2)));
    await assert.rejects(restore(scene.host, plan, plan.items, 'Undo'), /no longer in/);
    assert.equal(scene.read('a'), '1');
  });
});
