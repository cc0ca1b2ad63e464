import assert from 'node:assert/strict';
import type { CardView } from '../../../src/views/card';
import { replace, tool } from '../../rig/script';
import { type Reply, useRuntime } from './harness';

const lines = (first: string, last: string, end = '\n') =>
  [first, ...Array.from({ length: 20 }, (_, line) => `line ${line}`), last, ''].join(end);

/** The lines of a card's diff, marked as in a patch. */
function diffOf({ body }: CardView, { context = false } = {}): string[] {
  assert.equal(body.type, 'edit');
  const marks = { added: '+', removed: '-', same: ' ' };
  return body.files
    .flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines))
    .filter(({ type }) => context || type !== 'same')
    .map(({ type, text }) => marks[type] + text);
}

const applied = ({ input }: Reply, text: string) => text.replace(input!.oldString, input!.newString);

describe("an edit's card", () => {
  const app = useRuntime();
  const bothEnds = (path: string) => replace(path, lines('top', 'bottom').trim(), lines('TOP', 'BOTTOM').trim());
  const typeInDiffEditor = (card: CardView, text: string) => app.typeInDiffEditor(card, () => text);

  it('lands one hunk of two, and tells the agent', async () => {
    app.write({ 'hunks.txt': lines('top', 'bottom') });
    const reply = app.call(bothEnds('hunks.txt'));
    await app.allow(await app.card(), { skip: [[0, 1]] });
    assert.equal(applied(await reply, lines('top', 'bottom')), lines('TOP', 'bottom'));
    assert.match((await reply).told, /person changed your edit/);
  });

  it('is denied when every hunk is left out', async () => {
    app.write({ 'a.txt': 'one\n' });
    const reply = app.call(replace('a.txt', 'one', 'two'));
    await app.allow(await app.card(), { skip: [[0, 0]] });
    assert.match((await reply).told, /The person denied.*left out all of it/);
  });

  it('shows neither CRLF nor a BOM', async () => {
    app.write({ 'crlf.txt': `\uFEFF${lines('top', 'bottom', '\r\n')}` });
    void app.call(bothEnds('crlf.txt'));
    assert.deepEqual(diffOf(await app.card()), ['-top', '+TOP', '-bottom', '+BOTTOM']);
  });

  for (const [where, change] of [
    ['on disk', () => app.write({ 'stale.txt': 'mine\none\n' })],
    ['in its unsaved buffer', () => app.host.type(app.path('stale.txt'), 'mine\none\n')],
  ] as const) {
    const changed = /changed while this card waited/;
    const waitingCard = async () => {
      app.write({ 'stale.txt': 'one\n' });
      const reply = app.call(replace('stale.txt', 'one', 'two'));
      return { reply, old: await app.card() };
    };

    it(`shows the new diff when the file changes ${where}`, async () => {
      await waitingCard();
      change();
      assert.deepEqual(diffOf(await app.card(changed), { context: true }), [' mine', '-one', '+two']);
    });

    it(`refuses an answer that was on its way when the file changed ${where}`, async () => {
      const { reply, old } = await waitingCard();
      change();
      await app.allow(old);
      assert.deepEqual(app.window.records, []);
      await app.allow(await app.card(changed));
      const { decision, input } = await reply;
      assert.deepEqual([decision, input], ['allow', undefined]);
    });
  }

  it('allows the text as it was changed in the diff editor', async () => {
    app.write({ 'changed.txt': 'one\n' });
    const reply = app.call(replace('changed.txt', 'one', 'two'));
    const card = await app.card();
    typeInDiffEditor(card, 'two and a half\n');
    assert.deepEqual(diffOf(await app.card(/your changes/)), ['-one', '+two and a half']);
    assert.ok(await app.window.runtime.cards.allowLatest(card.id));
    assert.equal(applied(await reply, 'one\n'), 'two and a half\n');
  });

  it('keeps a hand edit of the file beside the text that was changed in the diff editor', async () => {
    app.write({ 'both.txt': lines('top', 'bottom') });
    const reply = app.call(replace('both.txt', 'top', 'TOP'));
    typeInDiffEditor(await app.card(), lines('TOP!', 'bottom'));
    app.write({ 'both.txt': lines('top', 'mine') });
    await app.allow(await app.card(/changed while this card waited/));
    assert.equal(applied(await reply, lines('top', 'mine')), lines('TOP!', 'mine'));
  });

  it('shows every file of a patch', async () => {
    const names = ['first.txt', 'second.txt'];
    app.write(Object.fromEntries(names.map((name) => [name, 'one\n'])));
    const updates = names.map((name) => `*** Update File: ${app.path(name)}\n@@\n-one\n+two in ${name}\n`);
    void app.call(tool('apply_patch', { input: `*** Begin Patch\n${updates.join('')}*** End Patch` }));
    const card = await app.card();
    assert.equal(card.title, 'Change 2 files');
    assert.deepEqual(diffOf(card), ['-one', '+two in first.txt', '-one', '+two in second.txt']);
  });
});
