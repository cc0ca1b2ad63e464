// This suite also runs as an ordinary user, whom a folder's permissions can keep out.
import assert from 'node:assert/strict';
import { eachFixture, type UndoFixture } from '../unit/undo/fixture';

const CONTENTS = [
  ['data/a.log'],
  ['data/kept'],
  ['data/a.log', 'data/kept', 'data/deep/b.log', 'data/deep/kept', 'data/deep/.git/HEAD'],
];

describe('a folder that can no longer be opened', () => {
  let fixture: UndoFixture;
  eachFixture((next) => (fixture = next));

  for (const held of CONTENTS) {
    it(`leaves Undo working for the rest, and keeps ${held.join(', ')}`, async () => {
      fixture.write({ '.gitignore': '*.log', a: 'a', ...Object.fromEntries(held.map((name) => [name, 'x'])) });
      try {
        await fixture.run('chmod 000 data');
        await fixture.undo(await fixture.run('rm a'));
        await fixture.undo(await fixture.run('chmod 755 data; touch b'));
      } finally {
        fixture.sh('chmod 755 data');
      }
      assert.deepEqual(['a', 'b', ...held].map(fixture.read), ['a', undefined, ...held.map(() => 'x')]);
    });
  }
});
