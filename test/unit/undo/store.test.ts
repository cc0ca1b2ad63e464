import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listUndoables } from '../../../src/undo/store/undoables';
import { Store } from '../../../src/undo/store/store';
import { trim } from '../../../src/undo/store/trim';
import { eachFixture, UndoFixture } from './fixture';

const DAY = 24 * 3600_000;
const MAKE = { kind: 'command', command: 'make' } as const;

describe('the store', () => {
  let fixture: UndoFixture;
  eachFixture((next) => (fixture = next).write({ a: 'first' }));
  const ids = async () => (await fixture.undoables()).map(({ id }) => id);

  it('is not made for a read-only command, or while snapshots are off', async () => {
    await fixture.run('cat a | wc -l');
    fixture.limits.enabled = false;
    await fixture.run('rm a');
    assert.equal(existsSync(fixture.host.stores), false);
  });

  it('has no entry for an action that changed nothing', async () => {
    await fixture.run('touch a');
    await fixture.edit({ a: 'first' });
    assert.deepEqual(await ids(), []);
  });

  it('says that git is missing', async () => {
    process.env.PATH = fixture.home;
    await fixture.begin(MAKE);
    assert.deepEqual(fixture.failures, ['The snapshot failed. Git was not found. Install it and put it on the PATH.']);
  });

  it('refuses a folder that is larger than it may be', async () => {
    fixture.limits.megabytes = 1;
    fixture.write({ big: Buffer.alloc(2 ** 21) });
    await fixture.begin(MAKE);
    assert.match(fixture.failures.join(), /take 3 MB, and countersign.snapshotMegabytes allows 1/);
  });

  it('counts changed and new files together, and builds on the last whole snapshot after it has refused them', async () => {
    const indexes = () => readdirSync(fixture.store.path).filter((name) => name.startsWith('index-'));
    fixture.write({ known: 'first' });
    await fixture.run('touch other');
    const before = indexes();
    fixture.limits.megabytes = 1;
    fixture.write({ known: Buffer.alloc(700_000, 'k'), fresh: Buffer.alloc(700_000, 'f') });
    await fixture.begin(MAKE);
    assert.match(fixture.failures.splice(0).join(), /take 2 MB/);
    assert.deepEqual(indexes(), before);

    fixture.limits.megabytes = 2;
    const tree = fixture.tree();
    await fixture.undo(await fixture.run('rm known fresh'));
    assert.deepEqual(fixture.tree(), tree);
  });

  it('lets the agent go while another window holds the lock, and keeps nothing of that action', async () => {
    const hasty = new UndoFixture(fixture.root, 200);
    await new Store(fixture.store.path, fixture.folder).locked(async () => {
      await hasty.end(await hasty.begin(MAKE));
      assert.equal(existsSync(join(fixture.store.path, 'latest.json')), false);
    });
    assert.deepEqual(hasty.failures, ['The snapshot failed. It took over 0.2 s.']);
    const id = await fixture.run('rm a');
    assert.deepEqual(await ids(), [id]);
  });

  for (const [file, text, message] of [
    ['store.json', '{"version":2}', /store.json was written by a newer Countersign/],
    ['latest.json', '{"version":1,"snap', /latest.json is damaged/],
  ] as const) {
    it(`does not overwrite ${file} when it holds ${text}`, async () => {
      await fixture.run('rm a');
      writeFileSync(join(fixture.store.path, file), text);
      await fixture.begin(MAKE);
      assert.match(fixture.failures.join(), message);
      assert.match((await trim(fixture.host)).join(), message);
      assert.equal(readFileSync(join(fixture.store.path, file), 'utf8'), text);
    });
  }

  it('reports an entry that names a path outside the folder, and keeps its objects', async () => {
    const id = await fixture.begin({ kind: 'write', paths: [fixture.path('a')] });
    const folder = join(fixture.store.path, 'entries');
    const file = join(folder, readdirSync(folder)[0]);
    writeFileSync(file, readFileSync(file, 'utf8').replace('"name":"a"', '"name":"../a"'));
    assert.deepEqual((await fixture.plan(id)).items, []);
    assert.match((await listUndoables(fixture.host)).problems.join(), /is damaged/);
    await trim(fixture.host);
    assert.match(await fixture.stored(), /first/);
  });

  it('opens version 1', async () => {
    await fixture.store.locked(() => fixture.store.put(Buffer.from('before\n')));
    cpSync(join(__dirname, '../../fixtures/undo-v1/entry.json'), join(fixture.store.path, 'entries/entry.json'));
    await fixture.undo('version-1');
    assert.equal(fixture.tree()['notes.txt'], '100640 before\n');
  });

  it('keeps through a trim all that recent and running actions need', async () => {
    const edit = await fixture.edit({ a: 'second' });
    const command = await fixture.begin(MAKE);
    fixture.write({ a: 'third' });
    await fixture.run('touch a');
    assert.deepEqual(await trim(fixture.host), []);
    await fixture.undo(await fixture.end(command));
    assert.equal(fixture.read('a'), 'second');
    await fixture.undo(edit);
    assert.equal(fixture.read('a'), 'first');
  });

  it('forgets what is too old, with its bytes, and at last the store itself', async () => {
    await fixture.run('echo second > a');
    const between = Date.now();
    const recent = await fixture.run('echo third > a');
    await trim(fixture.host, between + 7 * DAY);
    assert.deepEqual(await ids(), [recent]);
    assert.doesNotMatch(await fixture.stored(), /first/);
    await trim(fixture.host, Date.now() + 8 * DAY);
    assert.deepEqual(readdirSync(fixture.host.stores), []);
    await fixture.undo(await fixture.run('rm a'));
    assert.equal(fixture.read('a'), 'third\n');
  });

  it('forgets the oldest first, in whichever folder, until all fit', async () => {
    const other = join(fixture.root, 'other');
    mkdirSync(other);
    fixture.folders.push(other);
    const made = [];
    for (const name of ['../other/x', '../other/y', 'p', 'q', 'r']) {
      made.unshift(await fixture.edit({ [name]: randomBytes(900_000) }));
    }
    fixture.limits.megabytes = 2;
    await trim(fixture.host);
    assert.deepEqual(await ids(), made.slice(0, 2));
    assert.ok(parseInt(fixture.sh(`du -sk ${fixture.host.stores}`)) <= 2048);
  });
});
