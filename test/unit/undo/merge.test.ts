import assert from 'node:assert/strict';
import { chmodSync, readFileSync, statSync } from 'node:fs';
import { mergeBytes } from '../../../src/undo/restore/merge-bytes';
import { restore } from '../../../src/undo/restore/restore';
import { trim } from '../../../src/undo/store/trim';
import { eachFixture, UndoFixture, warningsOf } from './fixture';

/** One line for each word. */
const lines = (words: string) => `${words.replaceAll(' ', '\n')}\n`;

describe('an undo of a file that the person changed too', () => {
  let fixture: UndoFixture;
  eachFixture((next) => (fixture = next).write({ a: lines('1 2 3 4') }));
  const agent = (words: string) => fixture.edit({ a: lines(words) });
  const person = (words: string) => fixture.write({ a: lines(words) });
  const warnings = async (target: Parameters<UndoFixture['plan']>[0]) => warningsOf(await fixture.plan(target)).a;
  const holds = (words: string) => assert.equal(fixture.read('a'), lines(words));

  it("keeps the person's lines, also when that undo is undone after another change", async () => {
    const id = await agent('1 agent 3 4');
    person('mine agent 3 4');
    assert.deepEqual(await warnings(id), []);
    const undo = await fixture.undo(id);
    holds('mine 2 3 4');
    person('mine 2 3 later');
    assert.deepEqual(await warnings(undo), []);
    await fixture.undo(undo);
    holds('mine agent 3 later');
  });

  it('keeps what the person wrote between the actions of a run, and after it', async () => {
    await agent('first 2 3 4');
    person('first mine 3 4');
    await agent('second mine second 4');
    person('second mine second later');
    assert.deepEqual(await warnings({ run: 'run' }), []);
    await fixture.undo({ run: 'run' });
    holds('1 mine 3 later');
  });

  it('keeps large files whole', async () => {
    const large = Array.from({ length: 40_000 }, (_, line) => line).join(' ');
    person(`1 2 ${large}`);
    const id = await agent(`1 agent ${large}`);
    person(`mine agent ${large}`);
    await fixture.undo(id);
    assert.ok(fixture.read('a') === lines(`mine 2 ${large}`));
  });

  it('does not take back an action twice', async () => {
    await agent('1 2 3 agent');
    await fixture.undo(await agent('1 3 agent'));
    person('1 2 mine agent');
    await fixture.undo({ run: 'run' });
    holds('1 2 mine 4');
  });

  it('is uncertain of a conflict, and then loses only the lines in it', async () => {
    const id = await agent('1 agent 3 4');
    person('1 both 3 mine');
    assert.deepEqual(await warnings(id), ['changed']);
    await fixture.undo(id);
    holds('1 2 3 mine');
  });

  it('keeps unsaved text, but not text typed after the preview', async () => {
    const id = await agent('1 agent 3 4');
    fixture.unsaved.set(fixture.path('a'), lines('typed agent 3 4'));
    const early = await fixture.plan(id);
    fixture.unsaved.set(fixture.path('a'), lines('typed agent 3 more'));
    assert.equal((await restore(fixture.host, early, early.items, 'Undo')).skipped.size, 1);
    assert.deepEqual(await warnings(id), []);
    await fixture.undo(id);
    holds('typed 2 3 more');
  });

  it('writes what the preview showed, even after Auto Save and a trim of the store', async () => {
    const id = await agent('1 agent 3 4');
    fixture.unsaved.set(fixture.path('a'), lines('typed agent 3 4'));
    const plan = await fixture.plan(id);
    assert.equal(String(plan.items[0].merged), lines('typed 2 3 4'));
    await fixture.host.buffers.save(fixture.path('a'));
    await trim(fixture.host);
    await restore(fixture.host, plan, plan.items, 'Undo');
    holds('typed 2 3 4');
  });

  it("merges the file's mode apart from its bytes", async () => {
    const id = await fixture.run(String.raw`printf '\0' > a`);
    chmodSync(fixture.path('a'), 0o700);
    assert.deepEqual(await warnings(id), []);
    await fixture.undo(id);
    holds('1 2 3 4');
    assert.equal(statSync(fixture.path('a')).mode & 0o777, 0o700);
  });

  for (const [kind, rest] of Object.entries({ binary: '\0', huge: 'x'.repeat(2 ** 21) })) {
    it(`is uncertain of a ${kind} file`, async () => {
      person(`1 2 ${rest}`);
      const before = readFileSync(fixture.path('a'));
      const id = await agent(`1 agent ${rest}`);
      person(`mine agent ${rest}`);
      assert.deepEqual(await warnings(id), ['changed']);
      await fixture.undo(id);
      assert.ok(readFileSync(fixture.path('a')).equals(before));
    });
  }
});

describe('a merge of bytes', () => {
  const utf8 = (text: string) => Buffer.from(text);
  const latin1 = (text: string) => Buffer.from(text, 'latin1');
  const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');
  const ACCENTS = ['a\nb\n', 'é\nb\n', 'a\nü\n', 'é\nü\n'];

  /** Each has the base, the two sides and the result. */
  const CASES: Record<string, Buffer[]> = {
    'Latin-1': ACCENTS.map(latin1),
    'UTF-8 with a BOM': ACCENTS.map((text) => utf8(`\uFEFF${text}`)),
    'UTF-16 LE': ACCENTS.map(utf16),
    'UTF-16 BE': ACCENTS.map((text) => utf16(text).swap16()),
    'a BOM that one side has': ['a\nb\n', '\uFEFFa\nb\n', 'x\nb\n', '\uFEFFx\nb\n'].map(utf8),
    'mixed line ends': ['a\nb\nc\n', 'a\nx\r\nc\n', 'y\nb\nc\n', 'y\nx\r\nc\n'].map(utf8),
    'a last line with no end': ['a\nb\n', 'a\nb', 'x\nb\n', 'x\nb'].map(utf8),
    'a line after one that had no end': ['a\nb\n', 'a\nx', 'a\nb\nc\n', 'a\nx\nc\n'].map(utf8),
    'line ends that we converted': ['a\nb\n', 'x\r\nb\r\n', 'a\ny\n', 'x\r\ny\r\n'].map(utf8),
    'line ends that they converted': ['a\nb\n', 'x\na\nb\n', 'a\r\ny\r\n', 'x\r\na\r\ny\r\n'].map(utf8),
  };
  for (const [title, [base, ours, theirs, bytes]] of Object.entries(CASES)) {
    it(`keeps ${title}`, () => assert.deepEqual(mergeBytes(base, ours, theirs), { bytes, conflict: false }));
  }

  it('does not mix two encodings', () => {
    assert.equal(mergeBytes(latin1(ACCENTS[0]), latin1(ACCENTS[1]), utf8(ACCENTS[2])), undefined);
    assert.equal(mergeBytes(utf8(ACCENTS[0]), utf8('x\nb\n'), utf16(ACCENTS[2])), undefined);
  });
});
