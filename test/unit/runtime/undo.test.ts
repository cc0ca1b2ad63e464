import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { warningsOf, itemsToAsk } from '../../../src/undo/restore/confirmation';
import type { UndoTarget } from '../../../src/undo/restore/plan';
import { create, replace, terminal } from '../../rig/script';
import { useRuntime } from './harness';

const AUTOMATIC = { snapshots: true, approvalMode: 'autoAll' };

describe("a window's snapshots", () => {
  const app = useRuntime(AUTOMATIC);
  const isReady = (id: string) => app.shows(({ undo }) => undo[id]?.status, 'ready');
  const riskOf = (text: RegExp) =>
    app.window.shows(
      `${text} at risk`,
      ({ cards: [card] }) => text.test(JSON.stringify(card?.risk ?? '')) && card.risk,
    );

  function commit(files: Record<string, string>): void {
    app.write(files);
    app.git('init');
    app.git('add', '-A');
    app.git('commit', '-m', 'files');
  }

  /** Restores the files that are certain, as Enter does. Gives the warnings about the others. */
  async function undo(target: UndoTarget): Promise<string[]> {
    const snapshots = await app.window.runtime.snapshots();
    const plan = await snapshots.plan(target);
    const items = itemsToAsk(plan);
    const certain = items.filter(({ warnings }) => warnings.length === 0);
    await snapshots.restore(target, plan, certain);
    return items.flatMap((item) => (certain.includes(item) ? [] : `${item.name}: ${warningsOf(item)}`));
  }

  it('keep a commit that was made after the action', async () => {
    commit({ 'count.txt': 'one\n' });
    const id = await app.run(replace('count.txt', 'one', 'two'), () => app.write({ 'count.txt': 'two\n' }));
    await isReady(id);
    commit({ 'later.txt': 'later\n' });
    const head = app.git('rev-parse', 'HEAD');

    assert.deepEqual(await undo({ id }), []);
    assert.equal(app.read('count.txt'), 'one\n');
    assert.deepEqual([app.git('rev-parse', 'HEAD'), app.git('status', '--porcelain')], [head, ' M count.txt\n']);
  });

  it('take back a whole run after a reload, but not a file that changed since', async () => {
    app.write({ 'a.txt': 'one\n', 'b.txt': 'one\n' });
    await app.prompt('Do three things');
    await isReady(await app.run(replace('a.txt', 'one', 'two'), () => app.write({ 'a.txt': 'two\n' })));
    await isReady(await app.run(create('src/new.txt', 'new\n'), () => app.write({ 'src/new.txt': 'new\n' })));
    await isReady(await app.run(terminal('echo two > b.txt'), () => app.write({ 'b.txt': 'two\n' })));
    app.write({ 'b.txt': 'mine\n' });
    await app.reload();

    const listed = await (await app.window.runtime.snapshots()).list();
    const { run } = listed[0];
    assert.deepEqual(
      listed.map((each) => each.run),
      [run, run, run],
    );
    assert.match((await undo({ run })).join('\n'), /^b\.txt: changed since[^\n]*$/);
    assert.deepEqual([app.read('a.txt'), app.read('b.txt'), existsSync(app.path('src'))], ['one\n', 'mine\n', false]);
  });

  it("take back the agent's line and keep the person's", async () => {
    app.write({ 'a.txt': 'one\ntwo\n' });
    const id = await app.run(replace('a.txt', 'two', 'agent'), () => app.write({ 'a.txt': 'one\nagent\n' }));
    await isReady(id);
    app.host.type(app.path('a.txt'), 'mine\nagent\n');
    assert.deepEqual(await undo({ id }), []);
    assert.equal(app.read('a.txt'), 'mine\ntwo\n');
  });

  it('tell the editor which edit to wait for, and whether its end was reported', async () => {
    const followed: unknown[] = [];
    app.host.documents.follow = (_paths, edits) => async (reported) => void followed.push(edits[0].type, reported);
    await isReady(await app.run(create('a.txt', 'new\n'), () => app.write({ 'a.txt': 'new\n' })));
    assert.deepEqual(followed, ['create', true]);
  });

  it('show a failure on its action, which still runs, also after a reload', async () => {
    app.window.setSettings({ ...AUTOMATIC, snapshotMegabytes: 1 });
    app.write({ 'large.bin': randomBytes(2 ** 21) });
    const id = await app.run(terminal('touch unrecorded'), () => app.write({ unrecorded: '' }));
    const failure = () => app.window.shows('the failure', (state) => state.undo[id]);
    const before = await failure();
    assert.equal(before.status, 'failed');
    assert.match(before.message!, /The snapshot failed.*snapshotMegabytes/);
    await app.reload();
    await app.window.runtime.snapshots();
    assert.deepEqual(await failure(), before);
  });

  it('list the work at risk of a corrected command', async () => {
    app.window.setSettings({ snapshots: true });
    app.write({ 'first.md': '1', 'second.md': '2' });
    void app.call(terminal('rm first.md'));
    const { id, revision } = await app.card();
    const paths = () => app.state.cards[0].risk?.files.map(({ path }) => path);
    await app.shows(paths, ['first.md']);
    await app.window.send({ type: 'draft', id, revision, command: 'rm second.md' });
    await app.shows(paths, ['second.md']);
  });

  it('ask again when the Undo that a card promised cannot be had', async () => {
    await isReady(await app.run(terminal('touch promised.md'), () => app.write({ 'promised.md': '' })));
    app.window.setSettings({ snapshots: true, snapshotMegabytes: 1 });
    app.write({ 'large.bin': randomBytes(2 ** 21) });
    const reply = app.call(terminal('rm promised.md'));
    await riskOf(/Undo can bring it back/);
    await app.allow(await app.card());
    await riskOf(/Undo cannot bring it back.*snapshotMegabytes/);

    await app.allow(await app.card(/Nothing ran/));
    assert.equal((await reply).decision, 'allow');
  });
});
