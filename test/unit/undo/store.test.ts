import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ledgerOf } from '../../../src/undo/store/ledger';
import { Store } from '../../../src/undo/store/store';
import { trim } from '../../../src/undo/store/trim';
import { eachScene, Scene } from './scene';

const DAY = 24 * 3600_000;
const MAKE = { kind: 'command', command: 'make' } as const;

describe('the store', () => {
  let scene: Scene;
  eachScene((next) => (scene = next).write({ a: 'first' }));
  const ids = async () => (await scene.ledger()).map(({ id }) => id);

  it('is not made for a read-only command, or while snapshots are off', async () => {
    await scene.run('cat a | wc -l');
    scene.bounds.enabled = false;
    await scene.run('rm a');
    assert.equal(existsSync(scene.host.stores), false);
  });

  it('has no entry for an action that changed nothing', async () => {
    await scene.run('touch a');
    await scene.edit({ a: 'first' });
    assert.deepEqual(await ids(), []);
  });

  it('says that git is missing', async () => {
    process.env.PATH = scene.home;
    await scene.begin(MAKE);
    assert.deepEqual(scene.failures, ['The snapshot failed. Git was not found. Install it and put it on the PATH.']);
  });

  it('refuses a folder that is larger than it may be', async () => {
    scene.bounds.megabytes = 1;
    scene.write({ big: Buffer.alloc(2 ** 21) });
    await scene.begin(MAKE);
    assert.match(scene.failures.join(), /take 3 MB, and countersign.snapshotMegabytes allows 1/);
  });

  it('lets the agent go while another window holds the lock, and keeps nothing of that action', async () => {
    const hasty = new Scene(scene.root, 200);
    await new Store(scene.store.path, scene.folder).locked(async () => {
      await hasty.end(await hasty.begin(MAKE));
      assert.equal(existsSync(join(scene.store.path, 'latest.json')), false);
    });
    assert.deepEqual(hasty.failures, ['The snapshot failed. It took over 0.2 s.']);
    const id = await scene.run('rm a');
    assert.deepEqual(await ids(), [id]);
  });

  for (const [file, text, message] of [
    ['store.json', '{"version":2}', /store.json was written by a newer Countersign/],
    ['latest.json', '{"version":1,"snap', /latest.json is damaged/],
  ] as const) {
    it(`does not overwrite ${file} when it holds ${text}`, async () => {
      await scene.run('rm a');
      writeFileSync(join(scene.store.path, file), text);
      await scene.begin(MAKE);
      assert.match(scene.failures.join(), message);
      assert.match((await trim(scene.host)).join(), message);
      assert.equal(readFileSync(join(scene.store.path, file), 'utf8'), text);
    });
  }

  it('reports an entry that names a path outside the folder, and keeps its objects', async () => {
    const id = await scene.begin({ kind: 'write', paths: [scene.path('a')] });
    const folder = join(scene.store.path, 'entries');
    const file = join(folder, readdirSync(folder)[0]);
    writeFileSync(file, readFileSync(file, 'utf8').replace('"name":"a"', '"name":"../a"'));
    assert.deepEqual((await scene.plan(id)).items, []);
    assert.match((await ledgerOf(scene.host)).problems.join(), /is damaged/);
    await trim(scene.host);
    assert.match(await scene.stored(), /first/);
  });

  it('opens version 1', async () => {
    await scene.store.locked(() => scene.store.put(Buffer.from('before\n')));
    cpSync(join(__dirname, '../../fixtures/undo-v1/entry.json'), join(scene.store.path, 'entries/entry.json'));
    await scene.undo('version-1');
    assert.equal(scene.picture()['notes.txt'], '100640 before\n');
  });

  it('keeps through a trim all that recent and running actions need', async () => {
    const edit = await scene.edit({ a: 'second' });
    const command = await scene.begin(MAKE);
    scene.write({ a: 'third' });
    await scene.run('touch a');
    assert.deepEqual(await trim(scene.host), []);
    await scene.undo(await scene.end(command));
    assert.equal(scene.read('a'), 'second');
    await scene.undo(edit);
    assert.equal(scene.read('a'), 'first');
  });

  it('forgets what is too old, with its bytes, and at last the store itself', async () => {
    await scene.run('echo second > a');
    const between = Date.now();
    const recent = await scene.run('echo third > a');
    await trim(scene.host, between + 7 * DAY);
    assert.deepEqual(await ids(), [recent]);
    assert.doesNotMatch(await scene.stored(), /first/);
    await trim(scene.host, Date.now() + 8 * DAY);
    assert.deepEqual(readdirSync(scene.host.stores), []);
    await scene.undo(await scene.run('rm a'));
    assert.equal(scene.read('a'), 'third\n');
  });

  it('forgets the oldest first, in whichever folder, until all fit', async () => {
    const other = join(scene.root, 'other');
    mkdirSync(other);
    scene.folders.push(other);
    const made = [];
    for (const name of ['../other/x', '../other/y', 'p', 'q', 'r']) {
      made.unshift(await scene.edit({ [name]: randomBytes(900_000) }));
    }
    scene.bounds.megabytes = 2;
    await trim(scene.host);
    assert.deepEqual(await ids(), made.slice(0, 2));
    assert.ok(parseInt(scene.sh(`du -sk ${scene.host.stores}`)) <= 2048);
  });
});
