import assert from 'node:assert/strict';
import { amendmentOf, leavesNothing, type Draft } from '../../../src/views/draft';
import { SAMPLE_STATE } from '../../support/panel-state';

describe("a card's draft", () => {
  const edit = SAMPLE_STATE.cards.find(({ id }) => id === 'edit')!;
  const command = SAMPLE_STATE.cards.find(({ id }) => id === 'risky')!;
  const second: Draft = { skip: { revision: 1, hunks: [[0, 1]] } };

  it('leaves out the unticked hunks, in the revision that they were unticked in', () => {
    assert.deepEqual(amendmentOf(edit, second), { skip: [[0, 1]] });
    assert.equal(amendmentOf({ ...edit, revision: 2 }, second), undefined);
  });

  it('starts a new revision with the ticks that it comes with', () => {
    const [file] = edit.body.files;
    const hunks = file.hunks.map((hunk, index) => ({ ...hunk, unticked: index === 0 }));
    const revised = { ...edit, revision: 2, body: { ...edit.body, files: [{ ...file, hunks }] } };
    assert.deepEqual(amendmentOf(revised, second), { skip: [[0, 0]] });
  });

  it('corrects a command only when the text differs and the agent can take it', () => {
    assert.deepEqual(amendmentOf(command, { command: 'ls' }), { command: 'ls' });
    assert.equal(amendmentOf(command, { command: 'git clean -fd && npm test' }), undefined);
    assert.equal(amendmentOf({ ...command, amendable: false }, { command: 'ls' }), undefined);
  });

  it('knows when nothing is left to allow', () => {
    const both: Draft = {
      skip: {
        revision: 1,
        hunks: [
          [0, 0],
          [0, 1],
        ],
      },
    };
    assert.deepEqual(
      [{}, second, both].map((draft) => leavesNothing(edit, draft)),
      [false, false, true],
    );
    assert.deepEqual(
      [{}, { command: ' ' }].map((draft) => leavesNothing(command, draft)),
      [false, true],
    );
  });
});
